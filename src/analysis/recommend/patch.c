/* Writes recommended preconditions into the text of contract files. */
#include "analysis/recommend/recommend.h"
#include "base/diff.h"
#include "base/file.h"
#include "base/inputs.h"
#include <string.h>

typedef struct {
  const char *file;
  json_int_t line;
  bool is_annotated;
  const json_t *recommendation;
} Change;

/* With an adaptor, the contract would be true of the adaptor and not of the function. */
static const json_t *first_plain(const json_t *result) {
  const json_t *recommendations = json_object_get(result, "recommendations");
  for (size_t i = 0; i < json_array_size(recommendations); i++)
    if (!result_string(json_array_get(recommendations, i), "adaptor"))
      return json_array_get(recommendations, i);
  return NULL;
}

static size_t line_start(const GString *text, json_int_t line) {
  size_t at = g_str_has_prefix(text->str, "\xef\xbb\xbf") ? 3 : 0;
  for (; line > 1 && at < text->len; at++) line -= text->str[at] == '\n';
  return at;
}

static size_t start_of_line_at(const GString *text, size_t at) {
  while (at > line_start(text, 1) && text->str[at - 1] != '\n') at--;
  return at;
}

static const char *last_before(const GString *text, size_t end, const char *word) {
  const char *found = g_strrstr_len(text->str, (gssize)end, word);
  return found ? found : text->str;
}

/* ACSL wants preconditions first, so the new one goes before the first clause of another kind. */
static void insert_clause(GString *text, const Change *change, const char *newline) {
  const size_t end = line_start(text, change->line + 1);
  const char *opener = last_before(text, end, "/*@");
  const bool is_block = g_str_has_prefix(opener, "/*@") && opener >= last_before(text, end, "//@");
  size_t start = is_block ? (size_t)(opener - text->str) : line_start(text, change->line);
  while (!is_block && start > line_start(text, 1) &&
         g_regex_match_simple("^[ \t]*//@", text->str + start_of_line_at(text, start - 1), G_REGEX_RAW, 0))
    start = start_of_line_at(text, start - 1);
  g_autoptr(GRegex) later = g_regex_new("(?://"
                                        "(?!@).*(*SKIP)(*FAIL))|(?<![\\\\\\w])(terminates|decreases|assigns|"
                                        "ensures|allocates|frees|exits|behaviou?r)\\b|@?\\*/",
                                        G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int at = (int)(start + strcspn(text->str + start, "\r\n"));
  if (g_regex_match_full(later, text->str, (gssize)text->len, (int)start, 0, &match, NULL) &&
      (is_block || g_match_info_get_match_count(match) > 1))
    g_match_info_fetch_pos(match, 0, &at, NULL);
  const size_t line = start_of_line_at(text, (size_t)at);
  g_autofree char *margin = g_strndup(text->str + line, (size_t)at - line);
  if (is_block) g_strcanon(margin, strstr(margin, "/*@") ? "\t" : "\t@", ' ');
  g_autofree char *clause =
      g_strdup_printf("requires %s;%s%s", result_string(change->recommendation, "requires"), newline, margin);
  g_string_insert(text, at, clause);
}

static void apply(GString *text, const Change *change) {
  const char *newline = strstr(text->str, "\r\n") ? "\r\n" : "\n";
  if (g_str_has_suffix(change->file, ".smt2")) {
    g_string_append_printf(text, "%s(assert %s)%s", g_str_has_suffix(text->str, "\n") ? "" : newline,
                           result_string(change->recommendation, "smt"), newline);
  } else if (change->is_annotated) {
    insert_clause(text, change, newline);
  } else {
    g_autofree char *annotation =
        g_strdup_printf("/*@ requires %s; */%s", result_string(change->recommendation, "requires"), newline);
    g_string_insert(text, (gssize)line_start(text, change->line), annotation);
  }
}

/* Within a file, the last line comes first, so that a change moves none of those still to be made. */
static int by_file_and_line(const void *first, const void *second) {
  const Change *a = first, *b = second;
  return strcmp(a->file, b->file) ? strcmp(a->file, b->file) : (a->line < b->line) - (a->line > b->line);
}

static GArray *changes_of(const json_t *results) {
  GArray *changes = g_array_new(false, false, sizeof(Change));
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i), *contract = json_object_get(result, "contract");
    const Change change = {result_string(contract, "file"),
                           json_integer_value(json_object_get(contract, "line")),
                           json_is_true(json_object_get(contract, "annotated")), first_plain(result)};
    if (change.recommendation) g_array_append_val(changes, change);
  }
  g_array_sort(changes, by_file_and_line);
  return changes;
}

char *recommendations_patch(const json_t *results, GError **error) {
  g_autoptr(GArray) changes = changes_of(results);
  g_autoptr(GString) diff = g_string_new(NULL);
  for (const Change *change = (const Change *)changes->data, *end = change + changes->len; change < end;) {
    const char *shown = change->file, *file = inputs_original_path(shown);
    g_autoptr(GBytes) bytes = file_map(file, error);
    if (!bytes) return NULL;
    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    for (; change < end && g_str_equal(change->file, shown); change++) apply(text, change);
    if (!diff_append(diff, file, text, error)) return NULL;
  }
  return g_strdup(diff->str);
}
