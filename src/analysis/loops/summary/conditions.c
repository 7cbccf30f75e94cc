/* What a summary may test: in its guard, its assignments and its exits. */
#include "analysis/loops/summary/plan_private.h"

enum { MOST_LISTED = 4 };

static CharacterSet singleton(unsigned byte) {
  CharacterSet set = {.size = 1};
  set.bytes.has[byte] = true;
  return set;
}

static void add_member_tests(const Listing *listing, Expression character, const CharacterSet *set) {
  Terms *terms = listing->planner->terms;
  const char *member = character_set_character(listing->planner->arena, set);
  const Term holds = byte_set_holds(terms, &set->bytes, term_extract(terms, character.term, 0, 8));
  listing_add(listing, holds, "%s == %s", character.text, member);
  listing_add(listing, term_not(terms, holds), "%s != %s", character.text, member);
}

static void add_character_tests(const Listing *listing, Expression character) {
  const Planner *planner = listing->planner;
  Terms *terms = planner->terms;
  const Term is_nul = term_with(terms, OP_EQ, term_extract(terms, character.term, 0, 8), 0);
  listing_add(listing, term_not(terms, is_nul), "%s", character.text);
  listing_add(listing, is_nul, "!%s", character.text);
  bool is_listed[UCHAR_MAX + 1] = {0};
  for (size_t i = 0; i < planner->alphabet.sets->len; i++) {
    CharacterSet set = g_array_index(planner->alphabet.sets, CharacterSet, i);
    set.bytes.has[0] = false;
    if (set.size == 1 && set.delimiters[0] && !set.precondition.id)
      add_member_tests(listing, character, &set);
    /* A byte past ASCII would compare differently with each sign of char. */
    for (unsigned byte = 1; set.size <= MOST_LISTED && byte <= SCHAR_MAX; byte++) {
      if (!set.bytes.has[byte] || is_listed[byte]) continue;
      is_listed[byte] = true;
      add_member_tests(listing, character, (CharacterSet[]){singleton(byte)});
    }
  }
}

/* That a variable holds one of a few characters. */
static void add_set_tests(const Listing *listing, size_t variable) {
  const Planner *planner = listing->planner;
  Terms *terms = planner->terms;
  for (size_t i = 0; i < planner->alphabet.sets->len; i++) {
    const CharacterSet *set = &g_array_index(planner->alphabet.sets, CharacterSet, i);
    if (!set->size || set->size > MOST_LISTED || set->delimiters[0]) continue;
    g_autoptr(GString) text = g_string_new(NULL);
    Term holds = term_truth(terms, false);
    for (unsigned byte = 1; byte <= SCHAR_MAX; byte++) {
      if (!set->bytes.has[byte]) continue;
      holds = term_or(terms, holds, term_with(terms, OP_EQ, listing->plan->values[variable], byte));
      g_string_append_printf(text, "%s%s == %s", text->len ? " || " : "", planner->variables[variable].name,
                             character_set_character(planner->arena, (CharacterSet[]){singleton(byte)}));
    }
    if (text->len) listing_add(listing, holds, "%s", text->str);
  }
}

/* With C's usual arithmetic conversions. */
static void add_comparisons(const Listing *listing, size_t left, size_t right) {
  Terms *terms = listing->planner->terms;
  const Variable *a = &listing->planner->variables[left], *b = &listing->planner->variables[right];
  const unsigned width = MAX(INT_WIDTH, MAX(a->width, b->width));
  const bool is_signed = (a->is_signed || a->width < width) && (b->is_signed || b->width < width);
  const Term x = term_resize(terms, listing->plan->values[left], width, a->is_signed),
             y = term_resize(terms, listing->plan->values[right], width, b->is_signed);
  listing_add(listing, term_binary(terms, is_signed ? OP_SLT : OP_ULT, x, y), "%s < %s", a->name, b->name);
  listing_add(listing, term_binary(terms, is_signed ? OP_SLT : OP_ULT, y, x), "%s > %s", a->name, b->name);
  listing_add(listing, term_equal(terms, x, y), "%s == %s", a->name, b->name);
  listing_add(listing, term_not(terms, term_equal(terms, x, y)), "%s != %s", a->name, b->name);
  listing_add(listing, term_binary(terms, is_signed ? OP_SLE : OP_ULE, y, x), "%s >= %s", a->name, b->name);
}

static void add_variable_tests(const Listing *listing, size_t i, bool may_negate) {
  const Planner *planner = listing->planner;
  Terms *terms = planner->terms;
  const Variable *variable = &planner->variables[i];
  const Term value = listing->plan->values[i], zero = term_constant(terms, variable->width, 0),
             is_zero = term_equal(terms, value, zero);
  listing_add(listing, term_not(terms, is_zero), "%s", variable->name);
  if (may_negate || variable_may_hold_character(variable))
    listing_add(listing, is_zero, "!%s", variable->name);
  if (variable->is_signed) {
    listing_add(listing, term_binary(terms, OP_SLT, zero, value), "%s > 0", variable->name);
    listing_add(listing, term_binary(terms, OP_SLE, zero, value), "%s >= 0", variable->name);
  }
  for (size_t j = 0; j < planner_count(planner) && variable->is_written; j++) {
    const Variable *other = &planner->variables[j];
    if (j != i && listing->plan->values[j].id && other->role != ROLE_CONSTANT &&
        !g_strcmp0(variable->element, other->element) && variable->is_pointer == other->is_pointer)
      add_comparisons(listing, i, j);
  }
  if (variable_may_hold_character(variable)) add_set_tests(listing, i);
}

GArray *plan_conditions(const Planner *planner, const Plan *plan, bool may_read) {
  const Listing listing = {planner, plan, g_array_new(false, false, sizeof(Expression))};
  if (plan->match.term.id) {
    const Term is_null = term_with(planner->terms, OP_EQ, plan->match.term, 0);
    listing_add(&listing, term_not(planner->terms, is_null), "%s", plan->match.text);
    listing_add(&listing, is_null, "!%s", plan->match.text);
  }
  /* Ahead of a loop, `n > 0` is plainer than `i < n`. */
  for (size_t turn = 0; turn < 2 * planner_count(planner); turn++) {
    const size_t i = turn % planner_count(planner);
    const bool is_late = !may_read && planner->variables[i].is_initialised;
    if (plan->values[i].id && planner->variables[i].role != ROLE_CONSTANT && is_late == (i != turn))
      add_variable_tests(&listing, i, may_read);
  }
  if (!may_read) return listing.found;
  g_autoptr(GArray) characters = plan_characters(planner, plan);
  for (size_t i = 0; i < characters->len; i++)
    add_character_tests(&listing, g_array_index(characters, Expression, i));
  if (!plan->summary.vocabulary) plan_list_searches(planner, plan, listing.found);
  return listing.found;
}

void plan_use_condition(Plan *plan, const Expression *condition) {
  if (!condition || !condition->word) return;
  plan->summary.vocabulary |= word_bit(condition->word);
  plan->summary.length++;
  plan->cost += condition->word->cost;
}
