/* Splits constraints into groups that share no unknown. */
#pragma once
#include "logic/term/model.h"
#include "logic/term/node.h"

/* Remembers the unknowns of each constraint. */
typedef struct {
  Terms *terms;
  Arena *arena;
  IdMap unknowns;
} Slicer;

/* Where an array is only ever read at one base plus constants, each read is an unknown of its own. Any other
 * array is tangled: it is one unknown, tied to those of its addresses. */
typedef struct {
  Slicer *slicer;
  const GArray *constraints;
  uint32_t *leaders; /* of a union-find over the constraints */
  IdMap bases;       /* by array */
  IdMap owners;      /* for each variable, read and tangled array, a constraint that has it */
} Slices;

/* The constraints from `joined` on are kept in one group. They need not be formulas. */
Slices slices_find(Slicer *slicer, const GArray *constraints, size_t joined);
void slices_clear(Slices *slices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slices, slices_clear)

/* The same number for the constraints of one group: the index of one of them. */
uint32_t slices_group(const Slices *slices, size_t constraint);

/* Sets in `whole` each unknown's value from the model of its group, or leaves it where that is NULL. */
void slices_combine(const Slices *slices, const Model *const *models, Model *whole);
