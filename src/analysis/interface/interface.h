/* Learns which sequences of calls a component allows. */
#pragma once
#include "analysis/interface/prover.h"

#define DEFAULT_INTERFACE_SECONDS 60
#define DEFAULT_INTERFACE_STATES 150

typedef struct {
  const char *const *functions; /* NULL-terminated; empty for all of the header's that the binary defines */
  const char *const *errors;    /* NULL-terminated: [FUNCTION:]EXPRESSION */
  const char *object;           /* or NULL */
  const char *name;             /* of the process */
  const char *const *outputs;   /* NULL-terminated: files, whose endings name their formats */
  unsigned depth, max_states;
} InterfaceRequest;

/* The result that docs/interface.md describes. */
json_t *interface_learn(Subject *subject, const InterfaceRequest *request, Budget *budget, GError **error);
