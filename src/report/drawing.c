#include "report/drawing.h"
#include "automata/lts/dot.h"
#include "automata/lts/write.h"
#include <string.h>

/* Beyond these, Graphviz takes too long and nobody could read the picture. */
enum { MOST_STATES = 60, MOST_TRANSITIONS = 400, MOST_NODES = 250 };

static void append_figure(GString *html, const char *dot, const char *caption) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) svg = dot_draw(dot, "svg", &error);
  gsize size = 0;
  const char *text = svg ? g_bytes_get_data(svg, &size) : NULL,
             *start = size ? memmem(text, size, "<svg", strlen("<svg")) : NULL;
  if (!start) {
    markup_append(html, "<p class=note>%s could not be drawn: %s</p>\n", caption,
                  error ? error->message : "Graphviz gave no picture");
    return;
  }
  g_string_append(html, "<figure>");
  g_string_append_len(html, start, text + size - start);
  markup_append(html, "<figcaption>%s</figcaption></figure>\n", caption);
}

void append_automaton(GString *html, const json_t *automaton, const char *caption) {
  const json_t *transitions = json_object_get(automaton, "transitions");
  const json_int_t states = json_integer_value(json_object_get(automaton, "states"));
  if (states > MOST_STATES || json_array_size(transitions) > MOST_TRANSITIONS) {
    markup_append(html, "<p class=note>%s is too large to draw, with %lld states and %zu transitions.</p>\n",
                  caption, states, json_array_size(transitions));
    return;
  }
  g_autoptr(Labels) labels = labels_new();
  LtsBuilder builder = {0};
  for (size_t i = 0; i < json_array_size(transitions); i++) {
    int from, to;
    const char *label;
    if (!json_unpack(json_array_get(transitions, i), "[i, s, i]", &from, &label, &to))
      lts_add_edge(&builder, from, labels_intern(labels, label), to);
  }
  g_autoptr(Lts) lts = lts_build(&builder, json_integer_value(json_object_get(automaton, "initial")), NULL);
  g_autofree char *dot = lts_to_dot(lts, labels, "automaton");
  append_figure(html, dot, caption);
}

typedef struct {
  GString *dot;
  GHashTable *children; /* from a name, or "" for the top, to a GPtrArray of nodes */
  GHashTable *shown_as; /* from a name to the number of the node that stands for it, plus one */
  GHashTable *wired;    /* the names at which a wire starts or ends */
  unsigned count;
} Diagram;

static const GPtrArray *children_of(const Diagram *diagram, const json_t *node) {
  return g_hash_table_lookup(diagram->children, node ? result_string(node, "name") : "");
}

static void fold_into(Diagram *diagram, const json_t *node, unsigned number) {
  if (!g_hash_table_insert(diagram->shown_as, (void *)result_string(node, "name"), GUINT_TO_POINTER(number)))
    return;
  const GPtrArray *children = children_of(diagram, node);
  for (guint i = 0; children && i < children->len; i++) fold_into(diagram, children->pdata[i], number);
}

/* The verdict is in the label too, for print and for those who cannot tell the colours apart. */
static void append_style(GString *dot, const json_t *node, bool is_cluster) {
  static const char *const fills[VERDICT_COUNT] = {"#d7f0dc", "#fbf0c4", "#fde2bd", "#fad4d2", "#fad4d2"};
  const char *verdict = result_string(node, "verdict"), *label = result_string(node, "label");
  g_autofree char *text = g_strdup_printf("%s%s%s", label ? label : result_string(node, "name"),
                                          verdict ? ": " : "", verdict ? verdict : "");
  g_string_append(dot, "[label=");
  dot_append_label(dot, text);
  if (verdict)
    g_string_append_printf(dot, ", style=\"rounded,filled\", fillcolor=\"%s%s\"", fills[result_verdict(node)],
                           is_cluster ? "60" : "");
  g_string_append(dot, verdict || is_cluster ? "];\n" : ", shape=plaintext];\n");
}

/* Subsystems below `levels` are drawn as single boxes. */
static void append_nodes(Diagram *diagram, const GPtrArray *nodes, unsigned levels) {
  for (guint i = 0; nodes && i < nodes->len; i++) {
    const json_t *node = nodes->pdata[i];
    const unsigned number = ++diagram->count;
    if (!children_of(diagram, node) || levels == 1) {
      fold_into(diagram, node, number);
      g_string_append_printf(diagram->dot, "%u ", number);
      append_style(diagram->dot, node, false);
      continue;
    }
    g_hash_table_insert(diagram->shown_as, (void *)result_string(node, "name"), GUINT_TO_POINTER(number));
    g_string_append_printf(diagram->dot, "subgraph cluster%u {\ngraph ", number);
    append_style(diagram->dot, node, true);
    if (g_hash_table_contains(diagram->wired, result_string(node, "name")))
      g_string_append_printf(diagram->dot, "%u [shape=point];\n", number);
    append_nodes(diagram, children_of(diagram, node), levels - 1);
    g_string_append(diagram->dot, "}\n");
  }
}

/* How many levels fit in a picture. */
static unsigned count_levels(const Diagram *diagram) {
  g_autoptr(GPtrArray) seen = g_ptr_array_new();
  g_ptr_array_add(seen, NULL);
  for (unsigned levels = 0, start = 0;; levels++) {
    const unsigned end = seen->len;
    for (; start < end; start++)
      if (children_of(diagram, seen->pdata[start]))
        g_ptr_array_extend(seen, (GPtrArray *)children_of(diagram, seen->pdata[start]), NULL, NULL);
    if (seen->len == end || seen->len > MOST_NODES) return levels;
  }
}

static void append_edges(const Diagram *diagram, const json_t *edges) {
  for (size_t i = 0; i < json_array_size(edges); i++) {
    const char *from, *label, *to;
    if (json_unpack(json_array_get(edges, i), "[s, s, s]", &from, &label, &to)) continue;
    const unsigned source = GPOINTER_TO_UINT(g_hash_table_lookup(diagram->shown_as, from));
    const unsigned target = GPOINTER_TO_UINT(g_hash_table_lookup(diagram->shown_as, to));
    if (!source || !target || (source == target && !g_str_equal(from, to))) continue;
    g_string_append_printf(diagram->dot, "%u -> %u [label=", source, target);
    dot_append_label(diagram->dot, label);
    g_string_append(diagram->dot, "];\n");
  }
}

void append_diagram(GString *html, const json_t *description) {
  g_autoptr(GString) dot = g_string_new(
      "digraph architecture {\nrankdir=LR;\ngraph [fontname=Helvetica, fontsize=11];\n"
      "node [shape=box, fontname=Helvetica, fontsize=11];\nedge [fontname=Helvetica, fontsize=9];\n");
  g_autoptr(GHashTable) children =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) shown_as = g_hash_table_new(g_str_hash, g_str_equal);
  size_t i;
  json_t *node;
  json_array_foreach (json_object_get(description, "nodes"), i, node) {
    const char *parent = result_string(node, "parent") ? result_string(node, "parent") : "";
    if (!g_hash_table_contains(children, parent))
      g_hash_table_insert(children, (void *)parent, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(children, parent), node);
  }
  g_autoptr(GHashTable) wired = g_hash_table_new(g_str_hash, g_str_equal);
  const json_t *edges = json_object_get(description, "edges");
  for (size_t end = 0; end < 2 * json_array_size(edges); end++)
    g_hash_table_add(wired,
                     (void *)json_string_value(json_array_get(json_array_get(edges, end / 2), end % 2 * 2)));
  Diagram diagram = {dot, children, shown_as, wired, 0};
  const unsigned levels = count_levels(&diagram);
  if (!levels) {
    markup_append(html, "<p class=note>The architecture is too large to draw, with %zu parts.</p>\n", i);
    return;
  }
  append_nodes(&diagram, children_of(&diagram, NULL), levels);
  append_edges(&diagram, edges);
  append_figure(html, g_string_append(dot, "}\n")->str, "The architecture");
}
