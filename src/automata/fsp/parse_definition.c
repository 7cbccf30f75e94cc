#include "automata/fsp/parser_private.h"

static Node *parse_parameter(Parser *parser) {
  Node *parameter = fsp_node(parser, NODE_BINDING);
  parameter->text = fsp_take(parser, TOKEN_UPPER, "the name of a parameter");
  fsp_expect(parser, "=");
  parameter->left = fsp_parse_expression(parser);
  return parameter;
}

/* The name, the parameters or indices that this kind may have, and the equals sign. */
static void parse_head(Parser *parser, Definition *definition, DefinitionKind kind) {
  definition->kind = kind;
  definition->place = parser->token->place;
  definition->name = fsp_take(parser, TOKEN_UPPER, "a name that starts with a capital");
  const bool has_parameters =
      kind == DEFINITION_PROCESS || kind == DEFINITION_COMPOSITE || kind == DEFINITION_ASSERTION;
  if (has_parameters && fsp_accept(parser, "(")) {
    definition->parameters = fsp_parse_list(parser, parse_parameter, ",");
    fsp_expect(parser, ")");
  }
  if (kind == DEFINITION_PROGRESS || kind == DEFINITION_FLUENT)
    definition->indices = fsp_parse_indices(parser);
  fsp_expect(parser, "=");
}

static Node *parse_local_definition(Parser *parser) {
  Node *local = fsp_node(parser, NODE_LOCAL);
  local->text = fsp_take(parser, TOKEN_UPPER, "the name of a local process");
  local->left = fsp_parse_indices(parser);
  fsp_expect(parser, "=");
  local->right = fsp_parse_process(parser);
  return local;
}

static void parse_hiding(Parser *parser, Definition *definition) {
  definition->hiding_is_interface = fsp_token_is(parser->token, "@");
  if (fsp_accept(parser, "@") || fsp_accept(parser, "\\")) definition->hiding = fsp_parse_set(parser);
}

static void define_process(Parser *parser, Definition *definition) {
  definition->body = fsp_node(parser, NODE_LOCAL);
  parse_head(parser, definition, DEFINITION_PROCESS);
  definition->body->text = definition->name;
  definition->body->right = fsp_parse_process(parser);
  if (fsp_accept(parser, ",")) definition->body->next = fsp_parse_list(parser, parse_local_definition, ",");
  if (fsp_accept(parser, "+")) definition->extension = fsp_parse_set(parser);
  if (fsp_accept(parser, "/")) definition->relabelling = fsp_parse_relabelling(parser);
  parse_hiding(parser, definition);
  fsp_expect(parser, ".");
}

static void define_composite(Parser *parser, Definition *definition) {
  parse_head(parser, definition, DEFINITION_COMPOSITE);
  definition->body = fsp_parse_composite(parser);
  definition->priority_is_low = fsp_token_is(parser->token, ">>");
  if (fsp_accept(parser, ">>") || fsp_accept(parser, "<<")) definition->priority = fsp_parse_set(parser);
  parse_hiding(parser, definition);
  fsp_expect(parser, ".");
}

static void define_constant(Parser *parser, Definition *definition) {
  definition->body = fsp_parse_expression(parser);
}

static void define_range(Parser *parser, Definition *definition) {
  definition->body = fsp_node(parser, NODE_RANGE);
  definition->body->left = fsp_parse_expression(parser);
  fsp_expect(parser, "..");
  definition->body->right = fsp_parse_expression(parser);
}

static void define_set(Parser *parser, Definition *definition) { definition->body = fsp_parse_label(parser); }

static void define_import(Parser *parser, Definition *definition) {
  definition->body = fsp_node(parser, NODE_WORD);
  definition->body->text = fsp_take(parser, TOKEN_STRING, "the name of an .aut file, in quotes");
}

static void define_progress(Parser *parser, Definition *definition) {
  if (fsp_accept(parser, "if")) {
    definition->condition = fsp_parse_label(parser);
    fsp_expect(parser, "then");
  }
  definition->body = fsp_parse_label(parser);
}

static void define_fluent(Parser *parser, Definition *definition) {
  fsp_expect(parser, "<");
  definition->body = fsp_parse_label(parser);
  fsp_expect(parser, ",");
  definition->ending = fsp_parse_label(parser);
  fsp_expect(parser, ">");
  if (fsp_accept(parser, "initially")) definition->condition = fsp_parse_expression(parser);
}

static void define_assertion(Parser *parser, Definition *definition) {
  definition->body = fsp_parse_formula(parser);
}

static void define_constraint(Parser *parser, Definition *definition) {
  definition->is_process = true;
  define_assertion(parser, definition);
}

static void define_ltl_property(Parser *parser, Definition *definition) {
  definition->is_property = true;
  define_constraint(parser, definition);
}

/* Reads a menu or an animation, if one is next. */
static bool skip_presentation(Parser *parser) {
  const bool is_menu = fsp_accept(parser, "menu");
  if (!is_menu && !fsp_accept(parser, "animation")) return false;
  parse_head(parser, &(Definition){0}, DEFINITION_SET);
  fsp_parse_label(parser);
  if (is_menu) return true;
  if (fsp_accept(parser, "target")) fsp_take(parser, TOKEN_UPPER, "a composite");
  while (parser->token->kind == TOKEN_LOWER && fsp_token_is(parser->token + 1, "{"))
    parser->token = fsp_token_after_group(parser->token + 1);
  return true;
}

static void parse_definition(Parser *parser, Definition *definition) {
  static const struct {
    const char *keyword;
    DefinitionKind kind;
    void (*define)(Parser *parser, Definition *definition);
  } declarations[] = {{"const", DEFINITION_CONSTANT, define_constant},
                      {"range", DEFINITION_RANGE, define_range},
                      {"set", DEFINITION_SET, define_set},
                      {"import", DEFINITION_IMPORT, define_import},
                      {"progress", DEFINITION_PROGRESS, define_progress},
                      {"fluent", DEFINITION_FLUENT, define_fluent},
                      {"assert", DEFINITION_ASSERTION, define_assertion},
                      {"constraint", DEFINITION_ASSERTION, define_constraint},
                      {"ltl_property", DEFINITION_ASSERTION, define_ltl_property}};
  for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++) {
    if (!fsp_accept(parser, declarations[i].keyword)) continue;
    parse_head(parser, definition, declarations[i].kind);
    declarations[i].define(parser, definition);
    return;
  }
  for (const Token *before = NULL; before != parser->token;) {
    before = parser->token;
    definition->is_property |= fsp_accept(parser, "property");
    definition->is_minimal |= fsp_accept(parser, "minimal");
    definition->is_deterministic |= fsp_accept(parser, "deterministic");
    definition->is_composed |= fsp_accept(parser, "compose");
  }
  if (fsp_accept(parser, "||"))
    define_composite(parser, definition);
  else if (parser->token->kind == TOKEN_UPPER)
    define_process(parser, definition);
  else
    fsp_fail_expected(parser, "a definition");
}

static void *finish(Parser *parser, void *parsed, GError **error) {
  if (parser->token->kind != TOKEN_END) fsp_fail_expected(parser, "nothing more");
  if (!parser->error) return parsed;
  g_propagate_error(error, parser->error);
  return NULL;
}

Definition *fsp_parse_definitions(Arena *arena, const Token *tokens, GError **error) {
  Parser parser = {.arena = arena, .token = tokens};
  Definition *first = NULL, **last = &first;
  while (parser.token->kind != TOKEN_END) {
    if (skip_presentation(&parser)) continue;
    *last = ARENA_NEW(arena, Definition, 1);
    parse_definition(&parser, *last);
    last = &(*last)->next;
  }
  return finish(&parser, first, error);
}

Node *fsp_parse_lone_set(Arena *arena, const Token *tokens, GError **error) {
  Parser parser = {.arena = arena, .token = tokens};
  Node *set = fsp_node(&parser, NODE_SET);
  set->left = fsp_parse_list(&parser, fsp_parse_label, ",");
  return finish(&parser, set, error);
}

Node *fsp_parse_lone_composite(Arena *arena, const Token *tokens, GError **error) {
  Parser parser = {.arena = arena, .token = tokens};
  return finish(&parser, fsp_parse_composite(&parser), error);
}
