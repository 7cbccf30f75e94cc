/* Clauses and behaviours. */
#include "contract/lower/private.h"

static const char *const SUPPORTED[] = {"requires", "ensures",  "assigns",    "assumes", "behavior",
                                        "complete", "disjoint", "terminates", NULL};

/* Each declaration has its own, so that one contract cannot weaken another. */
typedef struct Behavior Behavior;
struct Behavior {
  const char *name;         /* NULL for the clauses outside any behaviour */
  const Type *declaration;  /* the prototype of its clauses */
  const Behavior *namesake; /* NULL, or an earlier one that it continues, having no `assumes` of its own */
  Truth assumed;
  const char *doubt_cause;
  GArray *spans; /* NULL until it has an `assigns` */
  bool is_open;
  bool assumes_unchecked; /* so `assumed` may be true where the behaviour does not apply */
  Clause assigns;
};

typedef struct {
  Lowering *lowering;
  GPtrArray *behaviors;
  GArray *preconditions, *postconditions, *claims, *assigns;
  const Clause *terminates;
} Builder;

/* The latest of that name on the declaration, or with NULL on any. */
static Behavior *find_behavior(const Builder *builder, const char *name, const Type *declaration) {
  for (size_t i = builder->behaviors->len; i--;) {
    Behavior *behavior = builder->behaviors->pdata[i];
    if (!g_strcmp0(behavior->name, name) && (!declaration || behavior->declaration == declaration))
      return behavior;
  }
  return NULL;
}

static Behavior *behavior_of(Builder *builder, const ClauseSyntax *clause) {
  Behavior *open = find_behavior(builder, clause->behavior, clause->prototype);
  if (open && !g_str_equal(clause->keyword, "behavior")) return open;
  Behavior *behavior = ARENA_NEW(builder->lowering->scratch, Behavior, 1);
  *behavior = (Behavior){.name = clause->behavior,
                         .declaration = clause->prototype,
                         .namesake = find_behavior(builder, clause->behavior, NULL),
                         .assumed = truth_constant(builder->lowering, true)};
  g_ptr_array_add(builder->behaviors, behavior);
  return behavior;
}

/* `is_premise` says which guess is the safe one where the truth is undecided. */
static Clause make_clause(const Lowering *lowering, Truth truth, Term trigger, bool is_premise) {
  const ClauseSyntax *syntax = lowering->clause;
  const Term doubt = truth_doubt(lowering, truth);
  const bool is_sure = term_is_false(lowering->terms, doubt);
  return (Clause){.kind = syntax->keyword,
                  .name = syntax->name,
                  .behavior = syntax->behavior,
                  .text = syntax->text,
                  .place = syntax->place,
                  .holds = is_premise ? truth.maybe : truth.sure,
                  .trigger = trigger,
                  .doubt = is_sure ? NO_TERM : doubt,
                  .doubt_cause = is_sure ? NULL : lowering->doubt_cause};
}

static void add_assumption(Builder *builder, Behavior *behavior) {
  Lowering *lowering = builder->lowering;
  const size_t earlier = lowering->unchecked_uses;
  behavior->assumed =
      truth_and(lowering, behavior->assumed, lower_truth(lowering, lowering->clause->items->pdata[0]));
  behavior->doubt_cause = lowering->doubt_cause;
  behavior->assumes_unchecked |= lowering->unchecked_uses != earlier;
  behavior->namesake = NULL;
}

static void continue_namesake(Builder *builder G_GNUC_UNUSED, Behavior *behavior) {
  if (!behavior->namesake) return;
  behavior->assumed = behavior->namesake->assumed;
  behavior->assumes_unchecked = behavior->namesake->assumes_unchecked;
  behavior->doubt_cause = behavior->namesake->doubt_cause;
}

static void add_condition(Builder *builder, Behavior *behavior) {
  Lowering *lowering = builder->lowering;
  const Node *node = lowering->clause->items->pdata[0];
  if (behavior->assumes_unchecked && !in_ensures(lowering))
    lower_lack(lowering, "a precondition under an assumed \\initialized");
  Truth premise = behavior->assumed;
  if (node_is(node, NODE_BINARY, "==>")) {
    premise = truth_and(lowering, premise, lower_premise(lowering, node->operands[0]));
    node = node->operands[1];
  }
  const Clause clause = make_clause(lowering, truth_implies(lowering, premise, lower_truth(lowering, node)),
                                    premise.maybe, !in_ensures(lowering));
  g_array_append_val(in_ensures(lowering) ? builder->postconditions : builder->preconditions, clause);
}

static void add_termination(Builder *builder, Behavior *behavior) {
  Lowering *lowering = builder->lowering;
  if (builder->terminates) lower_fail(lowering, "there already is a 'terminates' clause");
  const Truth condition =
      truth_and(lowering, behavior->assumed, lower_truth(lowering, lowering->clause->items->pdata[0]));
  const Clause clause = make_clause(lowering, condition, condition.maybe, true);
  builder->terminates = arena_copy(lowering->declarations->arena, &clause, sizeof clause);
}

/* Ghosts are not in memory, so nothing need allow for them. */
static bool is_ghost(const Lowering *lowering, const Node *node) {
  while (node->kind == NODE_INDEX || node->kind == NODE_MEMBER) node = node->operands[0];
  for (size_t i = 0; i < lowering->scope.prototype->count; i++)
    if (g_str_equal(lowering->scope.prototype->fields[i].name, node->text)) return false;
  return node->kind == NODE_NAME && g_hash_table_contains(lowering->declarations->opaque_names, node->text) &&
         !g_hash_table_contains(lowering->declarations->globals, node->text) &&
         !g_str_has_suffix(node->text, "errno");
}

/* The clauses of one behaviour add up to one frame. */
static void add_assigns(Builder *builder, Behavior *behavior) {
  Lowering *lowering = builder->lowering;
  const ClauseSyntax *syntax = lowering->clause;
  if (syntax->has_dependencies) note_once(lowering->not_checked, "\\from");
  if (behavior->spans) {
    behavior->assigns.text =
        arena_printf(lowering->declarations->arena, "%s, %s", behavior->assigns.text, syntax->text);
  } else {
    behavior->spans = arena_array(lowering->declarations->arena, sizeof(Span));
    behavior->assigns = make_clause(lowering, truth_constant(lowering, true), behavior->assumed.maybe, false);
  }
  for (size_t i = 0; i < syntax->items->len; i++) {
    if (is_ghost(lowering, lowering->node = syntax->items->pdata[i])) continue;
    const size_t earlier = behavior->spans->len;
    lowering->undefined = term_truth(lowering->terms, false);
    behavior->is_open |=
        add_assigned_spans(lowering, lower_expression(lowering, lowering->node), behavior->spans);
    for (size_t j = earlier; j < behavior->spans->len; j++) {
      Span *span = &g_array_index(behavior->spans, Span, j);
      span->size = term_ite(lowering->terms, lowering->undefined, address_constant(lowering, 0), span->size);
    }
    const Term doubt =
        term_or(lowering->terms, lowering->undefined, truth_doubt(lowering, behavior->assumed));
    if (term_is_false(lowering->terms, doubt)) continue;
    behavior->assigns.doubt =
        behavior->assigns.doubt.id ? term_or(lowering->terms, behavior->assigns.doubt, doubt) : doubt;
    behavior->assigns.doubt_cause = lowering->doubt_cause;
  }
}

/* A claim means the behaviours of its own declaration, where that has them. */
static const Behavior *claimed_behavior(const Builder *builder, const char *name) {
  const Behavior *own = find_behavior(builder, name, builder->lowering->clause->prototype);
  return own ? own : find_behavior(builder, name, NULL);
}

static void list_all_claimed(const Builder *builder, const Type *declaration, GPtrArray *claimed) {
  for (size_t i = 0; i < builder->behaviors->len; i++) {
    Behavior *behavior = builder->behaviors->pdata[i];
    if (behavior->name && behavior == find_behavior(builder, behavior->name, declaration))
      g_ptr_array_add(claimed, behavior);
  }
}

static const GPtrArray *list_claimed(const Builder *builder) {
  Lowering *lowering = builder->lowering;
  const GPtrArray *names = lowering->clause->items;
  GPtrArray *claimed = arena_list(lowering->scratch);
  for (size_t i = 0; i < names->len; i++) {
    const Node *name = lowering->node = names->pdata[i];
    const Behavior *behavior = name->kind == NODE_NAME ? claimed_behavior(builder, name->text) : NULL;
    if (!behavior) lower_fail(lowering, "there is no behavior named %s", name->text);
    g_ptr_array_add(claimed, (Behavior *)behavior);
  }
  if (!claimed->len) list_all_claimed(builder, lowering->clause->prototype, claimed);
  if (!claimed->len) list_all_claimed(builder, NULL, claimed);
  return claimed;
}

static void add_claim(Builder *builder, Behavior *unnamed G_GNUC_UNUSED) {
  Lowering *lowering = builder->lowering;
  const GPtrArray *claimed = list_claimed(builder);
  if (!claimed->len) return;
  Truth any = truth_constant(lowering, false), two = any;
  for (size_t i = 0; i < claimed->len; i++) {
    const Behavior *behavior = claimed->pdata[i];
    two = truth_or(lowering, two, truth_and(lowering, any, behavior->assumed));
    any = truth_or(lowering, any, behavior->assumed);
    if (behavior->doubt_cause) lowering->doubt_cause = behavior->doubt_cause;
  }
  const Truth claim = g_str_equal(lowering->clause->keyword, "complete") ? any : truth_not(lowering, two);
  const Clause clause = make_clause(lowering, claim, term_truth(lowering->terms, true), false);
  g_array_append_val(builder->claims, clause);
}

/* Later clauses need the premises and valid ranges of earlier ones. */
static const struct {
  const char *keyword;
  void (*add)(Builder *builder, Behavior *behavior);
} ORDER[] = {{"assumes", add_assumption},     {"behavior", continue_namesake}, {"requires", add_condition},
             {"terminates", add_termination}, {"assigns", add_assigns},        {"ensures", add_condition},
             {"complete", add_claim},         {"disjoint", add_claim}};

static void add_clauses(Builder *builder, const GPtrArray *clauses) {
  Lowering *lowering = builder->lowering;
  Behavior **owners = ARENA_NEW(lowering->scratch, Behavior *, clauses->len);
  for (size_t i = 0; i < clauses->len; i++) {
    lowering->clause = clauses->pdata[i];
    if (!g_strv_contains(SUPPORTED, lowering->clause->keyword))
      lower_lack(lowering, "the clause '%s'", lowering->clause->keyword);
    owners[i] = behavior_of(builder, lowering->clause);
  }
  for (size_t step = 0; step < G_N_ELEMENTS(ORDER); step++) {
    for (size_t i = 0; i < clauses->len; i++) {
      const ClauseSyntax *clause = lowering->clause = clauses->pdata[i];
      if (!g_str_equal(clause->keyword, ORDER[step].keyword)) continue;
      Behavior *behavior = owners[i];
      lowering->node = NULL;
      lowering->doubt_cause = behavior->doubt_cause;
      lowering->scope = (Scope){.prototype = clause->prototype,
                                .is_after = in_ensures(lowering),
                                .is_here_after = in_ensures(lowering)};
      ORDER[step].add(builder, behavior);
    }
  }
  for (size_t i = 0; i < builder->behaviors->len; i++) {
    const Behavior *behavior = builder->behaviors->pdata[i];
    if (behavior->spans)
      g_array_append_vals(builder->assigns,
                          (&(Assigns){behavior->assigns, (const Span *)behavior->spans->data,
                                      behavior->spans->len, behavior->is_open}),
                          1);
  }
}

static const void *contents(const GArray *array, size_t *count) {
  *count = array->len;
  return array->data;
}

static void fill_contract(Contract *contract, const Builder *builder) {
  const Lowering *lowering = builder->lowering;
  contract->globals = contents(lowering->globals, &contract->global_count);
  contract->validities = contents(lowering->validities, &contract->validity_count);
  contract->choices = contents(lowering->choices, &contract->choice_count);
  contract->requires = contents(builder->preconditions, &contract->requires_count);
  contract->ensures = contents(builder->postconditions, &contract->ensures_count);
  contract->claims = contents(builder->claims, &contract->claim_count);
  contract->assigns = contents(builder->assigns, &contract->assigns_count);
  contract->terminates = builder->terminates;
  g_ptr_array_extend(lowering->not_checked, lowering->declarations->not_checked, NULL, NULL);
  contract->built_ins = (const char *const *)lowering->built_ins->pdata;
  contract->not_checked = (const char *const *)lowering->not_checked->pdata;
}

/* With `value`, the one clause is only an expression to be lowered. */
static bool try_clauses(Builder *builder, const GPtrArray *clauses, TypedValue *value) {
  Lowering *lowering = builder->lowering;
  if (setjmp(lowering->failure)) return false;
  if (value) {
    lowering->clause = clauses->pdata[0];
    lowering->scope.prototype = lowering->clause->prototype;
    lower_to_bits(lowering, lowering->clause->items->pdata[0], value);
  } else {
    add_clauses(builder, clauses);
  }
  return true;
}

static const Contract *lower(Declarations *declarations, const Contract *base, const GPtrArray *clauses,
                             TypedValue *value, GError **error) {
  if (base->unsupported) return base;
  Arena *arena = declarations->arena;
  g_autoptr(Arena) scratch = arena_new();
  Lowering lowering = {.declarations = declarations,
                       .terms = declarations->terms,
                       .scratch = scratch,
                       .base = base,
                       .pointer_width = declarations->pointer_width,
                       .undefined = term_truth(declarations->terms, false),
                       .definitions = arena_list(scratch),
                       .guards = arena_list(scratch),
                       .bound = arena_array(scratch, sizeof(Term)),
                       .unrolled = 1,
                       .globals = arena_array(arena, sizeof(Global)),
                       .validities = arena_array(arena, sizeof(Validity)),
                       .choices = arena_array(arena, sizeof(Term)),
                       .blocks = arena_array(scratch, sizeof(Term)),
                       .built_ins = arena_list(arena),
                       .not_checked = arena_list(arena),
                       .error = error};
  Builder builder = {&lowering,
                     arena_list(scratch),
                     arena_array(arena, sizeof(Clause)),
                     arena_array(arena, sizeof(Clause)),
                     arena_array(arena, sizeof(Clause)),
                     arena_array(arena, sizeof(Assigns)),
                     NULL};
  g_array_append_vals(builder.preconditions, base->requires, base->requires_count);
  g_array_append_vals(builder.postconditions, base->ensures, base->ensures_count);
  Contract *contract = arena_copy(arena, base, sizeof *base);
  if (try_clauses(&builder, clauses, value))
    fill_contract(contract, &builder);
  else if (!(contract->unsupported = lowering.unsupported))
    return NULL;
  return contract;
}

const Contract *lower_contract(Declarations *declarations, const Contract *base, const GPtrArray *clauses,
                               GError **error) {
  return lower(declarations, base, clauses, NULL, error);
}

const Contract *lower_value(Declarations *declarations, const Contract *base, const ClauseSyntax *clause,
                            TypedValue *value, GError **error) {
  g_autoptr(GPtrArray) clauses = g_ptr_array_new();
  g_ptr_array_add(clauses, (ClauseSyntax *)clause);
  return lower(declarations, base, clauses, value, error);
}
