/* The compiler's errors, warnings and limits. */
#include "automata/fsp/compiler_private.h"

enum { DEPTH_LIMIT = 5000 };

void fsp_fail(FspModel *model, Place place, const char *format, ...) {
  if (model->error) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  error_at(&model->error, place, "%s", cause);
  if (place.file == model->path) error_quote(&model->error, place, model->source);
}

void fsp_fail_undefined(FspModel *model, const Node *node, const char *what, GHashTable *known) {
  if (model->error) return;
  guint count;
  g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(known, &count);
  g_autofree char *suggestion = error_suggestion(node->text, names, count);
  fsp_fail(model, node->place, "the %s %s is not defined%s", what, node->text, suggestion);
}

void fsp_warn(FspModel *model, const Node *node, const char *format, ...) {
  if (!g_hash_table_add(model->warned, (void *)node)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_ptr_array_add(model->warnings, arena_printf(model->arena, "%s:%u:%u: %s", node->place.file,
                                                node->place.line, node->place.column, cause));
}

bool fsp_spend(FspModel *model, uint64_t steps) {
  if (effort_spend(model->effort, steps)) return !model->error;
  const Place place = {.file = model->path};
  if (model->effort == &model->declaring)
    fsp_fail(model, place, "its sets and formulas are too large to work out");
  fsp_fail(model, place, "%s while the model was compiled", effort_reason(model->effort));
  return false;
}

bool fsp_descend(FspModel *model, const Node *call) {
  if (model->depth >= DEPTH_LIMIT)
    fsp_fail(model, call->place, "unguarded recursion: this refers to itself, or is nested more than %d deep",
             DEPTH_LIMIT);
  if (!fsp_spend(model, 8)) return false;
  model->depth++;
  return true;
}

bool fsp_succeeded(FspModel *model, GError **error) {
  if (!model->error) return true;
  g_propagate_error(error, g_steal_pointer(&model->error));
  return false;
}
