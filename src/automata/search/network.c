#include "automata/search/network.h"
#include "automata/lts/transform.h"
#include "automata/search/product.h"
#include "automata/search/search.h"

Network *network_new(void) { return g_new0(Network, 1); }

void network_free(Network *network) {
  if (!network) return;
  for (size_t i = 0; i < network->count; i++) {
    g_free(network->parts[i].name);
    lts_unref(network->parts[i].lts);
  }
  g_free(network->parts);
  alphabet_free(network->low);
  alphabet_free(network->hidden);
  g_free(network);
}

void network_add(Network *network, const char *name, const Lts *lts) {
  const bool is_full = !(network->count & (network->count - 1));
  if (is_full) network->parts = g_renew(Part, network->parts, MAX(1, 2 * network->count));
  network->parts[network->count++] = (Part){g_strdup(name), lts_ref(lts)};
}

void network_add_all(Network *network, const Network *other) {
  for (size_t i = 0; i < other->count; i++) network_add(network, other->parts[i].name, other->parts[i].lts);
}

Network *network_with(const Network *network, const char *name, const Lts *lts) {
  Network *larger = network_new();
  network_add_all(larger, network);
  network_add(larger, name, lts);
  return larger;
}

static bool name_fits(const char *wanted, const char *name) {
  const char *process = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  const size_t length = strlen(wanted);
  return (g_str_has_prefix(name, wanted) && strchr(".:(#", name[length])) ||
         (g_str_has_prefix(process, wanted) && strchr("(#", process[length]));
}

bool *network_select(const Network *network, const char *const *names, GError **error) {
  g_autofree bool *selected = g_new0(bool, network->count + 1);
  g_autofree const char **known = g_new(const char *, network->count + 1);
  for (; *names; names++) {
    g_autoptr(GString) wanted = g_string_new(*names);
    g_string_replace(wanted, "[", ".", 0);
    g_string_replace(wanted, "]", "", 0);
    bool found = false;
    for (size_t i = 0; i < network->count; i++) {
      known[i] = network->parts[i].name;
      if (name_fits(wanted->str + (*wanted->str == '.'), known[i])) found = selected[i] = true;
    }
    if (found) continue;
    g_autofree char *suggestion = error_suggestion(*names, known, network->count);
    error_set(error, "the target has no component %s%s", *names, suggestion);
    return NULL;
  }
  return g_steal_pointer(&selected);
}

Alphabet *network_alphabet(const Network *network) {
  Alphabet *alphabet = alphabet_new();
  for (size_t i = 0; i < network->count; i++) alphabet_add_all(alphabet, network->parts[i].lts->alphabet);
  return alphabet;
}

Alphabet *network_visible(const Network *network, const Labels *labels) {
  g_autoptr(Alphabet) all = network_alphabet(network);
  Alphabet *visible = alphabet_new();
  FOR_EACH_LABEL (label, all) {
    if (!labels_is_internal(labels, label)) alphabet_add(visible, label);
  }
  if (network->hidden) alphabet_remove_all(visible, network->hidden);
  return visible;
}

static void replace_tau(const void *replacement, Label label, Numbers *images) {
  numbers_add(images, label == LABEL_TAU ? *(const Label *)replacement : label);
}

static bool has_silent_step(const Lts *lts) {
  for (uint32_t i = 0; i < lts_edge_count(lts); i++)
    if (lts->edges[i].label == LABEL_TAU) return true;
  return false;
}

void network_name_silent_steps(Network *network, Labels *labels) {
  for (size_t i = 0; i < network->count; i++) {
    Lts **lts = &network->parts[i].lts;
    if (!has_silent_step(*lts)) continue;
    const Label own = labels_add_internal(labels, "tau");
    lts_replace(lts, lts_rename(*lts, replace_tau, &own));
  }
}

static void look_up_image(const void *images, Label label, Numbers *into) {
  const Label image = GPOINTER_TO_UINT(g_hash_table_lookup((GHashTable *)images, GUINT_TO_POINTER(label)));
  numbers_add(into, image == LABEL_TAU ? label : image);
}

void network_internalise(Network *network, const Alphabet *private, Labels *labels) {
  g_autoptr(GHashTable) images = g_hash_table_new(NULL, NULL);
  FOR_EACH_LABEL (label, private) {
    const Label image = labels_add_internal(labels, labels_name(labels, label));
    g_hash_table_insert(images, GUINT_TO_POINTER(label), GUINT_TO_POINTER(image));
  }
  for (Part *part = network->parts; part < network->parts + network->count; part++)
    if (alphabet_meets(part->lts->alphabet, private))
      lts_replace(&part->lts, lts_rename(part->lts, look_up_image, images));
}

/* A copy in which every state is END, or which cannot end. */
static Lts *with_uniform_end(const Lts *lts, bool ended) {
  LtsBuilder builder = {.states = lts->states, .can_end = ended};
  for (LtsState state = 0; state < lts->states; state++) {
    if (ended) lts_add_end(&builder, state);
    FOR_EACH_EDGE (edge, lts, state) lts_add_edge(&builder, state, edge->label, edge->target);
  }
  return lts_build(&builder, lts->initial, lts->alphabet);
}

void network_settle_ends(Network *network, const Labels *labels) {
  g_autoptr(Alphabet) ending = alphabet_new(), others = network_alphabet(network);
  bool can_end = false;
  for (size_t i = 0; i < network->count; i++) {
    if (!network->parts[i].lts->ended) continue;
    alphabet_add_all(ending, network->parts[i].lts->alphabet);
    can_end = true;
  }
  alphabet_remove_all(others, ending);
  FOR_EACH_LABEL (label, others) can_end &= labels_is_internal(labels, label);
  for (size_t i = 0; i < network->count; i++) {
    Lts **lts = &network->parts[i].lts;
    if (((*lts)->ended != NULL) != can_end) lts_replace(lts, with_uniform_end(*lts, can_end));
  }
}

System *network_system(Arena *arena, const Network *network) {
  System *product = product_system(product_new(arena, network));
  return network->low ? system_with_priority(arena, product, network->low) : product;
}

Lts *network_compose(const Network *network, Effort *effort) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(LtsSearch) search = lts_search_new(network_system(arena, network), KEEP_GRAPH);
  return lts_search_run(search, UNTIL_COMPLETE, effort) ? lts_search_take_graph(search) : NULL;
}

Lts *network_flatten(const Network *network, const Labels *labels, Effort *effort) {
  g_autoptr(Lts) whole = network_compose(network, effort);
  if (!whole) return NULL;
  g_autoptr(Alphabet) visible = network_visible(network, labels);
  lts_replace(&whole, lts_expose(whole, visible));
  return lts_reachable(whole);
}
