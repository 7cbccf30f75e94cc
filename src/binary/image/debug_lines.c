#include "base/containers.h"
#include "binary/image/debug_private.h"

/* Clang writes no .debug_aranges, on which dwarf_addrdie depends. */
typedef struct {
  Dwarf_Addr start, end;
  Dwarf_Die unit;
} UnitRange;

static void end_dwarf(void *dwarf) { dwarf_end(dwarf); }
static void end_elf(void *elf) { elf_end(elf); }

Debug *debug_of(Image *image) {
  if (image->debug) return image->debug;
  image->debug = ARENA_NEW(image->arena, Debug, 1);
  GElf_Shdr section;
  if (!image_section(image, ".debug_info", &section)) return image->debug;
  /* libdw rewrites the headers of compressed sections as it expands them, so it gets a copy. */
  const size_t size = g_bytes_get_size(image->bytes);
  char *copy = arena_copy(image->arena, g_bytes_get_data(image->bytes, NULL), size);
  Elf *elf = arena_adopt(image->arena, elf_memory(copy, size), end_elf);
  image->debug->dwarf = arena_adopt(image->arena, dwarf_begin_elf(elf, DWARF_C_READ, NULL), end_dwarf);
  return image->debug;
}

static const GArray *unit_ranges(Image *image) {
  Debug *debug = debug_of(image);
  if (debug->units) return debug->units;
  debug->units = arena_array(image->arena, sizeof(UnitRange));
  UnitRange range;
  for (Dwarf_CU *unit = NULL; !dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL);) {
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
      g_array_append_val(debug->units, range);
  }
  return debug->units;
}

static Place place_of(Dwarf_Line *line) {
  int number = 0, column = 0;
  if (!line || dwarf_lineno(line, &number) || !number) return (Place){0};
  dwarf_linecol(line, &column);
  return (Place){dwarf_linesrc(line, NULL, NULL), (unsigned)number, (unsigned)column};
}

Place debug_source(Image *image, uint64_t address) {
  const GArray *ranges = unit_ranges(image);
  for (guint i = 0; i < ranges->len; i++) {
    UnitRange *range = &g_array_index(ranges, UnitRange, i);
    if (range->start <= address && address < range->end)
      return place_of(dwarf_getsrc_die(&range->unit, address));
  }
  return (Place){0};
}

static void visit_unit(Image *image, Dwarf_Die *unit, LineVisitor *visit, void *context) {
  Dwarf_Lines *lines;
  size_t count;
  Dwarf_Attribute attribute;
  const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  if (dwarf_getsrclines(unit, &lines, &count)) return;
  for (size_t i = 0; i + 1 < count; i++) {
    Dwarf_Line *line = dwarf_onesrcline(lines, i);
    Dwarf_Addr start, end;
    bool is_last;
    Place place = place_of(line);
    if (!place.file || dwarf_lineendsequence(line, &is_last) || is_last || dwarf_lineaddr(line, &start) ||
        dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &end) || start < image->start)
      continue;
    g_autofree char *path =
        g_canonicalize_filename(place.file, folder && g_path_is_absolute(folder) ? folder : NULL);
    place.file = g_intern_string(path);
    visit(context, place, start, MAX(end, start + 1));
  }
}

void debug_lines(Image *image, LineVisitor *visit, void *context) {
  Dwarf_Die die;
  for (Dwarf_CU *unit = NULL; !dwarf_get_units(debug_of(image)->dwarf, unit, &unit, NULL, NULL, &die, NULL);)
    visit_unit(image, &die, visit, context);
}
