#include "logic/solver/trial_private.h"
#include <math.h>

/* An input's values: a range, or every setting of some bits. */
typedef struct {
  Integer first, last, current;
  uint64_t free_bits;
  double size;
} Domain;

static Domain domain_of(const Line *line) {
  const Facts *facts = &line->facts;
  Domain best = {.size = INFINITY};
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Range range = facts_range(facts, is_signed);
    const double size = (double)(range.most - range.least + 1);
    if (range_is_bounded(range) && size < best.size)
      best = (Domain){range.least, range.most, range.least, 0, size};
  }
  const uint64_t free_bits = ~(facts->zeros | facts->ones) & facts_mask(line->node->width);
  const double settings = ldexp(1, __builtin_popcountll(free_bits));
  if (line->node->width > 64 || settings >= best.size) return best;
  return (Domain){facts->ones, facts->ones | free_bits, facts->ones, free_bits, settings};
}

double enumeration_cost(const Tape *tape) {
  double size = 1;
  for (size_t i = 0; i < tape->inputs->len && size < INFINITY; i++)
    size *= domain_of(tape_input(tape, i)).size;
  return ceil(size / LANES) * (double)tape->cost;
}

/* Returns false when it has come round to the start. */
static bool advance(Domain *domains, size_t count) {
  for (Domain *domain = domains; domain < domains + count; domain++) {
    if (domain->current == domain->last) {
      domain->current = domain->first;
      continue;
    }
    const uint64_t carried = ((uint64_t)domain->current | ~domain->free_bits) + 1;
    domain->current = domain->free_bits ? domain->first | (carried & domain->free_bits) : domain->current + 1;
    return true;
  }
  return false;
}

bool enumerate(const Tape *tape, Budget *budget,
               bool (*found)(void *context, const Tape *tape, unsigned lane), void *context) {
  const size_t count = tape->inputs->len;
  g_autofree Domain *domains = g_new(Domain, count + 1);
  for (size_t i = 0; i < count; i++) domains[i] = domain_of(tape_input(tape, i));
  for (bool more = true; more;) {
    unsigned filled = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
      for (size_t i = 0; i < count; i++) tape_set(tape, i, lane, domains[i].current);
      filled += more;
      more = more && advance(domains, count);
    }
    tape_run(tape);
    for (unsigned lane = 0; lane < filled; lane++)
      if (tape_lanes(tape, tape->outline->formula)[lane] && !found(context, tape, lane)) return false;
    budget_spend(budget, 1 + tape->cost / 1000);
    if (more && budget_exhausted(budget)) return false;
  }
  return true;
}
