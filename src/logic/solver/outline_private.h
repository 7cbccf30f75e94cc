/* The subterms of a query, operands first, with what is known of each where the query holds. Reads and
 * binders are leaves here, like variables, so an outline allows every solution of the query and perhaps more.
 */
#pragma once
#include "logic/term/model.h"
#include "logic/term/node.h"

typedef struct {
  Term term;
  const Node *node;
  bool is_leaf;
  uint32_t operands[3]; /* indices of lines */
  uint32_t uses;
  uint32_t changed, pushed; /* when its facts last changed, and when they were last passed to its operands */
  Facts facts;
} Line;

typedef struct {
  Terms *terms;
  Line *lines;
  uint32_t count, capacity;
  uint32_t formula, subject; /* indices of lines */
  IdMap indices;
} Outline;

/* `subject` is a further term whose values are of interest, or the formula again. */
Outline outline_new(Terms *terms, Term formula, Term subject);
void outline_clear(Outline *outline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, outline_clear)

/* Sharpens the facts by supposing the formula true. Returns false if that is contradictory. */
bool outline_propagate(Outline *outline);

/* A copy of `base` with the variables and reads that `values` gives. Reads that turn out to share an address
 * get one value. */
Model *outline_model(const Outline *outline, const Model *values, const Model *base);
