/* Searches of the abstraction: in step with an automaton, or along one word. */
#include "analysis/interface/abstraction_private.h"
#include "base/progress.h"

enum { MOST_CALLS = 100000, MOST_PAIRS = 2000000 };

/* A may pair is one abstract state that a word may reach. A must pair is a set, each of which it does reach.
 */
enum { KEY_IS_MUST, KEY_STATE, KEY_MEMBERS };

typedef struct {
  uint32_t parent;
  Label label;
  const Transition *transition;
} Link;

typedef struct {
  Abstraction *abstraction;
  bool permissive;
  Interner *pairs;
  GArray *links; /* for each pair */
} Review;

static void add_pair(const Review *review, bool is_must, LtsState state, const uint32_t *members,
                     size_t count, Link link) {
  g_auto(Numbers) key = {0};
  numbers_add_all(&key, (const uint32_t[]){is_must, state}, KEY_MEMBERS);
  numbers_add_all(&key, members, count);
  if (interner_add(review->pairs, key.items, key.count) == review->links->len)
    g_array_append_val(review->links, link);
}

static void follow_each(const Review *review, bool is_must, const Fan *fan, LtsState state, uint32_t parent) {
  for (const Transition *transition = fan->transitions; transition < fan->transitions + fan->count;
       transition++)
    add_pair(review, is_must, state, &transition->target, 1, (Link){parent, fan->move->label, transition});
}

static Doubt doubt_of(Abstraction *abstraction, const Fan *fan) {
  const Terms *terms = abstraction->component->terms;
  if (fan->is_too_wide || abstraction->component->calls > MOST_CALLS) return DOUBT_OUT_OF_BOUNDS;
  abstraction->alarm_is_escape = term_is_false(terms, fan->fails);
  abstraction->alarm = abstraction->alarm_is_escape ? fan->escapes : fan->fails;
  return term_is_false(terms, abstraction->alarm) ? DOUBT_NONE
         : abstraction->alarm_is_escape           ? DOUBT_MAY_ESCAPE
                                                  : DOUBT_MAY_FAIL;
}

/* Without a must transition, one of the may transitions is still taken, so each is considered on its own. */
static void follow_must(const Review *review, const Numbers *members, Label label, LtsState state,
                        uint32_t parent) {
  Abstraction *abstraction = review->abstraction;
  g_auto(Numbers) targets = {0};
  Link link = {parent, label, NULL};
  for (size_t i = 0; i < members->count; i++) {
    const Fan *fan = abstraction_fan(abstraction, members->items[i], label);
    for (Transition *transition = fan->transitions; transition < fan->transitions + fan->count;
         transition++) {
      if (!abstraction_must_take(abstraction, fan, transition)) continue;
      numbers_add(&targets, transition->target);
      if (!link.transition) link.transition = transition;
    }
  }
  numbers_make_set(&targets);
  if (targets.count)
    add_pair(review, true, state, targets.items, targets.count, link);
  else
    follow_each(review, true, abstraction_fan(abstraction, members->items[0], label), state, parent);
}

static bool rests_on_heap(Abstraction *abstraction, Fan *fan) {
  abstraction->suspect = fan;
  return precision_moves_blocks(abstraction->precision) && !fan->is_confirmed;
}

static Doubt justify_refusal(Abstraction *abstraction, const Numbers *members, Label label) {
  Terms *terms = abstraction->component->terms;
  Term alarm = term_truth(terms, false);
  bool escapes = false;
  for (size_t i = 0; i < members->count; i++) {
    Fan *fan = abstraction_fan(abstraction, members->items[i], label);
    if (fan->is_too_wide) return DOUBT_OUT_OF_BOUNDS;
    if (abstraction_must_fail(abstraction, fan))
      return rests_on_heap(abstraction, fan) ? DOUBT_RESTS_ON_HEAP : DOUBT_NONE;
    escapes |= !term_is_false(terms, fan->escapes);
    if (term_is_false(terms, alarm)) alarm = term_is_false(terms, fan->fails) ? fan->escapes : fan->fails;
  }
  abstraction->alarm = alarm;
  abstraction->alarm_is_escape = escapes;
  return DOUBT_NEED_NOT_FAIL;
}

/* Refusing a move that only some arguments make illegal is right, but a finer label may allow the others. */
static Doubt question_refusal(Abstraction *abstraction, Fan *fan) {
  if (!fan->returns || fan->is_excused) return DOUBT_NONE;
  abstraction->suspect = fan;
  abstraction->alarm = fan->fails;
  abstraction->alarm_is_escape = false;
  return DOUBT_MAY_PASS;
}

static Doubt step(const Review *review, uint32_t pair, const Numbers *key, Label label, LtsState next) {
  Abstraction *abstraction = review->abstraction;
  const Numbers members = {.items = key->items + KEY_MEMBERS, .count = key->count - KEY_MEMBERS};
  const bool is_must = key->items[KEY_IS_MUST];
  if (next == STATE_NONE && !review->permissive) return DOUBT_NONE;
  if (next == STATE_NONE)
    return is_must ? justify_refusal(abstraction, &members, label)
                   : question_refusal(abstraction, abstraction_fan(abstraction, members.items[0], label));
  if (is_must) {
    follow_must(review, &members, label, next, pair);
    return DOUBT_NONE;
  }
  const Fan *fan = abstraction_fan(abstraction, members.items[0], label);
  follow_each(review, false, fan, next, pair);
  return doubt_of(abstraction, fan);
}

static void record_trail(Abstraction *abstraction, const GArray *links, uint32_t last, Trace *word) {
  g_ptr_array_set_size(abstraction->trail, 0);
  for (const Link *link = &g_array_index(links, Link, last); link->transition;
       link = &g_array_index(links, Link, link->parent)) {
    g_ptr_array_add(abstraction->trail, (Transition *)link->transition);
    if (word) numbers_add(word, link->label);
  }
}

Doubt abstraction_review(Abstraction *abstraction, const Lts *automaton, bool permissive, Trace *word) {
  g_autoptr(Interner) pairs = interner_new();
  g_autoptr(GArray) links = g_array_new(false, false, sizeof(Link));
  const Review review = {abstraction, permissive, pairs, links};
  const uint32_t initial = 0;
  add_pair(&review, false, automaton->initial, &initial, 1, (Link){0});
  if (permissive) add_pair(&review, true, automaton->initial, &initial, 1, (Link){0});
  g_auto(Numbers) key = {0};
  for (uint32_t pair = 0; pair < links->len; pair++) {
    const Numbers view = interner_get(pairs, pair);
    numbers_assign(&key, &view);
    progress_show("%u states, %u refinements, %u abstract states", automaton->states,
                  abstraction->refinements, abstraction->states->len);
    FOR_EACH_LABEL (label, automaton->alphabet) {
      Doubt doubt = step(&review, pair, &key, label, lts_step(automaton, key.items[KEY_STATE], label));
      if (links->len > MOST_PAIRS || budget_exhausted(abstraction->component->budget))
        doubt = DOUBT_OUT_OF_BOUNDS;
      if (doubt == DOUBT_NONE) continue;
      numbers_add(word, label);
      record_trail(abstraction, links, pair, word);
      numbers_reverse(word);
      return doubt;
    }
  }
  return DOUBT_NONE;
}

/* Whether the move is illegal from each state that the links from `first` lead to, whatever its inputs. */
static bool surely_fails(Abstraction *abstraction, const GArray *links, uint32_t first, uint32_t end,
                         Label label) {
  const Terms *terms = abstraction->component->terms;
  for (uint32_t i = first; i < end; i++) {
    const Transition *arrival = g_array_index(links, Link, i).transition;
    const Fan *fan = abstraction_fan(abstraction, arrival ? arrival->target : 0, label);
    if (fan->returns || fan->is_too_wide || term_is_false(terms, fan->fails) ||
        !term_is_false(terms, fan->escapes))
      return false;
  }
  return true;
}

static bool leads_to(const GArray *links, uint32_t first, uint32_t target) {
  for (uint32_t i = first; i < links->len; i++)
    if (g_array_index(links, Link, i).transition->target == target) return true;
  return false;
}

Doubt abstraction_ask(Abstraction *abstraction, const Trace *word, size_t *length) {
  g_autoptr(GArray) links = g_array_sized_new(false, true, sizeof(Link), word->count + 1);
  g_array_set_size(links, 1);
  uint32_t first = 0;
  for (*length = 1; *length <= word->count; ++*length) {
    const Label label = word->items[*length - 1];
    const uint32_t end = links->len;
    for (uint32_t i = first; i < end; i++) {
      const Transition *arrival = g_array_index(links, Link, i).transition;
      Fan *fan = abstraction_fan(abstraction, arrival ? arrival->target : 0, label);
      const Doubt doubt = doubt_of(abstraction, fan);
      if (doubt == DOUBT_MAY_FAIL && surely_fails(abstraction, links, first, end, label))
        return rests_on_heap(abstraction, fan) ? DOUBT_RESTS_ON_HEAP : DOUBT_SURELY_FAILS;
      if (doubt != DOUBT_NONE) {
        record_trail(abstraction, links, i, NULL);
        return doubt;
      }
      for (const Transition *transition = fan->transitions; transition < fan->transitions + fan->count;
           transition++)
        if (!leads_to(links, end, transition->target))
          g_array_append_vals(links, (&(Link){i, label, transition}), 1);
    }
    first = end;
  }
  return DOUBT_NONE;
}
