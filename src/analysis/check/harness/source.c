/* The text of a generated program. Whatever comes from a binary or a contract stays text in it. */
#include "analysis/check/harness/private.h"
#include "base/file.h"

Source source_begin(const Call *call) {
  return (Source){.call = call,
                  .arena = arena_new(),
                  .declarations = g_string_new(NULL),
                  .body = g_string_new(NULL),
                  .records = g_hash_table_new(NULL, NULL)};
}

char *source_finish(Source *source, const char *comment, const char *headers) {
  GString *text = g_string_new("/* ");
  for (const char *at = comment; *at; at++) {
    const bool is_marker = at > comment && ((at[-1] == '*' && *at == '/') || (at[-1] == '/' && *at == '*') ||
                                            (at[-1] == '?' && *at == '?') || (at[-1] == '\\' && *at == '\n'));
    if (is_marker) g_string_append_c(text, ' ');
    if (*at == '\n')
      g_string_append(text, at[1] == '\n' ? "\n *" : "\n * ");
    else
      g_string_append_c(text, g_ascii_iscntrl(*at) ? ' ' : *at);
  }
  g_string_append_printf(text, " */\n%s\n%s\n%s", headers, source->declarations->str, source->body->str);
  g_string_free(source->declarations, true);
  g_string_free(source->body, true);
  g_hash_table_unref(source->records);
  arena_free(source->arena);
  return g_string_free(text, false);
}

const char *source_literal(Source *source, const char *text) {
  g_autofree char *escaped = g_strescape(text, NULL);
  g_autoptr(GString) literal = g_string_new(escaped);
  g_string_replace(literal, "?", "\\?", 0);
  return arena_printf(source->arena, "\"%s\"", literal->str);
}

static const char *identifier(Source *source, const char *name) {
  return g_strcanon(arena_string(source->arena, name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_');
}

static const char *label(Source *source, const char *symbol) {
  return g_strcanon(arena_string(source->arena, symbol), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.$", '_');
}

/* What puts a member at its offset, where the one before it ends at `end` and the usual rules would not. */
static void place_member(GString *members, const Type *record, const Field *field, uint64_t end) {
  const uint64_t offset = field->bit_offset / 8;
  if (align_up(end, MAX(MIN(field->type->alignment, record->alignment), 1)) == offset) return;
  unsigned alignment = 1;
  while (align_up(end, alignment) < offset) alignment *= 2;
  g_string_append_printf(members, " __attribute__((packed, aligned(%u)))", alignment);
}

static const char *record_name(Source *source, const Type *type) {
  const char *name = g_hash_table_lookup(source->records, type);
  if (name) return name;
  name = arena_printf(source->arena, "%s record%u", type->kind == TYPE_UNION ? "union" : "struct",
                      source->names++);
  g_autoptr(GString) members = g_string_new(NULL);
  uint64_t end = 0;
  bool is_packed = type->alignment == 1 && type->size > 1;
  for (size_t i = 0; i < type->count; i++) {
    const Field *field = &type->fields[i];
    g_string_append_printf(members, " %s",
                           source_declare(source, field->type, arena_printf(source->arena, "member%zu", i)));
    if (field->bit_width)
      g_string_append_printf(members, " : %u", field->bit_width);
    else
      place_member(members, type, field, end);
    g_string_append_c(members, ';');
    if (type->kind != TYPE_UNION)
      end = (field->bit_offset + (field->bit_width ? field->bit_width : field->type->size * 8) + 7) / 8;
    is_packed |= field->type->alignment > type->alignment;
  }
  if (is_packed) g_string_append_printf(source->declarations, "#pragma pack(push, %u)\n", type->alignment);
  g_string_append_printf(source->declarations, "%s {%s } __attribute__((aligned(%u)));\n%s", name,
                         members->str, type->alignment, is_packed ? "#pragma pack(pop)\n" : "");
  g_hash_table_insert(source->records, (void *)type, (void *)name);
  return name;
}

const char *source_declare(Source *source, const Type *type, const char *name) {
  Arena *arena = source->arena;
  if (type->is_complex)
    return source_declare(source, type->fields->type, arena_printf(arena, "_Complex %s", name));
  switch (type->kind) {
  case TYPE_VOID: return arena_printf(arena, "void %s", name);
  case TYPE_BOOL: return arena_printf(arena, "_Bool %s", name);
  case TYPE_FLOAT:
    return arena_printf(arena, "%s %s",
                        type->size == 2   ? "_Float16"
                        : type->size == 4 ? "float"
                        : type->size == 8 ? "double"
                                          : "long double",
                        name);
  case TYPE_POINTER: return arena_printf(arena, "void *%s", name);
  case TYPE_ARRAY:
    return source_declare(source, type->target, arena_printf(arena, "%s[%zu]", name, type->count));
  case TYPE_INTEGER:
    if (type->size > sizeof(uint64_t))
      return arena_printf(arena, "%s__int128 %s", type->is_signed ? "" : "unsigned ", name);
    return arena_printf(arena, "%sint%u_t %s", type->is_signed ? "" : "u", (unsigned)type->size * 8, name);
  case TYPE_FUNCTION: {
    g_autoptr(GString) parameters = g_string_new(type->count ? "" : "void");
    for (size_t i = 0; i < type->count; i++)
      g_string_append_printf(
          parameters, "%s%s", i ? ", " : "",
          source_declare(source, type->fields[i].type, arena_printf(arena, "argument%zu", i + 1)));
    const char *head = source_declare(source, type->target,
                                      arena_printf(arena, "%s(%s%s)", name, parameters->str,
                                                   type->is_variadic && type->count ? ", ..." : ""));
    return type->convention == CONVENTION_SOFT_FLOAT
               ? arena_printf(arena, "__attribute__((pcs(\"aapcs\"))) %s", head)
               : head;
  }
  default: return arena_printf(arena, "%s %s", record_name(source, type), name);
  }
}

static void declare_once(Source *source, const char *declaration, const char *symbol) {
  const char *line =
      arena_printf(source->arena, "extern %s __asm__(\"%s\");\n", declaration, label(source, symbol));
  if (!strstr(source->declarations->str, line)) g_string_append(source->declarations, line);
}

/* Under a name of our own, so that no compiler takes it for a built-in. */
const char *source_function(Source *source) {
  const Contract *contract = source->call->function.contract;
  const char *name = arena_printf(source->arena, "binary_%s", identifier(source, contract->function));
  declare_once(source, source_declare(source, contract->type, name), contract->symbol);
  return name;
}

const char *source_variable(Source *source, const char *symbol) {
  if (g_str_equal(symbol, "errno")) return "((unsigned char *)&errno)";
  const char *name = arena_printf(source->arena, "binary_%s", identifier(source, symbol));
  declare_once(source, arena_printf(source->arena, "unsigned char %s[]", name), symbol);
  return name;
}

char *harness_write(const char *folder, const char *prefix, const Call *call, const char *program,
                    GError **error) {
  g_autofree char *name =
      g_strcanon(g_strdup(call->function.name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_');
  g_autofree char *path =
      g_strdup_printf("%s%s%s%s.c", folder, g_str_has_suffix(folder, "/") ? "" : "/", prefix, name);
  return file_write(path, program, -1, error) ? g_steal_pointer(&path) : NULL;
}
