/* Splits a script into its commands, and has Z3 parse those that declare, define and assert. */
#include "contract/smt/private.h"
#include <stdlib.h>
#include <string.h>

enum { SCRIPT_NESTING_LIMIT = 2000, INDEX_LIMIT = 65536 };

static const char *const DEFINING[] = {"define-fun", "define-const", "define-sort", NULL};
static const char *const DECLARING[] = {"declare-fun", "declare-const", NULL};
/* Z3 never sees these, since some of them can write files. */
static const char *const IGNORED[] = {"set-logic", "set-info", "set-option", "check-sat", "get-model",
                                      "get-value", "get-info", "echo",       "exit",      NULL};

typedef struct {
  Arena *arena;
  const char *path;
  char *at, *line_start;
  unsigned line;
} Scanner;

static Place here(const Scanner *scanner) {
  return (Place){scanner->path, scanner->line, (unsigned)(scanner->at - scanner->line_start) + 1};
}

static void advance(Scanner *scanner) {
  if (*scanner->at++ != '\n') return;
  scanner->line++;
  scanner->line_start = scanner->at;
}

static void blank_out(char *from, const char *to) {
  for (; from < to; from++)
    if (*from != '\n') *from = ' ';
}

static void skip_blanks(Scanner *scanner) {
  for (;; advance(scanner)) {
    if (*scanner->at == ';') blank_out(scanner->at, scanner->at + strcspn(scanner->at, "\n"));
    if (!g_ascii_isspace(*scanner->at)) return;
  }
}

static bool skip_atom(Scanner *scanner, GError **error) {
  const Place place = here(scanner);
  const char quote = *scanner->at;
  if (quote != '"' && quote != '|') {
    scanner->at += strcspn(scanner->at, "()\"|; \t\n\r\f");
    return true;
  }
  do advance(scanner);
  while (*scanner->at && *scanner->at != quote);
  if (!*scanner->at) return error_at(error, place, "this %c is never closed", quote);
  advance(scanner);
  return true;
}

/* Z3 would fill the memory with (_ bv0 2000000000). */
static bool skip_indices(Scanner *scanner, GError **error) {
  for (; *scanner->at && !strchr("()", *scanner->at); skip_blanks(scanner)) {
    if (g_ascii_isdigit(*scanner->at) && g_ascii_strtoull(scanner->at, NULL, 10) > INDEX_LIMIT)
      return error_at(error, here(scanner), "an index or width is at most %d", INDEX_LIMIT);
    if (!skip_atom(scanner, error)) return false;
  }
  return true;
}

/* Moves past the parenthesis that closes the one at `opening`. */
static bool skip_to_close(Scanner *scanner, Place opening, GError **error) {
  for (unsigned depth = 1; depth;) {
    skip_blanks(scanner);
    const char next = *scanner->at;
    if (!next) return error_at(error, opening, "this parenthesis is never closed");
    if (next == '(' && ++depth > SCRIPT_NESTING_LIMIT)
      return error_at(error, here(scanner), "nested deeper than the limit of %d", SCRIPT_NESTING_LIMIT);
    if (next == ')') depth--;
    if (next == '(' || next == ')')
      advance(scanner);
    else if (!(next == '_' && g_ascii_isspace(scanner->at[1]) ? skip_indices : skip_atom)(scanner, error))
      return false;
  }
  return true;
}

static const char *read_atom(Scanner *scanner, GError **error) {
  skip_blanks(scanner);
  const char *start = scanner->at;
  if (!skip_atom(scanner, error)) return NULL;
  return arena_printf(scanner->arena, "%.*s", (int)(scanner->at - start), start);
}

static bool has_arguments(Scanner scanner) {
  skip_blanks(&scanner);
  if (*scanner.at != '(') return false;
  advance(&scanner);
  skip_blanks(&scanner);
  return *scanner.at != ')';
}

static bool scan_command(Scanner *scanner, Script *script, GError **error) {
  Statement statement = {.place = here(scanner)};
  char *start = scanner->at;
  if (*start != '(') return error_at(error, statement.place, "expected a command in parentheses");
  advance(scanner);
  const char *command = read_atom(scanner, error), *body = scanner->at;
  if (!command) return false;
  if (g_strv_contains(DECLARING, command)) {
    if (!(statement.text = read_atom(scanner, error))) return false;
    if (g_str_equal(command, "declare-fun") && has_arguments(*scanner))
      return error_at(error, statement.place, "%s takes arguments; a contract declares only constants",
                      statement.text);
    g_array_append_val(script->constants, statement);
  }
  if (!skip_to_close(scanner, statement.place, error)) return false;
  if (g_str_equal(command, "assert")) {
    statement.text = arena_one_line(scanner->arena, body, (size_t)(scanner->at - 1 - body));
    g_array_append_val(script->assertions, statement);
  } else if (g_strv_contains(IGNORED, command)) {
    blank_out(start, scanner->at);
  } else if (!g_strv_contains(DECLARING, command) && !g_strv_contains(DEFINING, command)) {
    return error_at(error, statement.place, "the command '%s' has no meaning in a contract", command);
  }
  return true;
}

/* Z3 writes (error "line L column C: cause"). Its columns count from 0, but from 1 on the first line. */
static bool report_z3_error(const char *path, const char *text, const char *message, GError **error) {
  g_autoptr(GRegex) pattern =
      g_regex_new("line (\\d+) column (\\d+): (.*?)\\s*(\"\\))?$", G_REGEX_MULTILINE, 0, NULL);
  g_auto(GStrv) parts = g_regex_split(pattern, message, 0);
  if (g_strv_length(parts) < 4) return error_at(error, (Place){.file = path}, "%s", message);
  Place place = {path, (unsigned)strtoul(parts[1], NULL, 10), (unsigned)strtoul(parts[2], NULL, 10)};
  place.column += place.line > 1;
  error_at(error, place, "%s", parts[3]);
  return error_quote(error, place, text);
}

static void delete_context(void *z3) { Z3_del_context(z3); }

/* Z3 returns only assertions, so each constant gets one of its own, from which to take it. */
static bool parse_with_z3(Arena *arena, Script *script, const char *path, const char *text, const char *kept,
                          GError **error) {
  g_autoptr(GString) input = g_string_new(kept);
  Statement *constants = (Statement *)script->constants->data,
            *assertions = (Statement *)script->assertions->data;
  for (size_t i = 0; i < script->constants->len; i++)
    g_string_append_printf(input, "\n(assert (= %s %s))", constants[i].text, constants[i].text);
  Z3_context z3 = script->z3 = arena_adopt(arena, Z3_mk_context(NULL), delete_context);
  Z3_set_error_handler(z3, NULL);
  Z3_ast_vector parsed = Z3_parse_smtlib2_string(z3, input->str, 0, NULL, NULL, 0, NULL, NULL);
  const Z3_error_code code = Z3_get_error_code(z3);
  if (code != Z3_OK) return report_z3_error(path, text, Z3_get_error_msg(z3, code), error);
  Z3_ast_vector_inc_ref(z3, parsed);
  if (Z3_ast_vector_size(z3, parsed) != script->assertions->len + script->constants->len)
    return error_at(error, (Place){.file = path}, "not all of its assertions could be read");
  unsigned next = 0;
  for (size_t i = 0; i < script->assertions->len; i++)
    assertions[i].ast = Z3_ast_vector_get(z3, parsed, next++);
  for (size_t i = 0; i < script->constants->len; i++)
    constants[i].ast = Z3_get_app_arg(z3, Z3_to_app(z3, Z3_ast_vector_get(z3, parsed, next++)), 0);
  return true;
}

Script *script_parse(Arena *arena, const char *path, const char *text, GError **error) {
  Script *script = ARENA_NEW(arena, Script, 1);
  script->assertions = arena_array(arena, sizeof(Statement));
  script->constants = arena_array(arena, sizeof(Statement));
  g_autofree char *kept = g_strdup(text);
  Scanner scanner = {arena, path, kept, kept, 1};
  for (skip_blanks(&scanner); *scanner.at; skip_blanks(&scanner)) {
    const Place start = here(&scanner);
    if (scan_command(&scanner, script, error)) continue;
    error_quote(error, start, text);
    return NULL;
  }
  return parse_with_z3(arena, script, path, text, kept, error) ? script : NULL;
}
