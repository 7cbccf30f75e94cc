/* Finds each summary, and proves it again as compiled C. */
#include "analysis/loops/cases_private.h"
#include "analysis/loops/patch/patch.h"
#include <sys/time.h>
#include <time.h>

/* The engine gets plain code: no tables of jumps, no loop turned into a call, and no call of an inline
 * function, whose body may be in no library. */
#define ENGINE_FLAGS                                                                                         \
  "-Os", "-fno-builtin", "-fno-jump-tables", "-fno-unroll-loops", "-fno-delete-null-pointer-checks",         \
      "-fno-finite-loops", "-Dinline=inline __attribute__((__always_inline__))"

/* What is done with each open case, once it is compiled with these flags. */
typedef struct {
  const char *const *flags;
  bool is_native;
  void (*examine)(const Survey *survey, Case *item, const char *library, Process *process);
} Phase;

/* Z3 can overrun any limit. A loop that takes far more processor time than its budget therefore ends the
 * worker, and another goes on without it. */
static Budget loop_budget(const Survey *survey) {
  enum { OVERRUN = 4, GRACE_SECONDS = 10, UNITS_PER_SECOND = 1000000 };
  const double seconds = MAX(survey->options->seconds, (double)survey->options->work / UNITS_PER_SECOND);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)(OVERRUN * seconds) + GRACE_SECONDS},
            NULL);

  return budget_start(survey->options->seconds, survey->options->work);
}

void case_give_up(Case *item, Verdict verdict, const char *reason) {
  json_object_del(item->result, "summary");
  outcome_give_up(item->result, verdict, reason);
  item->is_open = false;
}

/* Where one loop spoils the build, halving finds it. */
static void run_phase(const Survey *survey, const Phase *phase, Case *cases, size_t count) {
  g_autoptr(GArray) extracts = g_array_new(false, false, sizeof(Extract));
  for (Case *item = cases; item < cases + count; item++)
    if (item->is_open) g_array_append_vals(extracts, (Extract[]){case_extract(item)}, 1);
  if (!extracts->len) return;
  g_autoptr(GError) error = NULL;
  const char *library = harness_build(&(Build){survey->scratch, phase->flags, survey->companions},
                                      (Extract *)(void *)extracts->data, extracts->len, &error);
  Process *process =
      library && !phase->is_native ? process_load(library, survey->terms, &(LoadOptions){0}, &error) : NULL;
  if (process) arena_adopt(survey->arena, process, (GDestroyNotify)process_free);
  if (error && extracts->len > 1) {
    run_phase(survey, phase, cases, count / 2);
    run_phase(survey, phase, cases + count / 2, count - count / 2);
    return;
  }
  for (Case *item = cases; item < cases + count; item++) {
    if (!item->is_open) continue;
    if (!error) {
      *survey->current = (size_t)(item - survey->cases);
      phase->examine(survey, item, library, process);
      setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
      *survey->current = survey->count;
      continue;
    }
    const char *cause =
        strstr(error->message, "error: ") ? strstr(error->message, "error: ") : error->message;
    case_give_up(item, VERDICT_UNKNOWN,
                 arena_printf(survey->arena, "it does not compile on its own: %.*s",
                              (int)strcspn(cause, "\n"), cause));
  }
}

/* Among the earlier loops of the same block. */
static unsigned count_declaring(const Survey *survey, const Case *item) {
  unsigned count = 0;
  for (const Case *other = survey->cases; other < item; other++) {
    bool declares = false;
    for (size_t i = 0; i < other->summary.count; i++) declares |= other->summary.statements[i].type != NULL;
    count += declares && other->is_open && other->loop->statement->parent == item->loop->statement->parent;
  }
  return count;
}

/* The copy has variables for places, so it cannot tell that a summary reads one where the loop would not. */
static void assume_places(const Case *item) {
  const Loop *loop = item->loop;
  for (size_t i = 0; i < loop->variable_count; i++) {
    const Variable *variable = &loop->variables[i];
    if (loop_variable_is_plain(loop, i) || variable->role != ROLE_OBJECT) continue;
    result_append(item->result, "assumptions",
                  result_text("%s is valid%s", variable->name,
                              variable->is_written ? ", and lies outside the string" : ""));
  }
}

static void find_summary(const Survey *survey, Case *item, G_GNUC_UNUSED const char *library,
                         Process *process) {
  const Loop *loop = item->loop;
  const clock_t start = clock();
  Budget budget = loop_budget(survey);
  item->behaviour =
      behaviour_new(survey->arena, survey->terms, survey->solver, 64, loop->variables, loop->variable_count);
  const char *obstacle = harness_observe(process, loop, false, item->behaviour, &budget);
  if (obstacle) {
    json_object_set_new(item->result, "seconds", json_real((double)(clock() - start) / CLOCKS_PER_SEC));
    case_give_up(item, budget_exhausted(&budget) ? VERDICT_UNKNOWN : VERDICT_NONE, obstacle);
    return;
  }
  SummaryRequest request = patch_conventions(loop, count_declaring(survey, item));
  request.vocabulary = survey->options->vocabulary;
  request.budget = &budget;
  const Answer answer = summarise(item->behaviour, &request, &item->summary);
  outcome_record(item->result, item->behaviour, answer, &item->summary, patch_exits(loop));
  json_object_set_new(item->result, "seconds", json_real((double)(clock() - start) / CLOCKS_PER_SEC));
  item->is_open = answer == ANSWER_YES && !item->summary.lacks_libc_call;
  if (answer != ANSWER_YES) return;
  item->any_address = term_variable(survey->terms, item->behaviour->width, "address");
  assume_places(item);
  if (loop->needs_c_locale) result_append(item->result, "assumptions", json_string("the locale is C"));
  if (item->summary.lacks_libc_call) {
    result_append(item->result, "assumptions", json_string("char has the sign that it has in this build"));
    item->withheld = "the C library has no call for it";
  }
}

/* Whether the condition can hold where the loop runs. */
static Answer may_hold(const Behaviour *loop, Term condition, Budget *budget) {
  Terms *terms = loop->terms;
  Budget *outer = solver_set_budget(loop->solver, budget);
  const Answer answer = solver_may_hold(
      loop->solver, NULL, term_and(terms, term_and(terms, loop->domain, loop->context), condition), NULL);
  solver_set_budget(loop->solver, outer);
  return answer;
}

typedef struct {
  Answer differs, overreads;
} Comparison;

/* How the summary's C departs from the loop's, both as this process has them. */
static Comparison compare_compiled(const Survey *survey, const Case *item, Process *process) {
  Budget budget = loop_budget(survey);
  Comparison comparison = {ANSWER_UNKNOWN, ANSWER_UNKNOWN};
  Behaviour loop = *item->behaviour, summary = *item->behaviour;
  if (harness_observe(process, item->loop, false, &loop, &budget) ||
      harness_observe(process, item->loop, true, &summary, &budget))
    return comparison;
  const Term same = behaviour_matches(&loop, summary.exit, summary.after);
  comparison.differs = may_hold(&loop, term_not(survey->terms, same), &budget);
  if (comparison.differs != ANSWER_NO) return comparison;
  budget = loop_budget(survey);
  comparison.overreads = may_hold(&loop, behaviour_overreads(&loop, &summary, item->any_address), &budget);
  return comparison;
}

static void check_again(const Survey *survey, Case *item, G_GNUC_UNUSED const char *library,
                        Process *process) {
  const Comparison comparison = compare_compiled(survey, item, process);
  if (comparison.differs != ANSWER_NO) {
    case_give_up(item, VERDICT_UNKNOWN,
                 comparison.differs == ANSWER_YES
                     ? "a summary was found, but it means something else in C"
                     : "a summary was found, but its second proof did not finish");
  } else if (comparison.overreads != ANSWER_NO) {
    result_append(item->result, "assumptions", json_string("all that the summary reads is valid"));
    item->withheld = comparison.overreads == ANSWER_YES ? "it reads bytes that the loop does not"
                                                        : "it was not shown to read only what the loop does";
  }
}

static void check_unsigned(const Survey *survey, Case *item, G_GNUC_UNUSED const char *library,
                           Process *process) {
  const Comparison comparison = compare_compiled(survey, item, process);
  if (comparison.differs == ANSWER_NO && (comparison.overreads == ANSWER_NO || item->withheld)) return;
  result_append(item->result, "assumptions", json_string("char is signed"));
  item->withheld = "it is proved only where char is signed, which it is not on ARM";
}

static void measure(G_GNUC_UNUSED const Survey *survey, Case *item, const char *library,
                    G_GNUC_UNUSED Process *process) {
  const char *failure;
  json_t *timings = measure_natively(library, (Extract[]){case_extract(item)}, item->behaviour, &failure);
  if (timings)
    json_object_set_new(item->result, "native", timings);
  else
    result_append(item->result, "warnings", result_text("it could not be timed: %s", failure));
}

void cases_prove(const Survey *survey, const Unit *unit) {
  const char *const plain[] = {ENGINE_FLAGS, NULL}, *const unsigned_char[] = {ENGINE_FLAGS, "-funsigned-char",
                                                                              NULL};
  const bool fixes_sign =
      g_strv_contains(unit->flags, "-fsigned-char") || g_strv_contains(unit->flags, "-funsigned-char");
  run_phase(survey, &(Phase){plain, false, find_summary}, survey->cases, survey->count);
  run_phase(survey, &(Phase){plain, false, check_again}, survey->cases, survey->count);
  if (!fixes_sign)
    run_phase(survey, &(Phase){unsigned_char, false, check_unsigned}, survey->cases, survey->count);
  if (survey->options->measures)
    run_phase(survey, &(Phase){(const char *const[]){"-O3", "-march=native", NULL}, true, measure},
              survey->cases, survey->count);
}
