#include "analysis/infer/study.h"

enum {
  LARGEST_OBJECT = 256,
  PHRASE_PATIENCE = 20000,
  GUESSING_UNWIND = 72,
  GUESSING_UNWIND_WITH_MEMORY = 12,
  GUESSING_BYTES = 8
};
static const double SUMMARY_SHARE = 0.3;
static const char ORIGIN[] = "the added clauses";

const Contract *contract_with_clauses(Subject *subject, const Function *function, const char *clauses,
                                      GError **error) {
  return *clauses ? contract_file_lower_with(subject->contracts, function->contract->function, clauses,
                                             ORIGIN, error)
                  : function->contract;
}

GArray *study_array(const Study *study, size_t element_size) {
  return arena_adopt(study->arena, g_array_new(false, true, (guint)element_size),
                     (GDestroyNotify)g_array_unref);
}

static Term read_object(Terms *terms, Array array, Term address, uint64_t size) {
  Term value = term_read(terms, array, address);
  for (uint64_t i = 1; i < size; i++)
    value = term_concat(terms, term_read(terms, array, term_with(terms, OP_ADD, address, i)), value);
  return value;
}

Term study_read(const Study *study, Term address, uint64_t size) {
  return read_object(study->terms, study->contract->before, address, size);
}

static void add_object(const Study *study, const char *text, const Type *type, Term address) {
  if (!type->size || type->size > LARGEST_OBJECT || type->is_volatile) return;
  const Term source = study_read(study, address, type->size);
  const Term after =
      !study->summary ? NO_TERM
                      : summary_after(study->summary,
                                      read_object(study->terms, study->contract->after, address, type->size));
  quantities_add(study->inputs, study->terms, study->arena,
                 (Quantity){.text = text,
                            .type = type,
                            .term = call_before(study->call, source),
                            .source = source,
                            .after = after});
}

static bool points_to_one_object(const Study *study, const Quantity *pointer) {
  const Contract *contract = study->contract;
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++) {
    uint64_t size;
    if (validity->is_granted && validity->kind != VALID_FUNCTION &&
        term_same(call_before(study->call, validity->span.base), pointer->term) &&
        term_is_constant(study->terms, validity->span.size, &size) && size >= pointer->type->target->size)
      return true;
  }
  return false;
}

static void add_inputs(const Study *study) {
  const Contract *contract = study->contract;
  for (const Parameter *parameter = contract->parameters;
       parameter < contract->parameters + contract->parameter_count; parameter++)
    if (term_same(call_before(study->call, parameter->value), parameter->value))
      quantities_add(study->inputs, study->terms, study->arena,
                     (Quantity){.text = parameter->name,
                                .type = parameter->type,
                                .term = parameter->value,
                                .source = parameter->value});
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++)
    if (!global->type->is_const)
      add_object(study, global->name, global->type, call_before(study->call, global->address));
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity pointer = *study_input(study, i);
    if (quantity_is_pointer(&pointer) && *pointer.text != '*' && points_to_one_object(study, &pointer))
      add_object(study, arena_printf(study->arena, "*%s", pointer.text), pointer.type->target,
                 pointer.source);
  }
}

static void add_constants(const Study *study) {
  const Contract *contract = study->contract;
  for (size_t i = 0; i < contract->ensures_count; i++)
    constants_collect(study->terms, contract->ensures[i].holds, study->constants);
  for (size_t i = 0; i < contract->requires_count; i++)
    constants_collect(study->terms, contract->requires[i].holds, study->constants);
  if (!study->summary) return;
  if (study->summary->result.id) constants_collect(study->terms, study->summary->result, study->constants);
  if (!contract->validity_count) constants_collect(study->terms, study->summary->returns, study->constants);
}

static bool takes_pointers(const Contract *contract) {
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (contract->parameters[i].type->kind == TYPE_POINTER) return true;
  return false;
}

/* With no budget it only makes the call. */
static bool summarize(Study *study, const Function *function, const CallOptions *options, Budget *budget,
                      GError **error) {
  SubjectOptions *bounds = &study->subject.options;
  bounds->unwind =
      MIN(bounds->unwind, takes_pointers(study->contract) ? GUESSING_UNWIND_WITH_MEMORY : GUESSING_UNWIND);
  bounds->max_bytes = MIN(bounds->max_bytes, GUESSING_BYTES);
  study->call =
      call_new(&study->subject, &(Function){function->name, function->symbol, study->contract}, options);
  if (study->call->obstacle) return error_set(error, "%s", study->call->obstacle);
  if (!budget) return true;
  Budget share = budget_share(budget, SUMMARY_SHARE);
  Budget *outer = solver_set_budget(study->solver, &share);
  study->summary = summary_new(study->call, &share);
  solver_set_budget(study->solver, outer);
  return true;
}

Study *study_without_samples(Subject *subject, const Function *function, const char *clauses,
                             const CallOptions *options, Budget *budget, GError **error) {
  g_autoptr(Study) study = g_new(Study, 1);
  *study = (Study){.subject = *subject,
                   .terms = subject->terms,
                   .solver = subject->solver,
                   .arena = arena_new(),
                   .samples = samples_new(),
                   .contract = contract_with_clauses(subject, function, clauses, error)};
  if (!study->contract || !summarize(study, function, options, budget, error)) return NULL;
  study->path = study->call->start->path;
  study->inputs = study_array(study, sizeof(Quantity));
  study->constants = study_array(study, sizeof(int64_t));
  add_inputs(study);
  add_constants(study);
  return g_steal_pointer(&study);
}

Study *study_of_inputs(Subject *subject, const Function *function, const char *clauses,
                       const CallOptions *options, GError **error) {
  return study_without_samples(subject, function, clauses, options, NULL, error);
}

Study *study_new(Subject *subject, const Function *function, const char *clauses, const CallOptions *options,
                 Budget *budget, GError **error) {
  Study *study = study_without_samples(subject, function, clauses, options, budget, error);
  if (study) study_sample(study, term_truth(study->terms, true), SAMPLE_COUNT, budget);
  return study;
}

void study_free(Study *study) {
  if (!study) return;
  g_ptr_array_unref(study->samples);
  summary_free(study->summary);
  call_free(study->call);
  arena_free(study->arena);
  g_free(study);
}

static Phrase lower(const Study *study, bool is_guarantee, const char *text) {
  g_autofree char *clause = g_strdup_printf("%s %s;", is_guarantee ? "ensures" : "requires", text);
  const Contract *contract =
      contract_file_lower_only(study->subject.contracts, study->contract->function, clause, ORIGIN, NULL);
  if (!contract || contract->unsupported || contract->requires_count + contract->ensures_count != 1)
    return NO_PHRASE;
  const Clause *lowered = is_guarantee ? contract->ensures : contract->requires;
  const Term holds = lowered->doubt.id
                         ? term_and(study->terms, lowered->holds, term_not(study->terms, lowered->doubt))
                         : lowered->holds;
  /* Reading through a pointer that is itself in memory can ask the solver where it points. */
  const uint64_t patience = solver_set_patience(study->solver, PHRASE_PATIENCE);
  const Term meaning = is_guarantee ? summary_after(study->summary, holds) : call_before(study->call, holds);
  solver_set_patience(study->solver, patience);
  return (Phrase){arena_string(study->arena, text), meaning};
}

Phrase study_condition(const Study *study, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return lower(study, false, text);
}

Phrase study_guarantee(const Study *study, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return lower(study, true, text);
}

Sampling study_sampling(const Study *study) {
  SampledInput *inputs = ARENA_NEW(study->arena, SampledInput, study->inputs->len);
  for (size_t i = 0; i < study->inputs->len; i++)
    inputs[i] = (SampledInput){study_input(study, i)->source, quantity_is_float(study_input(study, i))};
  return (Sampling){
      study->terms, study->solver, study->path, inputs, study->inputs->len, study->constants, 0};
}

void study_sample(const Study *study, Term formula, size_t count, Budget *budget) {
  Sampling sampling = study_sampling(study);
  sampling.path = path_and(study->solver, study->path, formula);
  sampling.count = count;
  Budget *outer = solver_set_budget(study->solver, budget);
  g_ptr_array_extend_and_steal(study->samples, samples_draw(&sampling));
  solver_set_budget(study->solver, outer);
}

GPtrArray *study_samples_where(const Study *study, Term formula) {
  GPtrArray *chosen = g_ptr_array_new();
  for (size_t i = 0; i < study->samples->len; i++)
    if (model_satisfies(study->samples->pdata[i], formula)) g_ptr_array_add(chosen, study->samples->pdata[i]);
  return chosen;
}

size_t study_count(const Study *study, Term formula) {
  g_autoptr(GPtrArray) samples = study_samples_where(study, formula);
  return samples->len;
}

Answer study_may_hold(const Study *study, Term formula, Budget *budget, const Model **model) {
  for (size_t i = 0; i < study->samples->len; i++) {
    if (!model_satisfies(study->samples->pdata[i], formula)) continue;
    if (model) *model = study->samples->pdata[i];
    return ANSWER_YES;
  }
  Budget *outer = solver_set_budget(study->solver, budget);
  const Answer answer = solver_may_hold(study->solver, study->path, formula, model);
  solver_set_budget(study->solver, outer);
  return answer;
}

Synthesis study_synthesis(const Study *study, Term formula, Budget *budget) {
  GPtrArray *examples = arena_adopt(study->arena, samples_new(), (GDestroyNotify)g_ptr_array_unref);
  return (Synthesis){study->terms,   study->solver, path_and(study->solver, study->path, formula),
                     study->samples, examples,      budget};
}

bool study_mentions(const Study *study, Term term, const Quantity *input) {
  Term whole = input->source;
  if (term_operation(study->terms, whole) == OP_EXTRACT) whole = term_operand(study->terms, whole, 0);
  if (term_operation(study->terms, whole) == OP_VARIABLE) return term_depends_on(study->terms, term, whole);
  return term_reads_memory(study->terms, term);
}

Quantity study_result(const Study *study) {
  const Type *type = study->contract->type->target;
  const bool is_number =
      (type_is_integral(type) || type->kind == TYPE_FLOAT) && type->size <= sizeof(uint64_t);
  return (Quantity){.text = is_number ? "\\result" : NULL,
                    .type = type,
                    .width = type_width(type),
                    .term = study->summary->result};
}

static unsigned bits_in(const Study *study, const Model *model) {
  unsigned bits = 0;
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    const uint64_t rank = quantity_rank(input, model_word(model, input->term)),
                   zero = quantity_rank(input, 0);
    if (!quantity_is_pointer(input))
      bits +=
          (unsigned)(64 - word_apply(OP_CLZ, 64, MAX(rank, zero) - MIN(rank, zero), 0)) * 2 + (rank < zero);
  }
  return bits;
}

const Model *study_plainest(const Study *study, Term formula) {
  g_autoptr(GPtrArray) samples = study_samples_where(study, formula);
  const Model *best = NULL;
  for (size_t i = 0; i < samples->len; i++)
    if (!best || bits_in(study, samples->pdata[i]) < bits_in(study, best)) best = samples->pdata[i];
  return best;
}

const char *study_describe(const Study *study, const Model *model) {
  const Contract *contract = study->contract;
  bool is_call = study->inputs->len == contract->parameter_count;
  for (size_t i = 0; is_call && i < study->inputs->len; i++)
    is_call = term_same(study_input(study, i)->term, contract->parameters[i].value);
  g_autoptr(GString) values = g_string_new(NULL);
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    const char *value =
        quantity_value_text(input, quantity_rank(input, model_word(model, input->term)), study->arena);
    g_string_append_printf(values, "%s%s%s%s", i ? ", " : "", is_call ? "" : input->text,
                           is_call ? "" : " = ", value);
  }
  return arena_printf(study->arena, "%s(%s)", contract->function, values->str);
}

json_t *check_with_clauses(Subject *subject, const Function *function, const char *clauses,
                           CheckRequest request, Budget *budget) {
  const Contract *contract = contract_with_clauses(subject, function, clauses, NULL);
  return contract ? check_with_contract(subject, function, contract, request, budget) : NULL;
}

json_t *check_with_contract(Subject *subject, const Function *function, const Contract *contract,
                            CheckRequest request, Budget *budget) {
  const Function changed = {function->name, function->symbol, contract};
  request.is_quick = true;
  json_t *result = check_function(subject, &changed, &request, budget, NULL);
  if (result && check_rests_on_globals(result))
    check_hidden_state(subject, &changed, &request, result, NULL, budget);
  return result;
}
