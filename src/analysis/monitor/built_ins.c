/* Calls of ACSL's own and the header's predicates and functions. */
#include "analysis/monitor/translate_private.h"

static Expression translate_length(Translator *translator, const Node *node) {
  if (translator->is_pure) return translator_refuse(translator, "it reads memory");
  return translator_make(translator, SORT_INTEGER, NULL, "proviso_length(&proviso_lost, (const char *)%s)",
                         pointer_code(translator, translate(translator, node->operands[0])));
}

static Expression translate_previous(Translator *translator, const Node *node) {
  const char *label = node->count > 1 ? node->operands[1]->text : "Old";
  if (g_str_equal(label, "Old") || g_str_equal(label, "Pre"))
    return translate_old(translator, node->operands[0]);
  if (translator->is_old || (!g_str_equal(label, "Here") && !g_str_equal(label, "Post")))
    return translator_refuse(translator, "it uses the label %s", label);
  return translate(translator, node->operands[0]);
}

static Expression translate_extreme(Translator *translator, const Node *node) {
  const Node opposite = {.kind = NODE_UNARY, .text = "-", .operands = node->operands, .count = 1};
  const Expression left = translate(translator, node->operands[0]),
                   right = translate(translator, node->count > 1 ? node->operands[1] : &opposite);
  const char *helper = g_str_equal(node->text, "\\min") ? "least" : "greatest";
  if (expression_is_real(left) || expression_is_real(right))
    return translate_real_operation(translator, helper, left, right);
  return (Expression){arena_printf(translator->wrapper->arena, "proviso_%s(%s, %s)", helper,
                                   integer_code(translator, left), integer_code(translator, right)),
                      SORT_INTEGER, NULL, MAX(expression_bits(left), expression_bits(right))};
}

static Expression translate_classification(Translator *translator, const Node *node) {
  const char *test = g_str_equal(node->text, "\\is_finite") ? "isfinite"
                     : g_str_equal(node->text, "\\is_NaN")  ? "isnan"
                                                            : "isinf";
  return translator_make(translator, SORT_BOOLEAN, NULL, "(__builtin_%s(%s.low) != 0)", test,
                         real_code(translator, translate(translator, node->operands[0])));
}

static Expression translate_size(Translator *translator, const Node *node) {
  const Node *operand = node->operands[0];
  const Type *type = operand->kind == NODE_TYPE ? operand->type.type : translate(translator, operand).type;
  return type ? translator_make(translator, SORT_INTEGER, NULL, "(proviso_int)sizeof(%s)", type->spelling)
              : translator_refuse(translator, "it takes the size of a logic value");
}

static const struct {
  const char *name;
  size_t operands; /* 0 for any number */
  Expression (*translate)(Translator *, const Node *);
} BUILT_INS[] = {{"\\valid", 1, translate_valid},
                 {"\\valid_read", 1, translate_valid},
                 {"\\valid_function", 1, translate_valid},
                 {"valid_string", 1, translate_valid},
                 {"valid_read_string", 1, translate_valid},
                 {"\\separated", 0, translate_separated},
                 {"strlen", 1, translate_length},
                 {"\\old", 1, translate_previous},
                 {"\\at", 2, translate_previous},
                 {"\\min", 2, translate_extreme},
                 {"\\max", 2, translate_extreme},
                 {"\\abs", 1, translate_extreme},
                 {"\\is_finite", 1, translate_classification},
                 {"\\is_NaN", 1, translate_classification},
                 {"\\is_infinite", 1, translate_classification},
                 {"sizeof", 1, translate_size}};

Expression translate_call(Translator *translator, const Node *node) {
  if (node->labels) return translator_refuse(translator, "it gives labels to %s", node->text);
  for (size_t i = 0; i < G_N_ELEMENTS(BUILT_INS); i++)
    if (g_str_equal(node->text, BUILT_INS[i].name) &&
        (!BUILT_INS[i].operands || BUILT_INS[i].operands == node->count)) {
      translator->favour = 0;
      return BUILT_INS[i].translate(translator, node);
    }
  const Definition *definition = contract_file_definition(translator->wrapper->header, node->text);
  if (!definition || !definition->body || definition->overload || definition->parameter_count != node->count)
    return translator_refuse(translator, "%s has no one definition that C can compute", node->text);
  Scope *scopes = ARENA_NEW(translator->wrapper->arena, Scope, node->count);
  for (size_t i = 0; i < node->count; i++)
    scopes[i] = (Scope){
        i ? &scopes[i - 1] : NULL, definition->parameters[i].name, node->operands[i], translator->scope, NULL,
        translator->is_old,        &definition->parameters[i].type};
  return translate_as(
      translator, translate_in(translator, definition->body, node->count ? &scopes[node->count - 1] : NULL),
      definition->result);
}
