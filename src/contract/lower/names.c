/* Variables, labels, and calls of predicates and logic functions. */
#include "contract/lower/private.h"

static const char *const OTHER_LABELS[] = {"Init", "LoopEntry", "LoopCurrent", NULL};

/* Frama-C lets contracts call these. */
static const char *const FLOAT_FUNCTIONS[] = {"exp", "expf", "log",  "logf",  "log10", "log10f",
                                              "pow", "powf", "fmod", "fmodf", "atan2", "atan2f",
                                              "sin", "sinf", "cos",  "cosf",  NULL};

static const Binding *find_binding(const Lowering *lowering, const char *name, bool is_label) {
  const Binding *binding = lowering->scope.bindings;
  while (binding && !(!binding->value == is_label && g_str_equal(binding->name, name)))
    binding = binding->outer;
  return binding;
}

bool resolve_label(Lowering *lowering, const char *label) {
  const Binding *binding = find_binding(lowering, label, true);
  if (binding) return binding->is_after;
  if (g_str_equal(label, "Pre") || g_str_equal(label, "Old")) return false;
  if (g_str_equal(label, "Here")) return lowering->scope.is_here_after;
  if (g_strv_contains(OTHER_LABELS, label)) lower_lack(lowering, "the label %s", label);
  if (!g_str_equal(label, "Post")) lower_fail(lowering, "the label %s is not declared", label);
  if (g_str_equal(lowering->clause->keyword, "assigns")) lower_lack(lowering, "the label Post in 'assigns'");
  if (!in_ensures(lowering))
    lower_fail(lowering, "the label Post has no meaning in '%s'", lowering->clause->keyword);
  return true;
}

bool call_state(Lowering *lowering, const Node *call, size_t position) {
  return call->labels && position < g_strv_length((char **)call->labels)
             ? resolve_label(lowering, call->labels[position])
             : lowering->scope.is_after;
}

static const Value *global_value(Lowering *lowering, const Global *global) {
  bool is_listed = false;
  for (size_t i = 0; i < lowering->globals->len; i++)
    is_listed |= g_array_index(lowering->globals, Global, i).name == global->name;
  if (!is_listed) g_array_append_vals(lowering->globals, global, 1);
  return value_new(lowering,
                   (Value){VALUE_LVALUE, global->type,
                           .lvalue = {.address = global->address, .is_after = lowering->scope.is_after}});
}

const Value *passed_value(Lowering *lowering, const Type *type, Term bits) {
  return value_new(lowering, (Value){VALUE_LVALUE, type,
                                     .lvalue = {.address = address_constant(lowering, 0), .bits = bits}});
}

static const Value *find_variable(Lowering *lowering, const char *name) {
  Declarations *declarations = lowering->declarations;
  const Binding *binding = find_binding(lowering, name, false);
  if (binding) {
    undefined_where(lowering, binding->undefined, NULL);
    return binding->value;
  }
  const Type *prototype = lowering->scope.prototype;
  for (size_t i = 0; prototype && i < MIN(prototype->count, lowering->base->parameter_count); i++)
    if (g_str_equal(prototype->fields[i].name, name))
      return passed_value(lowering, prototype->fields[i].type, lowering->base->parameters[i].value);
  const char *digits = g_hash_table_lookup(declarations->constants, name);
  if (digits) {
    mpz_ptr value = number_new(lowering);
    mpz_set_str(value, digits, 10);
    return integer_value(lowering, integer_constant(lowering, value));
  }
  if (g_str_equal(name, "errno") || g_str_equal(name, "__fc_errno"))
    declare_global(declarations, name = "errno", type_integer(4, true));
  const Global *global = g_hash_table_lookup(declarations->globals, name);
  return global ? global_value(lowering, global) : NULL;
}

static void add_key(void *name, void *value G_GNUC_UNUSED, void *names) { g_ptr_array_add(names, name); }

static _Noreturn void fail_undeclared(Lowering *lowering, const Node *node) {
  const Declarations *declarations = lowering->declarations;
  const char *what = g_hash_table_lookup(declarations->opaque_names, node->text);
  if (what) lower_lack(lowering, "%s %s", what, node->text);
  if (g_hash_table_contains(declarations->functions, node->text)) {
    if (node->kind == NODE_NAME) lower_lack(lowering, "the address of the function %s", node->text);
    if (g_strv_contains(FLOAT_FUNCTIONS, node->text)) lower_lack(lowering, "the function %s", node->text);
    lower_fail(lowering, "%s is a C function, which a contract cannot call", node->text);
  }
  GPtrArray *names = arena_list(lowering->scratch);
  for (const Binding *binding = lowering->scope.bindings; binding; binding = binding->outer)
    g_ptr_array_add(names, (char *)binding->name);
  for (size_t i = 0; lowering->scope.prototype && i < lowering->scope.prototype->count; i++)
    g_ptr_array_add(names, (char *)lowering->scope.prototype->fields[i].name);
  g_ptr_array_add(names, (char *)"\\result");
  GHashTable *const tables[] = {declarations->globals, declarations->constants, declarations->definitions};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) g_hash_table_foreach(tables[i], add_key, names);
  char *suggestion = arena_adopt(
      lowering->scratch, error_suggestion(node->text, (const char *const *)names->pdata, names->len), g_free);
  lower_fail(lowering, "%s is not declared%s", node->text, suggestion);
}

/* How well an argument suits a parameter. The most specific type that loses nothing suits it best. */
typedef enum { FIT_NONE, FIT_CONVERTED, FIT_NARROWED, FIT_LOGICAL, FIT_WIDENED, FIT_SAME } Fit;

/* Both are integers or both are reals. NULL is the mathematical type. */
static Fit number_fit(const Type *given, const Type *wanted) {
  if (!wanted) return given ? FIT_LOGICAL : FIT_SAME;
  if (!given || !type_includes(wanted, given)) return FIT_NARROWED;
  return type_same(given, wanted) ? FIT_SAME : FIT_WIDENED;
}

static Fit pointer_fit(const Type *given, const Type *wanted) {
  if (!wanted || !wanted->target) return FIT_NONE;
  if (type_same(given->target, wanted->target)) return FIT_SAME;
  return wanted->target->size == given->target->size ? FIT_NARROWED : FIT_CONVERTED;
}

static Fit fitness(const Value *argument, LogicType parameter) {
  const Type *given = argument->type, *wanted = parameter.sort == SORT_C ? parameter.type : NULL;
  if (given && (given->kind == TYPE_POINTER || given->kind == TYPE_ARRAY)) return pointer_fit(given, wanted);
  if (given && type_is_record(given)) return wanted && wanted->fields == given->fields ? FIT_SAME : FIT_NONE;
  const bool is_real = given ? given->kind == TYPE_FLOAT : has_real_type(argument),
             is_truth = argument->kind == VALUE_TRUTH;
  if (parameter.sort == SORT_REAL || (wanted && wanted->kind == TYPE_FLOAT))
    return is_real ? number_fit(given, wanted) : FIT_CONVERTED;
  if (parameter.sort == SORT_BOOLEAN) return is_truth ? FIT_SAME : FIT_CONVERTED;
  if (is_real || (wanted && !type_is_integral(wanted))) return FIT_NONE;
  return is_truth ? FIT_NARROWED : number_fit(given, wanted);
}

/* 1 if an argument does not convert. */
static size_t overload_score(const Definition *definition, const Value *const *arguments) {
  size_t score = 1;
  for (size_t i = 0; i < definition->parameter_count; i++) {
    const Fit fit = fitness(arguments[i], definition->parameters[i].type);
    if (fit == FIT_NONE) return 1;
    score += fit;
  }
  return score;
}

static const Definition *choose_overload(Lowering *lowering, const Definition *newest,
                                         const Value *const *arguments, size_t count) {
  const Definition *best = NULL;
  size_t best_score = 0;
  for (const Definition *definition = newest; definition; definition = definition->overload) {
    if (definition->parameter_count != count) continue;
    const size_t score = overload_score(definition, arguments);
    if (score <= best_score) continue;
    best = definition;
    best_score = score;
  }
  if (!best)
    lower_fail(lowering, "%s takes %zu arguments, not %zu", newest->name, newest->parameter_count, count);
  if (!best->body) lower_lack(lowering, "%s, which only axioms or cases define,", best->name);
  if (g_ptr_array_find(lowering->definitions, best, NULL))
    lower_lack(lowering, "the recursive definition of %s", best->name);
  return best;
}

static Scope scope_of_body(Lowering *lowering, const Node *call, const Definition *definition) {
  const unsigned count = definition->labels ? g_strv_length((char **)definition->labels) : 0;
  if (call->labels ? g_strv_length((char **)call->labels) != MAX(count, 1) : count > 1)
    lower_fail(lowering, "%s takes %u labels", definition->name, count);
  const bool is_after = call_state(lowering, call, 0);
  Scope scope = {.is_after = is_after, .is_here_after = is_after};
  for (size_t i = 0; i < count; i++) {
    const Binding label = {
        .name = definition->labels[i], .is_after = call_state(lowering, call, i), .outer = scope.bindings};
    scope.bindings = arena_copy(lowering->scratch, &label, sizeof label);
  }
  return scope;
}

/* A number has its parameter's type, by which calls in the body choose among overloads. */
static const Value *as_parameter(Lowering *lowering, const Value *argument, LogicType type) {
  Value *value = value_new(lowering, *value_convert(lowering, argument, type));
  if (type.sort == SORT_C && (value->kind == VALUE_INTEGER || value->kind == VALUE_REAL))
    value->type = type.type;
  return value;
}

static const Value *expand_definition(Lowering *lowering, const Node *call, const Definition *newest) {
  const Value **arguments = ARENA_NEW(lowering->scratch, const Value *, call->count);
  Term *undefined = ARENA_NEW(lowering->scratch, Term, call->count);
  for (size_t i = 0; i < call->count; i++)
    arguments[i] = lower_bound_value(lowering, call->operands[i], &undefined[i]);
  const Definition *definition = choose_overload(lowering, newest, arguments, call->count);
  for (size_t i = 0; i < call->count; i++) {
    const LogicType type = definition->parameters[i].type;
    if (type.sort == SORT_C && type.type->kind == TYPE_POINTER)
      require_same_state(lowering, arguments[i], call_state(lowering, call, 0));
  }
  const Scope outer = lowering->scope;
  lowering->scope = scope_of_body(lowering, call, definition);
  for (size_t i = 0; i < call->count; i++) {
    lowering->node = call->operands[i];
    bind_value(lowering, definition->parameters[i].name,
               as_parameter(lowering, arguments[i], definition->parameters[i].type), undefined[i]);
  }
  lowering->node = call;
  g_ptr_array_add(lowering->definitions, (Definition *)definition);
  const Value *body = lower_expression(lowering, definition->body);
  g_ptr_array_remove_index(lowering->definitions, lowering->definitions->len - 1);
  lowering->scope = outer;
  return is_set(body) ? body : value_convert(lowering, body, definition->result);
}

const Value *lower_call(Lowering *lowering, const Node *node) {
  const Value *value = lower_built_in(lowering, node);
  if (value || (value = lower_string_function(lowering, node))) return value;
  const Definition *definition = g_hash_table_lookup(lowering->declarations->definitions, node->text);
  if (!definition) fail_undeclared(lowering, node);
  return expand_definition(lowering, node, definition);
}

const Value *lower_name(Lowering *lowering, const Node *node) {
  const Value *variable = find_variable(lowering, node->text);
  return variable ? variable : lower_call(lowering, node);
}
