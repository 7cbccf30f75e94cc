#include "analysis/inspect/inspect.h"
#include "analysis/inspect/scan.h"
#include "binary/image/debug.h"
#include <inttypes.h>

/* Fixed addresses are gathered into ranges of such blocks, in which microcontrollers lay out their
 * peripherals. */
enum { DEVICE_BLOCK = 0x400 };

typedef struct {
  Subject *subject;
  Process *process;
  const GArray *sightings;
  json_t *result;
} Inspection;

static json_t *hexadecimal(uint64_t number) { return result_text("0x%" PRIx64, number); }

static json_t *new_list(json_t *object, const char *member) {
  json_t *list = json_array();
  json_object_set_new(object, member, list);
  return list;
}

static json_t *function_at(Process *process, uint64_t instruction) {
  Symbol symbol;
  if (process_symbol_at(process, instruction, &symbol)) return result_text("%s", symbol.name);
  g_autofree char *place = process_describe(process, instruction);
  return result_text("%s", place);
}

static void note_user(const Inspection *inspection, json_t *entry, const Sighting *sighting) {
  const char *member = sighting->kind == SIGHTING_CALL ? "called_by"
                       : sighting->is_write            ? "written_by"
                                                       : "read_by";
  result_append(entry, member, function_at(inspection->process, sighting->instruction));
}

static void describe_target(const Inspection *inspection) {
  static const char *const kinds[] = {[IMAGE_LIBRARY] = "shared library",
                                      [IMAGE_EXECUTABLE] = "executable",
                                      [IMAGE_OBJECT] = "object file",
                                      [IMAGE_ARCHIVE] = "archive"};
  const Image *file = process_file(inspection->process);
  json_t *target =
      json_pack("{s:s, s:s, s:i, s:s}", "kind", kinds[file->kind], "processor", file->arch->name,
                "pointer_size", file->arch->word_size, "floats", file->arch->hard_float ? "hard" : "soft");
  if (file->attributes.enum_size)
    json_object_set_new(target, "least_enum_size", json_integer(file->attributes.enum_size));
  if (file->attributes.wchar_size)
    json_object_set_new(target, "wchar_size", json_integer(file->attributes.wchar_size));
  new_list(target, "needs");
  for (size_t i = 0; file->needed && i < file->needed->len; i++)
    result_append(target, "needs", result_text("%s", (const char *)file->needed->pdata[i]));
  json_object_set_new(inspection->result, "target", target);
}

static GHashTable *annotated_functions(const Subject *subject) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  if (!subject->contracts) return names;
  for (const char *const *name = contract_file_functions(subject->contracts, true); *name; name++)
    g_hash_table_add(names, (char *)*name);
  return names;
}

static void describe_function(const Inspection *inspection, json_t *entry, const char *name,
                              bool is_annotated) {
  g_autoptr(GError) error = NULL;
  const Contract *contract = inspection->subject->contracts
                                 ? contract_file_lower(inspection->subject->contracts, name, &error)
                                 : NULL;
  const char *obstacle = contract ? contract->unsupported : is_annotated ? error->message : NULL;
  const char *prototype =
      contract || is_annotated ? NULL : debug_prototype(process_image(inspection->process), name);
  json_object_set_new(entry, "has_prototype", json_boolean(contract || is_annotated));
  json_object_set_new(entry, "has_contract", json_boolean(is_annotated));
  if (obstacle) json_object_set_new(entry, "obstacle", result_text("%s", obstacle));
  if (prototype) json_object_set_new(entry, "dwarf_prototype", result_text("%s", prototype));
}

static void list_functions(const Inspection *inspection, GHashTable *annotated) {
  g_autoptr(GArray) functions = process_list(inspection->process, LIST_FUNCTIONS);
  json_t *list = new_list(inspection->result, "functions");
  for (size_t i = 0; i < functions->len; i++) {
    const char *name = g_array_index(functions, Symbol, i).name;
    json_t *entry = json_pack("{s:o}", "name", result_text("%s", name));
    describe_function(inspection, entry, name, g_hash_table_contains(annotated, name));
    json_array_append_new(list, entry);
  }
}

/* A call of an import may or may not carry Thumb's bit. */
static uint64_t key_of(const Inspection *inspection, uint64_t address) {
  return process_missing_import(inspection->process, address) ? address & ~(uint64_t)1 : address;
}

/* Lists the symbols, each with the functions that use it. */
static json_t *list_used(const Inspection *inspection, SymbolList which, const char *member) {
  g_autoptr(GArray) symbols = process_list(inspection->process, which);
  g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
  json_t *list = new_list(inspection->result, member);
  for (size_t i = 0; i < symbols->len; i++) {
    const Symbol *symbol = &g_array_index(symbols, Symbol, i);
    json_t *entry = json_pack("{s:o}", "name", result_text("%s", symbol->name));
    if (which == LIST_WRITABLE_GLOBALS)
      json_object_set_new(entry, "size", json_integer((json_int_t)symbol->size));
    g_hash_table_insert(entries, GSIZE_TO_POINTER(key_of(inspection, symbol->address)), entry);
    json_array_append_new(list, entry);
  }
  for (size_t i = 0; i < inspection->sightings->len; i++) {
    const Sighting *sighting = &g_array_index(inspection->sightings, Sighting, i);
    Symbol used = {.address = sighting->address};
    if (sighting->kind == SIGHTING_WRITABLE) process_symbol_at(inspection->process, sighting->address, &used);
    json_t *entry = g_hash_table_lookup(entries, GSIZE_TO_POINTER(key_of(inspection, used.address)));
    if (entry && sighting->kind != SIGHTING_UNLIFTED) note_user(inspection, entry, sighting);
  }
  return list;
}

static void list_imports(const Inspection *inspection, GHashTable *annotated) {
  json_t *list = list_used(inspection, LIST_MISSING_IMPORTS, "unresolved_imports");
  for (size_t i = 0; i < json_array_size(list); i++) {
    json_t *entry = json_array_get(list, i);
    const bool has_contract = g_hash_table_contains(annotated, result_string(entry, "name"));
    json_object_set_new(entry, "has_contract", json_boolean(has_contract));
    if (!has_contract) json_object_set_new(entry, "option", json_string("--link"));
  }
}

static void list_globals(const Inspection *inspection) {
  json_t *list = list_used(inspection, LIST_WRITABLE_GLOBALS, "writable_globals");
  for (size_t i = 0; i < json_array_size(list); i++)
    json_object_set_new(json_array_get(list, i), "option", json_string("--setup"));
}

static int compare_addresses(const void *a, const void *b) {
  const uint64_t left = ((const Sighting *)a)->address, right = ((const Sighting *)b)->address;
  return (left > right) - (left < right);
}

static bool is_fixed_address(const Inspection *inspection, const Sighting *sighting) {
  return sighting->kind == SIGHTING_FIXED_ADDRESS &&
         !process_missing_import(inspection->process, sighting->address) &&
         !extents_find(inspection->subject->devices, sighting->address);
}

static void list_fixed_addresses(const Inspection *inspection) {
  g_autoptr(GArray) sorted = g_array_copy((GArray *)inspection->sightings);
  g_array_sort(sorted, compare_addresses);
  json_t *list = new_list(inspection->result, "fixed_addresses"), *entry = NULL;
  Extent range = {0};
  for (size_t i = 0; i < sorted->len; i++) {
    const Sighting *sighting = &g_array_index(sorted, Sighting, i);
    if (!is_fixed_address(inspection, sighting)) continue;
    if (!entry || sighting->address >= range.end) {
      range.start = sighting->address & -(uint64_t)DEVICE_BLOCK;
      json_array_append_new(list, entry = json_pack("{s:o}", "address", hexadecimal(range.start)));
    }
    range.end = MAX(range.end, align_up(sighting->address + sighting->size, DEVICE_BLOCK));
    json_object_set_new(entry, "size", json_integer((json_int_t)(range.end - range.start)));
    json_object_set_new(entry, "option",
                        result_text("--device 0x%" PRIx64 ":%" PRIu64, range.start, range.end - range.start));
    result_append(entry, "accessed", hexadecimal(sighting->address));
    note_user(inspection, entry, sighting);
  }
}

static void list_unlifted(const Inspection *inspection) {
  json_t *list = new_list(inspection->result, "unlifted_instructions");
  for (size_t i = 0; i < inspection->sightings->len; i++) {
    const Sighting *sighting = &g_array_index(inspection->sightings, Sighting, i);
    if (sighting->kind != SIGHTING_UNLIFTED) continue;
    g_autofree char *text =
        machine_disassemble(process_machine(inspection->process), sighting->instruction, NULL);
    g_autofree char *place = process_describe(inspection->process, sighting->instruction);
    json_t *entry =
        json_pack("{s:o, s:o}", "instruction", result_text("%s", text), "place", result_text("%s", place));
    Symbol function;
    if (process_symbol_at(inspection->process, sighting->instruction, &function))
      json_object_set_new(entry, "option", result_text("--replace %s", function.name));
    json_array_append_new(list, entry);
  }
}

json_t *inspect_subject(Subject *subject) {
  g_autoptr(GArray) sightings = scan_code(subject->process);
  g_autoptr(GHashTable) annotated = annotated_functions(subject);
  const Inspection inspection = {subject, subject->process, sightings,
                                 result_new(subject->name, VERDICT_BOUNDED)};
  json_object_set_new(
      inspection.result, "reason",
      json_string("the code was read, not run: addresses and jumps that it computes may add to these lists"));
  describe_target(&inspection);
  list_functions(&inspection, annotated);
  list_imports(&inspection, annotated);
  list_globals(&inspection);
  list_fixed_addresses(&inspection);
  list_unlifted(&inspection);
  return inspection.result;
}
