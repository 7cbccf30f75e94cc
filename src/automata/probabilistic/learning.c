/* A conjecture is the smallest quotient of the positive trees that simulates no negative one. The first
 * premise gives the negative trees, and the second, which is proved by learning again, the positive ones.
 * Nodes of positive trees that unfold the same state are always merged, so there are finitely many
 * conjectures. */
#include "automata/probabilistic/conformance.h"
#include "base/progress.h"

/* The search for the very smallest quotient may take so many steps. After that, a greedy one will do.
 */
enum { EXACT_SEARCH_STEPS = 20000 };

typedef struct {
  Plts *folded; /* the positive trees, folded together; NULL until the first arrives */
  Interner *origins;
  GPtrArray *negatives; /* for the latest specification */
  Numbers leaders;      /* for each state, the first of its block in the latest greedy partition */
} Samples;

typedef struct {
  Conformance *conformance;
  Samples *samples; /* for each part, of the parts after it */
} Learning;

static void add_folded(Plts *folded, Interner *origins, const Plts *sample, uint32_t *initial) {
  g_autofree LtsState *image = g_new(LtsState, sample->states);
  for (LtsState node = 0; node < sample->states; node++) {
    image[node] = interner_add(origins, plts_origin(sample, node), sample->width);
    if (image[node] == folded->states) plts_add_state(folded, plts_origin(sample, node));
  }
  for (LtsState node = 0; node < sample->states; node++)
    FOR_EACH_EDGE (step, sample->steps, node)
      plts_add_step(folded, image[node], step->label, plts_add_image(folded, sample, step->target, image));
  *initial = plts_add_image(folded, sample, sample->initial, image);
}

static void add_positive(Samples *samples, const Plts *tree) {
  g_autoptr(Plts) old = samples->folded;
  Plts *folded = plts_new(tree->fractions, tree->width);
  uint32_t initial;
  if (old) add_folded(folded, samples->origins, old, &initial);
  add_folded(folded, samples->origins, tree, &initial);
  samples->folded = plts_finish(folded, initial, tree->steps->alphabet);
}

/* With the states from `assigned` on still apart, does the quotient simulate no negative tree? More merging
 * could only make it simulate more. */
static bool is_consistent(const Plts *positive, GPtrArray *negatives, LtsState *block, LtsState assigned,
                          Effort *effort) {
  for (LtsState state = assigned; state < positive->states; state++) block[state] = state;
  g_autoptr(Plts) quotient = plts_quotient(positive, block, positive->states);
  effort_spend(effort, 64 + 8 * (uint64_t)lts_edge_count(positive->steps));
  for (guint i = negatives->len; i--;) {
    if (plts_check_simulation(negatives->pdata[i], quotient, effort, NULL) == OUTCOME_VIOLATED) continue;
    /* It is likely to rule out the next candidate too. */
    g_ptr_array_add(negatives, g_ptr_array_steal_index(negatives, i));
    return false;
  }
  return true;
}

/* Backtracks over the partitions into at most `most` blocks. Returns the first consistent quotient, or NULL.
 */
static Plts *search_partitions(const Plts *positive, GPtrArray *negatives, uint32_t most, Effort *effort) {
  g_autofree LtsState *block = g_new(LtsState, positive->states);
  g_autofree uint32_t *used =
      g_new0(uint32_t, positive->states + 1); /* the blocks of the states before each */
  LtsState state = 0, candidate = 0;
  while (state < positive->states && effort_spend(effort, 1)) {
    if (candidate > used[state] || candidate == most) {
      if (!state) return NULL;
      candidate = block[--state] + 1;
      continue;
    }
    block[state] = candidate++;
    if (block[state] < used[state] && !is_consistent(positive, negatives, block, state + 1, effort)) continue;
    used[state + 1] = MAX(used[state], candidate);
    state++, candidate = 0;
  }
  return effort->stop ? NULL : plts_quotient(positive, block, used[state]);
}

/* Puts as many states as it can, from `first` on, with their former leaders. Returns the first that is left.
 */
static LtsState follow_leaders(const Samples *samples, LtsState *block, LtsState first, Effort *effort) {
  const uint32_t *leaders = samples->leaders.items;
  LtsState most = first;
  while (most < samples->folded->states && leaders[most] < most) most++;
  for (LtsState end = most; first < most; end = (first + most + 1) / 2) {
    for (LtsState state = first; state < end; state++) block[state] = block[leaders[state]];
    if (is_consistent(samples->folded, samples->negatives, block, end, effort))
      first = end;
    else
      most = end - 1;
  }
  return first;
}

/* One more sample changes little, so states keep their company where they can. The others go to the first
 * block that fits. */
static Plts *merge_greedily(Samples *samples, Effort *effort) {
  const Plts *positive = samples->folded;
  g_autofree LtsState *block = g_new(LtsState, positive->states);
  g_auto(Numbers) firsts = {0};
  while (samples->leaders.count < positive->states) numbers_add(&samples->leaders, samples->leaders.count);
  for (LtsState state = 0; (state = follow_leaders(samples, block, state, effort)) < positive->states;
       state++) {
    for (block[state] = 0; block[state] < firsts.count &&
                           !is_consistent(positive, samples->negatives, block, state + 1, effort);)
      block[state]++;
    if (block[state] == firsts.count) numbers_add(&firsts, state);
    if (effort->stop) return NULL;
  }
  for (LtsState state = 0; state < positive->states; state++)
    samples->leaders.items[state] = firsts.items[block[state]];
  return plts_quotient(positive, block, firsts.count);
}

static Plts *conjecture(Samples *samples, Effort *effort) {
  Plts *best = merge_greedily(samples, effort);
  Effort trial = effort_trial(effort, EXACT_SEARCH_STEPS);
  for (Plts *smaller;
       best && best->states > 1 &&
       (smaller = search_partitions(samples->folded, samples->negatives, best->states - 1, &trial));) {
    plts_free(best);
    best = smaller;
  }
  return best;
}

/* The tree in which the parts from `first` on only start. */
static Plts *bare_start(const Conformance *conformance, size_t first) {
  g_autoptr(GPtrArray) starts = g_ptr_array_new_with_free_func((GDestroyNotify)plts_free);
  for (size_t i = first; i < conformance->count; i++) {
    const Plts *part = conformance->parts[i];
    Plts *start = plts_new(part->fractions, part->width);
    const Distribution initial = plts_distribution(part, part->initial);
    FOR_EACH_CHANCE(chance, initial)
    plts_add_chance(start, plts_add_state(start, plts_origin(part, chance->state)), chance->probability);
    g_ptr_array_add(starts, plts_finish(start, plts_end_distribution(start), part->steps->alphabet));
  }
  return plts_compose((const Plts **)starts->pdata, starts->len, conformance->effort);
}

static CheckOutcome check_beside(const Conformance *conformance, size_t part, const Plts *other,
                                 const Plts *specification, Plts **tree) {
  return plts_check_product((const Plts *[]){conformance->parts[part], other}, 2, specification,
                            conformance->effort, tree);
}

/* Conjectures until the first premise holds, which it does of the positive trees themselves. */
static bool meet_first_premise(Learning *learning, size_t part, const Plts *specification) {
  Conformance *conformance = learning->conformance;
  Plts **assumption = &conformance->assumptions[part];
  for (;;) {
    plts_free(*assumption);
    *assumption = conjecture(&learning->samples[part], conformance->effort);
    if (!*assumption) return false;
    progress_show("learning: %" G_GUINT64_FORMAT " conjectures", ++conformance->conjectures);
    g_autoptr(Plts) tree = NULL;
    const CheckOutcome outcome = check_beside(conformance, part, *assumption, specification, &tree);
    if (outcome != OUTCOME_VIOLATED) return outcome == OUTCOME_HOLDS;
    Plts *negative = plts_project(tree, 1, 1, (*assumption)->steps->alphabet, conformance->effort);
    if (!negative) return false;
    g_ptr_array_add(learning->samples[part].negatives, negative);
  }
}

static CheckOutcome learn_from(Learning *learning, size_t part, const Plts *specification,
                               Plts **counterexample) {
  Conformance *conformance = learning->conformance;
  if (part + 1 == conformance->count)
    return plts_check_simulation(conformance->parts[part], specification, conformance->effort,
                                 counterexample);
  Samples *samples = &learning->samples[part];
  GPtrArray *negatives = samples->negatives;
  for (guint i = negatives->len; i--;)
    if (check_beside(conformance, part, negatives->pdata[i], specification, NULL) != OUTCOME_VIOLATED)
      g_ptr_array_remove_index(negatives, i);
  g_autoptr(Plts) sample = samples->folded ? NULL : bare_start(conformance, part + 1);
  while (!conformance->effort->stop) {
    if (sample) add_positive(samples, sample);
    g_clear_pointer(&sample, plts_free);
    CheckOutcome outcome = check_beside(conformance, part, samples->folded, specification, counterexample);
    if (outcome != OUTCOME_HOLDS) return outcome;
    if (!meet_first_premise(learning, part, specification)) break;
    outcome = learn_from(learning, part + 1, conformance->assumptions[part], &sample);
    if (outcome != OUTCOME_VIOLATED) return outcome;
  }
  return OUTCOME_UNKNOWN;
}

CheckOutcome conformance_by_learning(Conformance *conformance) {
  g_autofree Samples *samples = g_new0(Samples, conformance->count);
  for (size_t part = 0; part < conformance->count; part++)
    samples[part] = (Samples){.origins = interner_new(),
                              .negatives = g_ptr_array_new_with_free_func((GDestroyNotify)plts_free)};
  const CheckOutcome outcome =
      learn_from(&(Learning){conformance, samples}, 0, conformance->specification, &conformance->tree);
  for (size_t part = 0; part < conformance->count; part++) {
    plts_free(samples[part].folded);
    interner_free(samples[part].origins);
    g_ptr_array_unref(samples[part].negatives);
    numbers_clear(&samples[part].leaders);
  }
  return outcome;
}
