#include "analysis/loops/summary/behaviour.h"
#include "base/containers.h"

enum { UNWIND = 3, INT_INDEX_BITS = 30, ADDRESS_BITS = 47 };

Behaviour *behaviour_new(Arena *arena, Terms *terms, Solver *solver, unsigned width,
                         const Variable *variables, size_t count) {
  Behaviour *behaviour = ARENA_NEW(arena, Behaviour, 1);
  *behaviour = (Behaviour){.arena = arena,
                           .terms = terms,
                           .solver = solver,
                           .memory = array_new(terms, width, "memory"),
                           .width = width,
                           .variables = variables,
                           .count = count};
  for (size_t i = 0; i < count; i++)
    behaviour->inputs[i] = term_variable(terms, variables[i].width, variables[i].name);
  return behaviour;
}

World *behaviour_world(const Behaviour *behaviour, Process *process) {
  World *world = world_new(process, behaviour->solver, behaviour->memory);
  world->trusts_pointers = true;
  return arena_adopt(behaviour->arena, world, (GDestroyNotify)world_free);
}

/* Below 2^bits, with room for a step either way. */
static Term has_magnitude(Terms *terms, Term value, bool is_signed, unsigned bits) {
  const uint64_t bound = ((uint64_t)1 << bits) - 2;
  if (!is_signed) return term_with(terms, OP_ULT, value, bound);
  return term_and(terms, term_with(terms, OP_SLT, value, bound),
                  term_not(terms, term_with(terms, OP_SLT, value, -bound)));
}

static const char *explain_fate(Arena *arena, const Fate *fate) {
  if (fate->lacks_budget) return "the budget ended while we followed it";
  if (fate->is_bound)
    return "it is no plain scan: its step varies, or it remembers the characters that it has passed";
  return arena_printf(arena, "on some input it %s", fate->what);
}

const Fate *behaviour_follow(Behaviour *behaviour, State *start, Budget *budget, const Exploration **found,
                             const char **reason) {
  for (size_t i = 0; i < behaviour->count; i++)
    if (behaviour->variables[i].is_pointer && behaviour->width > ADDRESS_BITS)
      state_assume(start, has_magnitude(behaviour->terms, behaviour->inputs[i], false, ADDRESS_BITS));
  const SearchOptions options = {.unwind = UNWIND, .summaries = true, .budget = budget};
  *found = arena_adopt(behaviour->arena, search_paths(start, &options), (GDestroyNotify)exploration_free);
  const GArray *fates = (*found)->fates;
  *reason = fates->len == 1 ? NULL : "its paths do not meet again";
  for (size_t i = 0; i < fates->len; i++)
    if (g_array_index(fates, Fate, i).kind != FATE_RETURNED)
      *reason = explain_fate(behaviour->arena, &g_array_index(fates, Fate, i));
  if (!*reason && g_array_index(fates, Fate, 0).state->writes) *reason = "it writes through a pointer";
  if (*reason) return NULL;
  behaviour->domain = path_since(behaviour->solver, g_array_index(fates, Fate, 0).path, NULL);
  return &g_array_index(fates, Fate, 0);
}

Term behaviour_cares(const Behaviour *behaviour, size_t variable) {
  Terms *terms = behaviour->terms;
  Term cares = term_truth(terms, true);
  for (size_t exit = 0; exit <= behaviour->exit_count && behaviour->variables[variable].is_live; exit++)
    if (behaviour->variables[variable].dead_at >> exit & 1)
      cares = term_and(terms, cares, term_not(terms, term_with(terms, OP_EQ, behaviour->exit, exit)));
  return cares;
}

Term behaviour_matches(const Behaviour *behaviour, Term exit, const Term *values) {
  Terms *terms = behaviour->terms;
  Term same = term_equal(terms, behaviour->exit, exit);
  for (size_t i = 0; i < behaviour->count; i++)
    if (behaviour->variables[i].is_live)
      same = term_and(terms, same,
                      term_implies(terms, behaviour_cares(behaviour, i),
                                   term_equal(terms, behaviour->after[i], values[i])));
  return same;
}

static Term byte_at(const void *context, Term address) {
  const Behaviour *behaviour = context;
  return term_read(behaviour->terms, behaviour->memory, address);
}

Strings behaviour_strings(const Behaviour *behaviour) {
  return (Strings){.terms = behaviour->terms, .byte_at = byte_at, .context = behaviour};
}

typedef struct {
  const Terms *terms;
  Operation wanted, opaque;
  GPtrArray *found;
} Collector;

static bool collect_subterm(void *context, Term term) {
  const Collector *collector = context;
  const Operation operation = term_operation(collector->terms, term);
  if (operation == collector->wanted && !g_ptr_array_find(collector->found, GUINT_TO_POINTER(term.id), NULL))
    g_ptr_array_add(collector->found, GUINT_TO_POINTER(term.id));
  return operation != collector->opaque;
}

/* Adds the subterms of one kind, without looking into those of another. */
static GPtrArray *collect(const Terms *terms, Term term, Operation wanted, Operation opaque,
                          GPtrArray *found) {
  if (term.id) term_visit(terms, term, collect_subterm, &(Collector){terms, wanted, opaque, found});
  return found;
}

static bool counts_characters(const Terms *terms, Term term) {
  g_autoptr(GPtrArray) scans = collect(terms, term, OP_FIRST, OP_READ, g_ptr_array_new());
  return scans->len;
}

/* The reads whose address moves with the scan. */
static GPtrArray *moving_reads(const Terms *terms, Term scan) {
  GPtrArray *reads = collect(terms, term_operand(terms, scan, 2), OP_READ, OP_FIRST, g_ptr_array_new());
  for (size_t i = reads->len; i--;)
    if (!term_depends_on(terms, (Term){GPOINTER_TO_UINT(reads->pdata[i])}, term_operand(terms, scan, 0)))
      g_ptr_array_remove_index(reads, i);
  return reads;
}

Term scan_test_on(Terms *terms, Term scan, uint8_t byte) {
  g_autoptr(GPtrArray) reads = moving_reads(terms, scan);
  g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
  for (size_t i = 0; i < reads->len; i++)
    substitution_add(substitution, (Term){GPOINTER_TO_UINT(reads->pdata[i])}, term_constant(terms, 8, byte));
  return substitution_apply(substitution, term_operand(terms, scan, 2));
}

static bool runs_backward(Terms *terms, Term scan) {
  g_autoptr(GPtrArray) reads = moving_reads(terms, scan);
  if (!reads->len) return false;
  const Term address = term_operand(terms, (Term){GPOINTER_TO_UINT(reads->pdata[0])}, 0),
             index = term_operand(terms, scan, 0);
  const Term step =
      term_sub(terms, term_replace(terms, address, index, term_with(terms, OP_ADD, index, 1)), address);
  g_autoptr(Model) zeros = model_new(terms);
  return word_signed(model_word(zeros, step), term_width(terms, step)) < 0;
}

/* Whether nothing but finding its character stops it. A scan that picks out NUL to pass over means to do so.
 */
static bool relies_on_presence(const Behaviour *behaviour, Term scan) {
  Terms *terms = behaviour->terms;
  const Term at_nul = scan_test_on(terms, scan, 0);
  if (!term_is_constant(terms, term_operand(terms, scan, 1), NULL) || term_is_true(terms, at_nul) ||
      term_depends_on(terms, at_nul, term_operand(terms, scan, 0)))
    return false;
  unsigned stopping = 0;
  for (unsigned byte = 1; byte <= UCHAR_MAX; byte++)
    stopping += term_is_true(terms, scan_test_on(terms, scan, (uint8_t)byte));
  bool knows_length = false;
  for (size_t i = 0; i < behaviour->count; i++)
    knows_length |= counts_characters(terms, behaviour->before[i]);
  return stopping <= UCHAR_MAX / 2 && (knows_length || !runs_backward(terms, scan));
}

static void assume(Behaviour *behaviour, Term condition) {
  behaviour->domain = term_and(behaviour->terms, behaviour->domain, condition);
}

Term behaviour_other_variable(const Behaviour *behaviour, Term term) {
  g_autoptr(GPtrArray) variables = collect(behaviour->terms, term, OP_VARIABLE, OP_FIRST, g_ptr_array_new());
  for (size_t i = 0; i < behaviour->count; i++)
    g_ptr_array_remove(variables, GUINT_TO_POINTER(behaviour->inputs[i].id));
  return variables->len ? (Term){GPOINTER_TO_UINT(variables->pdata[0])} : NO_TERM;
}

bool behaviour_carries(const Behaviour *behaviour, Term term) {
  g_autoptr(GPtrArray) variables = collect(behaviour->terms, term, OP_VARIABLE, OP_FIRST, g_ptr_array_new());
  for (size_t i = 0; i < variables->len; i++)
    if (g_str_equal(term_name(behaviour->terms, (Term){GPOINTER_TO_UINT(variables->pdata[i])}),
                    CARRIED_VALUE))
      return true;
  return false;
}

static Term lies_in_string(const Behaviour *behaviour, Term address) {
  Terms *terms = behaviour->terms;
  const Strings strings = behaviour_strings(behaviour);
  for (size_t i = 0; i < behaviour->count; i++) {
    const Term string = behaviour->inputs[i];
    if (!behaviour->variables[i].is_pointer || !term_depends_on(terms, address, string)) continue;
    const Term length = string_length(&strings, string);
    return term_and(terms, term_with(terms, OP_ULT, length, longest_scan(behaviour->width) / 2),
                    term_binary(terms, OP_ULE, term_sub(terms, address, string), length));
  }
  return term_truth(terms, true);
}

/* The inputs on which it reads the caller's memory; false if it stands for the reads of many iterations. */
static Term plain_read_happens(const Behaviour *behaviour, const Touch *touch) {
  Terms *terms = behaviour->terms;
  const Term happens = term_and(terms, path_since(behaviour->solver, touch->path, NULL),
                                term_not(terms, term_with(terms, OP_EQ, touch->size, 0)));
  return touch->kind == TOUCH_CALLER && !behaviour_other_variable(behaviour, happens).id
             ? happens
             : term_truth(terms, false);
}

/* Leaves out the inputs on which the loop reads through a null pointer, and perhaps those on which it leaves
 * the string. The first and last reads of a scan speak for those between them. */
static void confine_reads(Behaviour *behaviour, bool stays_inside) {
  Terms *terms = behaviour->terms;
  for (size_t i = 0; i < behaviour->touches->len; i++) {
    const Touch *touch = &g_array_index(behaviour->touches, Touch, i);
    const Term happens = plain_read_happens(behaviour, touch);
    if (term_is_false(terms, happens)) continue;
    const Term is_valid = term_with(terms, OP_ULT, term_with(terms, OP_SUB, touch->address, PAGE_BYTES),
                                    longest_scan(behaviour->width) - PAGE_BYTES);
    assume(behaviour,
           term_implies(terms, happens,
                        stays_inside ? term_and(terms, is_valid, lies_in_string(behaviour, touch->address))
                                     : is_valid));
  }
  if (stays_inside)
    g_ptr_array_add(behaviour->assumptions,
                    (void *)"the loop finds what it looks for without leaving the string");
}

static void assume_magnitude(Behaviour *behaviour, Term value, bool is_signed, unsigned bits) {
  assume(behaviour, has_magnitude(behaviour->terms, value, is_signed, bits));
}

/* An index is as small as an address only where it is used as one. Elsewhere it may be a mark such as -1. */
static void bound_index(Behaviour *behaviour, size_t variable) {
  Terms *terms = behaviour->terms;
  const Term index = behaviour->inputs[variable];
  Term is_used = term_truth(terms, false);
  for (size_t i = 0; i < behaviour->touches->len; i++) {
    const Touch *touch = &g_array_index(behaviour->touches, Touch, i);
    if (term_depends_on(terms, touch->address, index))
      is_used = term_or(terms, is_used, plain_read_happens(behaviour, touch));
  }
  assume(behaviour,
         term_implies(terms, is_used,
                      has_magnitude(terms, index, behaviour->variables[variable].is_signed, ADDRESS_BITS)));
}

static void bound_counter(Behaviour *behaviour, size_t position) {
  const Variable *variable = &behaviour->variables[position];
  assume_magnitude(behaviour, behaviour->inputs[position], variable->is_signed, INT_INDEX_BITS);
  g_ptr_array_add(
      behaviour->assumptions,
      arena_printf(behaviour->arena,
                   "%s cannot overflow: it starts within 2^30 of 0, and the string is shorter than that",
                   variable->name));
}

/* No address is near the top of the address space, and an `int` that counts characters does not overflow. */
static void bound_numbers(Behaviour *behaviour) {
  Terms *terms = behaviour->terms;
  bool has_counter = false;
  for (size_t i = 0; i < behaviour->count; i++) {
    const Variable *variable = &behaviour->variables[i];
    if (variable->is_pointer && variable->width == 64 && !counts_characters(terms, behaviour->before[i]))
      assume_magnitude(behaviour, behaviour->before[i], false, ADDRESS_BITS);
    if (variable->role != ROLE_OBJECT) continue;
    if (variable->is_cursor && variable->is_written && variable->width < INT_WIDTH)
      g_ptr_array_add(behaviour->assumptions,
                      arena_printf(behaviour->arena, "the loop ends, although %s has only %u bits",
                                   variable->name, variable->width));
    const bool counts =
        counts_characters(terms, behaviour->before[i]) || counts_characters(terms, behaviour->after[i]);
    if (variable->width == 64 && variable->is_pointer)
      assume_magnitude(behaviour, behaviour->inputs[i], false, ADDRESS_BITS);
    else if (variable->width == 64 && variable->is_cursor)
      bound_index(behaviour, i);
    if (variable->width != INT_WIDTH || variable->is_pointer || !(counts || variable->is_cursor)) continue;
    bound_counter(behaviour, i);
    has_counter = true;
  }
  for (size_t i = 0; i < behaviour->scans->len; i++) {
    const Term scan = behaviour_scan(behaviour, i);
    if (has_counter)
      assume_magnitude(behaviour, scan, false, INT_INDEX_BITS);
    else if (term_is_constant(terms, term_operand(terms, scan, 1), NULL))
      assume(behaviour, term_with(terms, OP_ULT, scan, longest_scan(behaviour->width) / 2));
  }
}

/* A string that serves as a set has an end, and the scans that look characters up in it are not the loop's
 * own. */
static void set_aside_sets(Behaviour *behaviour) {
  Terms *terms = behaviour->terms;
  const Strings strings = behaviour_strings(behaviour);
  for (size_t i = 0; i < behaviour->count; i++) {
    const Variable *variable = &behaviour->variables[i];
    if (!variable_is_fixed_set(variable)) continue;
    const Term set = behaviour->before[i];
    assume(behaviour, term_not(terms, term_with(terms, OP_ULT, set, PAGE_BYTES)));
    assume(behaviour,
           term_with(terms, OP_ULT, string_length(&strings, set), longest_scan(behaviour->width) / 2));
    g_ptr_array_add(behaviour->assumptions, arena_printf(behaviour->arena, "%s is a string", variable->name));
    for (size_t j = behaviour->scans->len; j--;) {
      const Term scan = behaviour_scan(behaviour, j),
                 start = term_add(terms, set, term_operand(terms, scan, 0));
      g_autoptr(GPtrArray) reads = moving_reads(terms, scan);
      if (reads->len && term_same(term_operand(terms, (Term){GPOINTER_TO_UINT(reads->pdata[0])}, 0), start))
        g_ptr_array_remove_index(behaviour->scans, j);
    }
  }
}

void behaviour_complete(Behaviour *behaviour, const Exploration *found) {
  behaviour->touches = found->touches;
  behaviour->scans = arena_list(behaviour->arena);
  behaviour->assumptions = arena_list(behaviour->arena);
  behaviour->exit = simplify_classes(behaviour->terms, behaviour->exit);
  for (size_t i = 0; i < behaviour->count; i++)
    behaviour->after[i] = simplify_classes(behaviour->terms, behaviour->after[i]);
  collect(behaviour->terms, behaviour->exit, OP_FIRST, OP_CONSTANT, behaviour->scans);
  for (size_t i = 0; i < behaviour->count; i++) {
    collect(behaviour->terms, behaviour->before[i], OP_FIRST, OP_CONSTANT, behaviour->scans);
    collect(behaviour->terms, behaviour->after[i], OP_FIRST, OP_CONSTANT, behaviour->scans);
  }
  set_aside_sets(behaviour);
  bound_numbers(behaviour);
  bool relies = false, has_set = false;
  for (size_t i = 0; i < behaviour->count; i++) has_set |= behaviour->variables[i].is_set;
  for (size_t i = 0; i < behaviour->scans->len && !has_set; i++)
    relies |= relies_on_presence(behaviour, behaviour_scan(behaviour, i));
  confine_reads(behaviour, relies);
  behaviour->domain = simplify_classes(behaviour->terms, behaviour->domain);
}
