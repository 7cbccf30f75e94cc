/* Works out an adaptor's holes and their sources from the two prototypes. */
#include "analysis/adapt/layout_private.h"
#include <string.h>

static bool is_number(const Type *type) {
  return type->size <= sizeof(uint64_t) &&
         (type_is_integral(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_POINTER);
}

static bool is_all_numbers(const Type *type, Arena *arena) {
  const GArray *leaves = leaves_of(type, arena);
  FOR_EACH (const Leaf, leaf, leaves)
    if (!is_number(leaf->type)) return false;
  return true;
}

static bool same_layout(const Type *a, const Type *b, Arena *arena) {
  const GArray *left = leaves_of(a, arena), *right = leaves_of(b, arena);
  bool same = a->size == b->size && left->len == right->len;
  for (size_t i = 0; same && i < left->len; i++) {
    const Leaf *x = &g_array_index(left, Leaf, i), *y = &g_array_index(right, Leaf, i);
    same = x->offset == y->offset && x->width == y->width && x->type->kind == y->type->kind &&
           g_str_equal(x->path, y->path);
  }
  return same;
}

/* Whether a pointer is better passed on to one of the contract's parameters than taken apart. */
static bool has_partner(const Type *pointer, const Contract *other, Arena *arena) {
  const Type *target = pointer->target;
  if (target->size <= 1 || target->size > LARGEST_OBJECT || target->kind == TYPE_POINTER ||
      target->kind == TYPE_FUNCTION)
    return true;
  for (const Parameter *parameter = other->parameters; parameter < other->parameters + other->parameter_count;
       parameter++)
    if (parameter->type->kind == TYPE_POINTER &&
        (parameter->type->target->size <= 1 || same_layout(target, parameter->type->target, arena)))
      return true;
  return false;
}

static bool is_taken_apart(const Type *type, const Contract *other, Arena *arena) {
  return type->kind == TYPE_POINTER && !has_partner(type, other, arena);
}

static const char *last_name(const char *whole, const Leaf *leaf) {
  return strrchr(leaf->path, '.') ? strrchr(leaf->path, '.') + 1 : whole;
}

static Term leaf_value(Terms *terms, const Leaf *leaf, Term whole) {
  return term_resize(terms, leaf_in(terms, leaf, whole), type_width(leaf->type), leaf->type->is_signed);
}

static Term with_leaf(Terms *terms, const Leaf *leaf, Term whole, Term value) {
  const unsigned end = leaf->offset + leaf->width, width = term_width(terms, whole);
  value = term_resize(terms, value, leaf->width, false);
  if (leaf->offset) value = term_concat(terms, value, term_extract(terms, whole, 0, leaf->offset));
  return end < width ? term_concat(terms, term_extract(terms, whole, end, width - end), value) : value;
}

static void add_sources(const Problem *problem, GArray *sources, const char *name, bool is_pointee,
                        const Type *type, Term value) {
  const GArray *leaves = leaves_of(type, problem->arena);
  FOR_EACH (const Leaf, leaf, leaves) {
    if (!is_number(leaf->type)) continue;
    Source source = {place_text(problem->arena, name, is_pointee, leaf), last_name(name, leaf), leaf->type,
                     leaf_value(problem->terms, leaf, value), NO_TERM};
    g_array_append_val(sources, source);
  }
}

static const char *local_name(const Layout *layout, const char *name) {
  bool clashes = g_str_equal(name, layout->at_hand->function);
  for (size_t i = 0; i < layout->wanted->parameter_count; i++)
    clashes |= g_str_equal(name, layout->wanted->parameters[i].name);
  return clashes ? local_name(layout, arena_printf(layout->problem->arena, "%s_", name)) : name;
}

/* `initial` and `expected` are NO_TERM, or the object's whole value. */
static Object *add_object(Problem *problem, Object model, Term initial, Term expected) {
  Terms *terms = problem->terms;
  Object *object = arena_copy(problem->arena, &model, sizeof model);
  object->value = initial.id ? initial : term_constant(terms, type_width(object->type), 0);
  const GArray *leaves = leaves_of(object->type, problem->arena);
  if (!is_all_numbers(object->type, problem->arena))
    problem->blind_spot = arena_printf(
        problem->arena, "%s holds a union, a long array or a wide number, which the grammar cannot build",
        object->type->spelling);
  if (model.passed) object->value = model.value;
  FOR_EACH (const Leaf, leaf, leaves) {
    if (!is_number(leaf->type) || model.passed) continue;
    Hole hole = {.object = object,
                 .leaf = leaf,
                 .name = last_name(object->name, leaf),
                 .variable = term_variable(terms, type_width(leaf->type), "hole")};
    if (expected.id) hole.expected = leaf_value(terms, leaf, expected);
    if (initial.id) {
      const Source source = {place_text(problem->arena, object->name, true, leaf), hole.name, leaf->type,
                             leaf_value(terms, leaf, initial), NO_TERM};
      if (term_same(source.term, hole.expected)) continue;
      hole.initial = arena_copy(problem->arena, &source, sizeof source);
    }
    object->value = with_leaf(terms, leaf, object->value, hole.variable);
    g_array_append_val(problem->holes, hole);
  }
  g_ptr_array_add(problem->objects, object);
  return object;
}

Term overlaid(const Problem *problem, ObjectKind kind, Term address, Term byte) {
  Terms *terms = problem->terms;
  for (size_t i = 0; i < problem->objects->len; i++) {
    const Object *object = problem->objects->pdata[i];
    const Term offset = object->kind == kind ? term_sub(terms, address, object->address) : NO_TERM;
    for (unsigned at = 0; offset.id && at < object->type->size; at++)
      byte = term_ite(terms, term_with(terms, OP_EQ, offset, at),
                      term_extract(terms, object->value, 8 * at, 8), byte);
  }
  return byte;
}

Term read_for_at_hand(void *context, Array array, Term address) {
  const Layout *layout = context;
  if (array.id == layout->problem->at_hand->call->world->fresh.id)
    return term_read(layout->problem->terms, layout->problem->wanted->call->world->fresh, address);
  if (array.id != layout->at_hand->before.id) return NO_TERM;
  return overlaid(layout->problem, OBJECT_TEMPORARY, address,
                  term_read(layout->problem->terms, layout->wanted->before, address));
}

Term adapted(const Layout *layout, Term term) { return substitution_apply(layout->into, term); }

static void add_inputs(const Layout *layout) {
  Problem *problem = layout->problem;
  const Call *call = problem->wanted->call;
  for (size_t i = 0; i < layout->wanted->parameter_count; i++) {
    const Parameter *parameter = &layout->wanted->parameters[i];
    const Type *type = parameter->type;
    if (!is_taken_apart(type, layout->at_hand, problem->arena)) {
      add_sources(problem, problem->inputs, parameter->name, false, type, call->arguments[i]);
      continue;
    }
    problem->copied = parameter->name;
    add_sources(problem, problem->inputs, parameter->name, true, type->target,
                call_read_before(call, call->arguments[i], type->target->size));
  }
}

static bool goes_whole(const Type *to, const Type *from, Arena *arena) {
  return !is_all_numbers(to, arena) && g_str_equal(to->spelling, from->spelling) &&
         same_layout(to, from, arena);
}

/* What has no holes is taken from the parameter of its type and name, or else the first of its type. */
static void pass_whole(const Layout *layout, const Parameter *to, Object *object) {
  for (size_t i = 0; i < layout->wanted->parameter_count; i++) {
    const Parameter *from = &layout->wanted->parameters[i];
    if (!goes_whole(to->type, from->type, layout->problem->arena) ||
        (object->passed && !g_str_equal(to->name, from->name)))
      continue;
    object->passed = from->name;
    object->value = layout->problem->wanted->call->arguments[i];
  }
}

static void add_arguments(const Layout *layout) {
  Problem *problem = layout->problem;
  for (size_t i = 0; i < layout->at_hand->parameter_count; i++) {
    const Parameter *parameter = &layout->at_hand->parameters[i];
    const bool is_temporary = is_taken_apart(parameter->type, layout->wanted, problem->arena);
    const bool needs_local = is_temporary || type_is_record(parameter->type);
    Object model = {is_temporary ? OBJECT_TEMPORARY : OBJECT_ARGUMENT,
                    needs_local ? local_name(layout, parameter->name) : parameter->name,
                    is_temporary ? parameter->type->target : parameter->type,
                    .address = world_address(problem->wanted->call->world, TEMPORARIES + i * LARGEST_OBJECT)};
    pass_whole(layout, parameter, &model);
    const Object *object = add_object(problem, model, NO_TERM, NO_TERM);
    substitution_add(layout->into, parameter->value, is_temporary ? object->address : object->value);
  }
  problem->input_holes = problem->holes->len;
}

static bool is_hole(const Problem *problem, Term term) {
  FOR_EACH (const Hole, hole, problem->holes)
    if (term_same(hole->variable, term)) return true;
  return false;
}

static void add_products(const Layout *layout) {
  Problem *problem = layout->problem;
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(Source));
  if (problem->at_hand->result.id)
    add_sources(problem, all, problem->result_name, false, layout->at_hand->type->target,
                adapted(layout, problem->at_hand->result));
  const size_t returned = all->len;
  for (size_t i = 0; i < layout->at_hand->parameter_count; i++) {
    const Object *object = problem->objects->pdata[i];
    if (object->kind == OBJECT_TEMPORARY && !object->type->is_const)
      add_sources(problem, all, object->name, false, object->type,
                  adapted(layout, behaviour_read(problem->at_hand, layout->at_hand->parameters[i].value,
                                                 object->type->size)));
  }
  for (size_t i = 0; i < all->len; i++) {
    Source source = g_array_index(all, Source, i);
    if (i >= returned && is_hole(problem, source.term)) continue;
    source.definition = source.term;
    source.term = term_variable(problem->terms, type_width(source.type), "product");
    g_array_append_val(problem->products, source);
  }
}

/* Returns the wrapper's result. */
static Term add_outputs(const Layout *layout) {
  Problem *problem = layout->problem;
  const Call *call = problem->wanted->call;
  const Behaviour *behaviour = problem->wanted->behaviour;
  for (size_t i = 0; i < layout->wanted->parameter_count; i++) {
    const Parameter *parameter = &layout->wanted->parameters[i];
    if (!is_taken_apart(parameter->type, layout->at_hand, problem->arena) ||
        parameter->type->target->is_const)
      continue;
    const Object model = {OBJECT_POINTEE, parameter->name, parameter->type->target,
                          .address = call->arguments[i]};
    add_object(problem, model, call_read_before(call, model.address, model.type->size),
               behaviour ? behaviour_read(behaviour, model.address, model.type->size) : NO_TERM);
  }
  const Type *type = layout->wanted->type->target;
  if (!type->size) return NO_TERM;
  Object model = {OBJECT_RESULT, problem->result_name, .type = type};
  if (goes_whole(type, layout->at_hand->type->target, problem->arena)) {
    model.passed = problem->result_name;
    model.value = adapted(layout, problem->at_hand->result);
  }
  return add_object(problem, model, NO_TERM, behaviour ? behaviour->result : NO_TERM)->value;
}

Term lay_out(const Layout *layout) {
  layout->problem->result_name = local_name(layout, "result");
  add_inputs(layout);
  add_arguments(layout);
  add_products(layout);
  return add_outputs(layout);
}
