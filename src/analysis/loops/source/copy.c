/* The C text of the harness. It is the expansion of the source, in which each function is followed by the
 * copies of its loops, where the same types are in force. */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/harness.h"
#include <string.h>

static const char *const called[] = {"strlen",  "strspn",  "strcspn", "strchr",
                                     "strrchr", "strpbrk", "memchr",  NULL};

const char *const *summary_functions(void) { return called; }

char *harness_function(const Loop *loop, bool is_summary) {
  return arena_printf(loop->source->arena, "proviso_%s_%u", is_summary ? "summary" : "loop",
                      loop->statement->expanded.start);
}

static int compare_rewrites(const void *a, const void *b) {
  const unsigned first = ((const Rewrite *)a)->expanded.start, second = ((const Rewrite *)b)->expanded.start;
  return (first > second) - (first < second);
}

static void write_rewritten(const Source *source, Span span, GArray *rewrites, GString *text) {
  g_array_sort(rewrites, compare_rewrites);
  unsigned at = span.start;
  for (size_t i = 0; i < rewrites->len; i++) {
    const Rewrite *rewrite = &g_array_index(rewrites, Rewrite, i);
    if (rewrite->expanded.start < at || rewrite->expanded.end > span.end) continue;
    g_string_append_len(text, source->expansion + at, rewrite->expanded.start - at);
    g_string_append_printf(text, " %s ", rewrite->text);
    at = rewrite->expanded.end;
  }
  g_string_append_len(text, source->expansion + at, span.end - at);
}

static const char *text_of(const Loop *loop, const Syntax *node) {
  return source_expanded_text(loop->source, node->expanded);
}

static void declare_variables(const Loop *loop, GString *text) {
  for (size_t i = 0; i < loop->variable_count; i++) {
    const char *type = loop->variables[i].type;
    g_string_append_printf(text, "__typeof__((%s)0) %s = (%s)" HARNESS_VALUES "[%zu];\n", type,
                           loop_variable_alias(loop, i), type, HARNESS_INPUTS + i);
  }
}

static void write_facts(const Loop *loop, GString *text) {
  g_string_append_printf(text, HARNESS_VALUES "[%d] = 1;\n", HARNESS_FACTS_HOLD);
  for (size_t i = loop->facts->len; i--;) {
    const Fact *fact = &g_array_index(loop->facts, Fact, i);
    if (fact->kind != FACT_ASSIGNMENT)
      g_string_append_printf(text, HARNESS_VALUES "[%d] &= %s(%s);\n", HARNESS_FACTS_HOLD,
                             fact->kind == FACT_HOLDS ? "!!" : "!", text_of(loop, fact->node));
    else if (fact->node->kind == CXCursor_VarDecl)
      g_string_append_printf(text, "%s = %s;\n", loop->variables[fact->target].name,
                             text_of(loop, fact->node->last));
    else
      g_string_append_printf(text, "%s;\n", text_of(loop, fact->node));
    /* The compiler takes it that sums do not overflow, and might make other use of that for the summary. */
    if (fact->kind == FACT_ASSIGNMENT && !loop->variables[fact->target].is_pointer &&
        syntax_holds(fact->node->last, names_variable))
      g_string_append_printf(text, "__asm__(\"\" : \"+r\"(%s));\n", loop->variables[fact->target].name);
  }
}

static void evaluate_expressions(const Loop *loop, GString *text) {
  for (size_t i = 0; i < loop->variable_count; i++) {
    if (loop->variables[i].role == ROLE_OBJECT) continue;
    g_string_append_printf(text, "%s = (", loop_variable_alias(loop, i));
    write_rewritten(loop->source, loop->origins[i]->expanded, loop->rewrites, text);
    g_string_append(text, ");\n");
  }
}

static void write_loop(const Loop *loop, const char *const *exits, GString *text) {
  const Source *source = loop->source;
  g_autoptr(GArray) rewrites = g_array_copy(loop->rewrites);
  const Syntax *initialiser = loop->head.initialiser;
  if (initialiser)
    g_array_append_vals(
        rewrites, &(Rewrite){initialiser->expanded, initialiser->kind == CXCursor_DeclStmt ? ";" : ""}, 1);
  for (size_t i = 0; i < loop->exit_count; i++)
    g_array_append_vals(rewrites, &(Rewrite){syntax_expanded_statement(source, loop->exits[i]), exits[i]}, 1);
  write_rewritten(source, syntax_expanded_statement(source, loop->statement), rewrites, text);
}

static void add_pair(GPtrArray *pairs, const char *said, const char *meant) {
  g_ptr_array_add(pairs, (void *)said);
  g_ptr_array_add(pairs, (void *)meant);
}

/* Pairs of what a summary says and what stands for that where there are no macros, headers or places. */
static GPtrArray *list_translations(const Loop *loop) {
  Arena *arena = loop->source->arena;
  GPtrArray *pairs = g_ptr_array_new();
  for (size_t i = 0; i < loop->variable_count; i++) {
    const Variable *variable = &loop->variables[i];
    const char *alias = loop_variable_alias(loop, i);
    add_pair(pairs, variable->name, arena_printf(arena, variable->name[0] == '*' ? "*&%s" : "%s", alias));
    if (!variable->bare_name) continue;
    add_pair(pairs, arena_printf(arena, ", %s)", variable->bare_name), arena_printf(arena, ", %s)", alias));
    add_pair(pairs, arena_printf(arena, ": %s;", variable->bare_name), arena_printf(arena, ": %s;", alias));
  }
  for (const char *const *name = called; *name; name++) {
    add_pair(pairs, arena_printf(arena, "%s(", *name), arena_printf(arena, "__builtin_%s(", *name));
    add_pair(pairs, arena_printf(arena, "%s (", *name), arena_printf(arena, "__builtin_%s(", *name));
  }
  static const char *const standard[] = {"NULL", "((void *)0)", "size_t", "__typeof__(sizeof 0)",
                                         "true", "1",           "false",  "0"};
  for (size_t i = 0; i < G_N_ELEMENTS(standard); i++) g_ptr_array_add(pairs, (void *)standard[i]);
  return pairs;
}

static bool is_in_word(char character) {
  return g_ascii_isalnum(character) || character == '_' || character == '$' || character & 0x80;
}

/* Of a word, a literal or else one character. */
static size_t token_length(const char *text) {
  size_t length = 1;
  if (*text != '"' && *text != '\'') {
    while (is_in_word(*text) && is_in_word(text[length])) length++;
    return length;
  }
  while (text[length] != *text) length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

static void write_summary(const Loop *loop, const LoopSummary *summary, const char *const *exits,
                          GString *text) {
  g_autoptr(GString) plain = g_string_new(NULL);
  g_autoptr(GPtrArray) pairs = list_translations(loop);
  summary_write(summary, &(Layout){.newline = "\n", .step = ""}, exits, plain);
  for (const char *at = plain->str; *at;) {
    size_t longest = 0;
    const char *translation = NULL;
    for (size_t i = 0; i < pairs->len; i += 2) {
      const size_t length = strlen(pairs->pdata[i]);
      if (length <= longest || !g_str_has_prefix(at, pairs->pdata[i]) ||
          (is_in_word(at[length - 1]) && is_in_word(at[length])))
        continue;
      longest = length;
      translation = pairs->pdata[i + 1];
    }
    if (!translation) longest = token_length(at);
    g_string_append_len(text, translation ? translation : at, translation ? -1 : (gssize)longest);
    at += longest;
  }
}

static void write_function(const Loop *loop, const LoopSummary *summary, GString *text) {
  const char *exits[MOST_EXITS];
  for (size_t i = 0; i < loop->exit_count; i++)
    exits[i] = arena_printf(loop->source->arena, "{ proviso_exit = %zu; goto proviso_end; }", i + 1);
  g_string_append_printf(text, "\nvoid %s(void) {\nint proviso_exit = 0;\n", harness_function(loop, summary));
  for (size_t i = 0; i < loop->constants->len; i++)
    g_string_append_printf(text, "%s\n", text_of(loop, loop->constants->pdata[i]));
  g_string_append(text, "{\n");
  declare_variables(loop, text);
  write_facts(loop, text);
  evaluate_expressions(loop, text);
  for (size_t i = 0; i < loop->variable_count; i++)
    g_string_append_printf(text, HARNESS_VALUES "[%zu] = (unsigned long)%s;\n", HARNESS_BEFORE + i,
                           loop_variable_alias(loop, i));
  g_string_append(text, "{\n");
  if (summary)
    write_summary(loop, summary, exits, text);
  else
    write_loop(loop, exits, text);
  g_string_append_printf(text, "\n}\nproviso_end: " HARNESS_VALUES "[%d] = proviso_exit;\n", HARNESS_EXIT);
  for (size_t i = 0; i < loop->variable_count; i++)
    if (variable_is_observed(&loop->variables[i]))
      g_string_append_printf(text, HARNESS_VALUES "[%zu] = (unsigned long)%s;\n", HARNESS_AFTER + i,
                             loop_variable_alias(loop, i));
  g_string_append(text, "}}\n");
}

/* A function that no loop calls loses its body, which saves compiling it, and running it if it is a
 * constructor. */
static const char *body_of(const Syntax *function, const Extract *extracts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (g_hash_table_contains(extracts[i].loop->definitions, function))
      return text_of(extracts[i].loop, function->last);
  return CLANG(getCanonicalType)(CLANG(getCursorResultType)(function->cursor)).kind == CXType_Void
             ? "{}"
             : "{ __builtin_trap(); }";
}

GString *harness_text(const Extract *extracts, size_t count) {
  const Source *source = extracts->loop->source;
  g_autoptr(GString) renamings = g_string_new(NULL);
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "unsigned long " HARNESS_VALUES "[%d];\n", HARNESS_WORDS);
  unsigned at = 0;
  for (const Syntax *function = source->root->first; function; function = function->next) {
    if (function->kind != CXCursor_FunctionDecl || !function->last ||
        function->last->kind != CXCursor_CompoundStmt)
      continue;
    const char *name = syntax_name(source, function);
    if (g_strv_contains(called, name))
      g_string_append_printf(renamings, "#define %s proviso_own_%s\n", name, name);
    g_string_append_len(text, source->expansion + at, function->last->expanded.start - at);
    g_string_append(text, body_of(function, extracts, count));
    at = function->last->expanded.end;
    for (const Extract *extract = extracts; extract < extracts + count; extract++) {
      if (extract->loop->function != function) continue;
      write_function(extract->loop, NULL, text);
      if (extract->summary) write_function(extract->loop, extract->summary, text);
    }
  }
  return g_string_prepend(g_string_append(text, source->expansion + at), renamings->str);
}
