#include "analysis/infer/trials.h"

enum {
  FIRST_SLOT = 0x30000000,
  SMALL_NUMBER = 40,
  SHORT_TEXT = 24,
  ANSWERED_BYTES = 64, /* of those that callbacks, devices and system calls return */
  LONG_TEXT = 1500,    /* beyond any fixed size that is guessed for a buffer */
  UNITS_PER_TRIAL = 30000,
  REPAIR_PATIENCE = 20000
};

typedef struct {
  const Study *study;
  uint32_t number;
  GRand *random;
  Model *model;
  const Validity *absent; /* NULL, or one whose pointer must be null */
  unsigned slots;
} Trial;

static uint64_t next_slot(Trial *trial) {
  return FIRST_SLOT + (uint64_t)trial->slots++ * 2 * TRIAL_SURROUNDINGS;
}

static uint32_t below(const Trial *trial, size_t limit) {
  return (uint32_t)g_rand_int_range(trial->random, 0, (int)limit);
}

/* Text of one kind, since parsers soon stop at anything else. Records stay mostly zero. */
static void fill(const Trial *trial, uint64_t address, const Type *element) {
  static const char *const alphabets[] = {
      "ab", "0123456789", " -+0x1.e9:,/", "abcxyzABC 012\t\n", "%scd", "\1\2\x7f\x80\xc3\xa9\xff"};
  const char *alphabet = alphabets[trial->number % G_N_ELEMENTS(alphabets)];
  const size_t stride = element->kind == TYPE_INTEGER ? element->size : 1;
  const size_t length = trial->number % 8 == 5 ? LONG_TEXT : below(trial, SHORT_TEXT);
  if (element->kind == TYPE_POINTER || (type_is_record(element) && trial->number % 4 != 3)) return;
  for (size_t i = 0; i < length; i++)
    model_set_byte(trial->model, trial->study->contract->before, address + i * stride,
                   (uint8_t)alphabet[below(trial, strlen(alphabet))]);
}

static bool is_optional(const Study *study, const Validity *validity) {
  return term_same(call_before(study->call, validity->holds), validity->holds);
}

/* A buffer that ends with its page faults at the first byte too many. */
static void place(Trial *trial, const Validity *validity, uint64_t size) {
  const Study *study = trial->study;
  const Term base = call_before(study->call, validity->span.base);
  const bool is_null = is_optional(study, validity) && (!below(trial, 8) || validity == trial->absent);
  const uint64_t room = size < TRIAL_SURROUNDINGS / 2 ? size : 0,
                 alignment = MAX(validity->pointee->alignment, 1);
  const uint64_t address =
      (next_slot(trial) - room) & -(validity->span.is_opaque ? sizeof(uint64_t) : alignment);
  if (is_optional(study, validity)) model_set(trial->model, validity->holds, !is_null);
  sample_assign(study->terms, trial->model, base, is_null ? 0 : address);
  if (!is_null && validity->kind != VALID_FUNCTION)
    fill(trial, model_word(trial->model, base), validity->pointee);
}

static bool is_placed(const Study *study, const Quantity *input) {
  const Contract *contract = study->contract;
  for (size_t i = 0; i < contract->validity_count; i++)
    if (term_same(call_before(study->call, contract->validities[i].span.base), input->term)) return true;
  return false;
}

static void draw_scalars(Trial *trial) {
  const Study *study = trial->study;
  const bool keeps_small = study->contract->validity_count && trial->number % 4 != 2;
  const Sampling sampling = study_sampling(study);
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    if (is_placed(study, input)) continue;
    sample_assign(study->terms, trial->model, input->source,
                  quantity_is_pointer(input)       ? next_slot(trial)
                  : input->type->kind == TYPE_BOOL ? below(trial, 2)
                  : keeps_small && quantity_is_integer(input)
                      ? below(trial, trial->number % 2 ? SMALL_NUMBER : 4)
                      : sample_draw(&sampling, trial->random, trial->model, i));
  }
}

/* No clause can name one, so it is not among the inputs. The bits are x87's. */
static void draw_long_doubles(const Trial *trial, const Type *type, Term value) {
  enum { BIAS = 16383, SIGN = 0x8000 };
  Terms *terms = trial->study->terms;
  for (size_t i = 0; type->is_complex && i < type->count; i++)
    draw_long_doubles(
        trial, type->fields[i].type,
        term_extract(terms, value, type->fields[i].bit_offset, type_width(type->fields[i].type)));
  if (!type->is_extended) return;
  sample_assign(terms, trial->model, term_extract(terms, value, 32, 32),
                g_rand_int(trial->random) | 1U << 31);
  sample_assign(terms, trial->model, term_extract(terms, value, 64, 16),
                BIAS - 4 + below(trial, 22) + below(trial, 2) * SIGN);
}

/* `sizes` has a guess at the size of each validity, and gets the true ones. */
static Model *draw(const Study *study, uint32_t number, const Validity *absent, uint64_t *sizes) {
  const Contract *contract = study->contract;
  const bool has_sample = !contract->validity_count && number < study->samples->len;
  g_autoptr(GRand) random = g_rand_new_with_seed(number);
  Trial trial = {study,  number,
                 random, has_sample ? model_copy(study->samples->pdata[number]) : model_new(study->terms),
                 absent, 0};
  for (size_t i = 0; i < contract->validity_count; i++)
    if (contract->validities[i].is_granted) place(&trial, &contract->validities[i], sizes[i]);
  if (!has_sample) draw_scalars(&trial);
  for (unsigned i = 0; number % 3 == 1 && i < ANSWERED_BYTES; i++)
    model_set_byte(trial.model, study->call->world->fresh, i, (uint8_t)below(&trial, UINT8_MAX + 1));
  for (size_t i = 0; i < contract->parameter_count; i++)
    draw_long_doubles(&trial, contract->parameters[i].type, contract->parameters[i].value);
  for (size_t i = 0; i < contract->validity_count; i++)
    sizes[i] = model_word(trial.model, call_before(study->call, contract->validities[i].span.size));
  return trial.model;
}

/* NULL if the solver cannot soon bring the drawn inputs within the precondition. */
static Model *admitted_inputs(const Study *study, uint32_t number) {
  g_autofree uint64_t *sizes = g_new0(uint64_t, study->contract->validity_count);
  if (sizes) model_free(draw(study, number, NULL, sizes));
  const Term admitted = path_since(study->solver, study->path, NULL);
  g_autoptr(Model) drawn = draw(study, number, NULL, sizes);
  if (model_satisfies(drawn, admitted)) return g_steal_pointer(&drawn);
  for (size_t i = 0; i < study->contract->validity_count; i++) {
    const Validity *absent = &study->contract->validities[i];
    g_autoptr(Model) other = is_optional(study, absent) ? draw(study, number, absent, sizes) : NULL;
    if (other && model_satisfies(other, admitted)) return g_steal_pointer(&other);
  }
  const Model *repaired;
  const uint64_t patience = solver_set_patience(study->solver, REPAIR_PATIENCE);
  solver_prefer(study->solver, drawn);
  const Answer answer =
      solver_may_hold(study->solver, study->path, term_truth(study->terms, true), &repaired);
  Model *inputs = answer == ANSWER_YES ? model_copy(repaired) : NULL;
  solver_prefer(study->solver, NULL);
  solver_set_patience(study->solver, patience);
  return inputs;
}

static bool run_one(const Study *study, uint32_t number, Budget *budget, TrialVisitor *visit, void *context) {
  g_autoptr(Model) inputs = admitted_inputs(study, number);
  if (!inputs) return false;
  Budget share = budget_capped(budget, UNITS_PER_TRIAL);
  g_autoptr(Exploration) replay = call_replay(study->call, inputs, &share);
  g_autoptr(GArray) failures = obligations_failures(study->call, replay, NO_TERM);
  for (size_t i = 0; i < failures->len; i++) {
    const Failure *failure = &g_array_index(failures, Failure, i);
    if (model_satisfies(inputs, failure->condition) && visit(context, inputs, failure)) return true;
  }
  return false;
}

bool trials_run(const Study *study, size_t count, Budget *budget, TrialVisitor *visit, void *context) {
  Budget *outer = solver_set_budget(study->solver, budget);
  bool is_enough = false;
  for (uint32_t number = 0; number < count && !is_enough && !budget_exhausted(budget); number++)
    is_enough = run_one(study, number, budget, visit, context);
  solver_set_budget(study->solver, outer);
  return is_enough;
}
