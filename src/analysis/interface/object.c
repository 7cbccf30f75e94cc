#include "analysis/interface/object.h"

static const Type *object_named(ContractFile *header, const char *written, GError **error) {
  g_autofree char *name = g_strstrip(g_strdelimit(g_strdup(written), "*", ' '));
  g_autofree char *tagged = g_strconcat("struct ", name, NULL);
  const Type *type = contract_file_type(header, name);
  if (!type) type = contract_file_type(header, tagged);
  if (!type)
    error_set(error, "--object %s: %s declares no such type", written, contract_file_paths(header)[0]);
  return type && type->kind == TYPE_POINTER ? type->target : type;
}

bool object_is_behind(const Type *pointer, const Type *object) {
  return object && pointer->kind == TYPE_POINTER && type_same(pointer->target, object);
}

static bool concerns(const Type *function, const Type *object) {
  bool found = object_is_behind(function->target, object);
  for (size_t i = 0; i < function->count; i++) {
    const Type *parameter = function->fields[i].type;
    found |= object_is_behind(parameter, object) ||
             (parameter->kind == TYPE_POINTER && object_is_behind(parameter->target, object));
  }
  return found;
}

static const Type *object_in_common(ContractFile *header, const char *const *functions) {
  g_autoptr(GPtrArray) types = g_ptr_array_new();
  const Type *object = NULL;
  for (const char *const *name = functions; *name; name++) {
    const Contract *contract = contract_file_lower(header, *name, NULL);
    if (!contract) return NULL;
    g_ptr_array_add(types, (Type *)contract->type);
    const Type *first = contract->parameter_count ? contract->parameters[0].type : type_void();
    if (!object && first->kind == TYPE_POINTER && type_is_record(first->target) && !first->target->is_const)
      object = first->target;
  }
  for (size_t i = 0; i < types->len; i++)
    if (!concerns(types->pdata[i], object)) return NULL;
  return types->len > 1 ? object : NULL;
}

bool object_find(ContractFile *header, const char *written, const char *const *functions, const Type **object,
                 GError **error) {
  *object = written
                ? object_named(header, written, error)
                : object_in_common(header, functions && *functions ? functions
                                                                   : contract_file_functions(header, false));
  return *object || !written;
}
