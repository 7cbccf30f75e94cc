/* Verifies a target of an FSP model. */
#pragma once
#include "automata/fsp/model.h"
#include <jansson.h>

typedef enum {
  VERIFY_AUTO,
  VERIFY_MONOLITHIC,
  VERIFY_MINIMISE,
  VERIFY_ASYM,
  VERIFY_SYM,
  VERIFY_CIRC,
  VERIFY_AGAR,
  VERIFY_METHODS
} VerifyMethod;

/* Zeroed options check all that the model states of its default target, by the automatic method, without
 * limits. */
typedef struct {
  const char *target;       /* as for fsp_network(), or NULL */
  unsigned kinds;           /* bit n asks for the questions of QuestionKind n */
  const char *const *names; /* NULL-terminated, or NULL: asks for these progress properties and assertions */
  VerifyMethod method;
  bool exhaustive, explain, unfair, full_alphabet;
  const char *const *components; /* NULL-terminated, or NULL: the parts that make up M1 */
  const char *assumption;        /* a target, or the path of an .aut, .lts or .fsp file; or NULL */
  unsigned jobs;
  size_t memory;  /* in bytes; 0 for half of what there is */
  Budget *budget; /* or NULL */
} VerifyOptions;

/* An array of results, or NULL for bad input. The first is named for the target and sums up the others, which
 * are "safety", "deadlock", "progress NAME" and "assert NAME". docs/verify.md lists their members. */
json_t *verify_model(FspModel *model, const VerifyOptions *options, GError **error);
