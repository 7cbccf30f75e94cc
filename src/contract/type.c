#include "contract/type.h"
#include <glib.h>
#include <string.h>

#define SCALAR(type_kind, name, bytes, sign)                                                                 \
  { .kind = (type_kind), .spelling = (name), .size = (bytes), .alignment = (bytes), .is_signed = (sign) }

static const Type SCALARS[] = {
    SCALAR(TYPE_INTEGER, "signed char", 1, true), SCALAR(TYPE_INTEGER, "unsigned char", 1, false),
    SCALAR(TYPE_INTEGER, "short", 2, true),       SCALAR(TYPE_INTEGER, "unsigned short", 2, false),
    SCALAR(TYPE_INTEGER, "int", 4, true),         SCALAR(TYPE_INTEGER, "unsigned", 4, false),
    SCALAR(TYPE_INTEGER, "long long", 8, true),   SCALAR(TYPE_INTEGER, "unsigned long long", 8, false),
    SCALAR(TYPE_FLOAT, "float", 4, true),         SCALAR(TYPE_FLOAT, "double", 8, true),
    SCALAR(TYPE_BOOL, "_Bool", 1, false),         SCALAR(TYPE_VOID, "void", 0, false)};

static const Type *find_scalar(TypeKind kind, uint64_t size, bool is_signed) {
  for (const Type *type = SCALARS; type < SCALARS + G_N_ELEMENTS(SCALARS); type++)
    if (type->kind == kind && type->size == size && type->is_signed == is_signed) return type;
  return NULL;
}

const Type *type_integer(uint64_t size, bool is_signed) { return find_scalar(TYPE_INTEGER, size, is_signed); }
const Type *type_float(uint64_t size) { return find_scalar(TYPE_FLOAT, size, true); }
const Type *type_bool(void) { return find_scalar(TYPE_BOOL, 1, false); }
const Type *type_void(void) { return find_scalar(TYPE_VOID, 0, false); }

/* Where a declaration's name goes in the spelling of its type: after the last of the opening "(*"s and their
 * qualifiers, and before any parameters or array bounds. */
static size_t name_position(const char *spelling) {
  size_t position = strcspn(spelling, "([)");
  while (g_str_has_prefix(spelling + position, "(*")) position += 1 + strcspn(spelling + position + 1, "([)");
  return position;
}

static char *declare_function(const Type *type, const char *name) {
  g_autoptr(GString) declarator = g_string_new(name);
  g_string_append_c(declarator, '(');
  for (size_t i = 0; i < type->count; i++) {
    g_autofree char *parameter = type_declare(type->fields[i].type, type->fields[i].name);
    g_string_append_printf(declarator, "%s%s", i ? ", " : "", parameter);
  }
  g_string_append(declarator, !type->count ? "void)" : type->is_variadic ? ", ...)" : ")");
  return type_declare(type->target, declarator->str);
}

char *type_declare(const Type *type, const char *name) {
  if (type->kind == TYPE_FUNCTION) return declare_function(type, name);
  const char *spelling = type->spelling;
  const size_t position = name_position(spelling);
  const bool needs_space = *name && position && !strchr("* ", spelling[position - 1]);
  return g_strdup_printf("%.*s%s%s%s", (int)position, spelling, needs_space ? " " : "", name,
                         spelling + position);
}

bool type_same(const Type *a, const Type *b) {
  if (a->kind != b->kind || a->size != b->size || a->count != b->count || a->is_signed != b->is_signed)
    return false;
  if (a->is_complex && b->is_complex) return type_same(a->fields->type, b->fields->type);
  if (type_is_record(a)) return a->fields == b->fields;
  for (size_t i = 0; a->kind == TYPE_FUNCTION && i < a->count; i++)
    if (!type_same(a->fields[i].type, b->fields[i].type)) return false;
  return !a->target || type_same(a->target, b->target);
}

bool type_holds_volatile(const Type *type) {
  for (size_t i = 0; type_is_record(type) && i < type->count; i++)
    if (type_holds_volatile(type->fields[i].type)) return true;
  return type->is_volatile || (type->kind == TYPE_ARRAY && type_holds_volatile(type->target));
}
