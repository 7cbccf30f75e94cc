/* What the rules have in common. */
#include "automata/assume/rules_private.h"
#include "automata/lts/transform.h"
#include "automata/lts/write.h"
#include "base/result.h"

CheckOutcome find_error_with(const Network *network, const Lts *lts, Effort *effort, Trace *trace) {
  g_autoptr(Network) both = network_with(network, "", lts);
  return network_find_error(both, effort, trace);
}

CheckOutcome find_error_along(const Network *network, const Trace *word, const Alphabet *alphabet,
                              Effort *effort, Trace *trace) {
  g_autoptr(Lts) script = lts_from_trace(word, alphabet);
  return find_error_with(network, script, effort, trace);
}

Reply review_first_premise(const Goal *goal, size_t side, const Network *guarded, const Lts *conjecture,
                           Trace *counterexample) {
  lts_replace(&goal->sides[side].assumption, lts_ref(conjecture));
  explain_step(goal, side, conjecture, NULL, "conjecture about the environment of %s",
               goal->sides[side].name);
  if (conjecture->initial == STATE_ERROR) return REPLY_YES;
  g_auto(Trace) trace = {0};
  const CheckOutcome outcome = find_error_with(guarded, conjecture, goal->reasoning->effort, &trace);
  if (outcome != OUTCOME_VIOLATED) return outcome == OUTCOME_HOLDS ? REPLY_YES : REPLY_UNKNOWN;
  explain_step(goal, side, NULL, &trace, "it is too weak, since %s can still fail", goal->sides[side].name);
  trace_project(&trace, conjecture->alphabet, counterexample);
  return REPLY_NO;
}

bool trace_weave(Trace *failing, const Trace *other, const Alphabet *shared) {
  g_auto(Trace) woven = {0};
  size_t next = 0;
  for (size_t i = 0; i < failing->count; i++) {
    if (alphabet_has(shared, failing->items[i])) {
      for (; next < other->count && !alphabet_has(shared, other->items[next]); next++)
        numbers_add(&woven, other->items[next]);
      if (next == other->count || other->items[next++] != failing->items[i]) return false;
    }
    numbers_add(&woven, failing->items[i]);
  }
  numbers_assign(failing, &woven);
  return true;
}

/* The length of the shortest prefix that holds `count` labels of the alphabet. */
static size_t prefix_holding(const Trace *trace, const Alphabet *alphabet, size_t count) {
  size_t length = 0;
  for (; count && length < trace->count; length++) count -= alphabet_has(alphabet, trace->items[length]);
  return length;
}

static Label from_end(const Trace *trace, size_t distance) {
  return distance < trace->count ? trace->items[trace->count - 1 - distance] : LABEL_TAU;
}

void widen_alphabet(const Goal *goal, size_t side, const Trace *failing, const Trace *other,
                    const Alphabet *shared, Alphabet *observed) {
  g_auto(Trace) ours = {0}, theirs = {0}, agreed = {0}, added = {0};
  trace_project(failing, shared, &ours);
  trace_project(other, shared, &theirs);
  trace_project(&ours, observed, &agreed);
  theirs.count = prefix_holding(&theirs, observed, agreed.count);
  size_t distance = 0;
  while (distance < ours.count && from_end(&ours, distance) == from_end(&theirs, distance)) distance++;
  const Label differing[] = {from_end(&ours, distance), from_end(&theirs, distance)};
  for (size_t i = 0; i < G_N_ELEMENTS(differing); i++) {
    if (differing[i] == LABEL_TAU || alphabet_has(observed, differing[i])) continue;
    alphabet_add(observed, differing[i]);
    numbers_add(&added, differing[i]);
  }
  goal->reasoning->refinements++;
  explain_step(goal, side, NULL, &added, "the violation is spurious, so the alphabet gains");
}

void add_learner_counts(Reasoning *reasoning, const Learner *learner) {
  const LearnerCounts counts = learner_counts(learner);
  reasoning->counts.queries += counts.queries;
  reasoning->counts.cached += counts.cached;
  reasoning->counts.conjectures += counts.conjectures;
}

void explain_step(const Goal *goal, size_t side, const Lts *automaton, const Trace *trace, const char *format,
                  ...) {
  const Reasoning *reasoning = goal->reasoning;
  if (!reasoning->steps) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const int depth = reasoning->rule == RULE_SYM ? 0 : (int)side;
  json_t *step = json_pack("{s:i, s:o}", "depth", depth, "message", result_text("%s", message));
  g_autoptr(Lts) shown = automaton ? lts_reachable(automaton) : NULL;
  if (shown) json_object_set_new(step, "automaton", lts_to_json(shown, reasoning->labels));
  if (trace) json_object_set_new(step, "trace", trace_to_json(trace, reasoning->labels));
  json_array_append_new(reasoning->steps, step);
}
