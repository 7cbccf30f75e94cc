/* Refuses a contract that does not fit the binary: its types are laid out otherwise than the DWARF says, as
 * under other compiler flags, or a global that it names could be any of several. */
#include "analysis/check/check_private.h"
#include "binary/image/debug.h"

typedef struct {
  const Subject *subject;
  Place place;
  GHashTable *seen;
  GError **error;
} Comparison;

static const char *without_qualifiers(const char *spelling) {
  while (g_str_has_prefix(spelling, "const ") || g_str_has_prefix(spelling, "volatile "))
    spelling = strchr(spelling, ' ') + 1;
  return spelling;
}

static bool members_agree(const Comparison *comparison, const char *name, const Type *type,
                          const TypeLayout *layout) {
  for (const Field *field = type->fields; field < type->fields + type->count; field++) {
    for (const MemberLayout *member = layout->members; member < layout->members + layout->member_count;
         member++) {
      if (g_strcmp0(member->name, field->name) || member->bit_offset == field->bit_offset) continue;
      const unsigned unit = member->bit_offset % 8 || field->bit_offset % 8 ? 1 : 8;
      return error_at(comparison->error, comparison->place,
                      "in %s, %s is at %s %" G_GUINT64_FORMAT " here, but at %" G_GUINT64_FORMAT
                      " in the DWARF of %s",
                      name, field->name, unit == 1 ? "bit" : "byte", field->bit_offset / unit,
                      member->bit_offset / unit, comparison->subject->name);
    }
  }
  return true;
}

static bool agrees(const Comparison *comparison, const Type *type) {
  if (!type || !g_hash_table_add(comparison->seen, (void *)type)) return true;
  const bool is_record = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
  const char *name = without_qualifiers(type->spelling);
  TypeLayout layout;
  if ((is_record || type->kind == TYPE_INTEGER) && type->size &&
      debug_layout(process_image(comparison->subject->process), name, &layout)) {
    if (is_record && !members_agree(comparison, name, type, &layout)) return false;
    if (layout.size && layout.size != type->size)
      return error_at(comparison->error, comparison->place,
                      "%s has %" G_GUINT64_FORMAT " bytes here, but %" G_GUINT64_FORMAT " in the DWARF of %s",
                      name, type->size, layout.size, comparison->subject->name);
  }
  for (size_t i = 0; (is_record || type->kind == TYPE_FUNCTION) && i < type->count; i++)
    if (!agrees(comparison, type->fields[i].type)) return false;
  return agrees(comparison, type->target);
}

static bool global_agrees(const Comparison *comparison, const Global *global) {
  Symbol symbol;
  if (process_symbol(comparison->subject->process, global->name, &symbol) && symbol.is_ambiguous)
    return error_at(comparison->error, comparison->place,
                    "%s has several static variables named %s, and the contract cannot say which it means",
                    comparison->subject->name, global->name);
  return agrees(comparison, global->type);
}

bool layouts_agree(const Subject *subject, const Contract *contract, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  const Comparison comparison = {subject, contract->place, seen, error};
  for (size_t i = 0; i < contract->global_count; i++)
    if (!global_agrees(&comparison, &contract->globals[i])) return false;
  return agrees(&comparison, contract->type);
}
