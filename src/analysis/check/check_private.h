#pragma once
#include "analysis/check/checker.h"
#include "analysis/check/witness.h"

/* meaning.c */
typedef struct {
  Term from, to;
} Binding;

/* Gives a variable of the contract its value. call_before sees it after the next refresh. */
void call_bind(Call *call, Term from, Term to);
void call_refresh_before(Call *call);

/* Whether \valid, \valid_read or \valid_function holds in a state. */
Term validity_in(const State *state, const Validity *validity, Term base, Term size);

/* The span's size at the start of the call. For an opaque object, that is a guess, which the call
 * lists. */
Term span_size(const Call *call, const Span *span);

/* aliases.c */

/* Whether the global is one that its caller can write. */
bool global_is_writable(const Call *call, const Global *global, Extent *extent);
void aliases_install(const Call *call);

/* Aliasing with a declared global can matter only if the function or a stub's contract touches that global,
 * so it is allowed for on demand. Returns whether the call must be built again. */
bool aliases_find(const Call *call, const Exploration *found);

/* handles.c: the value of the set-up's variable that stands for the parameter, or NO_TERM. */
Term setup_argument(Call *call, const Parameter *parameter);

/* stubs.c */
void stubs_add_callback(Call *call, const Validity *validity, Term condition, Term address);
void stubs_install(Call *call);
bool stubs_can_replace(Subject *subject, const char *name, GError **error);

/* globals.c */
json_t *global_describe(const Call *call, Extent extent);

/* The name of the variables that a loosened global starts with. */
#define LOOSENED_VALUE "global"

/* cursors.c: adds to what globals_describe has said. */
void cursors_describe(json_t *result, const Call *call, const Exploration *found);

/* layouts.c */
bool layouts_agree(const Subject *subject, const Contract *contract, GError **error);

/* devices.c */
void devices_add_volatile(Subject *subject);
void devices_install(Call *call);

/* Lists the volatile parts of globals that are no devices, as those of an array's elements are not. */
void devices_describe(json_t *result, const Subject *subject, const Exploration *found);

/* deepening.c */
typedef struct {
  Budget *budget;
  Bounds bounds, limits;
  uint64_t bound, units_left;
  double seconds_left; /* when this round began */
} Deepening;

Deepening deepening_start(const Call *call, Budget *budget);

/* Leaves what was spent since out of this round's cost. */
void deepening_restart_clock(Deepening *deepening);

/* False if the limits are reached, or if the budget would not last for larger ones. */
bool deepening_next(Deepening *deepening);

/* witness.c: the spans that the contract grants on a model's inputs, empty ones included. */
typedef struct {
  const Validity *validity;
  uint64_t address, size;
} Buffer;

GArray *witness_buffers(const Call *call, const Model *model);

/* finding.c */
json_t *clause_describe(const Clause *clause);

/* `failure` is the replay's, and `symbolic` the one that led to it. */
json_t *finding_add(json_t *result, const Call *call, const Model *model, const Exploration *replay,
                    const Failure *failure, const Failure *symbolic);

/* resources.c */
void resources_add_failures(GArray *failures, const Call *call, const Exploration *found,
                            const CheckRequest *request);
void resources_describe(json_t *result, const Call *call, const Exploration *found, bool is_complete,
                        Budget *budget);

/* coverage.c */
void coverage_describe(json_t *result, const Call *call, const Exploration *found, bool is_complete);

/* leftover.c: a formula that says the same under the precondition, with thresholds such as n >= 17 where
 * those will do. */
Term leftover_shorten(const Call *call, Term unexplored);
