/* What a scan leaves in each place that it changes, as a function of how often it came round. */
#include "binary/paths/scans_private.h"
#include "binary/paths/string_terms.h"

static Varying *varying_at(const Induction *induction, size_t position) {
  return &g_array_index(induction->varying, Varying, position);
}

/* For a value that each iteration keeps or replaces: where it is replaced, and by what. */
typedef struct {
  Term replaces, value;
} Latch;

/* Some bits of a value. */
typedef struct {
  unsigned lowest, width;
} Lane;

static bool find_latch(const Induction *induction, Term next, Term kept, Lane lane, Latch *latch) {
  Terms *terms = induction->terms;
  const Term part = term_extract(terms, next, lane.lowest, lane.width);
  const bool keeps = term_same(part, term_extract(terms, kept, lane.lowest, lane.width));
  *latch = (Latch){term_truth(terms, !keeps), keeps ? NO_TERM : part};
  if (keeps || !induction_is_local(induction, part)) return true;
  Latch then, otherwise;
  if (term_operation(terms, next) != OP_ITE || induction_is_local(induction, term_operand(terms, next, 0)) ||
      !find_latch(induction, term_operand(terms, next, 1), kept, lane, &then) ||
      !find_latch(induction, term_operand(terms, next, 2), kept, lane, &otherwise))
    return false;
  const Term condition = term_operand(terms, next, 0);
  latch->replaces = term_ite(terms, condition, then.replaces, otherwise.replaces);
  latch->value = !then.value.id        ? otherwise.value
                 : !otherwise.value.id ? then.value
                                       : term_ite(terms, condition, then.value, otherwise.value);
  return true;
}

/* For a value that changes at most once, as in `seen |= *p == ' '`: that after `count` iterations. Otherwise
 * NO_TERM. */
static Term settled_value(const Induction *induction, const Varying *varying, Term next, Term count) {
  Terms *terms = induction->terms;
  const Term initial = term_extract(terms, varying->initial, 0, varying->live_width),
             changed = term_replace(terms, next, varying->unknown, initial);
  if (induction_is_local(induction, changed)) return NO_TERM;
  const Term changes = term_not(terms, term_equal(terms, changed, initial)),
             later = term_variable(terms, term_width(terms, count), "later");
  const Term again = term_replace(terms, induction_at(induction, next, later), varying->unknown, changed);
  if (solver_may_hold(induction->start->world->solver, NULL,
                      term_and(terms, changes, term_not(terms, term_equal(terms, again, changed))),
                      NULL) != ANSWER_NO)
    return NO_TERM;
  const Term index = term_variable(terms, term_width(terms, count), "index"),
             when = term_first(terms, index, count, induction_at(induction, changes, index));
  return term_ite(terms, term_binary(terms, OP_ULT, when, count),
                  term_resize(terms, induction_at(induction, changed, when), varying->width, false),
                  varying->initial);
}

/* What the latest replacement among `count` iterations left in the lane; NO_TERM if that is no latch. */
static Term latched_lane(const Induction *induction, const Varying *varying, Term next, Lane lane,
                         Term count) {
  Terms *terms = induction->terms;
  Latch latch;
  if (!find_latch(induction, next, varying->unknown, lane, &latch)) return NO_TERM;
  const unsigned width = lane.width == varying->live_width ? varying->width : lane.width;
  const Term initial = term_extract(terms, varying->initial, lane.lowest, width);
  if (!latch.value.id) return initial;
  const Term back = term_variable(terms, term_width(terms, count), "back"),
             last = term_with(terms, OP_SUB, count, 1);
  const Term age =
      term_first(terms, back, count, induction_at(induction, latch.replaces, term_sub(terms, last, back)));
  const Term latest =
      term_resize(terms, induction_at(induction, latch.value, term_sub(terms, last, age)), width, false);
  return term_ite(terms, term_binary(terms, OP_ULT, age, count), latest, initial);
}

/* The low byte of a register may be replaced on its own. */
static Term latched_value(const Induction *induction, const Varying *varying, Term next, Term count) {
  Terms *terms = induction->terms;
  const unsigned width = varying->live_width;
  const Term live = term_extract(terms, next, 0, width),
             whole = latched_lane(induction, varying, live, (Lane){0, width}, count);
  if (whole.id) return whole;
  const Term low = width > CHAR_BIT ? latched_lane(induction, varying, live, (Lane){0, CHAR_BIT}, count)
                                    : NO_TERM,
             high = low.id ? latched_lane(induction, varying, live, (Lane){CHAR_BIT, width - CHAR_BIT}, count)
                           : NO_TERM;
  return high.id ? term_resize(terms, term_concat(terms, high, low), varying->width, false)
                 : settled_value(induction, varying, live, count);
}

/* For what the last iteration computed from latches, such as flags. */
static Term computed_value(const Induction *induction, const State *after, const Varying *varying,
                           Term count) {
  Terms *terms = induction->terms;
  const Term last = term_with(terms, OP_SUB, count, 1), next = varying_value(varying, after);
  g_autoptr(Substitution) earlier = substitution_new(terms, NULL, NULL);
  substitution_add(earlier, induction->count, last);
  for (size_t i = 0; i < induction->varying->len; i++) {
    const Varying *other = varying_at(induction, i);
    if (other->guess != GUESS_FREE || !term_depends_on(terms, next, other->unknown)) continue;
    const Term value = latched_value(induction, other, varying_value(other, after), last);
    if (!value.id) return NO_TERM;
    substitution_add(earlier, other->unknown, term_extract(terms, value, 0, other->live_width));
  }
  return term_ite(terms, term_with(terms, OP_EQ, count, 0), varying->initial,
                  substitution_apply(earlier, next));
}

static Term value_after(const Induction *induction, const State *after, const Varying *varying, Term count) {
  if (varying->guess != GUESS_FREE) return induction_at(induction, varying->general, count);
  if (varying->home == IN_INSTRUCTIONS) return varying->general;
  const Term latched = latched_value(induction, varying, varying_value(varying, after), count);
  return latched.id ? latched : computed_value(induction, after, varying, count);
}

bool scan_close_values(const Induction *induction, const State *after, Term count, bool may_stay_open) {
  Term values[MOST_SCAN_VARYING];
  for (size_t i = 0; i < induction->varying->len; i++) {
    const Varying *varying = varying_at(induction, i);
    if ((values[i] = value_after(induction, after, varying, count)).id) continue;
    if (!may_stay_open) return false;
    values[i] =
        term_resize(induction->terms, term_variable(induction->terms, varying->live_width, CARRIED_VALUE),
                    varying->width, false);
  }
  for (size_t i = 0; i < induction->varying->len; i++) varying_at(induction, i)->general = values[i];
  return true;
}
