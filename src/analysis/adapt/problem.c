/* What makes a choice for the holes right. */
#include "analysis/adapt/layout_private.h"

static const char UNDECIDED[] = "a clause was taken to be broken wherever it is undecided";

static Term byte_after_wrapper(const Layout *layout, Term address) {
  return overlaid(layout->problem, OBJECT_POINTEE, address,
                  adapted(layout, behaviour_read(layout->problem->at_hand, address, 1)));
}

static Term read_after_wrapper(void *context, Array array, Term address) {
  const Layout *layout = context;
  return array.id == layout->wanted->after.id ? byte_after_wrapper(layout, address) : NO_TERM;
}

static Term keeps_contract(const Layout *layout, Term result) {
  Terms *terms = layout->problem->terms;
  const Contract *contract = layout->wanted;
  g_autoptr(Substitution) after = substitution_new(terms, read_after_wrapper, (void *)layout);
  if (result.id) substitution_add(after, contract->result, result);
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++)
    if (!validity->is_granted) substitution_add(after, validity->holds, term_truth(terms, true));
  Term all = term_truth(terms, true);
  for (const Clause *clause = contract->ensures; clause < contract->ensures + contract->ensures_count;
       clause++) {
    if (clause->doubt.id) layout->problem->blind_spot = UNDECIDED;
    all = term_and(terms, all,
                   substitution_apply(after, call_before(layout->problem->wanted->call, clause->holds)));
  }
  return all;
}

static Term is_clear_of_temporaries(const Problem *problem, Term address) {
  const World *world = problem->wanted->call->world;
  const Term near = world_within_extent(world, address, world_address(world, 1),
                                        (Extent){TEMPORARIES - CLEARANCE, TEMPORARIES + CLEARANCE});
  return term_and(problem->terms, term_not(problem->terms, near),
                  term_not(problem->terms, world_reserves(problem->at_hand->call->world, address)));
}

/* Of two pointers into the binaries, only the final check can tell whether they lead to the same. */
static Term is_as_expected(Problem *problem, Hole *hole) {
  Terms *terms = problem->terms;
  const Behaviour *wanted = problem->wanted->behaviour;
  const Term expected = hole->expected,
             equal = term_not(terms, values_differ(terms, hole->leaf->type, hole->variable, expected));
  if (hole->leaf->type->kind != TYPE_POINTER || !is_made_from_own_address(wanted, expected)) return equal;
  hole->expected = NO_TERM;
  return term_or(terms, equal,
                 term_and(terms, world_reserves(wanted->call->world, expected),
                          world_reserves(problem->at_hand->call->world, hole->variable)));
}

static Term leaves_same_memory(const Layout *layout) {
  Problem *problem = layout->problem;
  Terms *terms = problem->terms;
  const Behaviour *wanted = problem->wanted->behaviour;
  g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(Term));
  add_pointer_writes(wanted, TOUCH_CALLER, pointers);
  if (pointers->len)
    problem->blind_spot =
        "the pointers into its own memory that the wanted function stores were compared as numbers";
  const Term probe = term_variable(terms, wanted->call->world->width, "address");
  problem->path =
      path_and(problem->solver, problem->path,
               term_and(terms, behaviour_is_callers(wanted, probe), is_clear_of_temporaries(problem, probe)));
  return term_or(terms, is_callers_padding(wanted->call, probe),
                 term_equal(terms, behaviour_read(wanted, probe, 1), byte_after_wrapper(layout, probe)));
}

static Term matches_function(const Layout *layout, Term result) {
  Problem *problem = layout->problem;
  Terms *terms = problem->terms;
  const Behaviour *wanted = problem->wanted->behaviour;
  Term all = term_truth(terms, true);
  FOR_EACH (Hole, hole, problem->holes)
    if (hole->expected.id) all = term_and(terms, all, is_as_expected(problem, hole));
  if (result.id && ((const Object *)problem->objects->pdata[problem->objects->len - 1])->passed) {
    const GArray *leaves = leaves_of(layout->wanted->type->target, problem->arena);
    FOR_EACH (const Leaf, leaf, leaves)
      all = term_and(terms, all,
                     term_not(terms, values_differ(terms, leaf->type, leaf_in(terms, leaf, result),
                                                   leaf_in(terms, leaf, wanted->result))));
  }
  problem->domain = path_and(problem->solver, problem->domain, term_not(terms, wanted->faults));
  problem->path = path_and(problem->solver, problem->path, wanted->returns);
  const bool writes = behaviour_touches(wanted, TOUCH_CALLER, true) ||
                      behaviour_touches(problem->at_hand, TOUCH_CALLER, true);
  return writes ? term_and(terms, all, leaves_same_memory(layout)) : all;
}

/* A global that a contract names is an input at its address, which is the other's only within one binary. */
static bool share_their_globals(const Layout *layout) {
  const Problem *problem = layout->problem;
  return (!layout->wanted->global_count && !layout->at_hand->global_count) ||
         (problem->wanted->subject == problem->at_hand->call->subject &&
          layout->wanted->global_count == layout->at_hand->global_count);
}

static void place_pointers(Problem *problem) {
  const Call *call = problem->wanted->call;
  const GArray *pointers = behaviour_pointers(call);
  FOR_EACH (const Term, pointer, pointers) {
    const Term placed =
        term_and(problem->terms, is_clear_of_temporaries(problem, *pointer),
                 world_can_place(call->world, *pointer, world_address(call->world, LARGEST_OBJECT)));
    problem->path = path_and(problem->solver, problem->path,
                             term_or(problem->terms, term_with(problem->terms, OP_EQ, *pointer, 0), placed));
  }
}

static Term wrapper_may_access(const Layout *layout, const Validity *validity, Term base, Term size) {
  const Problem *problem = layout->problem;
  const World *world = problem->wanted->call->world;
  Terms *terms = problem->terms;
  Term may = world->trusts_pointers || validity->kind == VALID_FUNCTION
                 ? term_not(terms, term_with(terms, OP_EQ, base, 0))
                 : world_regions_hold(world, base, size, validity->kind == VALID_WRITE);
  for (size_t i = 0; i < layout->at_hand->parameter_count; i++) {
    const Object *object = problem->objects->pdata[i];
    if (object->kind == OBJECT_TEMPORARY)
      may =
          term_or(terms, may,
                  world_within(world, base, size, object->address, world_address(world, object->type->size)));
  }
  return term_or(terms, may, term_with(terms, OP_EQ, size, 0));
}

static Term beyond_bounds(const Behaviour *behaviour) {
  Terms *terms = behaviour->call->subject->terms;
  Term beyond = term_truth(terms, false);
  FOR_EACH (const Fate, fate, behaviour->found->fates)
    if (fate->kind == FATE_CUT) beyond = term_or(terms, beyond, behaviour_condition(behaviour, fate->path));
  return beyond;
}

/* The call at hand has taken its validities for granted. Here they become what the wrapper can vouch for. */
static void settle_validities(const Layout *layout) {
  Problem *problem = layout->problem;
  Terms *terms = problem->terms;
  const Contract *contract = layout->at_hand;
  const Call *call = problem->at_hand->call;
  g_autoptr(Substitution) vouched = substitution_new(terms, NULL, NULL);
  Term admits = term_truth(terms, true);
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++) {
    if (!validity->is_granted) continue;
    const Term may =
        wrapper_may_access(layout, validity, adapted(layout, call_before(call, validity->span.base)),
                           adapted(layout, call_before(call, validity->span.size)));
    if (term_same(call_before(call, validity->holds), validity->holds))
      substitution_add(vouched, validity->holds, may);
    else
      admits = term_and(terms, admits, may);
  }
  for (const Clause *clause = contract->requires; clause < contract->requires + contract->requires_count;
       clause++) {
    if (clause->doubt.id) problem->blind_spot = UNDECIDED;
    const Term is_met =
        clause->doubt.id ? term_and(terms, clause->holds, term_not(terms, clause->doubt)) : clause->holds;
    admits = term_and(terms, admits, adapted(layout, call_before(call, is_met)));
  }
  problem->admits = substitution_apply(vouched, admits);
  problem->agrees = substitution_apply(vouched, problem->agrees);
  problem->unexplored = substitution_apply(vouched, adapted(layout, beyond_bounds(problem->at_hand)));
  FOR_EACH (Source, product, problem->products)
    product->definition = substitution_apply(vouched, product->definition);
}

static void mark_ignored(const Problem *problem) {
  for (size_t i = 0; i < problem->input_holes; i++) {
    Hole *hole = hole_at(problem, i);
    bool matters = term_depends_on(problem->terms, problem->agrees, hole->variable) ||
                   term_depends_on(problem->terms, problem->admits, hole->variable);
    FOR_EACH (const Source, product, problem->products)
      matters |= term_depends_on(problem->terms, product->definition, hole->variable);
    hole->is_ignored = !matters;
  }
}

Problem *problem_new(const Wanted *wanted, const Behaviour *at_hand) {
  Arena *arena = at_hand->call->arena;
  Problem *problem = ARENA_NEW(arena, Problem, 1);
  *problem = (Problem){.wanted = wanted,
                       .at_hand = at_hand,
                       .terms = wanted->subject->terms,
                       .solver = wanted->subject->solver,
                       .arena = arena,
                       .inputs = arena_array(arena, sizeof(Source)),
                       .products = arena_array(arena, sizeof(Source)),
                       .holes = arena_array(arena, sizeof(Hole)),
                       .objects = arena_list(arena),
                       .path = wanted->call->start->path};
  Layout layout = {problem, wanted->function.contract, at_hand->call->function.contract, NULL};
  g_autoptr(Substitution) into = substitution_new(problem->terms, read_for_at_hand, &layout);
  layout.into = into;
  const Term result = lay_out(&layout);
  place_pointers(problem);
  problem->domain = problem->path;
  if (!share_their_globals(&layout))
    problem->blind_spot = "the globals that the contracts name were not matched with each other";
  const Term is_right =
      wanted->behaviour ? matches_function(&layout, result) : keeps_contract(&layout, result);
  problem->agrees = term_and(problem->terms, adapted(&layout, at_hand->returns), is_right);
  settle_validities(&layout);
  mark_ignored(problem);
  return problem;
}

Term problem_fill(const Problem *problem, Term term, const Term *values) {
  g_autoptr(Substitution) inputs = substitution_new(problem->terms, NULL, NULL);
  g_autoptr(Substitution) products = substitution_new(problem->terms, NULL, NULL);
  g_autoptr(Substitution) all = substitution_new(problem->terms, NULL, NULL);
  for (size_t i = 0; i < problem->input_holes; i++)
    substitution_add(inputs, hole_at(problem, i)->variable, values[i]);
  FOR_EACH (const Source, product, problem->products) {
    const Term value = substitution_apply(inputs, product->definition);
    substitution_add(products, product->term, value);
    substitution_add(all, product->term, value);
  }
  for (size_t i = 0; i < problem->holes->len; i++)
    substitution_add(all, hole_at(problem, i)->variable, substitution_apply(products, values[i]));
  return substitution_apply(all, term);
}

Term problem_fill_chosen(const Problem *problem, Term term) {
  g_autofree Term *values = g_new(Term, problem->holes->len);
  for (size_t i = 0; i < problem->holes->len; i++) values[i] = hole_at(problem, i)->chosen.term;
  return problem_fill(problem, term, values);
}
