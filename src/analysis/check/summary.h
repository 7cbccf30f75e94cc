/* All that a call does, as a few terms over its inputs. They hold under the path of call->start.
 * They may also mention what no caller controls: stale registers and stack, and values drawn from devices. */
#pragma once
#include "analysis/check/obligations.h"

typedef struct {
  const Call *call;
  Exploration *found;
  Term returns, faults, unexplored; /* exactly one holds of each input */
  Term result;                      /* where it returns; NO_TERM for void */
  const char *shortfall;            /* NULL if nothing is unexplored, or else why */
  bool is_stuck;                    /* something was beyond us, and not merely cut off by a bound */
  bool lacks_budget;                /* some path was cut for that */
  bool surely_returns;              /* on some input */
} Summary;

/* Unrolls loops further and further, until nothing is cut off or the subject's bounds or the budget are
 * reached. */
Summary *summary_new(Call *call, Budget *budget);

/* Of an exploration, which it takes. */
Summary *summary_of(const Call *call, Exploration *found);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

/* The value, where the call returns, of a term of the contract, such as a byte of its `after` array. */
Term summary_after(const Summary *summary, Term term);

/* Where it returns and keeps every clause of its contract. `adapted` is as for obligations_failures. */
Term summary_conforms(const Summary *summary, Term adapted);
