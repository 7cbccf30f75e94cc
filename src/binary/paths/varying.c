/* Guesses how registers and the program's own memory depend on the number of iterations. */
#include "binary/paths/induction_private.h"

enum { MOST_DERIVATIONS = 2, HALF_WORD = 32 };

Term induction_at(const Induction *induction, Term term, Term count) {
  g_autoptr(Substitution) substitution = substitution_new(induction->terms, NULL, NULL);
  substitution_add(substitution, induction->count, count);
  return substitution_apply(substitution, term);
}

typedef struct {
  const Induction *induction;
  bool found;
  Term
      bound; /* NO_TERM, or the variable of the binder that is being visited, which belongs to no iteration */
} Locals;

static bool find_local(void *context, Term term) {
  Locals *locals = context;
  const Induction *induction = locals->induction;
  const Operation operation = term_operation(induction->terms, term);
  if (operation == OP_FIRST && term.id > induction->count.id && induction->search->options.summaries) {
    Locals within = {induction, false, term_operand(induction->terms, term, 0)};
    locals->found |= induction_is_local(induction, term_operand(induction->terms, term, 1));
    term_visit(induction->terms, term_operand(induction->terms, term, 2), find_local, &within);
    locals->found |= within.found;
    return false;
  }
  locals->found |=
      operation == OP_VARIABLE && term.id > induction->count.id && !term_same(term, locals->bound);
  locals->found |= operation == OP_READ && term_array(induction->terms, term).id >= induction->first_array.id;
  return !locals->found && term.id > induction->count.id;
}

bool induction_is_local(const Induction *induction, Term term) {
  Locals locals = {.induction = induction};
  term_visit(induction->terms, term, find_local, &locals);
  return locals.found;
}

bool induction_is_unknown(const Induction *induction, Term term) {
  for (size_t i = 0; i < induction->varying->len; i++) {
    const Varying *varying = &g_array_index(induction->varying, Varying, i);
    if (varying->guess == GUESS_FREE && term_same(varying->unknown, term)) return true;
  }
  return false;
}

int64_t induction_growth(const Induction *induction, Term term) {
  Terms *terms = induction->terms;
  if (term_width(terms, term) > 64 || induction_is_local(induction, term)) return 0;
  g_autoptr(Model) first = model_new(terms);
  g_autoptr(Model) second = model_new(terms);
  model_set(first, induction->count, 0);
  model_set(second, induction->count, 1);
  return word_signed(model_word(second, term) - model_word(first, term), term_width(terms, term));
}

Term varying_value(const Varying *varying, const State *state) {
  Value value = {0};
  switch (varying->home) {
  case IN_DRAWN: return state->drawn;
  case IN_INSTRUCTIONS: return state_instructions(state);
  case IN_REGISTER: value = machine_get(state->machine, varying->where); break;
  case IN_MEMORY: memory_load(state->machine->memory, varying->where, varying->width / 8, &value); break;
  }
  return value_term(state->world->terms, value, varying->width);
}

void varying_generalise(const Induction *induction, State *state) {
  for (size_t i = 0; i < induction->varying->len; i++) {
    const Varying *varying = &g_array_index(induction->varying, Varying, i);
    const Value value = value_of(induction->terms, varying->general);
    state->changes += varying->home == IN_MEMORY;
    switch (varying->home) {
    case IN_DRAWN: state->drawn = varying->general; break;
    case IN_REGISTER: machine_set(state->machine, varying->where, value); break;
    case IN_MEMORY: memory_store(state->machine->memory, varying->where, varying->width / 8, value); break;
    case IN_INSTRUCTIONS: state->uncounted = varying->general; state->machine->instructions = 0;
    }
  }
}

static bool are_equal(const Induction *induction, const Path *path, Term a, Term b) {
  Terms *terms = induction->terms;
  return term_same(a, b) || solver_may_hold(induction->start->world->solver, path,
                                            term_not(terms, term_equal(terms, a, b)), NULL) == ANSWER_NO;
}

static bool fits_half(const Induction *induction, const Varying *varying, Term next) {
  const uint64_t zeros =
      term_known_zeros(induction->terms, varying->initial) & term_known_zeros(induction->terms, next);
  return varying->width == 2 * HALF_WORD && zeros >> HALF_WORD == word_mask(HALF_WORD);
}

static void guess_affine(const Induction *induction, Varying *varying, unsigned live_width) {
  Terms *terms = induction->terms;
  const Term steps =
      term_with(terms, OP_MUL, term_resize(terms, induction->count, live_width, false), varying->stride);
  varying->guess = GUESS_AFFINE;
  varying->live_width = live_width;
  varying->general =
      term_resize(terms, term_add(terms, term_extract(terms, varying->initial, 0, live_width), steps),
                  varying->width, false);
}

static void guess_derived(const Induction *induction, Varying *varying, Term next) {
  Terms *terms = induction->terms;
  const Term previous = induction_at(induction, next, term_with(terms, OP_SUB, induction->count, 1));
  const Term at_first = induction_at(induction, previous, world_address(induction->start->world, 0));
  varying->guess = GUESS_DERIVED;
  varying->derivations++;
  varying->general =
      are_equal(induction, induction->start->path, at_first, varying->initial)
          ? previous
          : term_ite(terms, term_with(terms, OP_EQ, induction->count, 0), varying->initial, previous);
}

static void guess_free(const Induction *induction, Varying *varying, unsigned live_width) {
  varying->guess = GUESS_FREE;
  varying->live_width = live_width;
  varying->unknown = term_variable(induction->terms, live_width, "varying");
  varying->general = term_resize(induction->terms, varying->unknown, varying->width, false);
}

void varying_forget_loads(Induction *induction) {
  for (size_t i = 0; i < induction->varying->len; i++) {
    Varying *varying = &g_array_index(induction->varying, Varying, i);
    if (varying->guess == GUESS_DERIVED && term_reads_memory(induction->terms, varying->general))
      guess_free(induction, varying,
                 fits_half(induction, varying, varying->general) ? HALF_WORD : varying->width);
  }
}

static void weaken(const Induction *induction, Varying *varying, Term next) {
  const bool fits = fits_half(induction, varying, next);
  if (varying->guess == GUESS_AFFINE && varying->live_width == varying->width && fits)
    guess_affine(induction, varying, HALF_WORD);
  else if (varying->guess != GUESS_FREE && varying->derivations < MOST_DERIVATIONS &&
           !induction_is_local(induction, next))
    guess_derived(induction, varying, next);
  else
    guess_free(induction, varying, varying->guess != GUESS_FREE && fits ? HALF_WORD : varying->width);
}

static bool guess_holds(const Induction *induction, const Varying *varying, const State *after) {
  Terms *terms = induction->terms;
  const Term next = varying_value(varying, after);
  const Term expected =
      varying->guess == GUESS_FREE
          ? term_resize(terms, term_extract(terms, next, 0, varying->live_width), varying->width, false)
          : induction_at(induction, varying->general, term_with(terms, OP_ADD, induction->count, 1));
  return (varying->guess == GUESS_FREE || term_same(next, expected) ||
          !induction_is_local(induction, next)) &&
         are_equal(induction, after->path, next, expected);
}

typedef struct {
  Induction *induction;
  const Iteration *iteration;
  size_t known; /* how many were varying before this iteration */
} Survey;

static void consider(const Survey *survey, Home home, uint64_t where, unsigned width) {
  Induction *induction = survey->induction;
  Terms *terms = induction->terms;
  Varying varying = {.home = home, .where = where, .width = width, .guess = GUESS_DERIVED};
  for (size_t i = 0; i < survey->known; i++) {
    const Varying *other = &g_array_index(induction->varying, Varying, i);
    if (other->home == home && other->where == where && home != IN_MEMORY) return;
  }
  varying.initial = varying.general = varying_value(&varying, induction->start);
  const Term next = varying_value(&varying, survey->iteration->after);
  if (term_same(next, varying.initial)) return;
  const bool is_half = fits_half(induction, &varying, next);
  if (term_is_constant(terms, term_sub(terms, next, varying.initial), &varying.stride))
    guess_affine(induction, &varying, width);
  else if (is_half && term_is_constant(terms,
                                       term_sub(terms, term_extract(terms, next, 0, HALF_WORD),
                                                term_extract(terms, varying.initial, 0, HALF_WORD)),
                                       &varying.stride))
    guess_affine(induction, &varying, HALF_WORD);
  else if (induction_is_local(induction, next) ||
           (home == IN_MEMORY && term_operation(terms, next) == OP_ITE && survey->known))
    guess_free(induction, &varying, is_half ? HALF_WORD : width);
  g_array_append_val(induction->varying, varying);
}

static bool is_known_byte(const Survey *survey, uint64_t address) {
  for (size_t i = 0; i < survey->induction->varying->len; i++) {
    const Varying *varying = &g_array_index(survey->induction->varying, Varying, i);
    if (varying->home == IN_MEMORY && address - varying->where < varying->width / 8) return true;
  }
  return false;
}

static void consider_bytes(void *context, uint64_t address, unsigned size) {
  const Survey *survey = context;
  if (survey->induction->varying->len > MOST_VARYING) return;
  for (unsigned at = 0, length; at < size; at += length + 1) {
    for (length = 0; at + length < size && !is_known_byte(survey, address + at + length);) length++;
    if (length) consider(survey, IN_MEMORY, address + at, length * 8);
  }
}

bool varying_revise(Induction *induction, const Iteration *iteration) {
  const State *after = iteration->after;
  Survey survey = {induction, iteration, induction->varying->len};
  bool held = true;
  for (size_t i = 0; i < survey.known; i++) {
    Varying *varying = &g_array_index(induction->varying, Varying, i);
    if (guess_holds(induction, varying, after)) continue;
    weaken(induction, varying, varying_value(varying, after));
    held = false;
  }
  const unsigned width = after->world->width;
  for (size_t slot = 0; slot < REGISTER_SLOTS; slot++) consider(&survey, IN_REGISTER, slot, width);
  consider(&survey, IN_DRAWN, 0, width);
  consider(&survey, IN_INSTRUCTIONS, 0, 64);
  for (size_t i = 0; i < iteration->stores->len; i++) {
    const Extent *store = &g_array_index(iteration->stores, Extent, i);
    consider_bytes(&survey, store->start, store->end - store->start);
  }
  memory_differences(induction->start->machine->memory, after->machine->memory, consider_bytes, &survey);
  return held && induction->varying->len == survey.known;
}
