/* What two calls leave behind, side by side. */
#include "analysis/compare/survey_private.h"

void survey_add(Survey *survey, Observed observed) {
  if (observed.kind != OBSERVED_FAULT)
    observed.differs = term_and(survey->terms, survey->both_return, observed.differs);
  g_array_append_val(survey->seen.items, observed);
}

void note_blind_spot(Survey *survey, const char *what) {
  if (!survey->seen.blind_spot) survey->seen.blind_spot = what;
}

typedef struct {
  const Call *call;
  bool has_input, has_leftover;
} Origins;

static bool is_input(const Call *call, Term term) {
  const World *world = call->world;
  if (term_operation(world->terms, term) == OP_READ)
    return term_array(world->terms, term).id == world->memory.id ||
           term_array(world->terms, term).id == world->fresh.id;
  for (size_t i = 0; i < call->function.contract->parameter_count; i++)
    if (term_same(term, call->arguments[i])) return true;
  FOR_EACH (const Extent, extent, call->options.loosened)
    if (term_depends_on(
            world->terms,
            call_read_before(call, world_address(world, extent->start), extent->end - extent->start), term))
      return true;
  return false;
}

static bool note_origin(void *context, Term term) {
  Origins *origins = context;
  const Terms *terms = origins->call->world->terms;
  if (term_operation(terms, term) == OP_READ || term_operation(terms, term) == OP_VARIABLE)
    *(is_input(origins->call, term) ? &origins->has_input : &origins->has_leftover) = true;
  return true;
}

/* A union has no value in the bytes that the reference leaves as its stack or registers had them. */
static Term unions_differ(const Survey *survey, const Leaf *leaf, Term a, Term b) {
  Terms *terms = survey->terms;
  Term differs = term_truth(terms, false);
  for (unsigned bit = 0; bit < leaf->width; bit += 8) {
    Origins origins = {survey->pair->reference->call, false, false};
    term_visit(terms, term_extract(terms, a, bit, 8), note_origin, &origins);
    if (origins.has_input || !origins.has_leftover || survey->pair->reference->found->generalised)
      differs = term_or(terms, differs,
                        unequal(terms, term_extract(terms, a, bit, 8), term_extract(terms, b, bit, 8)));
  }
  return differs;
}

static Term leaves_differ(Survey *survey, const Leaf *leaf) {
  const Pair *pair = survey->pair;
  Terms *terms = survey->terms;
  const Term a = leaf_in(terms, leaf, pair->reference->result), b = leaf_in(terms, leaf, pair->other->result);
  if (leaf->type->kind == TYPE_POINTER ||
      (leaf->type->kind != TYPE_FLOAT &&
       (is_made_from_own_address(pair->reference, a) || is_made_from_own_address(pair->other, b))))
    return pointers_differ(survey, leaf->type, a, b);
  return leaf->type->kind == TYPE_UNION ? unions_differ(survey, leaf, a, carried(survey, b))
                                        : values_differ(terms, leaf->type, a, carried(survey, b));
}

/* A union, a long array or a wide integer can hold an address in any of its words. */
static Term words_differ(Survey *survey, const Leaf *leaf) {
  const unsigned step =
      leaf->type->kind == TYPE_FLOAT ? leaf->width : survey->pair->reference->call->world->width;
  Term differs = term_truth(survey->terms, false);
  for (unsigned bit = 0; bit < leaf->width; bit += step) {
    const Leaf word = {leaf->path, leaf->type, leaf->offset + bit, MIN(step, leaf->width - bit)};
    differs = term_or(survey->terms, differs, leaves_differ(survey, &word));
  }
  return differs;
}

static void observe_result(Survey *survey) {
  const Pair *pair = survey->pair;
  const GArray *leaves = leaves_of(pair->reference->call->function.contract->type->target, pair->arena);
  Term differs = term_truth(survey->terms, false);
  FOR_EACH (const Leaf, leaf, leaves) differs = term_or(survey->terms, differs, words_differ(survey, leaf));
  survey_add(survey, (Observed){OBSERVED_RESULT, NULL, pair->reference->result,
                                carried(survey, pair->other->result), differs});
}

/* A volatile global is a device that lies elsewhere in each binary. This gives the reference's address. */
static Term device_address(Survey *survey, const Behaviour *behaviour, const Touch *touch) {
  const Behaviour *reference = survey->pair->reference,
                  *counterpart = behaviour == reference ? survey->pair->other : reference;
  const Subject *subject = behaviour->call->subject;
  uint64_t unbiased;
  Symbol ours, theirs;
  if (!process_image_at(subject->process, touch->extent.start, &unbiased) ||
      !global_match(subject, counterpart->call->subject, touch->extent.start, &ours, &theirs))
    return touch->address;
  if (touch->is_write && is_made_from_own_address(behaviour, touch->value))
    note_blind_spot(
        survey,
        "a volatile global gets a pointer into the binary's own memory, whose contents are not compared");
  return behaviour == reference
             ? touch->address
             : term_with(survey->terms, OP_ADD, touch->address, theirs.address - ours.address);
}

/* The access to a device whose position in the call is `index`, or 0 past the last. */
static Term device_access(Survey *survey, const Behaviour *behaviour, Term index) {
  Terms *terms = survey->terms;
  Term access = term_constant(terms, DEVICE_ACCESS_WIDTH, 0),
       earlier = term_constant(terms, term_width(terms, index), 0);
  for (size_t i = 0; i < behaviour->found->touches->len; i++) {
    const Touch *touch = &g_array_index(behaviour->found->touches, Touch, i);
    if (touch->kind != TOUCH_DEVICE) continue;
    const Term happens = behaviour_condition(behaviour, touch->path);
    const Term kind =
        term_concat(terms, term_truth(terms, touch->is_write), term_resize(terms, touch->size, 7, false));
    const Term what =
        term_concat(terms, term_resize(terms, device_address(survey, behaviour, touch), 64, false),
                    term_resize(terms, touch->value, 64, false));
    access = term_ite(terms, term_and(terms, happens, term_equal(terms, earlier, index)),
                      term_concat(terms, kind, what), access);
    earlier = term_add(terms, earlier, term_resize(terms, happens, term_width(terms, index), false));
  }
  return access;
}

static void observe_devices(Survey *survey) {
  const Pair *pair = survey->pair;
  const Term a = device_access(survey, pair->reference, pair->position),
             b = carried(survey, device_access(survey, pair->other, pair->position));
  survey_add(survey, (Observed){OBSERVED_DEVICES, NULL, a, b, unequal(survey->terms, a, b)});
}

/* Devices, stand-ins and the system all draw their values from one sequence. */
static bool calls_out(const Behaviour *behaviour) {
  const World *world = behaviour->call->world;
  Terms *terms = world->terms;
  if (behaviour_touches(behaviour, TOUCH_CALL, false)) return true;
  FOR_EACH (const Fate, fate, behaviour->found->fates) {
    if (fate->kind != FATE_RETURNED) continue;
    Term others = fate->state->drawn;
    const unsigned width = term_width(terms, others);
    FOR_EACH (const Touch, touch, behaviour->found->touches)
      if (touch->kind == TOUCH_DEVICE && !touch->is_write)
        others =
            term_sub(terms, others,
                     term_ite(terms, behaviour_condition(behaviour, touch->path),
                              term_resize(terms, touch->size, width, false), term_constant(terms, width, 0)));
    if (solver_may_hold(world->solver, fate->path, term_not(terms, term_with(terms, OP_EQ, others, 0)),
                        NULL) != ANSWER_NO)
      return true;
  }
  return false;
}

static bool either_touches(const Pair *pair, TouchKind kind, bool only_writes) {
  return behaviour_touches(pair->reference, kind, only_writes) ||
         behaviour_touches(pair->other, kind, only_writes);
}

Observations pair_observe(const Pair *pair) {
  Survey survey = {.pair = pair,
                   .terms = pair->reference->call->subject->terms,
                   .seen.items = arena_array(pair->arena, sizeof(Observed))};
  survey.both_return =
      term_and(survey.terms, pair->reference->returns, carried(&survey, pair->other->returns));
  survey_add(&survey, (Observed){.kind = OBSERVED_FAULT,
                                 .differs = term_and(survey.terms, pair->reference->returns,
                                                     carried(&survey, pair->other->faults))});
  if (pair->reference->result.id) observe_result(&survey);
  if (either_touches(pair, TOUCH_CALLER, true)) observe_memory(&survey);
  observe_globals(&survey);
  if (either_touches(pair, TOUCH_DEVICE, false)) observe_devices(&survey);
  if (calls_out(pair->reference) || calls_out(pair->other))
    note_blind_spot(&survey, "what they pass to callbacks, stand-ins or the system is not compared");
  return survey.seen;
}
