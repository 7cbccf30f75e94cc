/* A summary as lines of C. */
#include "analysis/loops/summary/summary.h"
#include <string.h>

bool text_mentions(const char *text, const char *name) {
  g_autofree char *escaped = g_regex_escape_string(name, -1),
                  *pattern = g_strdup_printf("(?<![\\w\\\\])%s(?!\\w)", escaped);
  return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void write_action(const Statement *statement, const Layout *layout, const char *const *exits,
                         GString *text) {
  if (!statement->target) {
    g_autoptr(GString) lines = g_string_new(exits[statement->exit]);
    g_string_replace(lines, "\n", layout->newline, 0);
    g_string_append(text, lines->str);
  } else if (statement->operation[0] != '=' && g_str_equal(statement->value, "1")) {
    g_string_append_printf(text, statement->target[0] == '*' ? "(%s)%c%c;" : "%s%c%c;", statement->target,
                           statement->operation[0], statement->operation[0]);
  } else {
    if (statement->type)
      g_string_append_printf(text, "%s%s", statement->type,
                             g_str_has_suffix(statement->type, "*") ? "" : " ");
    g_string_append_printf(text, "%s %s %s;", statement->target, statement->operation, statement->value);
  }
}

static void write_indented(const Layout *layout, const char *indentation, const char *body, GString *text) {
  g_autofree char *deeper = g_strconcat(layout->newline, indentation, NULL);
  g_autoptr(GString) lines = g_string_new(body);
  g_string_replace(lines, layout->newline, deeper, 0);
  g_string_append_printf(text, "%s%s", deeper, lines->str);
}

void layout_block(const Layout *layout, const char *body, bool follows_condition, GString *text) {
  const char *brace = follows_condition && layout->brace_break ? layout->brace_break : "";
  if (follows_condition)
    g_string_append_printf(text, "%s%s", layout->brace_break ? layout->newline : " ", brace);
  g_string_append_c(text, '{');
  g_autofree char *indentation = g_strconcat(brace, layout->step, NULL);
  write_indented(layout, indentation, body, text);
  g_string_append_printf(text, "%s%s}", layout->newline, brace);
}

static void write_conditional(const Layout *layout, const char *condition, const char *body, GString *text) {
  g_string_append_printf(text, "if (%s)", condition);
  if (strchr(body, '\n'))
    layout_block(layout, body, true, text);
  else
    write_indented(layout, layout->step, body, text);
}

/* A test that is one name can change only by an assignment to that name. */
static bool shares_test(const Statement *statement, const Statement *previous) {
  const char *test = previous->condition;
  return statement->joins_previous ||
         (test && previous->target && !g_strcmp0(test, statement->condition) &&
          g_regex_match_simple("^!?\\w+$", test, 0, 0) && !text_mentions(test, previous->target));
}

static void write_statements(const LoopSummary *summary, const Layout *layout, const char *const *exits,
                             GString *text) {
  const Statement *end = summary->statements + summary->count;
  for (const Statement *statement = summary->statements; statement < end; statement++) {
    if (statement != summary->statements) g_string_append(text, layout->newline);
    const char *condition = statement->condition;
    g_autoptr(GString) body = g_string_new(NULL);
    write_action(statement, layout, exits, condition ? body : text);
    while (statement + 1 < end && shares_test(statement + 1, statement)) {
      g_string_append(body, layout->newline);
      write_action(++statement, layout, exits, body);
    }
    if (condition) write_conditional(layout, condition, body->str, text);
  }
}

void summary_write(const LoopSummary *summary, const Layout *layout, const char *const *exits,
                   GString *text) {
  g_autoptr(GString) body = g_string_new(NULL);
  const char *only_test = summary->count == 1 ? summary->statements[0].condition : NULL;
  if (summary->guard && only_test && !strstr(summary->guard, "||") && !strstr(only_test, "||")) {
    g_autofree char *both = g_strconcat(summary->guard, " && ", only_test, NULL);
    write_action(summary->statements, layout, exits, body);
    write_conditional(layout, both, body->str, text);
    return;
  }
  write_statements(summary, layout, exits, summary->guard ? body : text);
  if (summary->guard) write_conditional(layout, summary->guard, body->str, text);
}
