/* Carries a contract through an adaptor by rewriting its text, and keeps the clauses that the checker
 * confirms. */
#include "analysis/adapt/forms_private.h"
#include "analysis/check/checker.h"
#include "contract/print.h"
#include <inttypes.h>
#include <string.h>

typedef struct {
  const char *from, *to; /* `to` is NULL where the other side has no such value */
} Renaming;

typedef struct {
  const Problem *problem;
  Arena *arena;
  const Contract *known;
  Subject *subject; /* of the function that gets a contract */
  Function function;
  GArray *renamings;
  const char *zero_image; /* NULL, or what the wrapper returns for a result of 0, and for no other */
  GPtrArray *requires, *promises;
} Derivation;

static void rename_to(const Derivation *derivation, const char *from, const char *to) {
  const bool is_plain = !to || !strpbrk(to, " (-");
  const Renaming renaming = {from, is_plain ? to : arena_printf(derivation->arena, "(%s)", to)};
  g_array_append_val(derivation->renamings, renaming);
}

/* All at once, so that no replacement is itself replaced. NULL if the text needs a value that the other side
 * lacks. */
static const char *renamed(const Derivation *derivation, const char *text, size_t first) {
  if (first == derivation->renamings->len) return arena_string(derivation->arena, text);
  const Renaming *renaming = &g_array_index(derivation->renamings, Renaming, first);
  g_auto(GStrv) parts = split_at_name(text, renaming->from);
  g_autoptr(GString) whole = g_string_new(NULL);
  for (size_t i = 0; parts[i]; i++) {
    const char *part = renamed(derivation, parts[i], first + 1);
    if (!part || (i && !renaming->to)) return NULL;
    g_string_append_printf(whole, "%s%s", i ? renaming->to : "", part);
  }
  return arena_string(derivation->arena, whole->str);
}

static const char *replaced(const Derivation *derivation, const char *text, const char *name,
                            const char *by) {
  g_auto(GStrv) parts = split_at_name(text, name);
  return arena_adopt(derivation->arena, g_strjoinv(by, parts), g_free);
}

/* In ACSL, a comparison is no number. */
static const char *hole_text(const Derivation *derivation, const Hole *hole) {
  const char *text = choice_text(derivation->problem, hole);
  return hole->chosen.form->kind == FORM_COMPARE ? arena_printf(derivation->arena, "%s ? 1 : 0", text) : text;
}

/* The source, in terms of the value that the hole got; NULL unless the choice is easily undone. */
static const char *inverse(const Derivation *derivation, const Hole *hole, const char *value) {
  const Choice *choice = &hole->chosen;
  const Form *form = choice->form;
  if (form->kind == FORM_COPY) return value;
  if (form->kind == FORM_UNARY || hole->leaf->type->kind == TYPE_FLOAT)
    return form->kind == FORM_UNARY ? arena_printf(derivation->arena, "%s%s", form->symbol, value) : NULL;
  if (!choice->a || choice->b) return NULL;
  const int64_t constant = word_signed(choice->constants[0], arithmetic_width(hole, choice));
  if (form->kind == FORM_FROM) return arena_printf(derivation->arena, "%" PRId64 " - %s", constant, value);
  if (form->kind != FORM_WITH || (form->operation != OP_ADD && form->operation != OP_XOR)) return NULL;
  return arena_printf(derivation->arena, "%s %s %" PRIu64, value,
                      form->operation == OP_XOR ? "^"
                      : constant < 0            ? "+"
                                                : "-",
                      constant < 0 && form->operation == OP_ADD ? -(uint64_t)constant : (uint64_t)constant);
}

static bool is_whole(const Hole *hole) {
  return !*hole->leaf->path && (hole->object->kind == OBJECT_ARGUMENT || hole->object->kind == OBJECT_RESULT);
}

/* The hole that turns one whole result into the other, or NULL. */
static const Hole *result_hole(const Problem *problem) {
  const Hole *hole = problem->holes->len ? hole_at(problem, problem->holes->len - 1) : NULL;
  return hole && hole->object->kind == OBJECT_RESULT && is_whole(hole) && hole->chosen.a && !hole->chosen.b &&
                 g_str_equal(hole->chosen.a->text, problem->result_name)
             ? hole
             : NULL;
}

static void rename_for_wanted(Derivation *derivation) {
  const Problem *problem = derivation->problem;
  for (size_t i = 0; i < derivation->known->parameter_count; i++) {
    const char *text = NULL;
    FOR_EACH (const Hole, hole, problem->holes)
      if (hole->object == problem->objects->pdata[i] && is_whole(hole)) text = hole_text(derivation, hole);
    rename_to(derivation, derivation->known->parameters[i].name, text);
  }
  const Hole *hole = result_hole(problem);
  const Form *form = hole ? hole->chosen.form : NULL;
  if (form && (form->kind == FORM_SELECT || form->kind == FORM_COMPARE) && form->operation == OP_EQ &&
      form->constants != ANY_CONSTANT) {
    const uint64_t image = form->kind == FORM_SELECT ? hole->chosen.constants[1] : !form->negates;
    derivation->zero_image =
        arena_printf(derivation->arena, "%" PRId64, word_signed(image, type_width(hole->leaf->type)));
  } else {
    rename_to(derivation, "\\result", hole ? inverse(derivation, hole, "\\result") : NULL);
  }
}

/* The function at hand is described only on the arguments that the wrapper can pass. */
static void rename_for_at_hand(Derivation *derivation) {
  const Problem *problem = derivation->problem;
  for (const Parameter *parameter = derivation->known->parameters;
       parameter < derivation->known->parameters + derivation->known->parameter_count; parameter++) {
    const char *text = NULL;
    for (const Hole *hole = hole_at(problem, 0); hole < hole_at(problem, problem->input_holes) && !text;
         hole++) {
      if (is_whole(hole) && hole->chosen.a && g_str_equal(hole->chosen.a->text, parameter->name))
        text = inverse(derivation, hole, hole->name);
      if (text && type_is_integral(parameter->type) &&
          (hole->leaf->type->size > parameter->type->size || text != hole->name))
        g_ptr_array_add(derivation->requires, arena_printf(derivation->arena, "requires (%s) == (%s)(%s);",
                                                           text, parameter->type->spelling, text));
    }
    rename_to(derivation, parameter->name, text);
  }
  for (const Hole *hole = hole_at(problem, 0); hole < hole_at(problem, problem->input_holes); hole++)
    if (is_whole(hole) && !hole->chosen.a && !hole->is_ignored)
      g_ptr_array_add(derivation->requires, arena_printf(derivation->arena, "requires %s == %s;", hole->name,
                                                         hole_text(derivation, hole)));
  const Hole *hole = result_hole(problem);
  rename_to(derivation, "\\result",
            hole ? replaced(derivation, hole_text(derivation, hole), problem->result_name, "\\result")
                 : NULL);
}

/* A clause of a behaviour has that behaviour's assumptions as its premise. */
static void carry_clause(const Derivation *derivation, const Clause *clause, GPtrArray *clauses) {
  g_autofree char *premise =
      clause->behavior ? print_predicate(derivation->problem->terms, derivation->known, clause->trigger)
                       : NULL;
  if (clause->behavior && (!premise || g_str_equal(clause->kind, "assigns"))) return;
  const char *text = renamed(
      derivation,
      premise ? arena_printf(derivation->arena, "%s ==> (%s)", premise, clause->text) : clause->text, 0);
  if (text && derivation->zero_image && strstr(text, "\\result"))
    text = arena_printf(derivation->arena, "\\result == %s <==> (%s)", derivation->zero_image,
                        replaced(derivation, text, "\\result", "0"));
  if (text) g_ptr_array_add(clauses, arena_printf(derivation->arena, "%s %s;", clause->kind, text));
}

static const Contract *lowered(const Derivation *derivation, const char *clauses) {
  return contract_file_lower_only(derivation->subject->contracts, derivation->function.contract->function,
                                  clauses, "derived", NULL);
}

static Verdict check_clauses(const Derivation *derivation, const char *clauses, Budget *budget) {
  Function function = derivation->function;
  function.contract = lowered(derivation, clauses);
  const CheckRequest request = {.is_quick = true};
  json_auto_t *result =
      function.contract ? check_function(derivation->subject, &function, &request, budget, NULL) : NULL;
  if (!result) return VERDICT_UNKNOWN;
  check_hidden_state(derivation->subject, &function, &request, result, NULL, budget);
  return result_verdict(result);
}

/* Preconditions that the adaptor makes trivial, such as 1 != 0, are left out. */
static bool says_something(const Derivation *derivation, const char *clause) {
  const Contract *contract = lowered(derivation, clause);
  if (!contract || !contract->requires_count) return false;
  return solver_may_hold(derivation->problem->solver, NULL,
                         term_not(derivation->problem->terms, contract->requires[0].holds),
                         NULL) != ANSWER_NO;
}

static void keep_confirmed(json_t *result, const Derivation *derivation, Budget *budget) {
  g_autoptr(GString) required = g_string_new(NULL);
  json_auto_t *contract =
      json_pack("{s:o}", "function", result_text("%s", derivation->function.contract->function));
  for (size_t i = 0; i < derivation->requires->len; i++) {
    if (!says_something(derivation, derivation->requires->pdata[i])) continue;
    g_string_append_printf(required, "%s\n", (const char *)derivation->requires->pdata[i]);
    result_append(contract, "clauses", result_text("%s", (const char *)derivation->requires->pdata[i]));
  }
  Verdict weakest = VERDICT_PROVED;
  bool is_any_kept = false;
  for (size_t i = 0; i < derivation->promises->len; i++) {
    const char *clause = derivation->promises->pdata[i];
    Budget share = budget_share(budget, 0.5);
    const Verdict verdict =
        check_clauses(derivation, arena_printf(derivation->arena, "%s%s", required->str, clause), &share);
    if (verdict > VERDICT_BOUNDED) continue;
    result_append(contract, "clauses", result_text("%s", clause));
    weakest = verdict_weakest(weakest, verdict);
    is_any_kept = true;
  }
  result_set_verdict(contract, weakest);
  if (is_any_kept)
    json_object_set(result, "contract", contract);
  else
    result_append(result, "warnings",
                  result_text("no clause of the contract of %s could be carried over to %s and confirmed",
                              derivation->known->function, derivation->function.contract->function));
}

static bool promises_anything(const Contract *contract) {
  return contract->ensures_count || contract->assigns_count;
}

void contract_derive(json_t *result, const Problem *problem, Budget *budget) {
  const Wanted *wanted = problem->wanted;
  const Call *at_hand = problem->at_hand->call;
  const bool is_for_wanted = wanted->behaviour && promises_anything(at_hand->function.contract) &&
                             !promises_anything(wanted->function.contract);
  const Contract *known = is_for_wanted ? at_hand->function.contract : wanted->function.contract;
  if (!promises_anything(known)) return;
  g_autoptr(GPtrArray) requires = g_ptr_array_new();
  g_autoptr(GPtrArray) promises = g_ptr_array_new();
  Derivation derivation = {problem,
                           problem->arena,
                           known,
                           is_for_wanted ? wanted->subject : at_hand->subject,
                           is_for_wanted ? wanted->function : at_hand->function,
                           arena_array(problem->arena, sizeof(Renaming)),
                           NULL,
                           requires,
                           promises};
  const Contract *own = derivation.function.contract;
  for (size_t i = 0; i < own->requires_count; i++) carry_clause(&derivation, &own->requires[i], requires);
  (is_for_wanted ? rename_for_wanted : rename_for_at_hand)(&derivation);
  for (size_t i = 0; i < known->requires_count; i++) carry_clause(&derivation, &known->requires[i], requires);
  for (size_t i = 0; i < known->assigns_count; i++)
    carry_clause(&derivation, &known->assigns[i].clause, promises);
  for (size_t i = 0; i < known->ensures_count; i++) carry_clause(&derivation, &known->ensures[i], promises);
  keep_confirmed(result, &derivation, budget);
}
