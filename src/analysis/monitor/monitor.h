/* Turns contracts and an interface into C that checks them at run time. */
#pragma once
#include "analysis/conform/protocol.h"
#include "base/result.h"

typedef struct {
  ContractFile *header;
  const Protocol *protocol;     /* NULL, or one whose assumption is the interface */
  const char *const *functions; /* NULL-terminated: whose contracts to check; empty for all that have one */
  const char *object; /* NULL, or the type of which each object has its own state in the interface */
  bool preloads;      /* otherwise it is for the linker's --wrap */
  const char *output;
} MonitorRequest;

/* Writes the file, and answers as docs/monitor.md describes. */
json_t *monitor_write(const MonitorRequest *request, GError **error);
