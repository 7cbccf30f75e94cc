/* Why a loop must stay although its summary is right for this build. */
#include "analysis/loops/patch/edits_private.h"
#include <string.h>

typedef struct {
  const Source *source;
  GHashTable *
      bodies; /* from a macro's name to a GPtrArray of the different texts that the project's files give it */
  GHashTable *seen;
} Macros;

static const char *file_text(const Source *source, CXFile file, size_t *size) {
  return CLANG(getFileContents)(source->unit, file, size);
}

static void list_macros(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack, G_GNUC_UNUSED unsigned depth,
                        CXClientData context) {
  const Macros *macros = context;
  const Source *source = macros->source;
  size_t size;
  const char *text = file_text(source, file, &size);
  if (!text || CLANG(Location_isInSystemHeader)(CLANG(getLocationForOffset)(source->unit, file, 0))) return;
  g_autoptr(GRegex) pattern = g_regex_new("^[ \\t]*#[ \\t]*define[ \\t]+(\\w+)((?:\\\\\\r?\\n|[^\\r\\n])*+)",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match_full(pattern, text, (gssize)size, 0, 0, &match, NULL); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    char *name = arena_adopt(source->arena, g_match_info_fetch(match, 1), g_free),
         *body = g_strstrip(arena_adopt(source->arena, g_match_info_fetch(match, 2), g_free));
    if (!g_hash_table_contains(macros->bodies, name))
      g_hash_table_insert(macros->bodies, name, g_ptr_array_new());
    GPtrArray *bodies = g_hash_table_lookup(macros->bodies, name);
    if (!g_ptr_array_find_with_equal_func(bodies, body, g_str_equal, NULL)) g_ptr_array_add(bodies, body);
  }
}

/* A macro that the text uses, directly or not, and that has several definitions. NULL if there is none. */
static const char *find_varying_macro(const Macros *macros, const char *text) {
  static const char *const harmless[] = {"NULL",  "true",   "false",    "TRUE",        "FALSE", "bool",
                                         "const", "likely", "unlikely", "FALLTHROUGH", NULL};
  g_autoptr(GRegex) pattern = g_regex_new("/\\*.*?\\*/|//[^\\n]*|\"(?:\\\\.|[^\"])*\"|'(?:\\\\.|[^'])*'|\\w+",
                                          G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
    char *name = arena_adopt(macros->source->arena, g_match_info_fetch(match, 0), g_free);
    if (g_str_equal(name, "CHAR_MIN") || g_str_equal(name, "CHAR_MAX")) return name;
    const GPtrArray *bodies = g_hash_table_lookup(macros->bodies, name);
    if (!bodies || g_strv_contains(harmless, name) || !g_hash_table_add(macros->seen, name)) continue;
    const char *varying = bodies->len > 1 ? name : find_varying_macro(macros, bodies->pdata[0]);
    if (varying) return varying;
  }
  return NULL;
}

/* As its file has it, which may be a header. */
static const char *written_text(const Source *source, const Syntax *node) {
  const CXSourceRange range = CLANG(getCursorExtent)(node->cursor);
  CXFile file;
  unsigned start, end;
  size_t size;
  CLANG(getExpansionLocation)(CLANG(getRangeStart)(range), &file, NULL, NULL, &start);
  CLANG(getExpansionLocation)(CLANG(getRangeEnd)(range), NULL, NULL, NULL, &end);
  const char *text = file ? file_text(source, file, &size) : NULL;
  return text && start < end && end <= size
             ? arena_printf(source->arena, "%.*s", (int)(end - start), text + start)
             : "";
}

static const char *check_text(const Macros *macros, const char *what, const char *text) {
  Arena *arena = macros->source->arena;
  if (g_regex_match_simple("^[ \\t]*#", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
    return arena_printf(arena, "%s holds a preprocessor directive, so another build may differ", what);
  const char *macro = find_varying_macro(macros, text);
  return macro ? arena_printf(arena, "%s uses %s, which another build may define otherwise", what, macro)
               : NULL;
}

/* What the exits say stays as it is written. */
static const char *replaced_text(const Loop *loop) {
  char *text = source_text(loop->source, loop->span);
  for (size_t i = 0; i < loop->exit_count; i++) {
    const Span exit = syntax_span(loop->source, loop->exits[i]);
    for (char *at = text + exit.start - loop->span.start; at < text + exit.end - loop->span.start; at++)
      if (*at != '#' && *at != '\n') *at = ' ';
  }
  return text;
}

static const char *check_configurations(const Macros *macros, const Loop *loop) {
  const Source *source = loop->source;
  const char *obstacle = check_text(macros, "it", replaced_text(loop));
  for (size_t i = 0; i < loop->facts->len && !obstacle; i++) {
    const Syntax *fact = g_array_index(loop->facts, Fact, i).node;
    obstacle = check_text(
        macros, "the code before it",
        source_text(source, syntax_span(source, fact->kind == CXCursor_VarDecl ? fact->last : fact)));
  }
  SYNTAX_EACH (node, source->root)
    if (!obstacle && node->last && g_hash_table_contains(loop->definitions, node) &&
        !syntax_in_system_header(node))
      obstacle = check_text(macros, syntax_name(source, node), written_text(source, node->last));
  return obstacle;
}

static const char *check_function(const Macros *macros, const Loop *loop, const char *name) {
  const Source *source = loop->source;
  const char *function = syntax_name(source, loop->function);
  if (g_str_has_suffix(function, name))
    return arena_printf(source->arena, "%s stands in for the function that it would call", function);
  bool is_taken = g_hash_table_contains(macros->bodies, name);
  for (const Syntax *node = source->root->first; node; node = node->next)
    is_taken |= node->declaration == node && CLANG(isCursorDefinition)(node->cursor) &&
                !syntax_in_system_header(node) && g_str_equal(syntax_name(source, node), name);
  SYNTAX_EACH (node, loop->function)
    is_taken |= node->declaration == node && g_str_equal(syntax_name(source, node), name);
  return is_taken ? arena_printf(source->arena, "%s is not the C library's here", name) : NULL;
}

static bool follows_pragma(const Loop *loop) {
  const Source *source = loop->source;
  unsigned previous = source_token_at(source, loop->span.start) - 1;
  while (source_token(source, previous)->kind == CXToken_Comment) previous--;
  const Span directive = source_directive_at(source, source_token(source, previous)->span.start);
  const char *line = memrchr(source->expansion, '#', loop->statement->expanded.start);
  const char *end = line ? line + strcspn(line, "\n") : NULL;
  return (directive.end && source_token_is(source, source_token_at(source, directive.start) + 1, "pragma")) ||
         (line && g_str_has_prefix(line, "#pragma") &&
          end + strspn(end, " \t\n") == source->expansion + loop->statement->expanded.start);
}

/* The patch takes the loop apart, so each part must be written in the file. */
static bool is_written_out(const Loop *loop) {
  const Source *source = loop->source;
  const unsigned keyword = source_token_at(source, loop->span.start);
  bool is_written = syntax_owns_text(source, loop->statement) &&
                    (loop->head.initialiser_span.end || source_token_is(source, keyword, "while") ||
                     source_token_is(source, keyword, "do"));
  g_autoptr(GPtrArray) steps = loop_initialisers(loop);
  for (size_t i = 0; i < steps->len; i++)
    is_written = is_written && syntax_owns_text(source, steps->pdata[i]);
  for (size_t i = 0; i < loop->exit_count; i++) {
    const Syntax *exit = loop->exits[i];
    const unsigned brace = source_token_at(source, syntax_span(source, exit).start);
    is_written = is_written && syntax_owns_text(source, exit) &&
                 (exit->kind != CXCursor_CompoundStmt ||
                  (source_token_is(source, brace, "{") && syntax_owns_text(source, exit->last) &&
                   source->text[syntax_span(source, exit).end - 1] == '}'));
  }
  return is_written;
}

const char *patch_obstacle(const Loop *loop, const LoopSummary *summary) {
  const Source *source = loop->source;
  if (!is_written_out(loop)) return "it comes from a macro, which is the place to change it";
  for (size_t i = 0; i < loop->exit_count; i++)
    if (g_regex_match_simple("\\\\\\r?\\n", source_text(source, syntax_span(source, loop->exits[i])),
                             G_REGEX_RAW, 0))
      return "a line in it is continued, and might change if it were indented anew";
  if (follows_pragma(loop)) return "a pragma stands before it";
  if (g_strv_contains(source->flags, "-ffreestanding")) return "the file is compiled without a C library";
  g_autoptr(GHashTable) bodies =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  Macros macros = {source, bodies, seen};
  CLANG(getInclusions)(source->unit, list_macros, &macros);
  g_autoptr(GString) text = g_string_new(NULL);
  summary_write(summary, &(Layout){.newline = "\n", .step = ""}, (const char *[MOST_EXITS]){"", "", "", ""},
                text);
  const char *obstacle = NULL;
  for (const char *const *name = summary_functions(); *name && !obstacle; name++)
    if (text_mentions(text->str, *name)) obstacle = check_function(&macros, loop, *name);
  return obstacle ? obstacle : check_configurations(&macros, loop);
}
