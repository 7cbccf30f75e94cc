#include "analysis/check/check_private.h"

enum { LONGEST_PIECED = 64 };

typedef struct {
  const Call *call;
  Terms *terms;
  Term adapted;
  GArray *failures;
} Collector;

static void add(const Collector *collector, Failure failure) {
  if (!failure.doubt.id) failure.doubt = term_truth(collector->terms, false);
  if (!term_is_false(collector->terms, failure.condition) || !term_is_false(collector->terms, failure.doubt))
    g_array_append_val(collector->failures, failure);
}

/* For a clause about the state before the call, whose condition is the safe guess where it is in doubt. */
static void add_unless_in_doubt(const Collector *collector, Failure failure) {
  Terms *terms = collector->terms;
  if (failure.clause && failure.clause->doubt.id) {
    failure.doubt = term_and(terms, failure.condition, call_before(collector->call, failure.clause->doubt));
    failure.condition = term_and(terms, failure.condition, term_not(terms, failure.doubt));
  }
  add(collector, failure);
}

static Term on_fate(const Collector *collector, const Fate *fate, Term term) {
  g_autoptr(Substitution) adaptor = substitution_new(collector->terms, NULL, NULL);
  if (collector->adapted.id)
    substitution_add(adaptor, collector->call->function.contract->result, collector->adapted);
  return call_after(collector->call, fate, collector->adapted.id ? substitution_apply(adaptor, term) : term);
}

static void add_ensures(const Collector *collector, const Fate *fate) {
  const Contract *contract = collector->call->function.contract;
  Terms *terms = collector->terms;
  for (const Clause *clause = contract->ensures; clause < contract->ensures + contract->ensures_count;
       clause++) {
    const Term doubt = clause->doubt.id ? on_fate(collector, fate, clause->doubt) : term_truth(terms, false);
    const Term broken = term_not(terms, term_or(terms, on_fate(collector, fate, clause->holds), doubt));
    add(collector, (Failure){.kind = FAILURE_ENSURES,
                             .path = fate->path,
                             .condition = broken,
                             .doubt = doubt,
                             .clause = clause,
                             .fate = fate});
  }
}

static bool promises_no_return(const Collector *collector) {
  const Contract *contract = collector->call->function.contract;
  for (size_t i = 0; i < contract->ensures_count; i++)
    if (term_is_false(collector->terms, contract->ensures[i].holds)) return true;
  return false;
}

static void add_fault(const Collector *collector, const Fate *fate) {
  if (fate->exits && promises_no_return(collector)) return;
  const Clause *terminates = fate->never_returns ? collector->call->function.contract->terminates : NULL;
  const Term condition =
      terminates ? call_before(collector->call, terminates->holds) : term_truth(collector->terms, true);
  add_unless_in_doubt(collector, (Failure){.kind = FAILURE_FAULT,
                                           .path = fate->path,
                                           .condition = condition,
                                           .clause = terminates,
                                           .fate = fate});
}

static Term is_assignable(const Collector *collector, const Assigns *assigns, Term address, Term size) {
  const Call *call = collector->call;
  Term listed = term_truth(collector->terms, false);
  for (const Span *span = assigns->spans; span < assigns->spans + assigns->span_count; span++)
    listed = term_or(collector->terms, listed,
                     world_within(call->world, address, size, call_before(call, span->base),
                                  term_with(collector->terms, OP_ADD, span_size(call, span), span->padding)));
  return listed;
}

static void add_assigns(const Collector *collector, const Assigns *assigns, const Touch *touch) {
  const Call *call = collector->call;
  Terms *terms = collector->terms;
  Term listed = is_assignable(collector, assigns, touch->address, touch->size);
  uint64_t size;
  /* One store may cover neighbouring members. */
  if (assigns->span_count > 1 && term_is_constant(terms, touch->size, &size) && size > 1 &&
      size <= LONGEST_PIECED) {
    Term each = term_truth(terms, true);
    for (uint64_t i = 0; i < size; i++)
      each = term_and(terms, each,
                      is_assignable(collector, assigns, term_with(terms, OP_ADD, touch->address, i),
                                    world_address(call->world, 1)));
    listed = term_or(terms, listed, each);
  }
  const Term condition = term_and(terms, call_before(call, assigns->clause.trigger), term_not(terms, listed));
  add_unless_in_doubt(collector, (Failure){.kind = FAILURE_ASSIGNS,
                                           .path = touch->path,
                                           .condition = condition,
                                           .clause = &assigns->clause,
                                           .touch = touch});
}

GArray *obligations_failures(const Call *call, const Exploration *found, Term adapted) {
  const Contract *contract = call->function.contract;
  const Collector collector = {call, call->subject->terms, adapted,
                               g_array_new(false, false, sizeof(Failure))};
  const Fate *fates = (const Fate *)found->fates->data;
  for (size_t i = 0; i < found->fates->len; i++)
    if (fates[i].kind == FATE_RETURNED) add_ensures(&collector, &fates[i]);
  for (size_t i = 0; i < found->fates->len; i++)
    if (fates[i].kind == FATE_FAULTED) add_fault(&collector, &fates[i]);
  for (size_t i = 0; i < found->touches->len; i++) {
    const Touch *touch = &g_array_index(found->touches, Touch, i);
    for (size_t j = 0; touch->is_write && j < contract->assigns_count; j++)
      add_assigns(&collector, &contract->assigns[j], touch);
  }
  return collector.failures;
}
