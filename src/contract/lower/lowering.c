#include "contract/lower/private.h"

static Place current_place(const Lowering *lowering) {
  return lowering->node ? lowering->node->token->place : lowering->clause->place;
}

void lower_fail(Lowering *lowering, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = arena_adopt(lowering->scratch, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  declarations_error(lowering->declarations, lowering->error, current_place(lowering), cause);
  longjmp(lowering->failure, 1);
}

void lower_lack(Lowering *lowering, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *construct = arena_adopt(lowering->scratch, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  const Place place = current_place(lowering);
  lowering->unsupported = arena_printf(lowering->declarations->arena, "%s at %s:%u:%u", construct, place.file,
                                       place.line, place.column);
  longjmp(lowering->failure, 1);
}

void note_once(GPtrArray *notes, const char *note) {
  if (!g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL)) g_ptr_array_add(notes, (char *)note);
}

void undefined_where(Lowering *lowering, Term condition, const char *cause) {
  if (term_is_false(lowering->terms, condition)) return;
  lowering->undefined = term_or(lowering->terms, lowering->undefined, condition);
  if (cause) lowering->doubt_cause = cause;
}

void bind_value(Lowering *lowering, const char *name, const Value *value, Term undefined) {
  const Binding binding = {
      .name = name, .value = value, .undefined = undefined, .outer = lowering->scope.bindings};
  lowering->scope.bindings = arena_copy(lowering->scratch, &binding, sizeof binding);
}

Truth truth_iff(const Lowering *lowering, Truth a, Truth b) {
  if (term_same(a.sure, a.maybe) && term_same(b.sure, b.maybe))
    return truth_of(term_equal(lowering->terms, a.sure, b.sure));
  return truth_and(lowering, truth_implies(lowering, a, b), truth_implies(lowering, b, a));
}

Truth truth_unless(const Lowering *lowering, Truth a, Term undefined) {
  Terms *terms = lowering->terms;
  return (Truth){term_and(terms, a.sure, term_not(terms, undefined)), term_or(terms, a.maybe, undefined)};
}

Term truth_doubt(const Lowering *lowering, Truth a) {
  if (term_same(a.sure, a.maybe)) return term_truth(lowering->terms, false);
  return term_and(lowering->terms, a.maybe, term_not(lowering->terms, a.sure));
}

Term truth_decide(Lowering *lowering, Truth a) {
  undefined_where(lowering, truth_doubt(lowering, a), NULL);
  return a.sure;
}
