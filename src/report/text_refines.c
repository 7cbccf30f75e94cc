#include "report/text_refines.h"
#include "report/text_verify.h"

/* Without --verbose, a tree is cut off after so many lines. Its indentation stops growing at some depth. */
enum { MOST_LINES = 200, MOST_INDENTATION = 40 };

/* A line that is still to be written: a chance, or else a transition. */
typedef struct {
  const json_t *chance, *transition;
  unsigned depth;
} Line;

static size_t node_of(const json_t *item) { return (size_t)json_integer_value(json_array_get(item, 0)); }

static void push_chances(GArray *pending, const json_t *distribution, unsigned depth) {
  for (size_t i = json_array_size(distribution); i--;)
    g_array_append_vals(pending, &(Line){json_array_get(distribution, i), NULL, depth}, 1);
}

static void write_chance(const Text *text, const json_t *tree, Line line, bool is_repeat) {
  const json_t *parts = json_array_get(json_object_get(tree, "part_states"), node_of(line.chance));
  g_autoptr(GString) states = g_string_new(NULL);
  for (size_t i = 0; i < json_array_size(parts); i++)
    g_string_append_printf(states, "%s%lld", i ? ", " : "", json_integer_value(json_array_get(parts, i)));
  text_line(text, MIN(line.depth, MOST_INDENTATION), "%s: (%s)%s",
            json_string_value(json_array_get(line.chance, 1)), states->str, is_repeat ? ", as above" : "");
}

static void write_tree(const Text *text, const json_t *tree) {
  const json_t *transitions = json_object_get(tree, "transitions");
  const size_t nodes = json_array_size(json_object_get(tree, "part_states"));
  g_autofree size_t *ends =
      g_new0(size_t, nodes); /* of each node's transitions, which are in the order of the nodes */
  g_autofree bool *is_written = g_new0(bool, nodes);
  for (size_t i = 0; i < json_array_size(transitions); i++)
    ends[node_of(json_array_get(transitions, i))] = i + 1;
  g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Line));
  push_chances(pending, json_object_get(tree, "initial"), 2);
  for (size_t lines = 0; pending->len && (lines < MOST_LINES || text->verbose); lines++) {
    const Line line = g_array_index(pending, Line, pending->len - 1);
    g_array_set_size(pending, pending->len - 1);
    if (line.transition) {
      text_line(text, MIN(line.depth, MOST_INDENTATION), "%s",
                json_string_value(json_array_get(line.transition, 1)));
      push_chances(pending, json_array_get(line.transition, 2), line.depth + 1);
      continue;
    }
    const size_t node = node_of(line.chance);
    write_chance(text, tree, line, is_written[node] && ends[node]);
    for (size_t i = ends[node]; !is_written[node] && i-- && node_of(json_array_get(transitions, i)) == node;)
      g_array_append_vals(pending, &(Line){NULL, json_array_get(transitions, i), line.depth + 1}, 1);
    is_written[node] = true;
  }
  if (pending->len) text_line(text, 2, "... and more, which --verbose shows");
}

void text_refines(const Text *text, const json_t *result) {
  text_plain(text, result);
  write_tree(text, json_object_get(result, "counterexample"));
  const json_t *assumptions = json_object_get(result, "learned_assumptions");
  for (size_t i = 0; i < json_array_size(assumptions); i++) {
    const json_t *assumption = json_array_get(assumptions, i);
    const json_int_t states =
        json_integer_value(json_object_get(json_object_get(assumption, "system"), "states"));
    text_line(text, 1, "%s assumes a system of %lld state%s", result_string(assumption, "component"), states,
              states == 1 ? "" : "s");
  }
  text_automata_work(text, result);
}
