#include "analysis/interface/recall.h"

const Type *recall_type(const Recall *recall) {
  return recall->source == RECALL_RESULT ? recall->earlier->type->target
                                         : recall->earlier->parameters[recall->source].type;
}

bool recall_fits(const Recall *recall, const Contract *guarded) {
  const Type *ours = guarded->parameters[recall->parameter].type, *theirs = recall_type(recall);
  return ours->kind == TYPE_INTEGER && ours->size <= sizeof(uint64_t) && type_same(ours, theirs);
}

bool recall_is_of(const Recall *recall, const char *function) {
  return recall->earlier && g_str_equal(recall->earlier->function, function);
}

char *recall_write(const Recall *recall, const Contract *guarded, const char *rest) {
  const bool is_result = recall->source == RECALL_RESULT;
  return g_strconcat(guarded->parameters[recall->parameter].name,
                     recall->is_equal ? " == " : " != ", recall->earlier->function, is_result ? "()" : ".",
                     is_result ? "" : recall->earlier->parameters[recall->source].name, rest ? " && (" : NULL,
                     rest, ")", NULL);
}

static bool find_parameter(const Contract *contract, const char *name, size_t *position) {
  for (*position = 0; contract && *position < contract->parameter_count; ++*position)
    if (g_str_equal(contract->parameters[*position].name, name)) return true;
  return false;
}

char *recall_read(ContractFile *header, const char *function, const char *guard, Recall *recall) {
  enum { PARAMETER = 1, RELATION, FUNCTION, SOURCE, REST, GROUPS };
  g_autoptr(GRegex) form = g_regex_new(
      "^\\s*(\\w+)\\s*(==|!=)\\s*(\\w+)(?:\\.(\\w+)|\\(\\))\\s*(?:&&\\s*(\\((?:[^()]|(?5))*\\)))?\\s*$",
      G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  *recall = (Recall){0};
  if (!header || !g_regex_match(form, guard, 0, &match)) return g_strdup(guard);
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  const guint count = g_strv_length(parts);
  const Contract *guarded = contract_file_lower(header, function, NULL);
  Recall read = {contract_file_lower(header, parts[FUNCTION], NULL), RECALL_RESULT, 0,
                 *parts[RELATION] == '='};
  size_t namesake;
  if (!read.earlier || find_parameter(guarded, parts[FUNCTION], &namesake) ||
      !find_parameter(guarded, parts[PARAMETER], &read.parameter) ||
      (count > SOURCE && *parts[SOURCE] && !find_parameter(read.earlier, parts[SOURCE], &read.source)) ||
      !recall_fits(&read, guarded))
    return g_strdup(guard);
  *recall = read;
  return count == GROUPS ? g_strdup(parts[REST]) : NULL;
}
