#include "analysis/compare/behaviour.h"
#include "analysis/compare/leaves.h"
#include "base/containers.h"

static bool takes_pointers(const Contract *contract, Arena *arena) {
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const GArray *leaves = leaves_of(contract->parameters[i].type, arena);
    for (size_t j = 0; j < leaves->len; j++)
      if (g_array_index(leaves, Leaf, j).type->kind == TYPE_POINTER) return true;
  }
  return false;
}

CallOptions behaviour_options(const Contract *contract, Arena *arena) {
  bool grants = false;
  for (size_t i = 0; i < contract->validity_count; i++)
    grants |= contract->validities[i].is_granted && contract->validities[i].kind != VALID_FUNCTION;
  return (CallOptions){.trusts_pointers = !grants && takes_pointers(contract, arena)};
}

const GArray *behaviour_pointers(const Call *call) {
  const Contract *contract = call->function.contract;
  GArray *pointers = arena_array(call->arena, sizeof(Term));
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const GArray *leaves = leaves_of(contract->parameters[i].type, call->arena);
    for (size_t j = 0; j < leaves->len; j++) {
      const Leaf *leaf = &g_array_index(leaves, Leaf, j);
      const Term value = leaf_in(call->subject->terms, leaf, call->arguments[i]);
      if (leaf->type->kind == TYPE_POINTER && !term_is_constant(call->subject->terms, value, NULL))
        g_array_append_val(pointers, value);
    }
  }
  return pointers;
}

Term behaviour_condition(const Behaviour *behaviour, const Path *path) {
  return path_since(behaviour->call->world->solver, path, behaviour->call->start->path);
}

Term behaviour_is_callers(const Behaviour *behaviour, Term address) {
  const World *world = behaviour->call->world;
  return term_and(world->terms, world_can_place(world, address, world_address(world, 1)),
                  term_not(world->terms, world_reserves(world, address)));
}

bool behaviour_touches(const Behaviour *behaviour, TouchKind kind, bool only_writes) {
  for (size_t i = 0; i < behaviour->found->touches->len; i++) {
    const Touch *touch = &g_array_index(behaviour->found->touches, Touch, i);
    if (touch->kind == kind && (touch->is_write || !only_writes)) return true;
  }
  return false;
}

static bool is_among(const GArray *terms, Term term) {
  FOR_EACH (const Term, each, terms)
    if (term_same(*each, term)) return true;
  return false;
}

static void add_summands(const Terms *terms, Term sum, GArray *summands) {
  const Operation operation = term_operation(terms, sum);
  if (operation == OP_ADD || operation == OP_SUB) add_summands(terms, term_operand(terms, sum, 0), summands);
  if (operation == OP_ADD) add_summands(terms, term_operand(terms, sum, 1), summands);
  if (operation != OP_ADD && operation != OP_SUB && operation != OP_CONSTANT)
    g_array_append_val(summands, sum);
}

/* Where the address is an offset from a null pointer. Machine code does not say which summand is the pointer,
 * so unless there is just one, the address must also lie in the first page. */
static Term starts_from_null(const Behaviour *behaviour, const GArray *pointers, Term address) {
  Terms *terms = behaviour->call->world->terms;
  uint64_t offset;
  const Term base = term_split_offset(terms, address, &offset);
  if (is_among(pointers, base)) return term_with(terms, OP_EQ, base, 0);
  Term any = term_truth(terms, false);
  /* Each call has its own variable for the iteration, so the two would seem to fault on different inputs. */
  if (behaviour->found->generalised) return any;
  g_autoptr(GArray) summands = g_array_new(false, false, sizeof(Term));
  add_summands(terms, address, summands);
  FOR_EACH (const Term, summand, summands)
    if (!term_known_zeros(terms, *summand)) any = term_or(terms, any, term_with(terms, OP_EQ, *summand, 0));
  return term_and(terms, any, term_with(terms, OP_ULT, address, PAGE_BYTES));
}

/* Where a trusted pointer is used although it is null. */
static Term follows_null(const Behaviour *behaviour) {
  const World *world = behaviour->call->world;
  Terms *terms = world->terms;
  const GArray *pointers = behaviour_pointers(behaviour->call);
  Term any = term_truth(terms, false);
  FOR_EACH (const Touch, touch, behaviour->found->touches)
    if (world->trusts_pointers && touch->kind == TOUCH_CALLER)
      any = term_or(terms, any,
                    term_and(terms, behaviour_condition(behaviour, touch->path),
                             starts_from_null(behaviour, pointers, touch->address)));
  return any;
}

static Behaviour *behaviour_of(Call *call, const Exploration *found) {
  Terms *terms = call->subject->terms;
  const Type *type = call->function.contract->type->target;
  Behaviour *behaviour = ARENA_NEW(call->arena, Behaviour, 1);
  *behaviour = (Behaviour){.call = call, .found = found, .returns = term_truth(terms, false)};
  const Term null = behaviour->faults = follows_null(behaviour);
  for (size_t i = found->fates->len; i--;) {
    const Fate *fate = &g_array_index(found->fates, Fate, i);
    const Term here = behaviour_condition(behaviour, fate->path);
    if (fate->kind == FATE_FAULTED) behaviour->faults = term_or(terms, behaviour->faults, here);
    if (fate->kind != FATE_RETURNED) continue;
    behaviour->returns = term_or(terms, behaviour->returns, here);
    if (type->size)
      behaviour->result =
          behaviour->result.id ? term_ite(terms, here, fate->result, behaviour->result) : fate->result;
  }
  behaviour->returns = term_and(terms, behaviour->returns, term_not(terms, null));
  if (type->size && !behaviour->result.id) behaviour->result = term_constant(terms, type_width(type), 0);
  return behaviour;
}

static const Behaviour *summarised(Call *call, Summary *summary) {
  Behaviour *behaviour = behaviour_of(call, summary->found);
  behaviour->summary = arena_adopt(call->arena, summary, (GDestroyNotify)summary_free);
  return behaviour;
}

const Behaviour *behaviour_explore(Call *call, Budget *budget) {
  return summarised(call, summary_new(call, budget));
}

const Behaviour *behaviour_within(Call *call, Bounds bounds, Budget *budget) {
  return summarised(call, summary_of(call, call_explore(call, bounds, budget)));
}

const Behaviour *behaviour_replay(Call *call, const Model *model, Budget *budget) {
  return behaviour_of(
      call, arena_adopt(call->arena, call_replay(call, model, budget), (GDestroyNotify)exploration_free));
}

static Term byte_after(const Behaviour *behaviour, Term address) {
  Terms *terms = behaviour->call->subject->terms;
  Term byte = NO_TERM;
  for (size_t i = behaviour->found->fates->len; i--;) {
    const Fate *fate = &g_array_index(behaviour->found->fates, Fate, i);
    if (fate->kind != FATE_RETURNED) continue;
    const Term here = state_peek(fate->state, address);
    byte = byte.id ? term_ite(terms, behaviour_condition(behaviour, fate->path), here, byte) : here;
  }
  return byte.id ? byte : term_constant(terms, 8, 0);
}

Term behaviour_read(const Behaviour *behaviour, Term address, size_t size) {
  Terms *terms = behaviour->call->subject->terms;
  Term value = byte_after(behaviour, address);
  for (size_t i = 1; i < size; i++)
    value = term_concat(terms, byte_after(behaviour, term_with(terms, OP_ADD, address, i)), value);
  return value;
}

bool call_admits_inputs(const Call *call, GError **error) {
  const Contract *contract = call->function.contract;
  const Model *model;
  return solver_may_hold(call->world->solver, call->start->path, term_truth(call->world->terms, true),
                         &model) != ANSWER_NO ||
         error_at(error, contract->requires_count ? contract->requires[0].place : contract->place,
                  "nothing satisfies the precondition of %s", call->function.name);
}
