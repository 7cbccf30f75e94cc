#include "contract/print/private.h"

enum { STEP_LIMIT = 3000 };

Phrase phrase(Printer *printer, Level level, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_adopt(printer->arena, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  return (Phrase){text, level, RANGE_ALL, NULL};
}

Phrase phrase_fail(Printer *printer) {
  printer->has_failed = true;
  return (Phrase){"", LEVEL_ATOM, {0, 0}, NULL};
}

bool printer_step(Printer *printer) { return !(printer->has_failed |= ++printer->steps > STEP_LIMIT); }

const char *enclosed(Printer *printer, Phrase inner, Level level) {
  return inner.level < level ? arena_printf(printer->arena, "(%s)", inner.text) : inner.text;
}

/* Few readers know where shifts and bitwise operators rank, or && against ||, so those get parentheses. */
Phrase phrase_infix(Printer *printer, Phrase left, const char *symbol, Phrase right, Level level) {
  const Level tighter = level == LEVEL_BITWISE || level == LEVEL_SHIFT ? LEVEL_PREFIX
                        : level == LEVEL_OR                            ? LEVEL_BITWISE
                                                                       : level + 1;
  const bool chains = left.level == level && level != LEVEL_BITWISE && level != LEVEL_COMPARISON;
  return phrase(printer, level, "%s %s %s", enclosed(printer, left, chains ? level : tighter), symbol,
                enclosed(printer, right, tighter));
}

static bool is_taken(const Contract *contract, const char *name) {
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (g_str_equal(contract->parameters[i].name, name)) return true;
  for (size_t i = 0; i < contract->global_count; i++)
    if (g_str_equal(contract->globals[i].name, name)) return true;
  return false;
}

const char *bound_name(Printer *printer, size_t depth) {
  const char *name = depth < 3 ? arena_printf(printer->arena, "%c", "ijk"[depth])
                               : arena_printf(printer->arena, "i%zu", depth);
  while (is_taken(printer->contract, name)) name = arena_printf(printer->arena, "%s_", name);
  return name;
}

static bool note_state(void *context, Term term) {
  Printer *printer = context;
  printer->is_postcondition |= term_same(term, printer->contract->result) ||
                               (is_operation(printer, term, OP_READ) &&
                                term_array(printer->terms, term).id == printer->contract->after.id);
  return !printer->is_postcondition;
}

static Phrase say(Printer *printer, Term term, const Type *type) {
  if (!type) return say_predicate(printer, term, true);
  if (type_is_integral(type)) return say_integer(printer, term, type->is_signed);
  if (type->kind == TYPE_FLOAT) return say_float(printer, term);
  if (type->kind != TYPE_POINTER) return phrase_fail(printer);
  const Phrase pointer = name_pointer(printer, term);
  if (pointer.text && (!pointer.type || type_same(pointer.type, type->target))) return pointer;
  return phrase(printer, LEVEL_PREFIX, "(%s)%s", type->spelling,
                enclosed(printer, pointer.text ? pointer : say_congruent(printer, term), LEVEL_PREFIX));
}

/* A NULL type stands for a predicate. */
static char *print(Terms *terms, const Contract *contract, Term term, const Type *type,
                   bool is_postcondition) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GArray) bound = g_array_new(false, false, sizeof(Term));
  Printer printer = {.arena = arena,
                     .terms = terms,
                     .contract = contract,
                     .is_postcondition = is_postcondition,
                     .bound = bound};
  term_visit(terms, term, note_state, &printer);
  printer.is_after = printer.is_postcondition;
  const Phrase said = say(&printer, term, type);
  return printer.has_failed ? NULL : g_strdup(said.text);
}

char *print_predicate(Terms *terms, const Contract *contract, Term term) {
  return print(terms, contract, term, NULL, false);
}
char *print_postcondition(Terms *terms, const Contract *contract, Term term) {
  return print(terms, contract, term, NULL, true);
}
char *print_expression(Terms *terms, const Contract *contract, Term term, const Type *type) {
  return print(terms, contract, term, type, false);
}
