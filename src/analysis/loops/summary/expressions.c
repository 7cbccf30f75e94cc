/* Assignments that need no scan: they follow from what the summary has computed already. */
#include "analysis/loops/summary/plan_private.h"

enum { ASSIGNMENT_COST = 2, BYTES_PER_UNIT = 16 };

bool planner_agrees(const Planner *planner, Term guess, Term wanted) {
  GPtrArray *examples = planner->examples;
  if (budget_exhausted(planner->request->budget)) return false;
  for (size_t i = 0; i < examples->len; i++) {
    budget_spend(planner->request->budget,
                 1 + model_word(examples->pdata[i], planner->strings.horizon) / BYTES_PER_UNIT);
    if (model_word(examples->pdata[i], guess) == model_word(examples->pdata[i], wanted)) continue;
    /* An example that refutes one guess is likely to refute the next. */
    void *refuter = examples->pdata[i];
    examples->pdata[i] = examples->pdata[0];
    examples->pdata[0] = refuter;
    return false;
  }
  return true;
}

Term plan_value(const Planner *planner, const Plan *plan, size_t variable) {
  return term_resize(planner->terms, plan->values[variable], planner->behaviour->width,
                     planner->variables[variable].is_signed);
}

void plan_add(Plan *plan, Statement statement) {
  g_assert(plan->summary.count < MOST_STATEMENTS);
  plan->summary.statements[plan->summary.count++] = statement;
  plan->latest_test = NO_TERM;
}

const char *variable_operand(Arena *arena, const Variable *variable) {
  return variable->name[0] == '*' ? arena_printf(arena, "(%s)", variable->name) : variable->name;
}

const char *pointer_cast(const Planner *planner, const Variable *to, const Variable *from) {
  const bool converts = (!to->element || !g_strcmp0(to->element, from->element)) &&
                        to->element_is_const >= from->element_is_const;
  return converts ? "" : arena_printf(planner->arena, "(%s)%s", to->type, planner->request->gap);
}

void listing_add(const Listing *listing, Term term, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const Expression expression = {
      .term = term,
      .text = arena_adopt(listing->planner->arena, g_strdup_vprintf(format, arguments), g_free)};
  va_end(arguments);
  g_array_append_val(listing->found, expression);
}

static bool is_string(const Listing *listing, size_t i) {
  return listing->plan->values[i].id && listing->planner->variables[i].element;
}

static bool is_number(const Listing *listing, size_t i) {
  const Variable *variable = &listing->planner->variables[i];
  return listing->plan->values[i].id && !variable->is_pointer && variable->role != ROLE_CONSTANT;
}

static Term value_of_variable(const Listing *listing, size_t i) {
  return plan_value(listing->planner, listing->plan, i);
}

static void add_character(const Listing *listing, const Variable *string, Term address, const char *text) {
  const Planner *planner = listing->planner;
  const Term byte = term_read(planner->terms, planner->behaviour->memory, address);
  listing_add(listing,
              term_resize(planner->terms, byte, planner->behaviour->width, string->element_is_signed), "%s",
              text);
}

GArray *plan_characters(const Planner *planner, const Plan *plan) {
  const Listing listing = {planner, plan, g_array_new(false, false, sizeof(Expression))};
  Terms *terms = planner->terms;
  for (size_t i = 0; i < planner_count(planner); i++) {
    if (!is_string(&listing, i) || !planner->variables[i].is_cursor) continue;
    const Variable *string = &planner->variables[i];
    const char *name = variable_operand(planner->arena, string);
    const Term base = value_of_variable(&listing, i);
    add_character(&listing, string, base, arena_printf(planner->arena, "*%s", string->name));
    if (string->is_written)
      add_character(&listing, string, term_with(terms, OP_SUB, base, 1),
                    arena_printf(planner->arena, "%s[-1]", name));
    for (size_t j = 0; j < planner_count(planner); j++) {
      if (!is_number(&listing, j) || !planner->variables[j].is_cursor) continue;
      const Term address = term_add(terms, base, value_of_variable(&listing, j));
      add_character(&listing, string, address,
                    arena_printf(planner->arena, "%s[%s]", name, planner->variables[j].name));
      add_character(&listing, string, term_with(terms, OP_SUB, address, 1),
                    arena_printf(planner->arena, "%s[%s - 1]", name, planner->variables[j].name));
    }
  }
  return listing.found;
}

static void list_pointers(const Listing *listing, size_t target) {
  const Planner *planner = listing->planner;
  listing_add(listing, term_constant(planner->terms, planner->behaviour->width, 0), "NULL");
  for (size_t i = 0; i < planner_count(planner); i++) {
    if (!is_string(listing, i) || i == target) continue;
    const char *cast = pointer_cast(planner, &planner->variables[target], &planner->variables[i]),
               *name = planner->variables[i].name;
    listing_add(listing, value_of_variable(listing, i), "%s%s", cast, name);
    for (size_t j = 0; j < planner_count(planner); j++)
      if (is_number(listing, j))
        listing_add(listing,
                    term_add(planner->terms, value_of_variable(listing, i), value_of_variable(listing, j)),
                    "%s%s + %s", cast, name, planner->variables[j].name);
  }
}

static void list_differences(const Listing *listing, size_t target, bool from_written) {
  const Planner *planner = listing->planner;
  for (size_t i = 0; i < planner_count(planner); i++) {
    for (size_t j = 0; j < planner_count(planner) && planner->variables[i].is_written == from_written; j++) {
      const bool are_alike = is_string(listing, i)
                                 ? !g_strcmp0(planner->variables[i].element, planner->variables[j].element)
                                 : is_number(listing, i) && is_number(listing, j);
      if (i != j && i != target && j != target && are_alike)
        listing_add(listing,
                    term_sub(planner->terms, value_of_variable(listing, i), value_of_variable(listing, j)),
                    "%s - %s", planner->variables[i].name, planner->variables[j].name);
    }
  }
}

static void list_numbers(const Listing *listing, size_t target) {
  const Planner *planner = listing->planner;
  for (size_t i = 0; i < planner->behaviour->count; i++)
    if (planner->variables[i].role == ROLE_CONSTANT)
      listing_add(listing, value_of_variable(listing, i), "%s", planner->variables[i].name);
  const bool is_truth =
      planner->request->names_truths && g_str_equal(planner->variables[target].type, "_Bool");
  for (int truth = 0; is_truth && truth <= 1; truth++)
    listing_add(listing, term_constant(planner->terms, planner->behaviour->width, (uint64_t)truth),
                truth ? "true" : "false");
  for (int constant = -1; constant <= 1; constant++)
    listing_add(listing, term_constant(planner->terms, planner->behaviour->width, (uint64_t)constant), "%d",
                constant);
  for (size_t i = 0; i < planner_count(planner); i++)
    if (is_number(listing, i) && i != target)
      listing_add(listing, value_of_variable(listing, i), "%s", planner->variables[i].name);
  list_differences(listing, target, true);
  list_differences(listing, target, false);
  g_autoptr(GArray) characters = plan_characters(planner, listing->plan);
  for (size_t i = 0; i < characters->len; i++) {
    const Expression character = g_array_index(characters, Expression, i);
    listing_add(listing, character.term, "%s", character.text);
    listing_add(listing, term_with(planner->terms, OP_AND, character.term, UCHAR_MAX), "(unsigned char)%s%s",
                planner->request->gap, character.text);
  }
}

typedef struct {
  const Planner *planner;
  Plan *plan;
  size_t target;
} Assignment;

static bool try_statement(const Assignment *assignment, const Expression *condition, const char *operation,
                          Expression value, int offset) {
  const Planner *planner = assignment->planner;
  Terms *terms = planner->terms;
  Plan *plan = assignment->plan;
  const Variable *target = &planner->variables[assignment->target];
  const Term old = plan->values[assignment->target];
  Term result =
      term_resize(terms, term_with(terms, OP_ADD, value.term, (uint64_t)offset), target->width, true);
  if (operation[0] != '=') result = term_binary(terms, operation[0] == '+' ? OP_ADD : OP_SUB, old, result);
  if (condition) result = term_ite(terms, condition->term, result, old);
  if (!planner_agrees(planner, result, planner->wanted[assignment->target])) return false;
  if (offset) value.text = arena_printf(planner->arena, "%s %c 1", value.text, offset > 0 ? '+' : '-');
  plan_add(plan, (Statement){.condition = condition ? condition->text : NULL,
                             .target = target->name,
                             .operation = operation,
                             .value = value.text});
  plan->values[assignment->target] = result;
  plan_use_condition(plan, condition);
  if (condition) plan->latest_test = condition->term;
  plan->cost += ASSIGNMENT_COST;
  plan->summary.length++;
  return true;
}

/* `+=` stands for `-=` too. */
static bool try_values(const Assignment *assignment, const Expression *condition, const char *operation,
                       const GArray *values, int offset) {
  for (size_t i = 0; i < values->len; i++) {
    const Expression value = g_array_index(values, Expression, i);
    if (offset && term_is_constant(assignment->planner->terms, value.term, NULL)) continue;
    if (try_statement(assignment, condition, operation, value, offset) ||
        (operation[0] == '+' && try_statement(assignment, condition, "-=", value, offset)))
      return true;
  }
  return false;
}

/* Whether the condition holds on every example on which the target must change. */
static bool covers_changes(const Assignment *assignment, Term condition) {
  const Planner *planner = assignment->planner;
  const Term wanted = planner->wanted[assignment->target];
  return planner_agrees(
      planner, term_ite(planner->terms, condition, wanted, assignment->plan->values[assignment->target]),
      wanted);
}

static GArray *list_values(const Planner *planner, const Plan *plan, size_t target, bool are_pointers) {
  GArray *values = g_array_new(false, false, sizeof(Expression));
  (are_pointers ? list_pointers : list_numbers)(&(Listing){planner, plan, values}, target);
  return values;
}

/* The first value that is the wanted one wherever the condition holds, or NULL. */
static const Expression *find_branch(const Planner *planner, size_t target, Term condition,
                                     const GArray *values) {
  Terms *terms = planner->terms;
  const Term wanted = planner->wanted[target];
  for (const Expression *value = &g_array_index(values, Expression, 0);
       value < &g_array_index(values, Expression, values->len); value++)
    if (planner_agrees(planner,
                       term_ite(terms, condition,
                                term_resize(terms, value->term, term_width(terms, wanted), true), wanted),
                       wanted))
      return value;
  return NULL;
}

/* As for the last character that a loop read, which lies before the cursor if the loop met its bound. */
bool plan_choose(const Planner *planner, Plan *plan, size_t target) {
  Terms *terms = planner->terms;
  if (!plan->values[target].id || !variable_may_hold_character(&planner->variables[target])) return false;
  g_autoptr(GArray) values = list_values(planner, plan, target, false),
                    conditions = plan_conditions(planner, plan, true);
  for (size_t i = 0; i < conditions->len; i++) {
    const Expression condition = g_array_index(conditions, Expression, i);
    const Expression *then = find_branch(planner, target, condition.term, values),
                     *otherwise =
                         then ? find_branch(planner, target, term_not(terms, condition.term), values) : NULL;
    if (!otherwise) continue;
    const Expression choice = {
        .term = term_ite(terms, condition.term, then->term, otherwise->term),
        .text = arena_printf(planner->arena, "%s ? %s : %s", condition.text, then->text, otherwise->text)};
    plan->cost += ASSIGNMENT_COST;
    return try_statement(&(Assignment){planner, plan, target}, NULL, "=", choice, 0);
  }
  return false;
}

bool plan_assign(const Planner *planner, Plan *plan, size_t target) {
  if (!plan->values[target].id) return false;
  if (planner_agrees(planner, plan->values[target], planner->wanted[target])) return true;
  const Assignment assignment = {planner, plan, target};
  g_autoptr(GArray) numbers = list_values(planner, plan, target, false);
  g_autoptr(GArray) values =
      planner->variables[target].is_pointer ? list_values(planner, plan, target, true) : g_array_ref(numbers);
  static const int offsets[] = {0, 1, -1};
  for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
    if (try_values(&assignment, NULL, "=", values, offsets[i]) ||
        try_values(&assignment, NULL, "+=", numbers, offsets[i]))
      return true;
  g_autoptr(GArray) conditions = plan_conditions(planner, plan, true);
  for (size_t i = 0; i < conditions->len; i++) {
    const Expression *condition = &g_array_index(conditions, Expression, i);
    if (covers_changes(&assignment, condition->term) &&
        (try_values(&assignment, condition, "=", values, 0) ||
         try_values(&assignment, condition, "=", values, 1) ||
         try_values(&assignment, condition, "+=", numbers, 0)))
      return true;
  }
  return false;
}
