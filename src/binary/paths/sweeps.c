/* Guesses what the iterations so far have done to the caller's memory: filled stretches of it, changed those
 * in any way, or changed whole buffers. */
#include "binary/paths/induction_private.h"

enum { LONGEST_STRIDE = 256, MOST_SWEEPS = 3, FILLS_UNITS = 600000 };

void sweeps_generalise(const Induction *induction, State *state, Term count) {
  for (size_t i = 0; i < induction->ranges->len; i++) {
    Write range = g_array_index(induction->ranges, Write, i);
    range.kind = WRITE_RANGE;
    range.guard = term_truth(induction->terms, true);
    range.address = induction_at(induction, range.address, count);
    range.size = induction_at(induction, range.size, count);
    range.value = induction_at(induction, range.value, count);
    const bool can_matter = state->world->regions->len > 1 && term_same(count, induction->count);
    range.region = can_matter
                       ? regions_find(induction->search, state, range.guard, range.address, range.size, true)
                       : NO_REGION;
    state->writes = log_add(state->world, state->writes, range);
    state->changes++;
  }
}

/* Writes that move on together, by the same step in each iteration. */
typedef struct {
  Term lowest;
  int64_t step;
} Sweep;

static uint64_t stride_of(const Sweep *sweep) { return word_magnitude((uint64_t)sweep->step, 64); }

static bool add_to_sweeps(const Induction *induction, GArray *sweeps, Term address) {
  Terms *terms = induction->terms;
  const Sweep own = {address, induction_growth(induction, address)};
  const uint64_t stride = stride_of(&own);
  if (!stride || stride > LONGEST_STRIDE || stride & (stride - 1)) return false;
  for (size_t i = 0; i < sweeps->len; i++) {
    Sweep *sweep = &g_array_index(sweeps, Sweep, i);
    uint64_t distance;
    if (!term_is_constant(terms, term_sub(terms, address, sweep->lowest), &distance) ||
        word_magnitude(distance, induction->start->world->width) >= stride)
      continue;
    if (word_signed(distance, induction->start->world->width) < 0) sweep->lowest = address;
    return true;
  }
  g_array_append_val(sweeps, own);
  return sweeps->len <= MOST_SWEEPS;
}

typedef struct {
  const Induction *induction;
  Term distance;
} Shift;

static Term read_further(void *context, Array array, Term address) {
  const Shift *shift = context;
  Terms *terms = shift->induction->terms;
  return term_depends_on(terms, address, shift->induction->count)
             ? term_read(terms, array, term_add(terms, address, shift->distance))
             : NO_TERM;
}

/* The byte, with the reads that move with the count made further on. */
static Term shifted(const Induction *induction, Term byte, Term distance) {
  Shift shift = {induction, distance};
  g_autoptr(Substitution) substitution = substitution_new(induction->terms, read_further, &shift);
  return substitution_apply(substitution, byte);
}

/* Whether each byte is the one a period before it, computed from memory that much further on, also across
 * iterations. An unrolled or vectorised loop is then as simple as the plain one. */
static bool has_period(const Induction *induction, const Term *bytes, uint64_t stride, uint64_t period) {
  const Term next = term_with(induction->terms, OP_ADD, induction->count, 1),
             distance = world_address(induction->start->world, period);
  for (uint64_t i = period; i < stride + period; i++)
    if (!term_same(shifted(induction, bytes[i - period], distance),
                   i < stride ? bytes[i] : induction_at(induction, bytes[i - stride], next)))
      return false;
  return true;
}

/* The byte at an offset of the stretch, as the iteration that passed it left it; NO_TERM unless that follows
 * from the count. */
static Term swept_byte(const Induction *induction, const State *after, const Sweep *sweep, Term offset) {
  Terms *terms = induction->terms;
  const uint64_t stride = stride_of(sweep);
  const int region = regions_guess(after->world, sweep->lowest);
  Term bytes[LONGEST_STRIDE];
  for (uint64_t i = 0; i < stride; i++) {
    bytes[i] = log_read(after, after->writes, term_with(terms, OP_ADD, sweep->lowest, i), 1, region);
    if (induction_is_local(induction, bytes[i])) return NO_TERM;
  }
  uint64_t period = sweep->step > 0 ? 1 : stride;
  while (period < stride && !has_period(induction, bytes, stride, period)) period *= 2;
  const Term element = term_with(terms, OP_LSHR, offset, __builtin_ctzll(stride));
  const Term writer =
      sweep->step > 0 ? element : term_sub(terms, term_with(terms, OP_SUB, induction->count, 1), element);
  const Term phase = term_with(terms, OP_AND, offset, period - 1);
  Term byte = NO_TERM;
  for (uint64_t i = 0; i < period; i++) {
    const Term written =
        period == stride
            ? induction_at(induction, bytes[i], writer)
            : induction_at(induction, shifted(induction, bytes[i], term_with(terms, OP_SUB, offset, i)),
                           world_address(after->world, 0));
    byte = i ? term_ite(terms, term_with(terms, OP_EQ, phase, i), written, byte) : written;
  }
  return byte;
}

static Term arbitrary_byte(const Induction *induction, Term offset) {
  return term_read(induction->terms,
                   array_new(induction->terms, induction->start->world->width, "overwritten"), offset);
}

static Write swept_range(const Induction *induction, const Sweep *sweep) {
  Terms *terms = induction->terms;
  const World *world = induction->start->world;
  const Term size = term_with(terms, OP_MUL, induction->count, stride_of(sweep)),
             first = induction_at(induction, sweep->lowest, world_address(world, 0));
  return (Write){.address = sweep->step > 0
                                ? first
                                : term_sub(terms, term_with(terms, OP_ADD, first, stride_of(sweep)), size),
                 .size = size,
                 .offset = term_variable(terms, world->width, "offset")};
}

static void forget_contents(Induction *induction) {
  for (size_t i = 0; i < induction->ranges->len; i++) {
    Write *range = &g_array_index(induction->ranges, Write, i);
    range->value = arbitrary_byte(induction, range->offset);
  }
  induction->write_guess = WRITES_STRETCH;
}

static bool changes_callers_memory(const Touch *touch) {
  return touch->kind != TOUCH_GLOBAL && touch->is_write;
}

void sweeps_guess(Induction *induction, const Iteration *iteration) {
  if (iteration->after->writes == iteration->writes) return;
  g_autoptr(GArray) sweeps = g_array_new(false, false, sizeof(Sweep));
  const GArray *touches = induction->search->found->touches;
  for (size_t i = iteration->first_touch; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    if (changes_callers_memory(touch) &&
        (!touch->value.id || !add_to_sweeps(induction, sweeps, touch->address)))
      return;
  }
  bool are_known = true;
  for (size_t i = 0; i < sweeps->len; i++) {
    Write range = swept_range(induction, &g_array_index(sweeps, Sweep, i));
    range.value = swept_byte(induction, iteration->after, &g_array_index(sweeps, Sweep, i), range.offset);
    are_known &= range.value.id != 0;
    g_array_append_val(induction->ranges, range);
  }
  if (sweeps->len) induction->write_guess = WRITES_FILL;
  if (!are_known) forget_contents(induction);
}

/* The bytes that a stretch gains in one iteration. */
typedef struct {
  Term start;
  uint64_t size;
} Gain;

static Term at_next(const Induction *induction, Term term) {
  return induction_at(induction, term, term_with(induction->terms, OP_ADD, induction->count, 1));
}

static Gain gain_of(const Induction *induction, const Write *range) {
  Terms *terms = induction->terms;
  const bool grows_down = term_depends_on(terms, range->address, induction->count);
  return (Gain){grows_down ? at_next(induction, range->address)
                           : term_add(terms, range->address, range->size),
                (uint64_t)induction_growth(induction, range->size)};
}

static bool is_gained(const Induction *induction, const Write *write) {
  Terms *terms = induction->terms;
  for (size_t i = 0; write->kind == WRITE_VALUE && i < induction->ranges->len; i++) {
    const Gain gain = gain_of(induction, &g_array_index(induction->ranges, Write, i));
    uint64_t offset;
    if (term_is_constant(terms, term_sub(terms, write->address, gain.start), &offset) && offset < gain.size &&
        offset + term_width(terms, write->value) / 8 <= gain.size)
      return true;
  }
  return false;
}

/* Whether the log's writes since `first` all lie in what the stretches gain. */
static bool are_gained(const Induction *induction, const Write *log, const Write *first, GHashTable *seen) {
  for (; log != first && (!log || g_hash_table_add(seen, (void *)log)); log = log->older)
    if (!log || !(log->kind == WRITE_CHOICE ? are_gained(induction, log->otherwise, first, seen)
                                            : is_gained(induction, log)))
      return false;
  return true;
}

static bool always(const State *state, Term condition) {
  return solver_may_hold(state->world->solver, state->path, term_not(state->world->terms, condition), NULL) ==
         ANSWER_NO;
}

/* Whether the iteration writes only what the stretches gain, and no size wraps round. */
static bool stretches_grow(const Induction *induction, const Iteration *iteration) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  bool grow = are_gained(induction, iteration->after->writes, iteration->writes, seen);
  for (size_t i = 0; grow && i < induction->ranges->len; i++) {
    const Term size = g_array_index(induction->ranges, Write, i).size;
    grow = always(iteration->after, term_binary(induction->terms, OP_ULT, size, at_next(induction, size)));
  }
  return grow;
}

/* For the only stretch, if what it held stays as it is described: whether what it gains is as described too.
 */
static bool gain_is_filled(const Induction *induction, const State *after, const Write *range) {
  Terms *terms = induction->terms;
  const Gain gain = gain_of(induction, range);
  bool is_filled = true;
  for (uint64_t i = 0; is_filled && i < gain.size; i++)
    is_filled = always(
        after,
        term_equal(
            terms, log_read(after, after->writes, term_with(terms, OP_ADD, gain.start, i), 1, NO_REGION),
            term_replace(terms, range->value, range->offset, term_with(terms, OP_ADD, range->size, i))));
  return is_filled;
}

/* Whether the iteration leaves every byte as the guess for the next count has it. */
static bool fills_hold(const Induction *induction, const State *after) {
  Terms *terms = induction->terms;
  const Write *range = &g_array_index(induction->ranges, Write, 0);
  if (induction->ranges->len == 1 && !term_depends_on(terms, range->address, induction->count) &&
      !term_depends_on(terms, range->value, induction->count))
    return gain_is_filled(induction, after, range);
  g_autoptr(State) expected = state_fork(induction->start);
  sweeps_generalise(induction, expected, term_with(terms, OP_ADD, induction->count, 1));
  const Term address = term_add(terms, range->address, term_variable(terms, after->world->width, "anywhere"));
  Budget budget = budget_capped(induction->search->options.budget, FILLS_UNITS);
  Budget *const outer = solver_set_budget(after->world->solver, &budget);
  const bool hold = always(after, term_equal(terms, log_read(after, after->writes, address, 1, NO_REGION),
                                             log_read(after, expected->writes, address, 1, NO_REGION)));
  solver_set_budget(after->world->solver, outer);
  return hold;
}

/* ANSWER_YES if the span was already taken to change. */
static Answer let_change(Induction *induction, Term base, Term size) {
  for (size_t i = 0; i < induction->ranges->len; i++) {
    const Write *range = &g_array_index(induction->ranges, Write, i);
    if (term_same(range->address, base) && term_same(range->size, size)) return ANSWER_YES;
  }
  const Term offset = term_variable(induction->terms, induction->start->world->width, "offset");
  const Write range = {
      .address = base, .size = size, .offset = offset, .value = arbitrary_byte(induction, offset)};
  g_array_append_val(induction->ranges, range);
  return ANSWER_NO;
}

static Answer cover_write(Induction *induction, const Touch *touch) {
  const World *world = induction->start->world;
  const bool moves = induction_is_local(induction, touch->address) ||
                     term_depends_on(world->terms, touch->address, induction->count);
  if (!moves && term_is_constant(world->terms, touch->size, NULL))
    return let_change(induction, touch->address, touch->size);
  if (induction->search->is_probe) return ANSWER_YES;
  if (touch->region != NO_REGION) {
    const Region *region = &g_array_index(world->regions, Region, touch->region);
    return let_change(induction, region->base, region->size);
  }
  return touch->extent.end ? let_change(induction, world_address(world, touch->extent.start),
                                        world_address(world, touch->extent.end - touch->extent.start))
                           : ANSWER_UNKNOWN;
}

Answer sweeps_revise(Induction *induction, const Iteration *iteration) {
  if (induction->write_guess != WRITES_ANYTHING) {
    if (stretches_grow(induction, iteration)) {
      if (induction->write_guess == WRITES_STRETCH || fills_hold(induction, iteration->after))
        return ANSWER_YES;
      forget_contents(induction);
      return ANSWER_NO;
    }
    g_array_set_size(induction->ranges, 0);
  }
  Answer held = induction->write_guess == WRITES_ANYTHING ? ANSWER_YES : ANSWER_NO;
  induction->write_guess = WRITES_ANYTHING;
  if (iteration->after->writes == iteration->writes) return held;
  const GArray *touches = induction->search->found->touches;
  for (size_t i = iteration->first_touch; i < touches->len && held != ANSWER_UNKNOWN; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    const Answer covered = changes_callers_memory(touch) ? cover_write(induction, touch) : ANSWER_YES;
    if (covered != ANSWER_YES) held = covered;
  }
  return held;
}
