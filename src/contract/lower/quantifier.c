/* Quantifiers, over the ranges that their guards give them. */
#include "contract/lower/private.h"

enum { LONGEST_UNROLLED = 64, UNROLLED_IN_ALL = 4096, LONGEST_GUARD_CHAIN = 4 };

bool depends_on_bound(const Lowering *lowering, Term term) {
  for (size_t i = 0; i < lowering->bound->len; i++)
    if (term_depends_on(lowering->terms, term, g_array_index(lowering->bound, Term, i))) return true;
  return false;
}

const Integer *range_count(Lowering *lowering, Range range) {
  if (!range.low || !range.end) lower_lack(lowering, "a range with an open end");
  const Integer *low = range.low, *end = range.end;
  const Integer *low_origin = low->origin ? low->origin : low, *end_origin = end->origin ? end->origin : end;
  if (term_same(low_origin->term, end_origin->term) &&
      integer_is_signed(low_origin) == integer_is_signed(end_origin)) {
    low = low->origin ? low->offset : integer_small(lowering, 0);
    end = end->origin ? end->offset : integer_small(lowering, 0);
  }
  return integer_extreme(lowering, integer_apply(lowering, OP_SUB, end, low), integer_small(lowering, 0),
                         true);
}

/* What is undefined for one index makes only that instance doubtful. */
static Truth instance(Lowering *lowering, QuantifiedBody *body, const Integer *index, const void *context) {
  const Term outer = lowering->undefined;
  lowering->undefined = term_truth(lowering->terms, false);
  const Truth truth = body(lowering, index, context);
  const Term undefined = lowering->undefined;
  lowering->undefined = outer;
  return truth_unless(lowering, truth, undefined);
}

static Truth bind_all(Lowering *lowering, Range range, const Integer *count, QuantifiedBody *body,
                      const void *context) {
  Terms *terms = lowering->terms;
  const unsigned width =
      width_for(count->least, count->most) > lowering->pointer_width ? 64 : lowering->pointer_width;
  const Integer *largest = integer_limit(lowering, width, false, true),
                *searched = integer_extreme(lowering, count, largest, false);
  undefined_where(lowering, integer_compare(lowering, RELATION_LESS, largest, count),
                  "a quantifier over 2^64 values or more");
  const Term variable = term_variable(terms, width, "i"), limit = integer_bits(lowering, searched, width);
  mpz_srcptr last = integer_plus(lowering, range.end, -1)->most;
  const unsigned index_width = MAX(width, width_for(range.low->least, last));
  const Term index = term_add(terms, integer_bits(lowering, range.low, index_width),
                              term_resize(terms, variable, index_width, false));
  g_array_append_val(lowering->bound, variable);
  const Truth holds =
      instance(lowering, body, integer_within(lowering, index, range.low->least, last), context);
  g_array_set_size(lowering->bound, lowering->bound->len - 1);
  const Term sure = term_equal(terms, term_first(terms, variable, limit, term_not(terms, holds.sure)), limit);
  if (term_same(holds.sure, holds.maybe)) return truth_of(sure);
  const Term other = term_variable(terms, width, "i");
  return (Truth){sure,
                 term_equal(terms,
                            term_first(terms, other, limit,
                                       term_not(terms, term_replace(terms, holds.maybe, variable, other))),
                            limit)};
}

Truth for_all(Lowering *lowering, Range range, QuantifiedBody *body, const void *context) {
  const Integer *count = range_count(lowering, range);
  if (!integer_is_constant(count) ||
      mpz_cmp_ui(count->most, MIN(LONGEST_UNROLLED, UNROLLED_IN_ALL / lowering->unrolled)) > 0)
    return bind_all(lowering, range, count, body, context);
  const long length = mpz_get_si(count->most);
  Truth all = truth_constant(lowering, true);
  /* An empty range still has its body typed. */
  if (!length) instance(lowering, body, range.low, context);
  const size_t outer = lowering->unrolled;
  lowering->unrolled *= (size_t)MAX(length, 1);
  for (long i = 0; i < length; i++)
    all = truth_and(lowering, all, instance(lowering, body, integer_plus(lowering, range.low, i), context));
  lowering->unrolled = outer;
  return all;
}

/* A run of nested quantifiers of one kind, of which the first `next` variables are bound. */
typedef struct {
  bool is_universal;
  GArray *binders;
  GPtrArray *guards; /* conjuncts that every instance that matters meets */
  const Node *body, *conclusion;
  size_t next;
  const Value *origin; /* for a pointer variable, what its index counts from */
} Quantifier;

static void add_conjuncts(GPtrArray *guards, const Node *node) {
  if (!node_is(node, NODE_BINARY, "&&"))
    g_ptr_array_add(guards, (Node *)node);
  else
    for (size_t i = 0; i < node->count; i++) add_conjuncts(guards, node->operands[i]);
}

static bool mentions(const Node *node, const char *name) {
  if (!node) return false;
  for (size_t i = 0; i < node->count; i++)
    if (mentions(node->operands[i], name)) return true;
  return node_is(node, NODE_NAME, name);
}

static const Binder *binder_at(const Quantifier *quantifier, size_t position) {
  return &g_array_index(quantifier->binders, Binder, position);
}

static bool is_closed(const Quantifier *quantifier, const Node *node) {
  for (size_t i = quantifier->next; i < quantifier->binders->len; i++)
    if (mentions(node, binder_at(quantifier, i)->name)) return false;
  return true;
}

/* `limit` is at most, or at least, the variable plus or minus `shift`. */
typedef struct {
  const Node *guard; /* NULL if the limit only follows from a chain of guards */
  const Node *limit, *shift;
  bool is_strict, subtracts;
} Limit;

static bool match_side(const Quantifier *quantifier, const Node *side, const char *name, Limit *limit) {
  if (node_is(side, NODE_NAME, name)) return true;
  limit->subtracts = node_is(side, NODE_BINARY, "-");
  if (!limit->subtracts && !node_is(side, NODE_BINARY, "+")) return false;
  limit->shift = side->operands[1];
  return node_is(side->operands[0], NODE_NAME, name) && is_closed(quantifier, limit->shift);
}

/* Reads the guard as a limit on the variable, which may mention others that are not yet bound. */
static bool match_guard(const Quantifier *quantifier, const Node *guard, const char *name, bool is_upper,
                        Limit *limit) {
  if (guard->kind != NODE_BINARY) return false;
  if (g_str_equal(guard->text, "\\in") && guard->operands[1]->kind == NODE_RANGE) {
    *limit = (Limit){.limit = guard->operands[1]->operands[is_upper]};
    return limit->limit && node_is(guard->operands[0], NODE_NAME, name);
  }
  const bool rises = g_str_equal(guard->text, "<") || g_str_equal(guard->text, "<="),
             falls = g_str_equal(guard->text, ">") || g_str_equal(guard->text, ">=");
  const bool is_equation = g_str_equal(guard->text, "==");
  for (size_t side = 0; side < 2; side++) {
    *limit = (Limit){.guard = is_equation ? NULL : guard,
                     .limit = guard->operands[1 - side],
                     .is_strict = !guard->text[1]};
    if ((is_equation || (is_upper == !side ? rises : falls)) &&
        match_side(quantifier, guard->operands[side], name, limit))
      return true;
  }
  return false;
}

static bool find_limit(const Quantifier *quantifier, const char *name, bool is_upper, unsigned links,
                       Limit *limit) {
  for (size_t i = 0; i < quantifier->guards->len; i++)
    if (match_guard(quantifier, quantifier->guards->pdata[i], name, is_upper, limit) &&
        is_closed(quantifier, limit->limit))
      return true;
  for (size_t i = 0; i < quantifier->guards->len && links; i++) {
    Limit link;
    if (!match_guard(quantifier, quantifier->guards->pdata[i], name, is_upper, &link) || link.shift ||
        link.limit->kind != NODE_NAME ||
        !find_limit(quantifier, link.limit->text, is_upper, links - 1, limit))
      continue;
    limit->guard = NULL;
    return true;
  }
  return false;
}

/* The range's `low` or `end`, or NULL. A pointer's limits count elements from the lower one. */
static const Integer *lower_limit(Lowering *lowering, Quantifier *quantifier, const Binder *binder,
                                  bool is_upper) {
  Limit limit;
  if (!find_limit(quantifier, binder->name, is_upper, LONGEST_GUARD_CHAIN, &limit)) return NULL;
  const Value *value = value_load(lowering, lower_expression(lowering, limit.limit));
  if (binder->type.sort == SORT_C && binder->type.type->kind == TYPE_POINTER) {
    if (limit.shift || (is_upper && !quantifier->origin)) return NULL;
    value = value_convert(lowering, value, binder->type);
    if (!is_upper) quantifier->origin = value;
    return integer_plus(lowering, pointer_difference(lowering, value, quantifier->origin), is_upper);
  }
  if (has_real_type(value)) lower_lack(lowering, "a quantifier with a real bound");
  const Integer *bound = as_integer(lowering, value);
  if (limit.shift)
    bound = integer_apply(lowering, limit.subtracts ? OP_ADD : OP_SUB, bound,
                          as_integer(lowering, lower_expression(lowering, limit.shift)));
  if (limit.guard) g_ptr_array_add(lowering->guards, (Node *)limit.guard);
  return integer_plus(lowering, bound, is_upper != limit.is_strict);
}

static const Integer *within_type(Lowering *lowering, const Integer *limit, const Type *type, bool is_upper) {
  const Integer *edge = integer_plus(
      lowering,
      integer_limit(lowering, type->kind == TYPE_BOOL ? 1 : type_width(type), type->is_signed, is_upper),
      is_upper);
  return limit ? integer_extreme(lowering, limit, edge, !is_upper) : edge;
}

static Range variable_range(Lowering *lowering, Quantifier *quantifier) {
  const Binder *binder = binder_at(quantifier, quantifier->next);
  const LogicType type = binder->type;
  require_known_type(lowering, type);
  const bool is_integral = type.sort == SORT_C && type_is_integral(type.type);
  if (type.sort != SORT_INTEGER && !is_integral && !(type.sort == SORT_C && type.type->kind == TYPE_POINTER))
    lower_lack(lowering, "a quantifier over %s", type.name);
  quantifier->origin = NULL;
  Range range = {lower_limit(lowering, quantifier, binder, false), NULL};
  range.end = lower_limit(lowering, quantifier, binder, true);
  if (is_integral)
    range = (Range){within_type(lowering, range.low, type.type, false),
                    within_type(lowering, range.end, type.type, true)};
  if (!range.low || !range.end)
    lower_lack(lowering, "a quantifier that does not bound %s on both sides", binder->name);
  return range;
}

static Truth bind_next(Lowering *lowering, Quantifier quantifier);

/* The variable stands for an address as a machine holds it, however that was reached. */
static const Value *pointer_at(Lowering *lowering, const Value *origin, const Value *index) {
  return pointer_value(lowering, origin->type, pointer_add(lowering, origin, index)->pointer);
}

static Truth bind_to(Lowering *lowering, Quantifier quantifier, const Value *value) {
  const Scope outer = lowering->scope;
  bind_value(lowering, binder_at(&quantifier, quantifier.next++)->name,
             quantifier.origin ? pointer_at(lowering, quantifier.origin, value) : value,
             term_truth(lowering->terms, false));
  const Truth truth = bind_next(lowering, quantifier);
  lowering->scope = outer;
  return truth;
}

static Truth bind_index(Lowering *lowering, const Integer *index, const void *quantifier) {
  return bind_to(lowering, *(const Quantifier *)quantifier, integer_value(lowering, index));
}

/* Whether it is \valid(p + i) or \valid(&p[i]), with no guards left but the range. */
static bool asks_validity_of_range(const Lowering *lowering, const Quantifier *quantifier) {
  const Node *call = quantifier->conclusion;
  if (!quantifier->is_universal || quantifier->binders->len != 1 || quantifier->origin) return false;
  if (!(node_is(call, NODE_CALL, "\\valid") || node_is(call, NODE_CALL, "\\valid_read")) || call->count != 1)
    return false;
  for (size_t i = 0; i < quantifier->guards->len; i++)
    if (!g_ptr_array_find(lowering->guards, quantifier->guards->pdata[i], NULL)) return false;
  const Node *sum = call->operands[0];
  if (node_is(sum, NODE_UNARY, "&") && sum->operands[0]->kind == NODE_INDEX)
    sum = sum->operands[0];
  else if (!node_is(sum, NODE_BINARY, "+"))
    return false;
  return is_closed(quantifier, sum->operands[0]) &&
         node_is(sum->operands[1], NODE_NAME, binder_at(quantifier, 0)->name);
}

/* An existential is the negation of a universal, and this gives the universal. */
static Truth bind_next(Lowering *lowering, Quantifier quantifier) {
  if (quantifier.next == quantifier.binders->len) {
    const Truth body = lower_truth(lowering, quantifier.body);
    return quantifier.is_universal ? body : truth_not(lowering, body);
  }
  const unsigned outer_guards = lowering->guards->len;
  const Range range = variable_range(lowering, &quantifier);
  const Truth truth = asks_validity_of_range(lowering, &quantifier)
                          ? bind_to(lowering, quantifier, &(Value){VALUE_RANGE, .range = &range})
                          : for_all(lowering, range, bind_index, &quantifier);
  g_ptr_array_set_size(lowering->guards, (int)outer_guards);
  return truth;
}

const Value *lower_quantifier(Lowering *lowering, const Node *node) {
  if (g_str_equal(node->text, "\\lambda")) lower_lack(lowering, "\\lambda");
  Quantifier quantifier = {.is_universal = g_str_equal(node->text, "\\forall"),
                           .binders = arena_array(lowering->scratch, sizeof(Binder)),
                           .guards = arena_list(lowering->scratch),
                           .body = node};
  GHashTable *names = arena_table(lowering->scratch);
  for (; node_is(quantifier.body, NODE_BINDER, node->text); quantifier.body = quantifier.body->operands[0])
    g_array_append_vals(quantifier.binders, quantifier.body->binders, quantifier.body->binder_count);
  if (quantifier.binders->len > LONGEST_UNROLLED)
    lower_lack(lowering, "a quantifier of more than %d variables", LONGEST_UNROLLED);
  for (size_t i = 0; i < quantifier.binders->len; i++)
    if (!g_hash_table_add(names, (char *)binder_at(&quantifier, i)->name))
      lower_fail(lowering, "%s is bound twice", binder_at(&quantifier, i)->name);
  const Node *rest = quantifier.body;
  for (; quantifier.is_universal && node_is(rest, NODE_BINARY, "==>"); rest = rest->operands[1])
    add_conjuncts(quantifier.guards, rest->operands[0]);
  if (!quantifier.is_universal) add_conjuncts(quantifier.guards, rest);
  quantifier.conclusion = rest;
  const Truth universal = bind_next(lowering, quantifier);
  return truth_value(lowering, quantifier.is_universal ? universal : truth_not(lowering, universal));
}
