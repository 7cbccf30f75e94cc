/* The globals that a part uses, each at a place that is the same however its file was loaded. */
#include "analysis/check/footprints.h"
#include "analysis/system/private.h"
#include "binary/linux/setup_heap.h"
#include "binary/linux/target.h"
#include <string.h>
#include <sys/stat.h>

typedef struct {
  const Unit *unit;
  Subject *subject;
  json_t *usages;
} Surveyor;

static bool defines(Image *image, const char *name) {
  for (size_t i = 0; i < image->members->len; i++)
    if (defines(image->members->pdata[i], name)) return true;
  return image->kind != IMAGE_ARCHIVE && image_find(image, name, NULL);
}

/* Of the files that the linker joined, the one that a symbol came from; NULL if it is none of the user's. */
static const char *origin_of(const Surveyor *surveyor, const char *name) {
  Process *process = surveyor->subject->process;
  if (defines(process_file(process), name)) return surveyor->unit->binary;
  for (const char *const *link = surveyor->unit->options.links; *link; link++) {
    g_autoptr(Image) image = image_open(*link, NULL);
    if (image && defines(image, name)) return *link;
  }
  return process_setup(process) && defines(process_setup(process), name) ? surveyor->unit->options.setup
                                                                         : NULL;
}

/* NULL for the linker's output, which is no file of the user's. */
static char *file_of(const Surveyor *surveyor, const Image *image) {
  const Process *process = surveyor->subject->process;
  const ImageKind kind = process_file(process)->kind;
  if (image == process_image(process))
    return kind == IMAGE_LIBRARY || kind == IMAGE_EXECUTABLE ? g_strdup(surveyor->unit->binary) : NULL;
  const char *sysroot = target_sysroot(image->arch, surveyor->unit->options.sysroot);
  g_autofree char *rooted = sysroot ? g_build_filename(sysroot, image->path, NULL) : NULL;
  if (rooted && g_file_test(rooted, G_FILE_TEST_IS_REGULAR)) return g_steal_pointer(&rooted);
  return g_file_test(image->path, G_FILE_TEST_IS_REGULAR) ? g_strdup(image->path) : NULL;
}

/* An offset in a library, in a symbol that the linker placed, or in thread-local storage. The heap has none
 * of these. It cuts the extent short where that place ends. */
static json_t *place_of(const Surveyor *surveyor, Extent *extent, const char *name) {
  Process *process = surveyor->subject->process;
  uint64_t offset;
  const Image *image = process_image_at(process, extent->start, &offset);
  g_autofree char *file = image ? file_of(surveyor, image) : NULL;
  if (file) return json_pack("{s:o, s:I}", "file", result_text("%s", file), "offset", (json_int_t)offset);
  Symbol symbol, first;
  if (process_symbol_at(process, extent->start, &symbol) && symbol.address + symbol.size > extent->start &&
      process_symbol(process, symbol.name, &first) && first.address == symbol.address) {
    const char *origin = origin_of(surveyor, symbol.name);
    extent->end = MIN(extent->end, symbol.address + symbol.size);
    return json_pack("{s:o*, s:o, s:I}", "file", origin ? result_text("%s", origin) : NULL, "symbol",
                     result_text("%s", symbol.name), "offset", (json_int_t)(extent->start - symbol.address));
  }
  if (image || g_str_has_prefix(name, "0x") || setup_heap_block(process_setup_heap(process), extent->start))
    return json_object();
  const char *plus = strrchr(name, '+');
  return json_pack("{s:o, s:I}", "symbol", result_text("%.*s", (int)(plus ? plus - name : INT_MAX), name),
                   "offset", (json_int_t)(plus ? g_ascii_strtoull(plus + 1, NULL, 16) : 0));
}

static void add_value(json_t *usage, const Machine *machine, Extent extent) {
  uint8_t bytes[LARGEST_WINDOW];
  const size_t size = extent.end - extent.start, word = machine->arch->word_size;
  if (size > sizeof bytes || !memory_read(machine->memory, extent.start, bytes, size)) return;
  g_autofree char *text = g_base64_encode(bytes, size);
  json_object_set_new(usage, "value", json_string(text));
  for (size_t at = 0; at + word <= size; at += word) {
    uint64_t address = 0;
    memcpy(&address, bytes + at, word);
    if (address >= PAGE_BYTES && memory_mapping(machine->memory, address))
      json_object_set_new(usage, "holds_address", json_true());
  }
}

/* `global` is NULL, or the contract's name for it. */
static void add_usage(const Surveyor *surveyor, Extent whole, bool is_write, const char *global) {
  Process *process = surveyor->subject->process;
  for (Extent piece = whole; piece.start < whole.end; piece = (Extent){piece.end, whole.end}) {
    g_autofree char *name = process_describe(process, piece.start);
    json_t *usage = place_of(surveyor, &piece, name);
    json_object_update_new(usage, json_pack("{s:o, s:s*, s:I, s:I, s:b}", "name", result_text("%s", name),
                                            "global", global, "address", (json_int_t)piece.start, "size",
                                            (json_int_t)(piece.end - piece.start), "writes", is_write));
    add_value(usage, process_machine(process), piece);
    json_array_append_new(surveyor->usages, usage);
    global = NULL;
  }
}

json_t *usages_describe(const Unit *unit, Subject *subject, const Contract *contract, const json_t *result) {
  const Surveyor surveyor = {unit, subject, json_array()};
  Extent extent;
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++)
    if (subject_global(subject, global, &extent) && !extents_find(subject->devices, extent.start))
      add_usage(&surveyor, extent, false, global->name);
  for (size_t i = 0; i < json_array_size(globals_in(result, "read")); i++)
    add_usage(&surveyor, global_extent(json_array_get(globals_in(result, "read"), i)), false, NULL);
  for (size_t i = 0; i < json_array_size(globals_in(result, "written")); i++)
    add_usage(&surveyor, global_extent(json_array_get(globals_in(result, "written"), i)), true, NULL);
  return surveyor.usages;
}

const char *file_identity(Arena *arena, const char *path) {
  struct stat status;
  return stat(path, &status)
             ? path
             : arena_printf(arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static const char *load_identity(Arena *arena, const Unit *unit) {
  g_autofree char *links = g_strjoinv("\n", (char **)unit->options.links);
  return arena_printf(arena, "%s\n%s\n%s", file_identity(arena, unit->binary),
                      unit->options.setup ? unit->options.setup : "", links);
}

static uint64_t number_in(const json_t *usage, const char *member) {
  return (uint64_t)json_integer_value(json_object_get(usage, member));
}

static const char *kept(Arena *arena, const char *text) { return text ? arena_string(arena, text) : NULL; }

GArray *usages_read(Arena *arena, const Unit *unit, const json_t *described) {
  GArray *usages = arena_array(arena, sizeof(Usage));
  for (size_t i = 0; i < json_array_size(described); i++) {
    const json_t *item = json_array_get(described, i);
    const char *file = result_string(item, "file"), *symbol = result_string(item, "symbol"),
               *value = result_string(item, "value");
    gsize size;
    const Usage usage = {.name = kept(arena, result_string(item, "name")),
                         .global = kept(arena, result_string(item, "global")),
                         .home = file || symbol
                                     ? arena_printf(arena, "%s %s", file ? file_identity(arena, file) : "",
                                                    symbol ? symbol : "")
                                     : load_identity(arena, unit),
                         .offset = number_in(item, file || symbol ? "offset" : "address"),
                         .address = number_in(item, "address"),
                         .size = number_in(item, "size"),
                         .value = value ? arena_adopt(arena, g_base64_decode(value, &size), g_free) : NULL,
                         .is_write = json_is_true(json_object_get(item, "writes")),
                         .is_placed = file || symbol,
                         .holds_address = json_is_true(json_object_get(item, "holds_address"))};
    g_array_append_val(usages, usage);
  }
  return usages;
}

static int order_by_place(const void *a, const void *b) {
  const Usage *first = &((const Tenancy *)a)->usage, *second = &((const Tenancy *)b)->usage;
  const int homes = strcmp(first->home, second->home);
  return homes ? homes : (first->offset > second->offset) - (first->offset < second->offset);
}

GArray *tenancies_of(const Argument *argument) {
  GArray *tenancies = g_array_new(false, false, sizeof(Tenancy));
  FOR_EACH (System *, system, argument->systems)
    FOR_EACH (Component *, component, (*system)->components) {
      const Part *part = (*component)->part;
      for (size_t i = 0; part && part->usages && i < part->usages->len; i++)
        g_array_append_vals(tenancies,
                            (&(Tenancy){*system, *component, g_array_index(part->usages, Usage, i)}), 1);
    }
  g_array_sort(tenancies, order_by_place);
  return tenancies;
}

const Tenancy *end_of_overlap(const Tenancy *first, const Tenancy *end, uint64_t *size) {
  const Tenancy *next = first;
  for (*size = 1; next < end && g_str_equal(next->usage.home, first->usage.home) &&
                  next->usage.offset - first->usage.offset < *size;
       next++)
    *size = MAX(*size, next->usage.offset + next->usage.size - first->usage.offset);
  return next;
}
