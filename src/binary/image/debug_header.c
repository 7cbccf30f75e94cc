#include "binary/image/debug_header.h"
#include "binary/image/debug_private.h"

enum { MOST_DEPTH = 200 };

typedef struct {
  GString *text;
  GHashTable *declared, *defined; /* sets of names, with their keywords */
  GArray *pointees;               /* Dwarf_Die: types to complete once nothing is half written */
  unsigned depth;
} HeaderWriter;

static void require(HeaderWriter *writer, Dwarf_Die *type, bool needs_size);
static char *body_of(HeaderWriter *writer, Dwarf_Die *type);

static void require_type_of(HeaderWriter *writer, Dwarf_Die *die, bool needs_size) {
  Dwarf_Die type;
  if (!die_type(die, &type) || writer->depth == MOST_DEPTH) return;
  writer->depth++;
  require(writer, &type, needs_size);
  writer->depth--;
}

static bool is_tagged(Dwarf_Die *type) {
  const int tag = dwarf_tag(type);
  return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

/* The declaration of a member or typedef, with the body of a type that has no name in place. */
static GString *declaration_of(HeaderWriter *writer, Dwarf_Die *die) {
  GString *text = g_string_new(die_name(die));
  Dwarf_Die innermost;
  Dwarf_Die *type = die_type(die, &innermost);
  die_declare(text, type, &(unsigned){0});
  if (!type || !is_tagged(type) || die_name(type) || writer->depth == MOST_DEPTH) return text;
  writer->depth++;
  g_autofree char *body = body_of(writer, type);
  writer->depth--;
  g_string_replace(text, UNNAMED_BODY, body, 1);
  return text;
}

static void append_enumerator(HeaderWriter *writer, GString *body, Dwarf_Die *enumerator) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(enumerator, DW_AT_const_value, &attribute), &value);
  /* An enumeration without a name may be reached more than once. */
  const bool is_new = g_hash_table_add(writer->defined, g_strdup(die_name(enumerator)));
  g_string_append_printf(body, " %s%.0u = %" G_GINT64_FORMAT ",", die_name(enumerator),
                         is_new ? 0 : g_hash_table_size(writer->declared) + (unsigned)writer->text->len,
                         (int64_t)value);
}

static char *body_of(HeaderWriter *writer, Dwarf_Die *type) {
  GString *body = g_string_new("{");
  Dwarf_Die child;
  for (int end = dwarf_child(type, &child); !end; end = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_enumerator && die_name(&child)) append_enumerator(writer, body, &child);
    if (dwarf_tag(&child) != DW_TAG_member) continue;
    require_type_of(writer, &child, true);
    g_autoptr(GString) member = declaration_of(writer, &child);
    Dwarf_Word bits;
    if (die_number(&child, DW_AT_bit_size, &bits))
      g_string_append_printf(member, " : %" G_GUINT64_FORMAT, bits);
    g_string_append_printf(body, " %s;", member->str);
  }
  return g_string_free(g_string_append(body, " }"), false);
}

static void require_tagged(HeaderWriter *writer, Dwarf_Die *type, bool needs_size) {
  g_autofree char *name = g_strconcat(tag_keyword(dwarf_tag(type)), die_name(type), NULL);
  const bool is_enumeration = dwarf_tag(type) == DW_TAG_enumeration_type;
  if (!is_enumeration && !needs_size) {
    if (g_hash_table_contains(writer->defined, name) || !g_hash_table_add(writer->declared, g_strdup(name)))
      return;
    g_string_append_printf(writer->text, "%s;\n", name);
    g_array_append_val(writer->pointees, *type);
  } else if (!dwarf_hasattr(type, DW_AT_declaration) && g_hash_table_add(writer->defined, g_strdup(name))) {
    g_autofree char *body = body_of(writer, type);
    g_string_append_printf(writer->text, "%s %s;\n", name, body);
  }
}

static void require_typedef(HeaderWriter *writer, Dwarf_Die *type, bool needs_size) {
  const char *name = die_name(type);
  if (!name || g_str_has_prefix(name, "__builtin_")) return;
  if (g_strv_contains((const char *const[]){"size_t", "ptrdiff_t", "wchar_t", NULL}, name)) {
    if (g_hash_table_add(writer->defined, g_strdup("<stddef.h>")))
      g_string_append(writer->text, "#include <stddef.h>\n");
    return;
  }
  require_type_of(writer, type, false);
  if (g_hash_table_add(writer->defined, g_strdup(name))) {
    g_autoptr(GString) declaration = declaration_of(writer, type);
    g_string_append_printf(writer->text, "typedef %s;\n", declaration->str);
  }
  if (needs_size) require_type_of(writer, type, true);
}

/* Writes whatever must come before a use of the type, or of a function. */
static void require(HeaderWriter *writer, Dwarf_Die *type, bool needs_size) {
  const int tag = dwarf_tag(type);
  Dwarf_Die child;
  if (is_tagged(type)) {
    if (die_name(type)) require_tagged(writer, type, needs_size);
  } else if (tag == DW_TAG_typedef) {
    require_typedef(writer, type, needs_size);
  } else {
    require_type_of(writer, type, tag == DW_TAG_array_type || (needs_size && tag != DW_TAG_pointer_type));
    for (int end = dwarf_child(type, &child); !end; end = dwarf_siblingof(&child, &child))
      if (dwarf_tag(&child) == DW_TAG_formal_parameter) require_type_of(writer, &child, false);
  }
}

static void declare_variable(HeaderWriter *writer, Dwarf_Die *variable) {
  require_type_of(writer, variable, true);
  g_autoptr(GString) declaration = declaration_of(writer, variable);
  g_string_append_printf(writer->text, "extern %s;\n", declaration->str);
}

DebugHeader debug_header(Image *image, const char *const *names) {
  g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GArray) pointees = g_array_new(false, false, sizeof(Dwarf_Die));
  GString *prototypes = g_string_new(NULL);
  HeaderWriter writer = {g_string_new(NULL), declared, defined, pointees, 0};
  for (; *names; names++) {
    Dwarf_Die *definition = debug_definition(image, *names);
    if (definition && dwarf_tag(definition) == DW_TAG_variable) declare_variable(&writer, definition);
    const char *prototype = debug_prototype(image, *names);
    if (!prototype || strstr(prototype, UNNAMED_BODY)) continue;
    require(&writer, definition, false);
    g_string_append_printf(prototypes, "%s;\n", prototype);
  }
  for (size_t i = 0; i < pointees->len; i++) {
    Dwarf_Die pointee = g_array_index(pointees, Dwarf_Die, i);
    require(&writer, &pointee, true);
  }
  return (DebugHeader){g_string_free(writer.text, false), g_string_free(prototypes, false)};
}
