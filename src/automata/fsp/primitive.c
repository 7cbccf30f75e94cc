/* Compiles a primitive process. As in LTSA, every local process is compiled, reachable or not, so that all of
 * their actions are in the alphabet, and each label of an action prefix gets a continuation of its own. */
#include "automata/fsp/compiler_private.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"

enum { STOP_STATE, END_STATE };

/* A state is another name for `alias`, unless that is STATE_NONE. */
typedef struct {
  const Node *body; /* what defines it; NULL for a state that a sequence copied */
  const Scope *scope;
  LtsState alias;
  bool visiting;
} Pending;

typedef struct {
  FspModel *model;
  const Definition *definition;
  GHashTable *locals; /* from a name with its indices to the state */
  GArray *states;     /* of Pending */
  LtsBuilder builder;
  Alphabet *alphabet;
} Primitive;

static Pending *pending(const Primitive *primitive, LtsState state) {
  return &g_array_index(primitive->states, Pending, state);
}

static LtsState add_state(Primitive *primitive, const Node *body, const Scope *scope) {
  const Pending state = {body, scope, STATE_NONE, false};
  g_array_append_val(primitive->states, state);
  return primitive->states->len - 1;
}

static bool may_continue(const Primitive *primitive) {
  if (MAX(primitive->states->len, primitive->builder.edges.count / 3) > PROCESS_LIMIT)
    fsp_fail(primitive->model, primitive->definition->place, "%s has more than %d states or transitions",
             primitive->definition->name, PROCESS_LIMIT);
  return fsp_spend(primitive->model, 4);
}

static void declare_locals(Primitive *primitive, const Scope *parameters) {
  FspModel *model = primitive->model;
  for (const Node *local = primitive->definition->body; local && may_continue(primitive);
       local = local->next) {
    g_autoptr(GArray) instances = fsp_expand(model, local->left, parameters);
    FOR_EACH_EXPANSION(instance, instances) {
      const char *name = fsp_label_join(model, local->text, instance->text);
      const LtsState state = add_state(primitive, local->right, instance->scope);
      if (!g_hash_table_insert(primitive->locals, (void *)name, GUINT_TO_POINTER(state)))
        fsp_fail(model, local->place, "the local process %s is defined twice", name);
    }
  }
}

static LtsState find_local(Primitive *primitive, const Node *local, const Scope *scope) {
  FspModel *model = primitive->model;
  g_autoptr(GArray) indices = fsp_expand(model, local->left, scope);
  if (indices->len != 1)
    fsp_fail(model, local->place, "an index of %s must have one value here", local->text);
  if (model->error) return STATE_ERROR;
  const char *name = fsp_label_join(model, local->text, g_array_index(indices, Expansion, 0).text);
  void *state;
  if (g_hash_table_lookup_extended(primitive->locals, name, NULL, &state)) return GPOINTER_TO_UINT(state);
  if (g_str_equal(name, "STOP")) return STOP_STATE;
  if (g_str_equal(name, "END")) return END_STATE;
  if (!g_str_equal(name, "ERROR")) fsp_warn(model, local, "%s is not defined, so it is ERROR", name);
  return STATE_ERROR;
}

static const Node *decide(FspModel *model, const Node *body, const Scope *scope) {
  while (body && body->kind == NODE_CONDITIONAL)
    body = fsp_evaluate_integer(model, body->condition, scope) ? body->left : body->right;
  return body;
}

/* The state that behaves as `body`. A new one is defined later. */
static LtsState state_for(Primitive *primitive, const Node *body, const Scope *scope) {
  body = decide(primitive->model, body, scope);
  if (!body) return STOP_STATE;
  return body->kind == NODE_LOCAL ? find_local(primitive, body, scope) : add_state(primitive, body, scope);
}

static void add_prefix(Primitive *primitive, LtsState source, const Node *prefix, const Scope *scope) {
  g_autoptr(GArray) actions = fsp_expand(primitive->model, prefix->left, scope);
  FOR_EACH_EXPANSION(action, actions) {
    if (!may_continue(primitive)) return;
    const Label label = fsp_intern(primitive->model, action->text, prefix);
    lts_add_edge(&primitive->builder, source, label, state_for(primitive, prefix->right, action->scope));
  }
}

/* Copies the first process of a sequence, with the rest in the place of its END. Returns the copy's start. */
static LtsState add_sequence(Primitive *primitive, const Node *sequence, const Scope *scope) {
  g_autoptr(Lts) first = fsp_compile_call(primitive->model, sequence->left, scope);
  if (!first) return STATE_ERROR;
  alphabet_add_all(primitive->alphabet, first->alphabet);
  const LtsState rest = state_for(primitive, sequence->right, scope);
  g_autofree LtsState *copy = g_new(LtsState, first->states);
  for (LtsState state = 0; state < first->states; state++) {
    const bool is_end = lts_has_ended(first, state) && first->first[state] == first->first[state + 1];
    copy[state] = is_end ? rest : add_state(primitive, NULL, NULL);
  }
  for (LtsState state = 0; state < first->states; state++) {
    FOR_EACH_EDGE (edge, first, state) {
      lts_add_edge(&primitive->builder, copy[state], edge->label,
                   edge->target == STATE_ERROR ? STATE_ERROR : copy[edge->target]);
    }
    /* A composite can be at END while a part that cannot end still has silent steps. */
    if (lts_has_ended(first, state) && copy[state] != rest)
      lts_add_edge(&primitive->builder, copy[state], LABEL_TAU, rest);
  }
  return first->initial == STATE_ERROR ? STATE_ERROR : copy[first->initial];
}

static void define_state(Primitive *primitive, LtsState state) {
  const Scope *scope = pending(primitive, state)->scope;
  const Node *body = decide(primitive->model, pending(primitive, state)->body, scope);
  if (body && body->kind == NODE_PREFIX) {
    add_prefix(primitive, state, body, scope);
  } else if (body && body->kind == NODE_CHOICE) {
    for (const Node *branch = body->left; branch; branch = branch->next)
      if (!branch->condition || fsp_evaluate_integer(primitive->model, branch->condition, scope))
        add_prefix(primitive, state, branch->left, scope);
  } else {
    const LtsState alias = body && body->kind == NODE_SEQUENCE ? add_sequence(primitive, body, scope)
                                                               : state_for(primitive, body, scope);
    pending(primitive, state)->alias = alias;
  }
}

static bool is_alias(const Primitive *primitive, LtsState state) {
  return state != STATE_ERROR && pending(primitive, state)->alias != STATE_NONE;
}

/* Follows aliases to their end, and points them all there. */
static LtsState resolve(Primitive *primitive, LtsState start) {
  LtsState end = start;
  for (; is_alias(primitive, end); end = pending(primitive, end)->alias) {
    if (pending(primitive, end)->visiting) {
      fsp_fail(primitive->model, pending(primitive, end)->body->place,
               "unguarded recursion: this leads back to itself without an action");
      return STATE_ERROR;
    }
    pending(primitive, end)->visiting = true;
  }
  while (is_alias(primitive, start)) {
    Pending *link = pending(primitive, start);
    start = link->alias;
    link->alias = end;
    link->visiting = false;
  }
  return end;
}

static Lts *build(Primitive *primitive, const Scope *parameters) {
  add_state(primitive, NULL, NULL);
  lts_add_end(&primitive->builder, add_state(primitive, NULL, NULL));
  const LtsState initial = primitive->states->len;
  declare_locals(primitive, parameters);
  for (LtsState state = initial; state < primitive->states->len && may_continue(primitive); state++)
    if (pending(primitive, state)->body) define_state(primitive, state);
  for (LtsState state = initial; state < primitive->states->len && !primitive->model->error; state++)
    resolve(primitive, state);
  if (primitive->model->error) return NULL;
  Numbers *edges = &primitive->builder.edges;
  for (size_t i = 2; i < edges->count; i += 3) edges->items[i] = resolve(primitive, edges->items[i]);
  primitive->builder.states = primitive->states->len;
  g_autoptr(Lts) whole = lts_build(&primitive->builder, resolve(primitive, initial), primitive->alphabet);
  return lts_reachable(whole);
}

Lts *fsp_apply_keywords(FspModel *model, const Definition *definition, Lts *lts) {
  if (lts && definition->is_property && !definition->is_deterministic && !lts_is_deterministic(lts))
    fsp_warn(model, definition->body, "the property %s is not deterministic, so it stands for its traces",
             definition->name);
  if (lts && (definition->is_deterministic || (definition->is_property && !lts_is_deterministic(lts))))
    lts_replace(&lts, lts_minimise(lts, EQUIVALENCE_TRACE, model->effort));
  if (lts && definition->is_property) {
    const size_t edges = lts->states * alphabet_size(lts->alphabet);
    if (edges > PROCESS_LIMIT) effort_may_allocate(model->effort, edges * 4 * sizeof(Edge));
    lts_replace(&lts, fsp_spend(model, edges) ? lts_complete(lts, STATE_ERROR) : NULL);
  }
  if (lts && definition->is_minimal) lts_replace(&lts, lts_minimise(lts, EQUIVALENCE_WEAK, model->effort));
  if (!fsp_spend(model, 1)) lts_replace(&lts, NULL);
  return lts;
}

Lts *fsp_compile_primitive(FspModel *model, const Definition *definition, const Scope *parameters) {
  g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) states = g_array_new(false, false, sizeof(Pending));
  g_autoptr(Alphabet) alphabet = fsp_expand_alphabet(model, definition->extension, parameters);
  Primitive primitive = {model, definition, locals, states, .alphabet = alphabet};
  Lts *lts = build(&primitive, parameters);
  lts_builder_clear(&primitive.builder);
  if (lts && definition->relabelling) {
    g_autoptr(GHashTable) relabelling = relabelling_new(model, definition->relabelling, parameters);
    lts_replace(&lts, fsp_relabel(model, lts, relabelling));
  }
  if (lts && definition->hiding) {
    g_autoptr(Alphabet) visible = fsp_select_labels(model, definition->hiding, parameters, lts->alphabet,
                                                    definition->hiding_is_interface);
    lts_replace(&lts, lts_expose(lts, visible));
  }
  return fsp_apply_keywords(model, definition, lts);
}
