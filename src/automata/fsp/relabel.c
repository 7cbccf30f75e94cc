/* Relabelling, labelling, sharing and hiding. None of them touches an internal label. */
#include "automata/fsp/compiler_private.h"
#include "automata/lts/transform.h"
#include <string.h>

static void add_pair(GHashTable *relabelling, const char *old, const char *replacement) {
  if (!g_hash_table_contains(relabelling, old))
    g_hash_table_insert(relabelling, (void *)old, g_ptr_array_new());
  g_ptr_array_add(g_hash_table_lookup(relabelling, old), (void *)replacement);
}

static void add_pairs(FspModel *model, const Node *pairs, const Scope *scope, GHashTable *relabelling) {
  for (const Node *pair = pairs; pair; pair = pair->next) {
    g_autoptr(GArray) outer =
        fsp_expand(model, pair->kind == NODE_FORALL ? pair->condition : pair->left, scope);
    FOR_EACH_EXPANSION(item, outer) {
      if (pair->kind == NODE_FORALL) {
        add_pairs(model, pair->left, item->scope, relabelling);
        continue;
      }
      g_autoptr(GArray) olds = fsp_expand(model, pair->right, item->scope);
      FOR_EACH_EXPANSION(old, olds) add_pair(relabelling, old->text, item->text);
    }
  }
}

GHashTable *relabelling_new(FspModel *model, const Node *pairs, const Scope *scope) {
  GHashTable *relabelling =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  add_pairs(model, pairs, scope, relabelling);
  return relabelling;
}

typedef struct {
  FspModel *model;
  GHashTable *relabelling;
  const Expansion *prefixes;
  size_t count;
} Change;

/* The longest prefix of the label that the relabelling knows is the one that is replaced. */
static void replace_prefix(const void *context, Label label, Numbers *images) {
  const Change *change = context;
  Labels *labels = change->model->labels;
  const char *name = labels_name(labels, label);
  g_autofree char *prefix = g_strdup(name);
  for (size_t length = labels_is_internal(labels, label) ? 0 : strlen(name); length;
       length = name_shorter_prefix(name, length)) {
    prefix[length] = 0;
    const GPtrArray *replacements = g_hash_table_lookup(change->relabelling, prefix);
    if (!replacements) continue;
    const char *rest = name + length + (name[length] == '.');
    for (guint i = 0; i < replacements->len; i++)
      numbers_add(images, labels_intern(labels, fsp_label_join(change->model, replacements->pdata[i], rest)));
    return;
  }
  numbers_add(images, label);
}

/* A label that becomes tau counts as merged with it. */
static bool merges(Renaming *renaming, const Change *change, const Alphabet *alphabet) {
  g_autoptr(Alphabet) taken = alphabet_new();
  g_auto(Numbers) images = {0};
  FOR_EACH_LABEL (label, alphabet) {
    images.count = 0;
    renaming(change, label, &images);
    numbers_make_set(&images);
    for (size_t i = 0; i < images.count; i++) {
      if (images.items[i] == LABEL_TAU || alphabet_has(taken, images.items[i])) return true;
      alphabet_add(taken, images.items[i]);
    }
  }
  return false;
}

bool relabelling_merges(FspModel *model, GHashTable *relabelling, const Alphabet *alphabet) {
  return merges(replace_prefix, &(Change){.model = model, .relabelling = relabelling}, alphabet);
}

Lts *fsp_relabel(FspModel *model, const Lts *lts, GHashTable *relabelling) {
  fsp_spend(model, lts_edge_count(lts));
  return lts_rename(lts, replace_prefix, &(Change){.model = model, .relabelling = relabelling});
}

static void add_prefixes(const void *context, Label label, Numbers *images) {
  const Change *change = context;
  Labels *labels = change->model->labels;
  if (labels_is_internal(labels, label)) {
    numbers_add(images, label);
    return;
  }
  for (size_t i = 0; i < change->count; i++)
    numbers_add(images, labels_intern(labels, fsp_label_join(change->model, change->prefixes[i].text,
                                                             labels_name(labels, label))));
}

bool fsp_prefixes_merge(FspModel *model, const Expansion *prefixes, size_t count, const Alphabet *alphabet) {
  return count > 1 && fsp_spend(model, count * alphabet_size(alphabet)) &&
         merges(add_prefixes, &(Change){.model = model, .prefixes = prefixes, .count = count}, alphabet);
}

Lts *fsp_prefix_labels(FspModel *model, const Lts *lts, const Expansion *prefixes, size_t count) {
  const size_t edges = count * (lts_edge_count(lts) + alphabet_size(lts->alphabet));
  if (edges > PROCESS_LIMIT) effort_may_allocate(model->effort, edges * 4 * sizeof(Edge));
  if (!fsp_spend(model, edges)) return lts_ref(lts);
  return lts_rename(lts, add_prefixes, &(Change){.model = model, .prefixes = prefixes, .count = count});
}

Alphabet *fsp_select_labels(FspModel *model, const Node *set, const Scope *scope, const Alphabet *alphabet,
                            bool matches) {
  g_autoptr(Alphabet) listed = fsp_expand_alphabet(model, set, scope);
  g_autoptr(Alphabet) matching = alphabet_matching(alphabet, listed, model->labels);
  if (matches) return g_steal_pointer(&matching);
  Alphabet *others = alphabet_copy(alphabet);
  alphabet_remove_all(others, matching);
  return others;
}
