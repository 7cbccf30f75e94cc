/* Checks calls that have happened, in a recorded trace or in a client's run, against an interface. */
#pragma once
#include "analysis/conform/protocol.h"
#include "base/budget.h"
#include "base/result.h"

typedef struct {
  const Protocol *protocol; /* its assumption is the interface */
  ContractFile *header;     /* may be NULL if no action has a guard */
  Terms *terms;
} Referee;

json_t *history_check_trace(const Referee *referee, const char *path, GError **error);

/* `command` is NULL-terminated. `sysroot` may be NULL. */
json_t *history_check_client(const Referee *referee, const char *const *command, const char *sysroot,
                             Budget *budget, GError **error);
