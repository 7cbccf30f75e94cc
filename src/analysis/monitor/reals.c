/* Real numbers, each held between two long doubles. */
#include "analysis/monitor/translate_private.h"
#include <fenv.h>
#include <string.h>

static const char COARSE[] = "it passes where long double is too coarse to tell";

bool expression_is_real(Expression expression) {
  return expression.sort == SORT_REAL || (expression.sort == SORT_C && expression.type->kind == TYPE_FLOAT);
}

const char *real_code(Translator *translator, Expression expression) {
  translator->wrapper->uses_reals = true;
  if (expression.sort == SORT_REAL) return expression.code;
  return expression_is_real(expression)
             ? arena_printf(translator->wrapper->arena, "proviso_exactly(%s)", expression.code)
             : arena_printf(translator->wrapper->arena, "proviso_real_of(%s)",
                            integer_code(translator, expression));
}

static double read_rounding(const char *text, int direction) {
  const int usual = fegetround();
  fesetround(direction);
  const double value = g_ascii_strtod(text, NULL);
  fesetround(usual);
  return value;
}

Expression translate_real_literal(Translator *translator, const char *text) {
  const char suffix = g_ascii_tolower(text[strlen(text) - 1]);
  const int length = (int)strlen(text) - g_ascii_isalpha(suffix);
  if (suffix == 'f' || suffix == 'd')
    return translator_make(translator, SORT_C, type_float(suffix == 'f' ? sizeof(float) : sizeof(double)),
                           "%.*s%s", length, text, suffix == 'f' ? "f" : "");
  translator->wrapper->uses_reals = true;
  const bool is_exact = read_rounding(text, FE_DOWNWARD) == read_rounding(text, FE_UPWARD);
  return translator_make(translator, SORT_REAL, NULL, "proviso_%s(%.*sL)", is_exact ? "exactly" : "about",
                         length, text);
}

Expression translate_real_operation(Translator *translator, const char *helper, Expression left,
                                    Expression right) {
  if (!g_str_equal(helper, "least") && !g_str_equal(helper, "greatest")) translator->outcome.gap = COARSE;
  return translator_make(translator, SORT_REAL, NULL, "proviso_real_%s(&proviso_lost, %s, %s)", helper,
                         real_code(translator, left), real_code(translator, right));
}

Expression translate_real_comparison(Translator *translator, Expression left, const char *relation,
                                     Expression right) {
  const bool differs = *relation == '!';
  return translator_make(
      translator, SORT_BOOLEAN, NULL, "proviso_compare(&proviso_lost, %d, %s, %s, %d, %d, %d)",
      translator->favour, real_code(translator, left), real_code(translator, right),
      differs || *relation == '<', !differs && strchr(relation, '='), differs || *relation == '>');
}

Expression translate_rounding(Translator *translator, Expression expression, const Type *type) {
  if (type->size > sizeof(double)) return translator_refuse(translator, "it rounds to %s", type->spelling);
  return translator_make(translator, SORT_C, type, "proviso_to_%s(&proviso_lost, %s)",
                         type->size == sizeof(double) ? "double" : "float",
                         real_code(translator, expression));
}
