#include "logic/rewrite/rules_private.h"
#include "logic/term/apply.h"

/* Rules build terms, which are rewritten in turn. Past this depth, or this many steps for one outermost term,
 * shapes are stored as they come; so building a term takes bounded time and stack. */
enum { DEPTH_LIMIT = 96, STEP_LIMIT = 4000 };
enum { RULES_PER_OPERATION = 24, MEMO_SIZE = 1 << 13 };

typedef struct {
  uint32_t operation, width, detail;
  Term operands[3], result;
} Memo;

struct Rewriter {
  const Rule *rules[OP_COUNT][RULES_PER_OPERATION + 1];
  Memo memos[MEMO_SIZE];
  unsigned depth, steps;
  RuleObserver *observe;
  void *context;
};

const Rule *rewrite_rule(size_t index) {
  const Rule *const families[] = {bitwise_rules, choice_rules,   slice_rules,
                                  order_rules,   division_rules, arithmetic_rules};
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
    for (const Rule *rule = families[i]; rule->name; rule++)
      if (!index--) return rule;
  return NULL;
}

Rewriter *rewriter_new(Arena *arena) {
  Rewriter *rewriter = ARENA_NEW(arena, Rewriter, 1);
  size_t counts[OP_COUNT] = {0};
  const Rule *rule;
  for (size_t i = 0; (rule = rewrite_rule(i)); i++)
    for (Operation operation = 0; operation < OP_COUNT; operation++) {
      if (!(rule->operations & ON(operation))) continue;
      g_assert(counts[operation] < RULES_PER_OPERATION);
      rewriter->rules[operation][counts[operation]++] = rule;
    }
  return rewriter;
}

void rewrite_observe(Terms *terms, RuleObserver *observe, void *context) {
  terms->rewriter->observe = observe;
  terms->rewriter->context = context;
}

static Term fold(Terms *terms, const Node *shape) {
  if (shape->operation == OP_READ) return NO_TERM;
  for (unsigned i = 0; i < shape->arity; i++)
    if (!is_constant(terms, shape->operands[i])) return NO_TERM;
  const Node *a = node_operand(terms, shape, 0), *b = node_operand(terms, shape, 1),
             *c = node_operand(terms, shape, 2);
  if (node_is_narrow(terms, shape))
    return term_constant(terms, shape->width,
                         node_apply_words(terms, shape, a->facts.ones, b->facts.ones, c->facts.ones));
  mpz_t views[3];
  const mpz_srcptr operands[] = {node_number(terms, a, views[0]), node_number(terms, b, views[1]),
                                 node_number(terms, c, views[2])};
  g_auto(Number) result;
  mpz_init(result.value);
  node_apply_numbers(terms, shape, result.value, operands);
  return term_big_constant(terms, shape->width, result.value);
}

static void order_operands(const Terms *terms, Node *shape) {
  const uint64_t commutative = ON(OP_ADD) | ON(OP_MUL) | ON(OP_AND) | ON(OP_OR) | ON(OP_XOR) | ON(OP_EQ) |
                               ON(OP_FADD) | ON(OP_FMUL) | ON(OP_FEQ) | ON(OP_FMA);
  const Term a = shape->operands[0], b = shape->operands[1];
  if (!(commutative & ON(shape->operation)) || is_constant(terms, b)) return;
  if (is_constant(terms, a) || a.id > b.id) {
    shape->operands[0] = b;
    shape->operands[1] = a;
  }
}

static Term apply_rules(Terms *terms, const Node *node) {
  Rewriter *rewriter = terms->rewriter;
  if (!rewriter->depth) rewriter->steps = 0;
  if (rewriter->depth == DEPTH_LIMIT || ++rewriter->steps > STEP_LIMIT) return NO_TERM;
  rewriter->depth++;
  Term result = NO_TERM;
  for (const Rule *const *rule = rewriter->rules[node->operation]; *rule && !result.id; rule++) {
    result = (*rule)->apply(terms, node);
    if (result.id && rewriter->observe) rewriter->observe(rewriter->context, *rule, node, result);
  }
  rewriter->depth--;
  return result;
}

Term rewrite(Terms *terms, Node shape) {
  Term result = fold(terms, &shape);
  if (result.id) return result;
  order_operands(terms, &shape);
  Memo *memo = &terms->rewriter->memos[node_hash(&shape) % MEMO_SIZE];
  Memo request = {shape.operation,
                  shape.width,
                  shape.detail,
                  {shape.operands[0], shape.operands[1], shape.operands[2]},
                  NO_TERM};
  if (!memcmp(memo, &request, offsetof(Memo, result))) return memo->result;
  if ((result = node_find(terms, &shape)).id) return result;

  shape.facts = node_facts(terms, &shape);
  if (facts_are_exact(&shape.facts)) return term_integer(terms, shape.width, shape.facts.as_signed.least);
  if (!(result = apply_rules(terms, &shape)).id && !(result = node_find(terms, &shape)).id)
    return node_add(terms, &shape);
  request.result = result;
  *memo = request;
  return result;
}
