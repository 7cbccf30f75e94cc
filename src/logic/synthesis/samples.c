#include "logic/synthesis/samples.h"

enum { SEED = 1, ATTEMPTS_PER_INPUT = 4, MOST_CONSTANTS = 256, SMALL = 20, MEDIUM = 300 };

typedef struct {
  const Sampling *sampling;
  GRand *random;
  Term admitted;
} Sampler;

GPtrArray *samples_new(void) { return g_ptr_array_new_with_free_func((GDestroyNotify)model_free); }

void sample_assign(Terms *terms, Model *model, Term input, uint64_t value) {
  const Operation operation = term_operation(terms, input);
  if (operation == OP_VARIABLE) {
    model_set(model, input, value);
  } else if (operation == OP_READ) {
    model_set_byte(model, term_array(terms, input), model_word(model, term_operand(terms, input, 0)),
                   (uint8_t)value);
  } else if (operation == OP_CONCAT) {
    const Term low = term_operand(terms, input, 1);
    sample_assign(terms, model, term_operand(terms, input, 0), value >> term_width(terms, low));
    sample_assign(terms, model, low, value);
  } else if (operation == OP_EXTRACT && term_operation(terms, term_operand(terms, input, 0)) == OP_VARIABLE) {
    const Term whole = term_operand(terms, input, 0), old = model_evaluate(model, whole);
    const unsigned lowest = term_lowest_bit(terms, input), width = term_width(terms, whole);
    const Term change = term_with(terms, OP_XOR, model_evaluate(model, input), value);
    const Term placed = term_with(terms, OP_SHL, term_resize(terms, change, width, false), lowest);
    model_set_constant(model, whole, term_binary(terms, OP_XOR, old, placed));
  }
}

typedef struct {
  Terms *terms;
  const Model *sample;
  const Term *unknowns;
  size_t count;
  Substitution *values;
} Instance;

static bool fix_inputs(void *context, Term term) {
  const Instance *instance = context;
  for (size_t i = 0; i < instance->count; i++)
    if (term_depends_on(instance->terms, term, instance->unknowns[i]))
      return term_operation(instance->terms, term) != OP_FIRST;
  const Term value = model_evaluate(instance->sample, term);
  if (value.id) substitution_add(instance->values, term, value);
  return false;
}

Term sample_residue(Terms *terms, const Model *sample, Term term, const Term *unknowns, size_t count) {
  g_autoptr(Substitution) values = substitution_new(terms, NULL, NULL);
  term_visit(terms, term, fix_inputs, &(Instance){terms, sample, unknowns, count, values});
  return substitution_apply(values, term);
}

void constants_add(GArray *constants, int64_t value) {
  for (size_t i = 0; i < constants->len; i++)
    if (g_array_index(constants, int64_t, i) == value) return;
  if (constants->len < MOST_CONSTANTS) g_array_append_val(constants, value);
}

typedef struct {
  Terms *terms;
  GArray *constants;
} Collector;

static bool collect(void *context, Term term) {
  const Collector *collector = context;
  const unsigned width = term_width(collector->terms, term);
  uint64_t value;
  if (width > 1 && term_is_constant(collector->terms, term, &value))
    constants_add(collector->constants, word_signed(value, MIN(width, 64)));
  /* The rewriter turns a mask into a slice. */
  if (term_operation(collector->terms, term) == OP_EXTRACT && width > 1 && width < 16 && width != 8)
    constants_add(collector->constants, (int64_t)word_mask(width));
  return true;
}

void constants_collect(Terms *terms, Term term, GArray *constants) {
  term_visit(terms, term, collect, &(Collector){terms, constants});
}

static int between(const Sampler *sampler, int least, int most) {
  return g_rand_int_range(sampler->random, least, most + 1);
}

static uint64_t any_word(const Sampler *sampler) {
  const uint64_t high = g_rand_int(sampler->random);
  return high << 32 | g_rand_int(sampler->random);
}

static uint64_t either_sign(const Sampler *sampler, uint64_t value) {
  return between(sampler, 0, 3) ? value : -value;
}

static uint64_t near(const Sampler *sampler, uint64_t value) {
  return between(sampler, 0, 1) ? value : value + (uint64_t)between(sampler, -1, 1);
}

static uint64_t draw_integer(const Sampler *sampler, const Model *model, size_t position) {
  const Sampling *sampling = sampler->sampling;
  const unsigned width = term_width(sampling->terms, sampling->inputs[position].term);
  const GArray *constants = sampling->constants;
  switch (between(sampler, 0, 11)) {
  case 0: return (uint64_t)between(sampler, -1, 2);
  case 1: return near(sampler, UINT64_C(1) << (width - 1));
  case 2: return either_sign(sampler, near(sampler, UINT64_C(1) << between(sampler, 0, (int)width - 1)));
  case 3: return any_word(sampler);
  case 4:
    return either_sign(sampler,
                       (any_word(sampler) & word_mask(width)) >> between(sampler, 0, (int)width - 1));
  case 5:
  case 6: return either_sign(sampler, (uint64_t)between(sampler, 0, MEDIUM));
  case 7:
    if (!position) break;
    return near(sampler, model_word(model, sampling->inputs[between(sampler, 0, (int)position - 1)].term));
  case 8:
  case 9:
  case 10:
    if (!constants || !constants->len) break;
    return either_sign(sampler,
                       near(sampler, (uint64_t)g_array_index(constants, int64_t,
                                                             between(sampler, 0, (int)constants->len - 1))));
  default: break;
  }
  return either_sign(sampler, (uint64_t)between(sampler, 0, SMALL));
}

static uint64_t draw(const Sampler *sampler, const Model *model, size_t position) {
  const SampledInput *input = &sampler->sampling->inputs[position];
  const unsigned width = term_width(sampler->sampling->terms, input->term);
  const uint64_t value = draw_integer(sampler, model, position);
  if (!input->is_float || !between(sampler, 0, 3)) return value;
  const uint64_t whole =
      word_apply_float(OP_FROM_SIGNED, ROUND_NEAREST_EVEN, width, width, value & word_mask(width), 0, 0);
  const uint64_t divisor = word_apply_float(OP_FROM_SIGNED, ROUND_NEAREST_EVEN, width, width,
                                            (uint64_t)between(sampler, 1, SMALL), 0, 0);
  return between(sampler, 0, 1)
             ? whole
             : word_apply_float(OP_FDIV, ROUND_NEAREST_EVEN, width, width, whole, divisor, 0);
}

uint64_t sample_draw(const Sampling *sampling, GRand *random, const Model *model, size_t position) {
  return draw(&(Sampler){sampling, random, NO_TERM}, model, position);
}

/* Changes one input at a time and undoes what leaves the path, so that narrow paths are sampled too. */
static void vary(const Sampler *sampler, Model *model, size_t position) {
  Terms *terms = sampler->sampling->terms;
  const Term input = sampler->sampling->inputs[position].term;
  const uint64_t old = model_word(model, input);
  for (unsigned attempt = 0; attempt < ATTEMPTS_PER_INPUT; attempt++) {
    sample_assign(terms, model, input, draw(sampler, model, position));
    if (model_satisfies(model, sampler->admitted)) return;
  }
  sample_assign(terms, model, input, old);
}

GPtrArray *samples_draw(const Sampling *sampling) {
  GPtrArray *samples = samples_new();
  const Model *previous;
  if (solver_may_hold(sampling->solver, sampling->path, term_truth(sampling->terms, true), &previous) !=
      ANSWER_YES)
    return samples;
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  const Sampler sampler = {sampling, random, path_since(sampling->solver, sampling->path, NULL)};
  for (size_t i = 0; i < (sampling->input_count ? sampling->count : 1); i++) {
    Model *model = model_copy(previous);
    for (size_t position = 0; position < sampling->input_count; position++) vary(&sampler, model, position);
    g_ptr_array_add(samples, model);
    previous = model;
  }
  return samples;
}
