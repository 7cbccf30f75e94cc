/* The weakest assumption of a component of an FSP model. */
#pragma once
#include "automata/fsp/model.h"
#include <jansson.h>

typedef struct {
  const char *target; /* as for fsp_network(), or NULL for the model's default */
  const char *const
      *components;       /* NULL-terminated: these parts, with the properties, are the component, and the
                            other parts only give it its interface; if there are none, it is the target */
  const char *interface; /* as for fsp_set(), or NULL */
  bool learn;
  const char *name;   /* of the process that is written */
  const char *output; /* a path for lts_write(), or NULL */
  size_t memory;      /* in bytes; 0 for half of what there is */
  Budget *budget;
} AssumeOptions;

/* A result with `environments` ("all", "some" or "none"), `automaton` and `fsp`, or NULL for bad input. */
json_t *assume_model(FspModel *model, const AssumeOptions *options, GError **error);
