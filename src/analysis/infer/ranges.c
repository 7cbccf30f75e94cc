#include "analysis/infer/ranges.h"

enum { MOST_RANGES = 6, MOST_SEEDS = 3, MOST_BOX_SIDES = 4 };

static Phrase phrase_of(const Study *study, GPtrArray *parts, const char *separator) {
  g_ptr_array_add(parts, NULL);
  g_autofree char *text = g_strjoinv(separator, (char **)parts->pdata);
  return study_condition(study, "%s", *text ? text : "\\true");
}

/* "x != 0 && x != 7", if the ranges leave out only single values. */
static bool add_exclusions(const Study *study, const Quantity *input, const GArray *ranges,
                           GPtrArray *parts) {
  const Interval limits = quantity_limits(input), *range = (const Interval *)ranges->data;
  const Interval hull = {range[0].least, range[ranges->len - 1].most};
  const bool lacks_least = hull.least == limits.least + 1, lacks_most = hull.most == limits.most - 1;
  for (size_t i = 1; i < ranges->len; i++)
    if (range[i].least != range[i - 1].most + 2) return false;
  if (quantity_is_float(input) || hull.most - hull.least < 2 * ranges->len) return false;
  const bool is_open = hull.least <= limits.least + 1 && hull.most >= limits.most - 1;
  if (!is_open) g_ptr_array_add(parts, (char *)quantity_range_text(input, hull, study->arena));
  for (size_t i = 0; i <= ranges->len; i++) {
    if ((!i && !(is_open && lacks_least)) || (i == ranges->len && !(is_open && lacks_most))) continue;
    const uint64_t excluded = i ? range[i - 1].most + 1 : limits.least;
    g_ptr_array_add(parts, arena_printf(study->arena, "%s != %s", input->text,
                                        quantity_value_text(input, excluded, study->arena)));
  }
  return true;
}

static Phrase union_phrase(const Study *study, const Quantity *input, const GArray *ranges) {
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  if (add_exclusions(study, input, ranges, parts)) return phrase_of(study, parts, " && ");
  for (size_t i = 0; i < ranges->len; i++)
    g_ptr_array_add(parts,
                    (char *)quantity_range_text(input, g_array_index(ranges, Interval, i), study->arena));
  return phrase_of(study, parts, " || ");
}

/* Moves *end toward `limit` for as long as `forbidden` cannot hold. */
static bool extend(const Study *study, const Quantity *input, Term forbidden, uint64_t limit, Budget *budget,
                   uint64_t *end) {
  uint64_t first;
  const Answer answer = sweep_first(study, (Sweep){input, forbidden, *end, limit}, budget, &first);
  if (answer != ANSWER_NO && first == *end) return false;
  *end = answer == ANSWER_NO ? limit : *end < limit ? first - 1 : first + 1;
  return answer != ANSWER_UNKNOWN;
}

Phrase ranges_between(const Study *study, const Quantity *input, Term wanted, Term allowed, Budget *budget) {
  const Interval limits = quantity_limits(input);
  const Term forbidden = term_not(study->terms, allowed);
  g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(Interval));
  for (Interval range = {.least = limits.least}; range.most < limits.most;) {
    const Answer has_more =
        sweep_first(study, (Sweep){input, wanted, ranges->len ? range.most + 1 : limits.least, limits.most},
                    budget, &range.least);
    if (has_more == ANSWER_NO) break;
    range.most = range.least;
    if (has_more == ANSWER_UNKNOWN || ranges->len == MOST_RANGES ||
        !extend(study, input, forbidden, limits.most, budget, &range.most))
      return NO_PHRASE;
    Interval tight = range;
    if (sweep_first(study, (Sweep){input, wanted, range.most, range.least}, budget, &tight.most) !=
        ANSWER_YES)
      return NO_PHRASE;
    g_array_append_val(ranges, tight);
  }
  return ranges->len ? union_phrase(study, input, ranges) : NO_PHRASE;
}

typedef struct {
  const Quantity *inputs[MOST_BOX_SIDES];
  Interval sides[MOST_BOX_SIDES];
  size_t count;
} Box;

/* `skipped` is the position of a side to leave out, or SIZE_MAX. */
static Term box_term(const Study *study, const Box *box, size_t skipped) {
  Term inside = term_truth(study->terms, true);
  for (size_t i = 0; i < box->count; i++)
    if (i != skipped)
      inside = term_and(study->terms, inside, quantity_within(study->terms, box->inputs[i], box->sides[i]));
  return inside;
}

static Phrase box_phrase(const Study *study, const Box *box) {
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (size_t i = 0; i < box->count; i++) {
    const char *text = quantity_range_text(box->inputs[i], box->sides[i], study->arena);
    if (text) g_ptr_array_add(parts, (char *)text);
  }
  return phrase_of(study, parts, " && ");
}

static bool box_is_safe(const Study *study, const Box *box, Term allowed, Budget *budget) {
  return study_proves(study, term_implies(study->terms, box_term(study, box, SIZE_MAX), allowed), budget);
}

/* Widening one side at a time would give it all the room, so first every end moves by the same amount, while
 * it can. */
static void grow_evenly(const Study *study, Box *box, Term allowed, Budget *budget) {
  uint64_t stopped = 0;
  for (unsigned shift = 0; shift < 64 && stopped != word_mask(2 * (unsigned)box->count); shift += 2)
    for (size_t end = 0; end < 2 * box->count; end++) {
      if (stopped >> end & 1) continue;
      Box wider = *box;
      Interval *side = &wider.sides[end / 2];
      const Interval limits = quantity_limits(box->inputs[end / 2]);
      const uint64_t step =
          MIN(UINT64_C(3) << shift, end % 2 ? side->least - limits.least : limits.most - side->most);
      if (end % 2)
        side->least -= step;
      else
        side->most += step;
      if (step && box_is_safe(study, &wider, allowed, budget))
        *box = wider;
      else
        stopped |= UINT64_C(1) << end;
    }
}

static bool grow_from(const Study *study, Box *box, const Model *seed, Term allowed, Budget *budget) {
  for (size_t i = 0; i < box->count; i++)
    box->sides[i].least = box->sides[i].most =
        quantity_rank(box->inputs[i], model_word(seed, box->inputs[i]->term));
  for (size_t i = 0; i < box->count; i++)
    if (box->sides[i].least < quantity_limits(box->inputs[i]).least ||
        box->sides[i].most > quantity_limits(box->inputs[i]).most)
      return false;
  if (!box_is_safe(study, box, allowed, budget)) return false;
  Budget share = budget_share(budget, 0.5);
  if (box->count > 1) grow_evenly(study, box, allowed, &share);
  for (size_t i = 0; i < box->count; i++) {
    const Term forbidden = term_and(study->terms, box_term(study, box, i), term_not(study->terms, allowed));
    share = budget_share(budget, 0.5);
    extend(study, box->inputs[i], forbidden, quantity_limits(box->inputs[i]).most, &share,
           &box->sides[i].most);
    extend(study, box->inputs[i], forbidden, quantity_limits(box->inputs[i]).least, budget,
           &box->sides[i].least);
  }
  return true;
}

Phrase ranges_widest(const Study *study, Term allowed, Budget *budget) {
  Box box = {.count = 0}, best = box;
  for (size_t i = 0; i < study->inputs->len && box.count < MOST_BOX_SIDES; i++)
    if (!quantity_is_pointer(study_input(study, i)) && study_mentions(study, allowed, study_input(study, i)))
      box.inputs[box.count++] = study_input(study, i);
  Term fresh = allowed;
  size_t most_admitted = 0;
  for (unsigned attempt = 0; attempt < MOST_SEEDS && box.count && study_count(study, fresh) > most_admitted;
       attempt++) {
    const bool has_grown = grow_from(study, &box, study_plainest(study, fresh), allowed, budget);
    const Term inside = box_term(study, &box, SIZE_MAX);
    fresh = term_and(study->terms, fresh, term_not(study->terms, inside));
    if (!has_grown || study_count(study, inside) <= most_admitted) continue;
    most_admitted = study_count(study, inside);
    best = box;
  }
  return best.count ? box_phrase(study, &best) : NO_PHRASE;
}
