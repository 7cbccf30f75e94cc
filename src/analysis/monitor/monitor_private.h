#pragma once
#include "analysis/monitor/monitor.h"
#include "analysis/monitor/translate.h"

typedef struct {
  const MonitorRequest *request;
  Arena *arena;
  const Type *object;
  GString *wrappers;
  json_t *result;
  size_t checked;
  bool uses_errno, uses_reals;
} Monitor;

/* steps.c */

/* The first that stands for a call of the function, or NULL, as it is without a protocol. */
const Action *protocol_find_action(const Protocol *protocol, const char *function);

/* Makes the wrapper's call a step of the interface. */
bool monitor_add_step(const Monitor *monitor, Wrapper *wrapper, GString *after, GError **error);

void monitor_add_automaton(const Monitor *monitor, GString *source);
