/* The clauses of function contracts, and global definitions. */
#include "contract/acsl/parser_private.h"

static const char *const CLAUSE_WORDS[] = {
    "requires",  "ensures",   "assigns", "assumes", "behavior", "complete",  "disjoint", "terminates",
    "decreases", "allocates", "frees",   "exits",   "breaks",   "continues", "returns",  NULL};
static const char *const LOCATION_CLAUSES[] = {"assigns", "allocates", "frees", NULL};
static const char *const INVARIANTS[] = {"global", "strong", "weak", NULL};
static const char *const SKIPPED[] = {"model", "volatile", "import", NULL};

bool acsl_opens_clause(const char *word) { return g_strv_contains(CLAUSE_WORDS, word); }

static void parse_items(Parser *parser, GPtrArray *items) {
  do g_ptr_array_add(items, (Node *)parse_range(parser));
  while (parser_accept(parser, ","));
}

static void skip_statement(Parser *parser) {
  while (!parser_accept(parser, ";")) parser_skip(parser);
}

static const char *parse_clause_names(Parser *parser) {
  const char *names = NULL;
  for (const Token *token = parser->token;
       (token->kind == TOKEN_NAME || token->kind == TOKEN_STRING) && token_is(token + 1, ":");
       token = parser->token += 2)
    names = names ? arena_printf(parser->arena, "%.200s:%s", names, token->text) : token->text;
  return names;
}

static void parse_clause_body(Parser *parser, ClauseSyntax *clause) {
  const bool is_claim = g_str_equal(clause->keyword, "complete") || g_str_equal(clause->keyword, "disjoint");
  if (!is_claim) clause->name = parse_clause_names(parser);
  const Token *first = parser->token, *end = NULL;
  if (is_claim) {
    parser_expect(parser, "behaviors");
    if (!parser_at(parser, ";")) parse_items(parser, clause->items);
    clause->behavior = NULL;
  } else if (g_strv_contains(LOCATION_CLAUSES, clause->keyword)) {
    parse_items(parser, clause->items);
    end = parser->token;
    if ((clause->has_dependencies = parser_accept(parser, "\\from")))
      parse_items(parser, arena_list(parser->arena));
    if (clause->has_dependencies && parser_accept(parser, "=")) parse_expression(parser);
  } else {
    g_ptr_array_add(clause->items, (Node *)parse_expression(parser));
    if (g_str_equal(clause->keyword, "decreases") && parser_accept(parser, "for")) parser_name(parser);
  }
  clause->text = acsl_written(parser->arena, first, end ? end : parser->token);
  parser_expect(parser, ";");
}

/* `check ensures` asks no less than `ensures`. The other modifiers keep their word, and so are unsupported.
 */
static const ClauseSyntax *parse_clause(Parser *parser, const char *modifier, const char *behavior) {
  const Token *keyword = parser->token++;
  if (!parser->prototype)
    parser_fail(parser, keyword,
                "a contract must stand just before a function, or the typedef of a function pointer");
  ClauseSyntax *clause = ARENA_NEW(parser->arena, ClauseSyntax, 1);
  *clause = (ClauseSyntax){.keyword = keyword->text,
                           .behavior = behavior,
                           .place = keyword->place,
                           .prototype = parser->prototype,
                           .items = arena_list(parser->arena)};
  if (token_is(keyword, "assumes") && !behavior)
    parser_fail(parser, keyword, "'assumes' belongs in a behavior");
  if (token_is(keyword, "behavior")) {
    clause->behavior = parser_name(parser);
    parser_expect(parser, ":");
  } else {
    parse_clause_body(parser, clause);
  }
  if (modifier && !(g_str_equal(modifier, "check") && token_is(keyword, "ensures")))
    clause->keyword = arena_printf(parser->arena, "%s %s", modifier, keyword->text);
  return clause;
}

static void skip_type_variables(Parser *parser) {
  if (!parser_accept(parser, "<")) return;
  do parser_name(parser);
  while (parser_accept(parser, ","));
  parser_expect(parser, ">");
}

static Definition *parse_signature(Parser *parser, const char *name, LogicType result) {
  Definition *definition = ARENA_NEW(parser->arena, Definition, 1);
  *definition = (Definition){.name = name,
                             .result = result,
                             .labels = parse_labels(parser),
                             .overload = g_hash_table_lookup(parser->declarations->definitions, name)};
  skip_type_variables(parser);
  if (parser_accept(parser, "(")) {
    if (!parser_at(parser, ")")) definition->parameters = parse_binders(parser, &definition->parameter_count);
    parser_expect(parser, ")");
  }
  g_hash_table_insert(parser->declarations->definitions, (char *)name, definition);
  return definition;
}

static void parse_definition(Parser *parser, Binder head) {
  if (!head.name) parser_expected(parser, "a name");
  Definition *definition = parse_signature(parser, head.name, head.type);
  if (parser_accept(parser, "reads"))
    parse_items(parser, arena_list(parser->arena));
  else if (parser_accept(parser, "="))
    definition->body = parse_expression(parser);
  parser_expect(parser, ";");
}

/* A lemma, an axiom, or a case of an inductive predicate. */
static void parse_fact(Parser *parser) {
  parser_name(parser);
  parse_labels(parser);
  skip_type_variables(parser);
  parser_expect(parser, ":");
  parse_expression(parser);
  parser_expect(parser, ";");
}

static void parse_invariant(Parser *parser) {
  while (g_strv_contains(INVARIANTS, parser->token->text) || parser_at(parser, "type")) parser->token++;
  parser_expect(parser, "invariant");
  g_ptr_array_add(parser->declarations->not_checked,
                  arena_printf(parser->arena, "invariant %s", parser_name(parser)));
  if (parser_at(parser, "(")) parser_skip(parser);
  if (!parser_accept(parser, "=")) parser_expect(parser, ":");
  parse_expression(parser);
  parser_expect(parser, ";");
}

static void declare_opaque_names(Parser *parser, const Token *first, const char *what) {
  for (const Token *token = first; token < parser->token; token++)
    if (token->kind == TOKEN_NAME)
      g_hash_table_insert(parser->declarations->opaque_names, (char *)token->text, (char *)what);
}

static void parse_logic_type(Parser *parser) {
  LogicType *type = ARENA_NEW(parser->arena, LogicType, 1);
  const char *name = parser_name(parser);
  *type = (LogicType){SORT_OTHER, NULL, name};
  if (parser_accept(parser, "=") && starts_type(parser, parser->token))
    *type = parse_declaration(parser).type;
  g_hash_table_insert(parser->declarations->logic_types, (char *)name, type);
  const Token *first = parser->token;
  skip_statement(parser);
  declare_opaque_names(parser, first, "the constructor");
}

static void parse_ghost_code(Parser *parser) {
  const Token *first = parser->token;
  while (parser->token->kind != TOKEN_END) parser->token++;
  declare_opaque_names(parser, first, "the ghost");
}

static void parse_global(Parser *parser);

static void parse_axiomatic(Parser *parser) {
  parser_enter(parser);
  parser_name(parser);
  parser_expect(parser, "{");
  while (!parser_accept(parser, "}")) parse_global(parser);
  parser_leave(parser);
}

static void parse_global(Parser *parser) {
  const LogicType boolean = {SORT_BOOLEAN, NULL, "boolean"};
  if (!parser_accept(parser, "check")) parser_accept(parser, "admit");
  const Token *token = parser->token;
  if (parser_accept(parser, "predicate")) {
    parse_definition(parser, (Binder){parser_name(parser), boolean});
  } else if (parser_accept(parser, "logic")) {
    parse_definition(parser, parse_declaration(parser));
  } else if (parser_accept(parser, "lemma") || parser_accept(parser, "axiom")) {
    parse_fact(parser);
  } else if (parser_accept(parser, "inductive")) {
    parse_signature(parser, parser_name(parser), boolean);
    for (parser_expect(parser, "{"); parser_accept(parser, "case");) parse_fact(parser);
    parser_expect(parser, "}");
  } else if (parser_accept(parser, "axiomatic") || parser_accept(parser, "module")) {
    parse_axiomatic(parser);
  } else if (g_strv_contains(INVARIANTS, token->text) ||
             (token_is(token, "type") && token_is(token + 1, "invariant"))) {
    parse_invariant(parser);
  } else if (parser_accept(parser, "type")) {
    parse_logic_type(parser);
  } else if (parser_accept(parser, "ghost")) {
    parse_ghost_code(parser);
  } else if (g_strv_contains(SKIPPED, token->text)) {
    skip_statement(parser);
  } else if (token->kind == TOKEN_NAME) {
    char *suggestion = error_suggestion(token->text, CLAUSE_WORDS, G_N_ELEMENTS(CLAUSE_WORDS) - 1);
    parser_fail(parser, token, "'%s' opens no clause or definition%s", token->text,
                (char *)arena_adopt(parser->arena, suggestion, g_free));
  } else {
    parser_expected(parser, "a clause or definition");
  }
}

static void parse_annotation(Parser *parser, GPtrArray *clauses) {
  const Type *prototype = parser->prototype;
  GHashTable *behaviors = arena_table(parser->arena);
  const char *behavior = NULL;
  for (const Token *first = parser->token; first->kind != TOKEN_END; first = parser->token) {
    const bool is_modified =
        (token_is(first, "check") || token_is(first, "admit")) && acsl_opens_clause(first[1].text);
    const bool is_clause = is_modified || acsl_opens_clause(first->text);
    parser->prototype = is_clause ? prototype : NULL;
    if (!is_clause) {
      parse_global(parser);
      continue;
    }
    parser->token += is_modified;
    const ClauseSyntax *clause = parse_clause(parser, is_modified ? first->text : NULL, behavior);
    behavior = clause->behavior;
    if (token_is(first, "behavior") && !g_hash_table_add(behaviors, (char *)behavior))
      parser_fail(parser, first + 1, "there already is a behavior named %s", behavior);
    g_ptr_array_add(clauses, (ClauseSyntax *)clause);
  }
}

bool acsl_parse(Declarations *declarations, const Token *tokens, const Type *prototype, GPtrArray *clauses,
                GError **error) {
  Parser parser = parser_start(declarations, tokens, prototype, error);
  if (setjmp(parser.failure)) return false;
  parse_annotation(&parser, clauses);
  return true;
}
