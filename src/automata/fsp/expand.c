/* The labels that a piece of syntax stands for. */
#include "automata/fsp/compiler_private.h"
#include <string.h>

static void expand_into(FspModel *model, const Node *node, const Scope *scope, GArray *into);

const char *fsp_label_join(FspModel *model, const char *prefix, const char *suffix) {
  if (!*prefix || !*suffix) return *prefix ? prefix : suffix;
  char *joined = arena_allocate(model->scratch, strlen(prefix) + strlen(suffix) + 2);
  stpcpy(stpcpy(stpcpy(joined, prefix), "."), suffix);
  return joined;
}

/* Even an empty list has storage, so that a loop may compute its end. */
static GArray *new_expansions(void) { return g_array_sized_new(false, false, sizeof(Expansion), 1); }

static void add(GArray *into, const char *text, const Scope *scope) {
  const Expansion expansion = {text, scope};
  g_array_append_val(into, expansion);
}

static bool within_limit(FspModel *model, const Node *node, const GArray *expansions) {
  if (expansions->len > SET_LIMIT)
    fsp_fail(model, node->place, "this stands for more than %d labels", SET_LIMIT);
  return !model->error;
}

static void expand_range(FspModel *model, int32_t low, int32_t high, const Scope *scope, GArray *into) {
  for (int64_t number = low; number <= high && fsp_spend(model, 2); number++)
    add(into, fsp_value_text(model, (Value){.number = (int32_t)number}), scope);
}

/* Each segment sees the variables that those before it bind. */
static void expand_segments(FspModel *model, const Node *label, const Scope *scope, GArray *into) {
  g_autoptr(GArray) done = new_expansions(), tails = new_expansions();
  add(done, "", scope);
  for (const Node *segment = label->left; segment; segment = segment->next) {
    GArray *longer = new_expansions();
    FOR_EACH_EXPANSION(head, done) {
      if (!within_limit(model, label, longer) || !fsp_spend(model, 4 + strlen(head->text) / 8)) break;
      g_array_set_size(tails, 0);
      expand_into(model, segment, head->scope, tails);
      FOR_EACH_EXPANSION(tail, tails) add(longer, fsp_label_join(model, head->text, tail->text), tail->scope);
    }
    g_array_unref(done);
    done = longer;
  }
  if (within_limit(model, label, done)) g_array_append_vals(into, done->data, done->len);
}

/* Adds the labels of `node` that are not yet in `seen`. A set keeps the variables of its members to itself.
 */
static void add_unseen(FspModel *model, const Node *node, const Scope *scope, GHashTable *seen,
                       GArray *into) {
  g_autoptr(GArray) members = fsp_expand(model, node, scope);
  FOR_EACH_EXPANSION(member, members) {
    if (g_hash_table_add(seen, (void *)member->text) && into) add(into, member->text, scope);
  }
}

static void expand_set(FspModel *model, const Node *node, const Scope *scope, GArray *into) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  if (node->kind == NODE_DIFFERENCE) add_unseen(model, node->right, scope, seen, NULL);
  for (const Node *member = node->left; member && within_limit(model, node, into); member = member->next)
    add_unseen(model, member, scope, seen, into);
}

static void expand_name(FspModel *model, const Node *name, const Scope *scope, GArray *into) {
  const Declared *declared =
      fsp_scope_find(scope, name->text) ? NULL : g_hash_table_lookup(model->declared, name->text);
  if (!declared || declared->kind == DEFINITION_CONSTANT)
    add(into, fsp_value_text(model, fsp_evaluate(model, name, scope)), scope);
  else if (declared->kind == DEFINITION_RANGE)
    expand_range(model, declared->low, declared->high, scope, into);
  else if (fsp_spend(model, declared->members->len))
    FOR_EACH_EXPANSION(member, declared->members) add(into, member->text, scope);
}

static void expand_into(FspModel *model, const Node *node, const Scope *scope, GArray *into) {
  const guint start = into->len;
  int32_t low, high;
  switch (node->kind) {
  case NODE_WORD: add(into, node->text, scope); break;
  case NODE_LABEL: expand_segments(model, node, scope, into); break;
  case NODE_SET:
  case NODE_DIFFERENCE: expand_set(model, node, scope, into); break;
  case NODE_NAME: expand_name(model, node, scope, into); break;
  case NODE_RANGE:
    fsp_evaluate_range(model, node, scope, &low, &high);
    expand_range(model, low, high, scope, into);
    break;
  case NODE_BINDING:
    expand_into(model, node->left, scope, into);
    for (guint i = start; i < into->len; i++) {
      Expansion *item = &g_array_index(into, Expansion, i);
      item->scope = fsp_scope_bind(model, item->scope, node->text, fsp_value_of_label(item->text));
    }
    break;
  default: add(into, fsp_value_text(model, fsp_evaluate(model, node, scope)), scope);
  }
}

GArray *fsp_expand(FspModel *model, const Node *label, const Scope *scope) {
  GArray *expansions = new_expansions();
  if (label)
    expand_into(model, label, scope, expansions);
  else
    add(expansions, "", scope);
  if (model->error) g_array_set_size(expansions, 0);
  return expansions;
}

Label fsp_intern(FspModel *model, const char *text, const Node *origin) {
  const Label label = labels_intern(model->labels, text);
  if (!g_hash_table_contains(model->written, GUINT_TO_POINTER(label)))
    g_hash_table_insert(model->written, GUINT_TO_POINTER(label), (void *)origin);
  return label;
}

Alphabet *fsp_expand_alphabet(FspModel *model, const Node *label, const Scope *scope) {
  Alphabet *alphabet = alphabet_new();
  if (!label) return alphabet;
  g_autoptr(GArray) members = fsp_expand(model, label, scope);
  FOR_EACH_EXPANSION(member, members) alphabet_add(alphabet, fsp_intern(model, member->text, label));
  return alphabet;
}
