#include "report/text_verify.h"
#include <string.h>

/* Without --verbose, longer lists are cut short. */
enum { MOST_NAMES = 12, MOST_TRANSITIONS = 24, MOST_STEPS = 200, MOST_ASSUMPTIONS = 8 };

static char *join(const Text *text, const json_t *names, size_t most) {
  GString *joined = g_string_new(NULL);
  const size_t count = json_array_size(names), shown = text->verbose ? count : MIN(count, most);
  for (size_t i = 0; i < shown; i++)
    g_string_append_printf(joined, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
  if (shown < count) g_string_append_printf(joined, " and %zu more", count - shown);
  return g_string_free(joined, false);
}

static json_int_t count_of(const json_t *object, const char *member) {
  return json_integer_value(json_object_get(object, member));
}

static const char *plural(json_int_t count) { return count == 1 ? "" : "s"; }

/* An automaton's size and alphabet after `title`, and then its transitions if they are few or all is asked
 * for. */
static void text_automaton(const Text *text, unsigned depth, const char *title, const json_t *automaton) {
  g_autofree char *alphabet = join(text, json_object_get(automaton, "alphabet"), MOST_NAMES);
  const json_int_t states = count_of(automaton, "states");
  text_line(text, depth, "%s: %lld state%s over {%s}", title, states, plural(states), alphabet);
  const json_t *transitions = json_object_get(automaton, "transitions");
  if (json_array_size(transitions) > MOST_TRANSITIONS && !text->verbose) return;
  for (size_t i = 0; i < json_array_size(transitions); i++) {
    json_int_t from, to;
    const char *label;
    json_unpack(json_array_get(transitions, i), "[I, s, I]", &from, &label, &to);
    text_line(text, depth + 1, "%lld --%s--> %lld", from, label, to);
  }
}

static char *action_of(const json_t *step) {
  return g_strdup_printf(json_object_get(step, "hidden") ? "(%s)" : "%s", result_string(step, "action"));
}

static void write_steps(const Text *text, const json_t *steps) {
  const size_t count = json_array_size(steps);
  int width = 0;
  for (size_t i = 0; i < count; i++) {
    g_autofree char *action = action_of(json_array_get(steps, i));
    width = MAX(width, (int)strlen(action));
  }
  for (size_t i = 0; i < count; i++) {
    if (i == MOST_STEPS / 2 && count > MOST_STEPS && !text->verbose) {
      text_line(text, 2, "... %zu steps more, which --verbose shows", count - MOST_STEPS);
      i = count - MOST_STEPS / 2;
    }
    const json_t *step = json_array_get(steps, i);
    g_autofree char *action = action_of(step),
                    *takers = join(text, json_object_get(step, "components"), MOST_NAMES);
    g_autofree char *fluents = join(text, json_object_get(step, "fluents"), MOST_NAMES);
    text_line(text, 2, "%-*s  %s%s%s", width, action, takers, *fluents ? "  | " : "", fluents);
  }
}

static void write_counterexample(const Text *text, const json_t *counterexample) {
  const json_t *trace = json_object_get(counterexample, "trace"),
               *cycle = json_object_get(counterexample, "cycle");
  write_steps(text, trace);
  if (counterexample && !json_array_size(trace)) text_line(text, 2, "(at the start)");
  if (cycle) text_line(text, 1, json_array_size(cycle) ? "and then, for ever:" : "and then the run stops");
  write_steps(text, cycle);
  g_autofree char *terminal = join(text, json_object_get(counterexample, "terminal_actions"), MOST_NAMES);
  if (*terminal) text_line(text, 1, "the actions that remain possible: %s", terminal);
}

static void write_explanation(const Text *text, const json_t *steps) {
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const json_t *step = json_array_get(steps, i), *automaton = json_object_get(step, "automaton"),
                 *trace = json_object_get(step, "trace");
    const unsigned depth = 1 + count_of(step, "depth");
    g_autofree char *actions = join(text, trace, MOST_STEPS);
    if (automaton)
      text_automaton(text, depth, result_string(step, "message"), automaton);
    else
      text_line(text, depth, "%s%s%s", result_string(step, "message"),
                !trace     ? ""
                : *actions ? ": "
                           : ": the empty trace",
                actions);
  }
}

static void write_assumptions(const Text *text, const json_t *assumptions) {
  const size_t count = json_array_size(assumptions),
               shown = text->verbose ? count : MIN(count, MOST_ASSUMPTIONS);
  for (size_t i = 0; i < shown; i++) {
    const json_t *assumption = json_array_get(assumptions, i);
    g_autofree char *title = g_strdup_printf("for %s, %s assumes", result_string(assumption, "property"),
                                             result_string(assumption, "component"));
    text_automaton(text, 1, title, json_object_get(assumption, "automaton"));
  }
  if (shown < count) text_line(text, 1, "... %zu assumptions more, which --verbose shows", count - shown);
}

void text_automata_work(const Text *text, const json_t *result) {
  static const struct {
    const char *member, *noun;
  } counts[] = {{"states", "state"},
                {"transitions", "transition"},
                {"conjectures", "conjecture"},
                {"alphabet_refinements", "alphabet refinement"}};
  g_autoptr(GString) line = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
    const json_int_t count = count_of(result, counts[i].member);
    if (count) g_string_append_printf(line, ", %lld %s%s", count, counts[i].noun, plural(count));
  }
  if (count_of(result, "membership_queries"))
    g_string_append_printf(line, ", %lld queries asked and %lld cached",
                           count_of(result, "membership_queries"), count_of(result, "cached_queries"));
  if (json_object_get(result, "largest_state_space") && !json_object_get(result, "states"))
    g_string_append_printf(line, ", largest state space %lld", count_of(result, "largest_state_space"));
  const char *method = result_string(result, "method");
  if (line->len)
    text_line(text, 1, "%s: %s", method ? method : "the whole product", line->str + strlen(", "));
}

void text_verify(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  write_explanation(text, json_object_get(result, "explanation"));
  const json_t *finding = json_array_get(json_object_get(result, "findings"), 0);
  if (finding) text_line(text, 1, "%s:", result_string(finding, "message"));
  write_counterexample(text, json_object_get(result, "counterexample"));
  write_assumptions(text, json_object_get(result, "learned_assumptions"));
  text_automata_work(text, result);
  text_caveats(text, result);
}

void text_assume(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  const json_t *automaton = json_object_get(result, "automaton");
  g_autofree char *interface = join(text, json_object_get(automaton, "alphabet"), MOST_NAMES);
  const json_int_t states = count_of(automaton, "states");
  if (!g_strcmp0(result_string(result, "environments"), "all"))
    text_line(text, 1, "the property holds in all environments");
  else if (automaton)
    text_line(text, 1, "the weakest assumption has %lld state%s over {%s}", states, plural(states),
              interface);
  if (result_string(result, "output"))
    text_line(text, 1, "written to %s", result_string(result, "output"));
  else if (automaton)
    text_line(text, 2, "%s", result_string(result, "fsp"));
  text_automata_work(text, result);
  text_caveats(text, result);
}
