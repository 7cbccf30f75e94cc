#include "analysis/explore/tracer.h"

enum { TABLE_LIMIT = 1024, EXACT_REPETITIONS = 32, FAR = 1 << 20 };

static void clear_suggestion(void *suggestion) { g_bytes_unref(((Suggestion *)suggestion)->bytes); }

Tracer *tracer_new(Terms *terms, Edges *edges, const KnownEdges *known, const SampleForm *form) {
  Tracer *tracer = g_new(Tracer, 1);
  *tracer = (Tracer){.terms = terms,
                     .solver = solver_new(terms),
                     .edges = edges,
                     .known = known,
                     .variables = g_new0(Term, form->data_start + INPUT_LIMIT),
                     .offsets = g_hash_table_new(NULL, NULL),
                     .decisions = g_array_new(false, false, sizeof(Decision)),
                     .numerals = g_array_new(false, false, sizeof(Numeral)),
                     .suggestions = g_array_new(false, false, sizeof(Suggestion)),
                     .repetitions = g_hash_table_new(NULL, NULL),
                     .scans = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  g_array_set_clear_func(tracer->suggestions, clear_suggestion);
  return tracer;
}

void tracer_free(Tracer *tracer) {
  if (!tracer) return;
  solver_free(tracer->solver);
  g_free(tracer->variables);
  g_hash_table_unref(tracer->offsets);
  g_array_unref(tracer->decisions);
  g_array_unref(tracer->numerals);
  g_array_unref(tracer->suggestions);
  g_hash_table_unref(tracer->repetitions);
  g_hash_table_unref(tracer->scans);
  g_free(tracer);
}

bool tracer_offset(const Tracer *tracer, Term term, size_t *offset) {
  const size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(tracer->offsets, GUINT_TO_POINTER(term.id)));
  *offset = position - 1;
  return position;
}

/* Tells apart the two innermost callers, and the first repetitions; later ones count by their magnitude. */
static uint64_t key_of(Tracer *tracer, uint64_t site, size_t *repetition) {
  const uint64_t place =
      key_mix(key_mix(site, edges_caller(tracer->edges, 0)), edges_caller(tracer->edges, 1));
  *repetition = GPOINTER_TO_SIZE(g_hash_table_lookup(tracer->repetitions, GSIZE_TO_POINTER(place)));
  g_hash_table_insert(tracer->repetitions, GSIZE_TO_POINTER(place), GSIZE_TO_POINTER(*repetition + 1));
  return key_mix(place, *repetition < EXACT_REPETITIONS ? *repetition
                                                        : EXACT_REPETITIONS + g_bit_storage(*repetition));
}

static bool is_recording(const Tracer *tracer) {
  return !tracer->is_muted && tracer->decisions->len < DECISION_LIMIT;
}

/* Returns how often the place has decided before. */
static size_t record(Tracer *tracer, uint64_t site, bool way, Decision decision) {
  size_t repetition;
  const uint64_t key = key_of(tracer, site, &repetition);
  decision.key = key_mix(key, way);
  decision.other_key = key_mix(key, !way);
  g_array_append_val(tracer->decisions, decision);
  return repetition;
}

static size_t record_condition(Tracer *tracer, uint64_t site, Value condition) {
  const Term held = condition.word ? condition.term : term_not(tracer->terms, condition.term);
  return record(tracer, site, condition.word,
                (Decision){.held = held, .goal = term_not(tracer->terms, held)});
}

void tracer_decide(Tracer *tracer, uint64_t site, Value condition) {
  if (value_is_symbolic(condition) && is_recording(tracer)) record_condition(tracer, site, condition);
}

void tracer_jump(Tracer *tracer, uint64_t site, Value target) {
  if (!is_recording(tracer)) return;
  const Term held = term_with(tracer->terms, OP_EQ, target.term, target.word);
  record(tracer, site, true,
         (Decision){.held = held, .goal = term_not(tracer->terms, held), .choice = target.term});
}

void tracer_pin(Tracer *tracer, uint64_t site, Value value) {
  if (!value_is_symbolic(value) || !is_recording(tracer)) return;
  Terms *terms = tracer->terms;
  const Term distance = term_with(terms, OP_SUB, value.term, value.word - FAR / 2);
  const Term is_near = term_with(terms, OP_ULT, distance, FAR);
  record(
      tracer, site, true,
      (Decision){.held = term_with(terms, OP_EQ, value.term, value.word), .goal = term_not(terms, is_near)});
}

void tracer_assume(Tracer *tracer, Term fact) {
  if (is_recording(tracer)) record(tracer, 0, true, (Decision){.held = fact});
}

void tracer_suggest(Tracer *tracer, uint64_t site, Span span, const void *bytes, size_t size) {
  if (tracer->suggestions->len == DECISION_LIMIT) return;
  GBytes *text = g_bytes_new(bytes, size);
  size_t repetition;
  const Suggestion suggestion = {span, text, key_of(tracer, key_mix(site, g_bytes_hash(text)), &repetition),
                                 false};
  g_array_append_val(tracer->suggestions, suggestion);
}

void tracer_suggest_word(Tracer *tracer, uint64_t site, Span span, const void *bytes, size_t size) {
  const guint position = tracer->suggestions->len;
  tracer_suggest(tracer, site, span, bytes, size);
  if (position < tracer->suggestions->len)
    g_array_index(tracer->suggestions, Suggestion, position).is_word = true;
}

static void on_block(void *context, const Block *block) {
  const Tracer *tracer = context;
  const size_t depth = tracer->edges->depth;
  edges_enter(tracer->edges, block);
  if (tracer->callees && !tracer->is_muted && tracer->edges->depth > depth)
    g_hash_table_add(tracer->callees, GSIZE_TO_POINTER(block->address));
}

/* Where the present block goes if no earlier exit is taken; 0 unless that is a constant. */
static uint64_t last_target(const Block *block) {
  const size_t position = (size_t)block->steps[block->step_count - 1].b - REGISTER_SLOTS;
  return position < block->constant_count ? block->constants[position] : 0;
}

static bool on_branch(void *context, G_GNUC_UNUSED Machine *machine, const Branch *branch) {
  Tracer *tracer = context;
  const Edges *edges = tracer->edges;
  if (!is_recording(tracer)) return branch->condition.word;
  const uint64_t site = branch->instruction,
                 other = branch->condition.word ? last_target(edges->block) : branch->target.word;
  const bool is_first = !record_condition(tracer, site, branch->condition);
  Decision *decision = &g_array_index(tracer->decisions, Decision, tracer->decisions->len - 1);
  decision->can_wait =
      edges_covers(edges, site) && (tracer_extends_scan(tracer, site, decision->held) ||
                                    (is_first && edges_lead_to(edges, tracer->known, other)));
  return branch->condition.word;
}

static bool on_fault(void *context, G_GNUC_UNUSED Machine *machine, uint64_t instruction, Fault fault,
                     Value condition) {
  if (fault != FAULT_UNSUPPORTED) tracer_decide(context, instruction, condition);
  return condition.word;
}

/* An index is checked just before it is used. */
static const Path *recent_path(const Tracer *tracer) {
  enum { RECENT = 6 };
  const GArray *decisions = tracer->decisions;
  const Path *path = NULL;
  for (guint i = decisions->len - MIN(decisions->len, RECENT); i < decisions->len; i++)
    path = path_and(tracer->solver, path, g_array_index(decisions, Decision, i).held);
  return path;
}

/* What a load gives for each address that it may have, if those are few and hold constants. */
static Term look_up(Tracer *tracer, const Machine *machine, const Access *access) {
  Terms *terms = tracer->terms;
  const Term address = access->address.term;
  Interval range = term_interval(terms, address);
  const uint64_t known = term_known_zeros(terms, address) | term_known_ones(terms, address);
  const unsigned shift = MIN((unsigned)__builtin_ctzll(~known | UINT64_C(1) << 63), 4);
  if ((range.most - range.least) >> shift >= TABLE_LIMIT)
    range = solver_estimate(tracer->solver, recent_path(tracer), address);
  if (access->address.word < range.least || (range.most - range.least) >> shift >= TABLE_LIMIT)
    return NO_TERM;
  const uint64_t first = access->address.word - ((access->address.word - range.least) >> shift << shift);
  const uint64_t count = ((range.most - first) >> shift) + 1, size = ((count - 1) << shift) + access->size;
  if (!memory_allows(machine->memory, first, size, MAY_READ) ||
      !memory_is_concrete(machine->memory, first, size))
    return NO_TERM;
  uint64_t entries[TABLE_LIMIT] = {0};
  for (uint64_t i = 0; i < count; i++)
    memory_read(machine->memory, first + (i << shift), &entries[i], access->size);
  return term_table(terms, entries, count, access->size * 8,
                    term_with(terms, OP_LSHR, term_with(terms, OP_SUB, address, first), shift));
}

/* False if the access does not happen. */
static bool happens(Tracer *tracer, const Access *access) {
  tracer_decide(tracer, access->instruction, (Value){access->guard_word, access->guard});
  return access->guard_word;
}

static bool on_load(void *context, Machine *machine, const Access *access, Value *value) {
  Tracer *tracer = context;
  if (!happens(tracer, access)) return true;
  if (!memory_allows(machine->memory, access->address.word, access->size, MAY_READ)) return false;
  memory_load(machine->memory, access->address.word, access->size, value);
  if (tracer->observer.every_access && access->size == 1 &&
      tracer_offset(tracer, value->term, &tracer->first_seen))
    tracer->observer.every_access = false;
  if (!value_is_symbolic(access->address) || !is_recording(tracer)) return true;
  const Term entry = look_up(tracer, machine, access);
  if (entry.id)
    value->term = value_of(tracer->terms, entry).term;
  else
    tracer_pin(tracer, access->instruction, access->address);
  return true;
}

static bool on_store(void *context, Machine *machine, const Access *access, Value value) {
  if (!happens(context, access)) return true;
  tracer_pin(context, access->instruction, access->address);
  return memory_allows(machine->memory, access->address.word, access->size, MAY_WRITE) &&
         memory_store(machine->memory, access->address.word, access->size, value);
}

static Observer observer_for(Tracer *tracer) {
  return (Observer){.context = tracer,
                    .load = on_load,
                    .store = on_store,
                    .branch = on_branch,
                    .fault = on_fault,
                    .block = on_block};
}

void tracer_begin_run(Tracer *tracer, const Sample *sample) {
  for (size_t i = g_hash_table_size(tracer->offsets); i < MIN(sample->bytes->len, SYMBOLIC_BYTES); i++) {
    g_autofree char *name = g_strdup_printf("byte%zu", i);
    tracer->variables[i] = term_variable(tracer->terms, 8, name);
    g_hash_table_insert(tracer->offsets, GUINT_TO_POINTER(tracer->variables[i].id), GSIZE_TO_POINTER(i + 1));
  }
  tracer->sample = sample;

  tracer->spelt_bytes = 0;
  tracer->length = NO_TERM;
  tracer->matches = 0;
  tracer->is_muted = tracer->has_met_options = false;
  tracer->observer = observer_for(tracer);
  g_array_set_size(tracer->decisions, 0);
  g_array_set_size(tracer->numerals, 0);
  g_array_set_size(tracer->suggestions, 0);
  g_hash_table_remove_all(tracer->repetitions);
  g_hash_table_remove_all(tracer->scans);
}

void tracer_measure(Tracer *tracer) {
  const SampleForm *form = tracer->sample->form;
  const Span data = sample_part(tracer->sample, form->string_count);
  tracer->length = term_variable(tracer->terms, 64, "length");
  g_array_append_vals(tracer->numerals,
                      (&(Numeral){NUMERAL_LENGTH, tracer->length, data, .value = data.length}), 1);
  tracer_assume(tracer, term_with(tracer->terms, OP_ULE, tracer->length, MAX(data.length, form->data_bytes)));
}
