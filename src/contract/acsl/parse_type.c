#include "contract/acsl/parser_private.h"

static const char *const QUALIFIERS[] = {"const", "volatile", "restrict", "__restrict", "\\ghost", NULL};
static const char *const TAGS[] = {"struct", "union", "enum", NULL};
static const char *const BASIC_WORDS[] = {"void",   "_Bool",    "char",  "short",  "int", "long",
                                          "signed", "unsigned", "float", "double", NULL};

static const LogicType BUILT_IN_TYPES[] = {{SORT_INTEGER, NULL, "integer"},
                                           {SORT_REAL, NULL, "real"},
                                           {SORT_BOOLEAN, NULL, "boolean"},
                                           {SORT_OTHER, NULL, "\\list"}};

static LogicType c_type(const Type *type) { return (LogicType){SORT_C, type, type->spelling}; }

static LogicType named_type(const Parser *parser, const char *name) {
  const Type *type = g_hash_table_lookup(parser->declarations->types, name);
  if (type) return c_type(type);
  const LogicType *declared = g_hash_table_lookup(parser->declarations->logic_types, name);
  if (declared) return *declared;
  for (size_t i = 0; i < G_N_ELEMENTS(BUILT_IN_TYPES); i++)
    if (g_str_equal(name, BUILT_IN_TYPES[i].name)) return BUILT_IN_TYPES[i];
  return (LogicType){SORT_UNDECLARED, NULL, name};
}

bool starts_type(const Parser *parser, const Token *token) {
  if (token->kind != TOKEN_NAME) return false;
  for (size_t i = 0; parser->prototype && i < parser->prototype->count; i++)
    if (token_is(token, parser->prototype->fields[i].name)) return false;
  return g_strv_contains(QUALIFIERS, token->text) || g_strv_contains(TAGS, token->text) ||
         g_strv_contains(BASIC_WORDS, token->text) || named_type(parser, token->text).sort != SORT_UNDECLARED;
}

static void skip_qualifiers(Parser *parser) {
  while (g_strv_contains(QUALIFIERS, parser->token->text)) parser->token++;
}

static unsigned occurrences(const Token *first, const Token *end, const char *word) {
  unsigned count = 0;
  for (; first < end; first++) count += token_is(first, word);
  return count;
}

static LogicType parse_basic_type(Parser *parser) {
  const Token *first = parser->token;
  for (; g_strv_contains(BASIC_WORDS, parser->token->text); skip_qualifiers(parser)) parser->token++;
  const Token *end = parser->token;
  const unsigned longs = occurrences(first, end, "long");
  if (occurrences(first, end, "void")) return c_type(type_void());
  if (occurrences(first, end, "_Bool")) return c_type(type_bool());
  if (occurrences(first, end, "float")) return c_type(type_float(4));
  if (occurrences(first, end, "double"))
    return longs ? (LogicType){SORT_OTHER, NULL, "long double"} : c_type(type_float(8));
  const bool is_unsigned = occurrences(first, end, "unsigned");
  if (occurrences(first, end, "char")) {
    if (is_unsigned || occurrences(first, end, "signed")) return c_type(type_integer(1, !is_unsigned));
    return c_type(plain_char(parser->declarations));
  }
  const unsigned size = occurrences(first, end, "short") ? 2
                        : longs > 1                      ? 8
                        : longs                          ? parser->declarations->pointer_width / 8
                                                         : 4;
  return c_type(type_integer(size, !is_unsigned));
}

static LogicType derived_type(Parser *parser, Type type) {
  return c_type(arena_copy(parser->arena, &type, sizeof type));
}

static void skip_type_arguments(Parser *parser) {
  int depth = 0;
  do {
    depth += parser_at(parser, "<") - parser_at(parser, ">") - 2 * parser_at(parser, ">>");
    parser_skip(parser);
  } while (depth > 0);
}

static LogicType parse_specifier(Parser *parser) {
  if (g_strv_contains(BASIC_WORDS, parser->token->text)) return parse_basic_type(parser);
  if (parser->token->kind != TOKEN_NAME) parser_expected(parser, "a type");
  const char *word = parser_name(parser);
  if (g_strv_contains(TAGS, word)) {
    const char *tag = arena_printf(parser->arena, "%s %s", word, parser_name(parser));
    const LogicType declared = named_type(parser, tag);
    return declared.sort == SORT_C ? declared
                                   : derived_type(parser, (Type){.kind = TYPE_STRUCT, .spelling = tag});
  }
  if (!parser_at(parser, "<")) return named_type(parser, word);
  skip_type_arguments(parser);
  return (LogicType){SORT_OTHER, NULL, word};
}

static LogicType parse_base(Parser *parser) {
  skip_qualifiers(parser);
  const LogicType base = parse_specifier(parser);
  skip_qualifiers(parser);
  return base;
}

static LogicType parse_suffixes(Parser *parser, LogicType base) {
  const Token *opening = parser->token;
  if (!token_is(opening, "[") && !token_is(opening, "(")) return base;
  parser_enter(parser);
  parser_skip(parser);
  const LogicType inner = parse_suffixes(parser, base);
  parser_leave(parser);
  if (inner.sort != SORT_C) return (LogicType){SORT_OTHER, NULL, "array"};
  if (token_is(opening, "("))
    return derived_type(parser, (Type){.kind = TYPE_FUNCTION, .spelling = "function", .target = inner.type});
  if (opening[1].kind != TOKEN_INTEGER || !token_is(opening + 2, "]"))
    return (LogicType){SORT_OTHER, NULL, "array of unstated length"};
  const uint64_t count = g_ascii_strtoull(opening[1].text, NULL, 0);
  if (count > UINT32_MAX / MAX(inner.type->size, 1))
    return (LogicType){SORT_OTHER, NULL, "array of 4 GiB or more"};
  const char *spelling = arena_adopt(
      parser->arena, type_declare(inner.type, arena_printf(parser->arena, "[%" G_GUINT64_FORMAT "]", count)),
      g_free);
  return derived_type(parser, (Type){.kind = TYPE_ARRAY,
                                     .spelling = spelling,
                                     .target = inner.type,
                                     .count = count,
                                     .size = count * inner.type->size,
                                     .alignment = inner.type->alignment});
}

/* Without `takes_suffixes` it stops at the name, which is where a logic function's parameters begin. */
static Binder parse_declarator(Parser *parser, LogicType type, bool takes_suffixes) {
  const unsigned depth = parser->depth;
  for (; parser_accept(parser, "*"); skip_qualifiers(parser)) {
    parser_enter(parser);
    if (type.sort == SORT_C)
      type = c_type(pointer_to(parser->declarations, type.type));
    else if (type.sort != SORT_UNDECLARED)
      type = (LogicType){SORT_OTHER, NULL, "pointer to a logic type"};
  }
  Binder binder = {NULL, type};
  if (parser_at(parser, "(") && token_is(parser->token + 1, "*")) {
    const Token *inner = parser->token + 1;
    parser_skip(parser);
    type = parse_suffixes(parser, type);
    const Token *end = parser->token;
    parser->token = inner;
    binder = parse_declarator(parser, type, true);
    parser_expect(parser, ")");
    parser->token = end;
  } else {
    if (parser->token->kind == TOKEN_NAME) binder.name = parser_name(parser);
    if (takes_suffixes || !binder.name) binder.type = parse_suffixes(parser, type);
  }
  parser->depth = depth;
  return binder;
}

Binder parse_declaration(Parser *parser) { return parse_declarator(parser, parse_base(parser), false); }

const Binder *parse_binders(Parser *parser, size_t *count) {
  GArray *binders = arena_array(parser->arena, sizeof(Binder));
  LogicType base = {0};
  do {
    const Token *token = parser->token;
    if (!binders->len || starts_type(parser, token) ||
        (token->kind == TOKEN_NAME && token[1].kind == TOKEN_NAME))
      base = parse_base(parser);
    const Binder binder = parse_declarator(parser, base, true);
    if (!binder.name) parser_expected(parser, "a variable's name");
    g_array_append_val(binders, binder);
  } while (parser_accept(parser, ","));
  *count = binders->len;
  return (const Binder *)binders->data;
}
