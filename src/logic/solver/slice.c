#include "logic/solver/slice_private.h"

#define TANGLED UINT64_MAX
enum { ARRAY_KEY = 1U << TERM_ID_BITS };

/* The variables and reads of a term, leaving out what occurs only in addresses. */
typedef struct {
  size_t count;
  const Term *terms;
} Unknowns;

typedef struct {
  const Terms *terms;
  GArray *found;
} Collection;

static bool collect(void *context, Term term) {
  Collection *collection = context;
  const Operation operation = term_operation(collection->terms, term);
  if (operation == OP_VARIABLE || operation == OP_READ) g_array_append_val(collection->found, term);
  return operation != OP_READ;
}

static const Unknowns *unknowns_of(Slicer *slicer, Term term) {
  const uint64_t known = id_map_get(&slicer->unknowns, term.id);
  if (known) return (const Unknowns *)(uintptr_t)known;
  g_autoptr(GArray) found = g_array_sized_new(false, false, sizeof(Term), 8);
  term_visit(slicer->terms, term, collect, &(Collection){slicer->terms, found});
  Unknowns *unknowns = ARENA_NEW(slicer->arena, Unknowns, 1);
  *unknowns = (Unknowns){found->len, arena_copy(slicer->arena, found->data, found->len * sizeof(Term))};
  id_map_put(&slicer->unknowns, term.id, (uintptr_t)unknowns);
  return unknowns;
}

static Term base_of(Terms *terms, const Node *read) {
  uint64_t offset;
  return term_split_offset(terms, read->operands[0], &offset);
}

static bool is_tangled(const Slices *slices, uint32_t array) {
  return id_map_get(&slices->bases, array) == TANGLED;
}

static Term take_last(GArray *pending) {
  const Term last = g_array_index(pending, Term, pending->len - 1);
  g_array_set_size(pending, pending->len - 1);
  return last;
}

static void note_bases(Slices *slices, Term constraint, IdMap *seen, GArray *pending) {
  Terms *terms = slices->slicer->terms;
  const unsigned contents = node_of(terms, constraint)->contents;
  if (!(contents & HAS_READ)) return;
  for (g_array_append_val(pending, constraint); pending->len;) {
    const Unknowns *unknowns = unknowns_of(slices->slicer, take_last(pending));
    for (size_t i = 0; i < unknowns->count; i++) {
      const Node *read = node_of(terms, unknowns->terms[i]);
      if (read->operation != OP_READ) continue;
      const Term base = base_of(terms, read);
      const uint64_t *earlier = id_map_find(&slices->bases, read->detail);
      const bool tangles = contents & HAS_BINDER || (earlier && *earlier != base.id);
      id_map_put(&slices->bases, read->detail, tangles ? TANGLED : base.id);
      if (node_of(terms, base)->contents & HAS_READ && id_map_put(seen, base.id, 0))
        g_array_append_val(pending, base);
    }
  }
}

uint32_t slices_group(const Slices *slices, size_t constraint) {
  uint32_t *leaders = slices->leaders, i = (uint32_t)constraint;
  for (; leaders[i] != i; i = leaders[i]) leaders[i] = leaders[leaders[i]];
  return i;
}

/* Returns whether no constraint had the unknown yet. */
static bool claim(Slices *slices, uint32_t key, uint32_t constraint) {
  const uint64_t *owner = id_map_find(&slices->owners, key);
  if (!owner) return id_map_put(&slices->owners, key, constraint);
  slices->leaders[slices_group(slices, constraint)] = slices_group(slices, *owner);
  return false;
}

static void link_constraint(Slices *slices, uint32_t constraint, GArray *pending) {
  Terms *terms = slices->slicer->terms;
  for (Term next = g_array_index(slices->constraints, Term, constraint); next.id;
       next = pending->len ? take_last(pending) : NO_TERM) {
    const Unknowns *unknowns = unknowns_of(slices->slicer, next);
    for (size_t i = 0; i < unknowns->count; i++) {
      const Node *node = node_of(terms, unknowns->terms[i]);
      if (!claim(slices, unknowns->terms[i].id, constraint)) continue;
      if (node->operation != OP_READ || !is_tangled(slices, node->detail)) continue;
      claim(slices, ARRAY_KEY | node->detail, constraint);
      const Term base = base_of(terms, node);
      if (base.id) g_array_append_val(pending, base);
    }
  }
}

Slices slices_find(Slicer *slicer, const GArray *constraints, size_t joined) {
  Slices slices = {
      .slicer = slicer, .constraints = constraints, .leaders = g_new(uint32_t, constraints->len)};
  g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Term));
  g_auto(IdMap) seen = {0};
  for (uint32_t i = 0; i < constraints->len; i++) {
    slices.leaders[i] = (uint32_t)MIN(i, joined);
    note_bases(&slices, g_array_index(constraints, Term, i), &seen, pending);
  }
  for (uint32_t i = 0; i < constraints->len; i++) link_constraint(&slices, i, pending);
  return slices;
}

void slices_clear(Slices *slices) {
  g_free(slices->leaders);
  id_map_clear(&slices->bases);
  id_map_clear(&slices->owners);
}

static int compare_ids(const void *a, const void *b) {
  return (int)((const IdEntry *)a)->id - (int)((const IdEntry *)b)->id;
}

void slices_combine(const Slices *slices, const Model *const *models, Model *whole) {
  const Terms *terms = slices->slicer->terms;
  g_autoptr(GArray) reads = g_array_new(false, false, sizeof(IdEntry));
  for (uint32_t i = 0; i < slices->owners.capacity; i++) {
    const IdEntry owned = slices->owners.entries[i];
    const Model *part = owned.id ? models[slices_group(slices, owned.value)] : NULL;
    const Term term = {owned.id};
    if (!part) continue;
    if (owned.id & ARRAY_KEY) {
      model_copy_array(whole, part, (Array){owned.id & ~ARRAY_KEY});
    } else if (term_operation(terms, term) == OP_VARIABLE) {
      model_copy_variable(whole, part, term);
    } else if (!is_tangled(slices, term_array(terms, term).id)) {
      const IdEntry read = {term.id, model_word(part, term)};
      g_array_append_val(reads, read);
    }
  }
  /* An address may rest on older reads. */
  g_array_sort(reads, compare_ids);
  for (size_t i = 0; i < reads->len; i++) {
    const IdEntry read = g_array_index(reads, IdEntry, i);
    const Node *node = node_of(terms, (Term){read.id});
    model_set_byte(whole, (Array){node->detail}, model_word(whole, node->operands[0]), (uint8_t)read.value);
  }
}
