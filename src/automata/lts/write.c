#include "automata/lts/write.h"
#include "automata/lts/dot.h"
#include "base/file.h"
#include "base/result.h"
#include <string.h>

static bool is_fsp_number(const char *segment) {
  gint64 value;
  char canonical[16];
  if (!g_ascii_string_to_signed(segment, 10, -G_MAXINT32, G_MAXINT32, &value, NULL)) return false;
  g_snprintf(canonical, sizeof canonical, "%d", (int)value);
  return g_str_equal(segment, canonical);
}

static bool is_fsp_word(const char *segment) {
  static const char *const reserved[] = {"when", "if", "then", "else", "forall", NULL};
  return g_ascii_islower(*segment) &&
         !segment[strspn(segment, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
         !g_strv_contains(reserved, segment);
}

static void append_fsp_label(GString *text, const char *name) {
  g_auto(GStrv) segments = g_strsplit(name, ".", -1);
  for (char **segment = segments; *segment; segment++)
    if (!is_fsp_number(*segment) && !is_fsp_word(*segment)) {
      append_quoted(text, name);
      return;
    }
  for (char **segment = segments; *segment; segment++)
    if (is_fsp_number(*segment))
      g_string_append_printf(text, "[%s]", *segment);
    else
      g_string_append_printf(text, "%s%s", segment == segments ? "" : ".", *segment);
}

static void append_fsp_state(GString *text, LtsState state, const char *stem) {
  if (state == STATE_ERROR)
    g_string_append(text, "ERROR");
  else
    g_string_append_printf(text, "%s%u", stem, state);
}

static Alphabet *unused_labels(const Lts *lts) {
  g_autoptr(Alphabet) used = alphabet_new();
  for (uint32_t i = 0; i < lts_edge_count(lts); i++) alphabet_add(used, lts->edges[i].label);
  Alphabet *unused = alphabet_copy(lts->alphabet);
  alphabet_remove_all(unused, used);
  return unused;
}

char *lts_to_fsp(const Lts *lts, const Labels *labels, const char *name) {
  const char *stem = *name == 'Q' ? "S" : "Q";
  GString *text = g_string_new(name);
  g_string_append(text, " = ");
  append_fsp_state(text, lts->initial, stem);
  for (LtsState state = 0; state < lts->states; state++) {
    g_string_append_printf(text, ",\n%s%u = ", stem, state);
    const char *separator = "(";
    FOR_EACH_EDGE (edge, lts, state) {
      g_string_append(text, separator);
      append_fsp_label(text, labels_name(labels, edge->label));
      g_string_append(text, " -> ");
      append_fsp_state(text, edge->target, stem);
      separator = "\n    | ";
    }
    g_string_append(text, *separator != '(' ? ")" : lts_has_ended(lts, state) ? "END" : "STOP");
  }
  g_autoptr(Alphabet) unused = unused_labels(lts);
  FOR_EACH_LABEL (label, unused) {
    g_string_append(text, label == alphabet_next(unused, 0) ? "\n  + {" : ", ");
    append_fsp_label(text, labels_name(labels, label));
  }
  g_string_append(text, alphabet_size(unused) ? "}.\n" : ".\n");
  return g_string_free(text, false);
}

/* ERROR is a state with a loop of that name. Labels that no edge has are loops on an unreachable state. */
static char *lts_to_aut(const Lts *lts, const Labels *labels) {
  g_autoptr(Alphabet) unused = unused_labels(lts);
  const bool fails = lts_has_error(lts);
  const LtsState failure = lts->states, spare = lts->states + fails;
  GString *text = g_string_new(NULL);
  g_string_printf(text, "des (%u,%zu,%u)\n", MIN(lts->initial, failure),
                  lts_edge_count(lts) + fails + alphabet_size(unused), spare + (alphabet_size(unused) > 0));
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      g_string_append_printf(text, "(%u,\"%s\",%u)\n", state, labels_name(labels, edge->label),
                             MIN(edge->target, failure));
    }
  if (fails) g_string_append_printf(text, "(%u,\"ERROR\",%u)\n", failure, failure);
  FOR_EACH_LABEL (label, unused)
    g_string_append_printf(text, "(%u,\"%s\",%u)\n", spare, labels_name(labels, label), spare);
  return g_string_free(text, false);
}

/* One arrow for each target, with all of its labels. */
static void append_dot_edges(GString *text, const Lts *lts, const Labels *labels, LtsState state) {
  g_auto(Numbers) pairs = {0};
  FOR_EACH_EDGE (edge, lts, state) numbers_add_all(&pairs, (const uint32_t[]){edge->target, edge->label}, 2);
  numbers_make_pair_set(&pairs);
  for (size_t i = 0; i < pairs.count;) {
    const LtsState target = pairs.items[i];
    g_autoptr(GString) names = g_string_new(NULL);
    for (; i < pairs.count && pairs.items[i] == target; i += 2)
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", labels_name(labels, pairs.items[i + 1]));

    g_string_append_printf(text, "  %u -> %d [label=", state, (int32_t)target);
    dot_append_label(text, names->str);
    g_string_append(text, "];\n");
  }
}

char *lts_to_dot(const Lts *lts, const Labels *labels, const char *name) {
  GString *text = g_string_new("digraph ");
  append_quoted(text, name);
  g_string_append_printf(
      text, " {\n  rankdir=LR;\n  node [shape=circle];\n  start [shape=point];\n  start -> %d;\n",
      (int32_t)lts->initial);
  if (lts_has_error(lts)) g_string_append(text, "  -1 [label=ERROR, shape=box, color=red];\n");
  for (LtsState state = 0; state < lts->states; state++) {
    if (lts_has_ended(lts, state)) g_string_append_printf(text, "  %u [shape=doublecircle];\n", state);
    append_dot_edges(text, lts, labels, state);
  }
  return g_string_free(g_string_append(text, "}\n"), false);
}

static json_t *label_to_json(Label label, const Labels *labels) {
  return result_text("%s", labels_name(labels, label));
}

json_t *alphabet_to_json(const Alphabet *alphabet, const Labels *labels) {
  json_t *names = json_array();
  FOR_EACH_LABEL (label, alphabet) json_array_append_new(names, label_to_json(label, labels));
  return names;
}

json_t *trace_to_json(const Trace *trace, const Labels *labels) {
  json_t *names = json_array();
  for (size_t i = 0; i < trace->count; i++)
    json_array_append_new(names, label_to_json(trace->items[i], labels));
  return names;
}

json_t *lts_to_json(const Lts *lts, const Labels *labels) {
  json_t *transitions = json_array();
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      json_array_append_new(transitions, json_pack("[i, o, i]", (int)state,
                                                   label_to_json(edge->label, labels), (int)edge->target));
    }
  return json_pack("{s:i, s:i, s:o, s:o}", "initial", (int)lts->initial, "states", (int)lts->states,
                   "alphabet", alphabet_to_json(lts->alphabet, labels), "transitions", transitions);
}

static const char *const fsp_endings[] = {".lts", ".fsp", NULL}, *const dot_endings[] = {".dot", ".gv", NULL},
                         *const picture_endings[] = {".svg", ".png", ".pdf", NULL};

static const char *ending_of(const char *path) { return strrchr(path, '.') ? strrchr(path, '.') : ""; }

bool lts_check_format(const char *path, GError **error) {
  const char *ending = ending_of(path);
  return g_str_equal(ending, ".aut") || g_strv_contains(fsp_endings, ending) ||
         g_strv_contains(dot_endings, ending) || g_strv_contains(picture_endings, ending) ||
         error_set(error, "%s: the name must end in .lts, .fsp, .aut, .dot, .gv, .svg, .png or .pdf", path);
}

static bool draw(const char *dot, const char *path, GError **error) {
  g_autoptr(GBytes) bytes = dot_draw(dot, ending_of(path) + 1, error);
  return bytes && file_write(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
}

bool lts_write(const Lts *lts, const Labels *labels, const char *name, const char *path, GError **error) {
  if (!lts_check_format(path, error)) return false;
  const char *ending = ending_of(path);
  g_autofree char *text = g_strv_contains(fsp_endings, ending) ? lts_to_fsp(lts, labels, name)
                          : g_str_equal(ending, ".aut")        ? lts_to_aut(lts, labels)
                                                               : lts_to_dot(lts, labels, name);
  return g_strv_contains(picture_endings, ending) ? draw(text, path, error)
                                                  : file_write(path, text, -1, error);
}
