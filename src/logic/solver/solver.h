/* Questions about terms, answered by the cheapest link of a chain that ends in a SAT solver and Z3. */
#pragma once
#include "base/budget.h"
#include "logic/term/model.h"

typedef struct Solver Solver;
typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

/* A conjunction that shares its older constraints with its relatives, and lives as long as its solver.
 * NULL is the empty one. */
typedef struct Path Path;

Solver *solver_new(Terms *terms);
void solver_free(Solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solver, solver_free)

/* Queries spend from this budget, and are ANSWER_UNKNOWN once it ends. NULL is no limit. Returns the previous
 * one. */
Budget *solver_set_budget(Solver *solver, Budget *budget);

/* No one query may then spend more than these units; 0 is no such limit. Returns the previous one. */
uint64_t solver_set_patience(Solver *solver, uint64_t units);

/* Unless it is NULL, the array gains each formula, a Term, that solver_may_hold refutes. */
void solver_set_journal(Solver *solver, GArray *journal);

/* Later models keep this one's values for whatever part of a query it satisfies or does not occur in. It is
 * copied; NULL withdraws it. */
void solver_prefer(Solver *solver, const Model *model);

const Path *path_and(Solver *solver, const Path *path, Term constraint);

/* How many conjuncts it has. */
size_t path_length(const Path *path);

/* The longest path that both extend. */
const Path *path_common(const Path *a, const Path *b);

/* The conjunction of what `path` adds to `prefix`, which it must extend. */
Term path_since(Solver *solver, const Path *path, const Path *prefix);

/* Can `goal` hold on `path`? ANSWER_NO is always right. Without `model`, constraints that share nothing with
 * the goal are taken to be satisfiable. With it, ANSWER_YES gives a model that was evaluated against the goal
 * and the whole path, and that lives until the next query. */
Answer solver_may_hold(Solver *solver, const Path *path, Term goal, const Model **model);

/* Holds every value that the term, of at most 64 bits, takes on the path. It never searches. */
Interval solver_estimate(Solver *solver, const Path *path, Term term);

/* Are the values that the term, of at most 64 bits, takes on the path no more than `capacity`? If so they are
 * in `values`, ascending, and *count is their number. */
Answer solver_values(Solver *solver, const Path *path, Term term, uint64_t *values, size_t capacity,
                     size_t *count);
