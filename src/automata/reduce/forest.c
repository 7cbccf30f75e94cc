/* Pairs are judged by trial: the best is the one whose minimised product is smallest beside its inputs. Where
 * the parts constrain each other, that follows the system's own shape, be it a ring, a pipeline or a star. */
#include "automata/reduce/forest_private.h"
#include <math.h>

enum {
  FIRST_PATIENCE = 256, /* the steps that a trial may take, for each state and edge of its inputs */
  PARTNER_LIMIT = 32    /* the pairs that a new cluster is entered in */
};

typedef struct {
  Cluster *clusters[2];
  double promise;    /* the share of the smaller alphabet that composing would hide, with a little for what is
                        shared */
  double growth;     /* infinite until a trial finishes */
  uint64_t patience; /* of the last trial */
} Pair;

struct Forest {
  Arena *arena;
  const Network *network;
  const Alphabet *kept;
  Equivalence equivalence;
  uint32_t *users; /* for each label, how many roots and unminimised parts have it */
  size_t minimised;
  GPtrArray *roots;
  GArray *pairs;
  uint64_t patience;
};

Forest *forest_new(const Network *network, const Alphabet *kept, Equivalence equivalence,
                   const Labels *labels) {
  Arena *arena = arena_new();
  Forest *forest = ARENA_NEW(arena, Forest, 1);
  *forest = (Forest){arena,
                     network,
                     kept,
                     equivalence,
                     ARENA_NEW(arena, uint32_t, labels_count(labels)),
                     0,
                     g_ptr_array_new(),
                     g_array_new(false, false, sizeof(Pair)),
                     FIRST_PATIENCE};
  for (size_t i = 0; i < network->count; i++)
    FOR_EACH_LABEL (label, network->parts[i].lts->alphabet) forest->users[label]++;
  return forest;
}

void forest_free(Forest *forest) {
  g_ptr_array_unref(forest->roots);
  g_array_unref(forest->pairs);
  arena_free(forest->arena);
}

const GPtrArray *forest_roots(const Forest *forest) { return forest->roots; }

static Network *results_of(Cluster *const *clusters, size_t count) {
  Network *network = network_new();
  for (size_t i = 0; i < count; i++)
    network_add(network, clusters[i]->inputs->parts[0].name, clusters[i]->result);
  return network;
}

Network *forest_network(const Forest *forest) {
  return results_of((Cluster **)forest->roots->pdata, forest->roots->len);
}

static uint64_t size_of(const Lts *lts) { return 1 + (uint64_t)lts->states + lts_edge_count(lts); }

static bool is_needed_outside(const Forest *forest, Label label, uint32_t inner_users) {
  return forest->users[label] > inner_users || alphabet_has(forest->kept, label);
}

static Lts *minimise_inputs(const Forest *forest, const Network *inputs, Effort *effort) {
  g_autoptr(Alphabet) all = network_alphabet(inputs), visible = alphabet_new();
  FOR_EACH_LABEL (label, all) {
    uint32_t inner_users = 0;
    for (size_t i = 0; i < inputs->count; i++)
      inner_users += alphabet_has(inputs->parts[i].lts->alphabet, label);
    if (is_needed_outside(forest, label, inner_users)) alphabet_add(visible, label);
  }
  effort_spend(effort, 256 + all->words * 16);
  return minimise_composition(inputs, visible, forest->equivalence, effort);
}

static Pair new_pair(const Forest *forest, Cluster *a, Cluster *b) {
  g_autoptr(Alphabet) shared = alphabet_intersection(a->result->alphabet, b->result->alphabet);
  double worth = 0;
  FOR_EACH_LABEL (label, shared)
    worth += is_needed_outside(forest, label, 2) ? 0.25 / forest->users[label] : 1;
  const size_t smaller = MIN(alphabet_size(a->result->alphabet), alphabet_size(b->result->alphabet));
  return (Pair){{a, b}, worth / (double)MAX(1, smaller), INFINITY, 0};
}

static int by_promise(const void *a, const void *b) {
  const Pair *x = a, *y = b;
  return (x->promise < y->promise) - (x->promise > y->promise);
}

/* Takes `inputs` and `result`. */
static void plant(Forest *forest, Network *inputs, Lts *result, Cluster *const children[2], Effort *effort) {
  Cluster *cluster = ARENA_NEW(forest->arena, Cluster, 1);
  *cluster = (Cluster){arena_adopt(forest->arena, inputs, (GDestroyNotify)network_free),
                       {children[0], children[1]},
                       arena_adopt(forest->arena, result, (GDestroyNotify)lts_unref)};
  for (size_t i = 0; i < inputs->count; i++)
    FOR_EACH_LABEL (label, inputs->parts[i].lts->alphabet) forest->users[label]--;
  FOR_EACH_LABEL (label, result->alphabet) forest->users[label]++;
  g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
  for (guint i = 0; i < forest->roots->len; i++) {
    Cluster *other = forest->roots->pdata[i];
    if (!alphabet_meets(other->result->alphabet, result->alphabet)) continue;
    const Pair pair = new_pair(forest, other, cluster);
    g_array_append_val(pairs, pair);
  }
  effort_spend(effort, forest->roots->len * (1 + result->alphabet->words / 16) +
                           pairs->len * (8 + result->alphabet->words));
  g_array_sort(pairs, by_promise);
  g_array_append_vals(forest->pairs, pairs->data, MIN(pairs->len, PARTNER_LIMIT));
  g_ptr_array_add(forest->roots, cluster);
}

bool forest_minimise_parts(Forest *forest, Effort *effort) {
  for (; forest->minimised < forest->network->count; forest->minimised++) {
    const Part *part = &forest->network->parts[forest->minimised];
    g_autoptr(Network) inputs = network_new();
    network_add(inputs, part->name, part->lts);
    Lts *result = minimise_inputs(forest, inputs, effort);
    if (!result) return false;
    plant(forest, g_steal_pointer(&inputs), result, (Cluster *[]){NULL, NULL}, effort);
  }
  return true;
}

static Lts *try_pair(const Forest *forest, Pair *pair, Effort *effort) {
  enum { LEAST_SIZE = 64 };
  const uint64_t size = size_of(pair->clusters[0]->result) + size_of(pair->clusters[1]->result);
  Effort trial = effort_trial(effort, forest->patience * (size + LEAST_SIZE));
  g_autoptr(Network) inputs = results_of(pair->clusters, 2);
  Lts *result = minimise_inputs(forest, inputs, &trial);
  if (result) pair->growth = (double)size_of(result) / (double)size;
  if (!effort->stop) pair->patience = forest->patience;
  return result;
}

static void merge(Forest *forest, Pair chosen, Lts *result, Effort *effort) {
  guint kept = 0;
  for (guint i = 0; i < forest->pairs->len; i++) {
    const Pair pair = g_array_index(forest->pairs, Pair, i);
    bool is_obsolete = false;
    for (int side = 0; side < 2; side++)
      is_obsolete |= pair.clusters[side] == chosen.clusters[0] || pair.clusters[side] == chosen.clusters[1];
    if (!is_obsolete) g_array_index(forest->pairs, Pair, kept++) = pair;
  }
  g_array_set_size(forest->pairs, kept);
  g_ptr_array_remove(forest->roots, chosen.clusters[0]);
  g_ptr_array_remove(forest->roots, chosen.clusters[1]);
  plant(forest, results_of(chosen.clusters, 2), result, chosen.clusters, effort);
}

bool forest_merge(Forest *forest, Effort *effort) {
  if (!forest->pairs->len) {
    const Pair strangers = new_pair(forest, forest->roots->pdata[0], forest->roots->pdata[1]);
    g_array_append_val(forest->pairs, strangers);
  }
  g_array_sort(forest->pairs, by_promise);
  effort_spend(effort, 2 * (uint64_t)forest->pairs->len);
  Pair *pairs = (Pair *)forest->pairs->data, *best = pairs;
  g_autoptr(Lts) best_result = NULL;
  /* A pair that does not grow is good enough. */
  for (Pair *pair = pairs; pair < pairs + forest->pairs->len && !effort->stop; pair++) {
    g_autoptr(Lts) result =
        isinf(pair->growth) && pair->patience < forest->patience ? try_pair(forest, pair, effort) : NULL;
    if (pair == best || pair->growth < best->growth) {
      best = pair;
      lts_replace(&best_result, g_steal_pointer(&result));
    }
    if (best->growth <= 1) break;
  }
  if (effort->stop) return false;
  if (!isinf(best->growth) && !best_result) best_result = try_pair(forest, best, effort);
  if (best_result)
    merge(forest, *best, g_steal_pointer(&best_result), effort);
  else if (!effort->stop)
    forest->patience *= 4;
  return !effort->stop;
}
