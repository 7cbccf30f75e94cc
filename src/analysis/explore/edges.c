#include "analysis/explore/edges.h"
#include "binary/image/debug.h"
#include <string.h>

static void clear_territory(void *territory) { g_free(((Territory *)territory)->block_sizes); }

Edges *edges_new(void) {
  Edges *edges = g_new0(Edges, 1);
  edges->territories = g_array_new(false, false, sizeof(Territory));
  g_array_set_clear_func(edges->territories, clear_territory);
  return edges;
}

void edges_free(Edges *edges) {
  if (edges) g_array_unref(edges->territories);
  g_free(edges);
}

static Territory *territory_at(const Edges *edges, uint64_t address) {
  Territory *territory = (Territory *)edges->territories->data;
  for (guint i = edges->territories->len; i; i--, territory++)
    if (address - territory->start < territory->size) return territory;
  return NULL;
}

bool edges_covers(const Edges *edges, uint64_t address) { return territory_at(edges, address); }

void edges_cover(Edges *edges, const Module *module) {
  const GArray *segments = module->image->segments;
  for (guint i = 0; i < segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(segments, GElf_Phdr, i);
    const uint64_t start = module->bias + segment->p_vaddr;
    if (!(segment->p_flags & PF_X) || edges_covers(edges, start)) continue;
    const Territory territory = {start, segment->p_filesz, g_new0(uint16_t, segment->p_filesz)};
    g_array_append_val(edges->territories, territory);
  }
}

void edges_begin_run(Edges *edges) {
  for (size_t i = 0; i < edges->touched_count; i++) edges->counts[edges->touched[i]] = 0;
  edges->touched_count = edges->previous = edges->depth = 0;
  edges->block = NULL;
}

static uint32_t slot_of(uint64_t from, uint64_t to) {
  return (uint32_t)((from * UINT64_C(0x9e3779b97f4a7c15) + to * UINT64_C(0xc2b2ae3d27d4eb4f)) >> 40) %
         EDGE_SLOTS;
}

uint64_t edges_caller(const Edges *edges, size_t position) {
  return position < MIN(edges->depth, CALL_DEPTH) ? edges->returns[(edges->depth - 1 - position) % CALL_DEPTH]
                                                  : 0;
}

/* A model may have returned in a callee's place, and a return may pass frames that longjmp left. */
static void follow_calls(Edges *edges, const Block *from, uint64_t to) {
  const Jump jump = from->steps[from->step_count - 1].detail;
  if (jump == JUMP_CALL) edges->returns[edges->depth++ % CALL_DEPTH] = from->address + from->size;
  const size_t reach = jump == JUMP_RETURN ? MIN(edges->depth, CALL_DEPTH) : 1;
  for (size_t position = 0; position < reach; position++) {
    if (edges_caller(edges, position) != to) continue;
    edges->depth -= position + 1;
    return;
  }
}

static void mark_block(Edges *edges, const Territory *territory, uint64_t address, uint16_t size) {
  uint16_t *known = &territory->block_sizes[address - territory->start];
  edges->block_count += !*known;
  *known = size;
}

void edges_arrive(Edges *edges, uint64_t address) {
  if (edges->block) follow_calls(edges, edges->block, address);
}

void edges_enter(Edges *edges, const Block *block) {
  edges_arrive(edges, block->address);
  edges->block = block;
  const Territory *territory = territory_at(edges, block->address);
  if (!territory) return;
  const uint32_t slot = slot_of(edges->previous, block->address);
  if (!edges->counts[slot]) edges->touched[edges->touched_count++] = slot;
  edges->counts[slot] += edges->counts[slot] < UINT8_MAX;
  edges->previous = block->address;
  if (edges->depth <= edges->outer_depth) {
    edges->outer_block =
        edges->depth < edges->outer_depth ? block->address : MIN(edges->outer_block, block->address);
    edges->outer_depth = edges->depth;
  }
  mark_block(edges, territory, block->address, MAX(block->size, 1));
}

/* AFL's classes: 1, 2, 3, and from 4, 8, 16, 32 and 128. */
static uint8_t class_of(uint8_t count) {
  return (uint8_t)(1U << (count < 4 ? count - 1U : count < 32 ? g_bit_storage(count) : count < 128 ? 6 : 7));
}

Novelty edges_novelty(const Edges *edges, KnownEdges *known, bool learn) {
  Novelty novelty = NOVELTY_NONE;
  for (size_t i = 0; i < edges->touched_count; i++) {
    uint8_t *classes = &known->classes[edges->touched[i]];
    const uint8_t class = class_of(edges->counts[edges->touched[i]]);
    if (*classes & class) continue;
    novelty = MAX(novelty, *classes ? NOVELTY_COUNT : NOVELTY_EDGE);
    if (learn) *classes |= class;
  }
  return novelty;
}

size_t edges_count_unknown(const Edges *edges, const KnownEdges *known) {
  size_t count = 0;
  for (size_t i = 0; i < edges->touched_count; i++) count += !known->classes[edges->touched[i]];
  return count;
}

bool edges_lead_to(const Edges *edges, const KnownEdges *known, uint64_t address) {
  return known->classes[slot_of(edges->previous, address)];
}

json_t *edges_blocks(const Edges *edges) {
  json_t *blocks = json_array();
  for (guint i = 0; i < edges->territories->len; i++) {
    const Territory *territory = &g_array_index(edges->territories, Territory, i);
    for (uint64_t offset = 0; offset < territory->size; offset++)
      if (territory->block_sizes[offset])
        json_array_append_new(blocks, json_pack("[Ii]", (json_int_t)territory->start + (json_int_t)offset,
                                                territory->block_sizes[offset]));
  }
  return blocks;
}

void edges_add_blocks(Edges *edges, const json_t *blocks) {
  for (size_t i = 0; i < json_array_size(blocks); i++) {
    json_int_t address;
    int size;
    const Territory *territory = json_unpack(json_array_get(blocks, i), "[Ii]", &address, &size)
                                     ? NULL
                                     : territory_at(edges, (uint64_t)address);
    if (territory) mark_block(edges, territory, (uint64_t)address, (uint16_t)size);
  }
}

typedef struct {
  const Territory *territory;
  const Module *module;
  const bool *has_run; /* for each byte of the territory */
  GTree *files;        /* from paths to trees from line numbers to whether they ran */
} LineCounter;

static int compare_numbers(const void *a, const void *b) { return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b); }
static int compare_paths(const void *a, const void *b, G_GNUC_UNUSED void *context) { return strcmp(a, b); }

static void count_line(void *context, Place place, uint64_t start, uint64_t end) {
  const LineCounter *counter = context;
  const uint64_t offset = counter->module->bias + start - counter->territory->start;
  if (offset >= counter->territory->size || strchr(place.file, '\n')) return;
  GTree *lines = g_tree_lookup(counter->files, place.file);
  if (!lines) g_tree_insert(counter->files, (char *)place.file, lines = g_tree_new(compare_numbers));
  const bool ran =
      memchr(counter->has_run + offset, true, MIN(end - start, counter->territory->size - offset));
  if (ran || !g_tree_lookup(lines, GUINT_TO_POINTER(place.line)))
    g_tree_insert(lines, GUINT_TO_POINTER(place.line), GINT_TO_POINTER(ran));
}

static gboolean write_file(void *path, void *lines, void *text) {
  g_string_append_printf(text, "SF:%s\n", (const char *)path);
  int hit = 0;
  for (GTreeNode *line = g_tree_node_first(lines); line; line = g_tree_node_next(line)) {
    const int ran = GPOINTER_TO_INT(g_tree_node_value(line));
    g_string_append_printf(text, "DA:%d,%d\n", GPOINTER_TO_INT(g_tree_node_key(line)), ran);
    hit += ran;
  }
  g_string_append_printf(text, "LF:%d\nLH:%d\nend_of_record\n", g_tree_nnodes(lines), hit);
  return false;
}

char *edges_lcov(const Edges *edges, const GPtrArray *modules) {
  g_autoptr(GTree) files = g_tree_new_full(compare_paths, NULL, NULL, (GDestroyNotify)g_tree_unref);
  for (guint i = 0; i < edges->territories->len; i++) {
    const Territory *territory = &g_array_index(edges->territories, Territory, i);
    const Module *module = modules_at(modules, territory->start);
    const uint64_t thumb_bit = module->image->arch->processor == PROCESSOR_ARM;
    g_autofree bool *has_run = g_new0(bool, territory->size);
    for (uint64_t offset = 0; offset < territory->size; offset++)
      memset(has_run + (offset & ~thumb_bit), true,
             MIN(territory->block_sizes[offset], territory->size - offset));
    debug_lines(module->image, count_line, &(LineCounter){territory, module, has_run, files});
  }
  GString *text = g_string_new(NULL);
  g_tree_foreach(files, write_file, text);
  return g_string_free(text, !text->len);
}
