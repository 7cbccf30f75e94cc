/* Goals from contracts: within one step, or by induction over time.
 *
 * A goal may assume what components upstream of it promise, since their preconditions are goals too, and come
 * earlier in the step. */
#include "analysis/system/private.h"

enum { DEEPEST_INDUCTION = 4, MOST_CITED = 32 };

typedef struct {
  Session *session;
  const System *system;
  Arena *arena;
} Prover;

/* The steps so far, of which the last is the one in question. */
typedef struct {
  const Path *path;
  Renamer *now; /* NULL for the system's own variables */
  bool is_from_start;
} History;

static Term in_step(History history, Term term) {
  return history.now ? renamer_apply(history.now, term) : term;
}

static void certify(Session *session, Obligation *obligation, History history, Term failure) {
  g_autofree char *script = term_to_smt_script(
      session->terms, term_and(session->terms, path_since(session->solver, history.path, NULL), failure));
  const char *name = !history.now            ? "it follows from the contracts"
                     : history.is_from_start ? "it holds in one of the first steps"
                                             : "it holds in a step that follows others";
  result_append(obligation->result, "certificate", json_pack("{s:s, s:s}", "name", name, "smt", script));
}

/* Most goals need only the nearest contracts, so it tries ever more of them. */
static Answer may_fail(const Prover *prover, History history, Obligation *obligation) {
  Session *session = prover->session;
  Budget budget = session_budget(session);
  solver_set_budget(session->solver, &budget);
  g_autoptr(GPtrArray) cone = NULL;
  const Term failure = term_not(session->terms, in_step(history, obligation->goal));
  size_t used = 0;
  Answer answer;
  do {
    g_clear_pointer(&cone, g_ptr_array_unref);
    cone = cone_near(session->terms, prover->system, obligation->goal, 2 * used + 2);
    for (const size_t next = MIN(cone->len, 2 * used + 1); used < next; used++)
      history.path = path_and(session->solver, history.path,
                              in_step(history, ((const Component *)cone->pdata[used])->promise));
    answer = solver_may_hold(session->solver, history.path, failure, NULL);
  } while (answer != ANSWER_NO && used < cone->len);
  solver_set_budget(session->solver, NULL);
  if (answer == ANSWER_NO && session->options->subject.certify)
    certify(session, obligation, history, failure);
  json_object_set_new(obligation->result, "rests_on", json_array());
  for (size_t i = 0; i < MIN(used, MOST_CITED); i++)
    result_append(obligation->result, "rests_on", json_string(((const Component *)cone->pdata[i])->name));
  return answer;
}

/* `previous` is NULL for a first step, whose delays hold their initial values or, without `is_initial`, any.
 */
static History begin_step(const Prover *prover, const Path *path, Renamer *previous, bool is_initial) {
  History history = {path, renamer_new(prover->arena, prover->session->terms), is_initial};
  for (size_t i = 0; i < prover->system->components->len; i++) {
    const Component *delay = prover->system->components->pdata[i];
    if (delay->kind == COMPONENT_DELAY && (previous || is_initial))
      renamer_set(history.now, port_at(delay->outputs, 0)->value,
                  previous ? renamer_apply(previous, *delay->arguments) : delay->initial);
  }
  history.path = path_and(prover->session->solver, path, in_step(history, prover->system->assumed));
  return history;
}

/* Ends the step, in which the `held` obligations are taken to hold, and begins the next. */
static History advance(const Prover *prover, History history, const GPtrArray *held) {
  Terms *terms = prover->session->terms;
  Solver *solver = prover->session->solver;
  for (size_t i = 0; i < prover->system->components->len; i++) {
    const Component *component = prover->system->components->pdata[i];
    Term admitted = term_truth(terms, true);
    for (size_t j = 0; j < component->demands->len; j++)
      admitted = term_and(terms, admitted, g_array_index(component->demands, Condition, j).sure);
    history.path =
        path_and(solver, history.path, in_step(history, term_implies(terms, admitted, component->promise)));
  }
  for (size_t i = 0; i < held->len; i++)
    history.path =
        path_and(solver, history.path, in_step(history, ((const Obligation *)held->pdata[i])->goal));
  return begin_step(prover, history.path, history.now, history.is_from_start);
}

/* Moves the goals that may fail out of `goals`. Returns whether there were any. */
static bool drop_failing(const Prover *prover, History history, GPtrArray *goals) {
  const size_t count = goals->len;
  for (size_t i = count; i--;)
    if (may_fail(prover, history, goals->pdata[i]) != ANSWER_NO) g_ptr_array_remove_index(goals, i);
  return goals->len < count;
}

/* The largest set of the candidates that carry themselves from `depth` steps to the next. */
static GPtrArray *inductive_subset(const Prover *prover, GPtrArray *candidates, GPtrArray *proved,
                                   unsigned depth) {
  GPtrArray *goals = g_ptr_array_copy(candidates, NULL, NULL);
  for (bool has_shrunk = true; has_shrunk && goals->len;) {
    g_autoptr(GPtrArray) held = g_ptr_array_copy(goals, NULL, NULL);
    g_ptr_array_extend(held, proved, NULL, NULL);
    History history = begin_step(prover, NULL, NULL, false);
    for (unsigned step = 0; step < depth; step++) history = advance(prover, history, held);
    has_shrunk = drop_failing(prover, history, goals);
  }
  return goals;
}

static void prove_by_induction(const Prover *prover, GPtrArray *candidates, GPtrArray *proved) {
  History start = begin_step(prover, NULL, NULL, true);
  for (unsigned depth = 1; depth <= DEEPEST_INDUCTION && candidates->len; depth++) {
    drop_failing(prover, start, candidates);
    start = advance(prover, start, candidates);
    g_autoptr(GPtrArray) inductive = inductive_subset(prover, candidates, proved, depth);
    for (size_t i = 0; i < inductive->len; i++) {
      Obligation *obligation = inductive->pdata[i];
      obligation->is_open = false;
      json_object_update_new(obligation->result,
                             json_pack("{s:s, s:i}", "method", "induction", "depth", depth));
      g_ptr_array_remove(candidates, obligation);
      g_ptr_array_add(proved, obligation);
    }
  }
}

void prove_goals(Session *session, const System *system, const GPtrArray *obligations) {
  g_autoptr(Arena) arena = arena_new();
  const Prover prover = {session, system, arena};
  const History any_step = {path_and(session->solver, NULL, system->assumed), NULL, false};
  GPtrArray *candidates = arena_list(arena), *proved = arena_list(arena);
  for (size_t i = 0; i < obligations->len; i++) {
    Obligation *obligation = obligations->pdata[i];
    const Answer answer = may_fail(&prover, any_step, obligation);
    obligation->is_open = answer != ANSWER_NO;
    json_object_set_new(obligation->result, "method",
                        json_string(answer == ANSWER_UNKNOWN ? "undecided" : "contracts"));
    g_ptr_array_add(obligation->is_open ? candidates : proved, obligation);
  }
  if (system->has_delay) prove_by_induction(&prover, candidates, proved);
  for (size_t i = 0; i < obligations->len; i++) {
    Obligation *obligation = obligations->pdata[i];
    if (!obligation->is_open) continue;
    obligation_doubt(obligation, "it does not follow from the contracts");
    json_object_del(obligation->result, "certificate");
  }
}
