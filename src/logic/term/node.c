/* The table in which each term is stored once. */
#include "logic/term/node.h"
#include "logic/rewrite/rewrite.h"

Terms *terms_new(void) {
  Terms *terms = g_new0(Terms, 1);
  terms->chunks = g_new0(Node *, 1 << (TERM_ID_BITS - CHUNK_BITS));
  terms->chunks[0] = g_new0(Node, 1 << CHUNK_BITS);
  terms->count = 1;
  terms->slot_count = 1024;
  terms->slots = g_new0(uint64_t, terms->slot_count);
  terms->arena = arena_new();
  terms->names = g_ptr_array_new();
  terms->blobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  terms->blob_numbers = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  terms->arrays = g_array_new(false, true, sizeof(ArrayDeclaration));
  g_array_set_size(terms->arrays, 1);
  terms->rewriter = rewriter_new(terms->arena);
  return terms;
}

void terms_free(Terms *terms) {
  if (!terms) return;
  for (uint32_t i = 0; i <= (terms->count - 1) >> CHUNK_BITS; i++) g_free(terms->chunks[i]);
  g_free(terms->chunks);
  g_free(terms->slots);
  g_ptr_array_unref(terms->names);
  g_hash_table_unref(terms->blob_numbers);
  g_ptr_array_unref(terms->blobs);
  g_array_unref(terms->arrays);
  id_map_clear(&terms->placeholders);
  id_map_clear(&terms->binders);
  arena_free(terms->arena);
  g_free(terms);
}

uint32_t node_hash(const Node *shape) {
  const uint64_t words[] = {shape->operation | (uint64_t)shape->width << 8,
                            shape->operands[0].id | (uint64_t)shape->operands[1].id << 32,
                            shape->operands[2].id | (uint64_t)shape->detail << 32,
                            shape->operation == OP_CONSTANT ? shape->facts.ones : 0};
  uint64_t hash = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    hash = (hash ^ hash >> 29 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
  return (uint32_t)(hash >> 32);
}

static bool node_same_shape(const Node *a, const Node *b) {
  return a->operation == b->operation && a->width == b->width && a->detail == b->detail &&
         !memcmp(a->operands, b->operands, sizeof a->operands) &&
         (a->operation != OP_CONSTANT || a->facts.ones == b->facts.ones);
}

Term node_find(const Terms *terms, const Node *shape) {
  const uint32_t hash = node_hash(shape);
  for (size_t i = hash;; i++) {
    const uint64_t slot = terms->slots[i & (terms->slot_count - 1)];
    const Term term = {(uint32_t)slot};
    if (!slot || (slot >> 32 == hash && node_same_shape(node_of(terms, term), shape))) return term;
  }
}

static void occupy(uint64_t *slots, size_t count, uint64_t slot) {
  size_t i = slot >> 32;
  while (slots[i & (count - 1)]) i++;
  slots[i & (count - 1)] = slot;
}

static void grow_slots(Terms *terms) {
  uint64_t *slots = g_new0(uint64_t, 2 * terms->slot_count);
  for (size_t i = 0; i < terms->slot_count; i++)
    if (terms->slots[i]) occupy(slots, 2 * terms->slot_count, terms->slots[i]);
  g_free(terms->slots);
  terms->slots = slots;
  terms->slot_count *= 2;
}

static void summarise(const Terms *terms, Node *node) {
  const Operation operation = node->operation;
  node->contents = (operation == OP_READ ? HAS_READ : 0) | (operation == OP_TABLE ? HAS_TABLE : 0) |
                   (operation == OP_FIRST ? HAS_BINDER : 0) |
                   (operation_is_float(operation) ? HAS_FLOAT : 0) | (node->width > 64 ? HAS_WIDE : 0);
  node->support = operation == OP_VARIABLE || operation == OP_READ ? UINT64_C(1) << node->detail % 64 : 0;
  for (unsigned i = 0; i < node->arity; i++) {
    node->contents |= node_operand(terms, node, i)->contents;
    node->support |= node_operand(terms, node, i)->support;
  }
}

Term node_add(Terms *terms, const Node *node) {
  if (terms->count >> TERM_ID_BITS) g_error("more than 2^%d terms", TERM_ID_BITS);
  const Term term = {terms->count++};
  Node **chunk = &terms->chunks[term.id >> CHUNK_BITS];
  if (!*chunk) *chunk = g_new(Node, 1 << CHUNK_BITS);
  Node *stored = &(*chunk)[term.id & ((1 << CHUNK_BITS) - 1)];
  *stored = *node;
  summarise(terms, stored);
  if (2 * (size_t)terms->count > terms->slot_count) grow_slots(terms);
  occupy(terms->slots, terms->slot_count, (uint64_t)node_hash(stored) << 32 | term.id);
  return term;
}

Term node_keep(Terms *terms, Node shape) {
  const Term known = node_find(terms, &shape);
  if (known.id) return known;
  shape.facts = node_facts(terms, &shape);
  return node_add(terms, &shape);
}

uint32_t terms_intern(Terms *terms, const void *data, size_t size) {
  g_autoptr(GBytes) key = g_bytes_new_static(data, size);
  void *number;
  if (g_hash_table_lookup_extended(terms->blob_numbers, key, NULL, &number)) return GPOINTER_TO_UINT(number);
  GBytes *copy = g_bytes_new(data, size);
  g_hash_table_insert(terms->blob_numbers, copy, GUINT_TO_POINTER(terms->blobs->len));
  g_ptr_array_add(terms->blobs, copy);
  return terms->blobs->len - 1;
}

Table node_table(const Terms *terms, const Node *table) {
  size_t size;
  const uint64_t *entries = g_bytes_get_data(terms->blobs->pdata[table->detail], &size);
  return (Table){entries, size / sizeof *entries};
}

mpz_srcptr node_number(const Terms *terms, const Node *constant, mpz_t view) {
  const Table limbs = constant->detail ? node_table(terms, &(Node){.detail = constant->detail - 1})
                                       : (Table){&constant->facts.ones, 1};
  return mpz_roinit_n(view, limbs.entries, (mp_size_t)limbs.count);
}
