/* Names and addresses in a loaded process. */
#include "binary/image/generate.h"
#include "binary/linux/process_private.h"
#include <inttypes.h>
#include <string.h>

const char *process_missing_import(const Process *process, uint64_t address) {
  const uint64_t position = (address - process->stand_ins) / STAND_IN_BYTES;
  return position < process->missing->len ? process->missing->pdata[position] : NULL;
}

/* The C library tells its callback, for which we stand in, where each module's thread-local storage is. */
static void find_thread_storage(Process *process) {
  Symbol iterate;
  if (process->knows_thread_storage || !process_symbol(process, "dl_iterate_phdr", &iterate)) return;
  process->knows_thread_storage = true;
  g_autoptr(Machine) machine = machine_fork(process->program->machine);
  Program program = *process->program;
  program.machine = machine;
  const unsigned word = machine->arch->word_size;
  const uint64_t end = program_return_address(machine->arch), callback = end - PAGE_BYTES;
  machine_call(machine, iterate.address, (Value[]){value_word(callback), value_word(0)}, 2, end);
  while (program_run_to(&program, callback, NULL)) {
    const uint64_t info = machine_argument(machine, 0).word;
    uint64_t headers = 0;
    memory_read(machine->memory, info + 2 * (uint64_t)word, &headers, word);
    Module *module = modules_at(program.modules, headers);
    if (module)
      memory_read(machine->memory, info + 5 * (uint64_t)word + 2 * sizeof(uint64_t), &module->thread_storage,
                  word);
    machine_return(machine, value_word(0));
  }
}

static Symbol plain_symbol(const Module *module, const ImageSymbol *found) {
  return (Symbol){.name = found->name,
                  .address = module->bias + found->value,
                  .size = found->size,
                  .is_function = found->kind == SYMBOL_FUNCTION || found->kind == SYMBOL_IFUNC};
}

static bool resolve(Process *process, const Module *module, const ImageSymbol *found, Symbol *symbol) {
  *symbol = plain_symbol(module, found);
  symbol->is_ambiguous = found->has_namesake;
  const Machine *machine = process->program->machine;
  if (found->kind == SYMBOL_OTHER)
    symbol->is_function = memory_allows(machine->memory, symbol->address, 1, MAY_EXECUTE);
  if (found->kind == SYMBOL_THREAD_LOCAL) {
    find_thread_storage(process);
    symbol->address = module->thread_storage + found->value;
    return module->thread_storage;
  }
  if (found->kind != SYMBOL_IFUNC) return true;
  if (!program_resolve(process->program, &symbol->address)) return false;
  Symbol chosen;
  symbol->size = process_symbol_at(process, symbol->address, &chosen) ? chosen.size : 0;
  symbol->variant = arena_adopt(process->arena, process_describe(process, symbol->address), g_free);
  return true;
}

static bool find_errno(Process *process, Symbol *symbol) {
  Symbol locator;
  if (!process_symbol(process, "__errno_location", &locator) && !process_symbol(process, "__errno", &locator))
    return false;
  *symbol = (Symbol){.name = "errno", .size = sizeof(int32_t)};
  return program_ask(process->program, locator.address, NULL, 0, &symbol->address);
}

static bool find_symbol(Process *process, const char *name, bool takes_static, Symbol *symbol) {
  const GPtrArray *modules = process->program->modules;
  for (guint i = 0; i <= modules->len; i++) {
    const Module *module = i ? modules->pdata[i - 1] : process->binary;
    const ImageSymbol *found = image_find(module->image, name, NULL);
    if (found && (takes_static || found->is_global || found->is_hidden))
      return resolve(process, module, found, symbol);
  }
  return false;
}

bool process_symbol(Process *process, const char *name, Symbol *symbol) {
  return (!strcmp(name, "errno") && find_errno(process, symbol)) || find_symbol(process, name, true, symbol);
}

bool process_standard_symbol(Process *process, const char *name, Symbol *symbol) {
  return find_symbol(process, name, *name == '_', symbol);
}

bool process_symbol_at(Process *process, uint64_t address, Symbol *symbol) {
  const Module *module = modules_at(process->program->modules, address);
  const ImageSymbol *found = module ? image_symbol_at(module->image, address - module->bias) : NULL;
  if (found) *symbol = plain_symbol(module, found);
  return found;
}

Image *process_image_at(const Process *process, uint64_t address, uint64_t *own_address) {
  const Module *module = modules_at(process->program->modules, address);
  if (module) *own_address = address - module->bias;
  return module ? module->image : NULL;
}

bool process_section_at(Process *process, uint64_t address, uint64_t *start, uint64_t *end) {
  const Module *module = modules_at(process->program->modules, address);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL;
       module && (section = elf_nextscn(module->image->elf, section)) && gelf_getshdr(section, &header);) {
    *start = module->bias + header.sh_addr;
    *end = *start + header.sh_size;
    if ((header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && *start <= address && address < *end)
      return true;
  }
  return false;
}

static char *describe_thread_local(const Module *module, uint64_t offset) {
  size_t count;
  const ImageSymbol *symbols = image_symbols(module->image, &count);
  for (const ImageSymbol *symbol = symbols; symbol < symbols + count; symbol++) {
    if (symbol->kind != SYMBOL_THREAD_LOCAL || !symbol->is_defined || offset - symbol->value >= symbol->size)
      continue;
    return offset == symbol->value ? g_strdup(symbol->name)
                                   : g_strdup_printf("%s+0x%" PRIx64, symbol->name, offset - symbol->value);
  }
  g_autofree char *file = g_path_get_basename(module->image->path);
  return g_strdup_printf("%s's thread-local+0x%" PRIx64, file, offset);
}

char *process_describe(Process *process, uint64_t address) {
  const Program *program = process->program;
  const char *import = process_missing_import(process, address);
  if (import) return g_strdup(import);
  char *in_block = setup_heap_describe(&process->setup_heap, address);
  if (in_block) return in_block;
  if (!memory_allows(program->machine->memory, address, 1, MAY_WRITE))
    return modules_describe(program->modules, program->machine, address);
  Symbol error_number;
  if (find_errno(process, &error_number) && error_number.address == address)
    return g_strdup(error_number.name);
  find_thread_storage(process);
  for (guint i = 0; i < program->modules->len; i++) {
    const Module *module = program->modules->pdata[i];
    GElf_Phdr storage;
    if (module->thread_storage && image_segment(module->image, PT_TLS, &storage) &&
        address - module->thread_storage < storage.p_memsz)
      return describe_thread_local(module, address - module->thread_storage);
  }
  return modules_describe(program->modules, program->machine, address);
}

bool process_is_linkage(Process *process, uint64_t address) {
  static const char *const tables[] = {".got", ".got.plt"};
  const Machine *machine = process->program->machine;
  const Arch *arch = machine->arch;
  /* On x86-64 it reaches past the stack's canary; on ARM it is two words. */
  const uint64_t control_block = arch->microcontroller                 ? 0
                                 : arch->processor == PROCESSOR_X86_64 ? 0x40
                                                                       : 2 * arch->word_size;
  if (control_block && address - machine->words[arch->thread_pointer] < control_block) return true;
  const Module *module = modules_at(process->program->modules, address);
  GElf_Shdr table;
  for (size_t i = 0; module && i < G_N_ELEMENTS(tables); i++)
    if (image_section(module->image, tables[i], &table) &&
        address - module->bias - table.sh_addr < table.sh_size)
      return true;
  return false;
}

/* Calls `visit` on the symbols of the user's file, or of each of its members. */
static void each_own_symbol(Image *image, void (*visit)(void *context, const ImageSymbol *symbol),
                            void *context) {
  for (guint i = 0; i < image->members->len; i++) each_own_symbol(image->members->pdata[i], visit, context);
  size_t count = 0;
  const ImageSymbol *symbols = image->kind == IMAGE_ARCHIVE ? NULL : image_symbols(image, &count);
  for (size_t i = 0; i < count; i++) visit(context, &symbols[i]);
}

static bool is_function(const ImageSymbol *symbol) {
  return symbol->is_defined && (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_IFUNC);
}

static void add_function_name(void *names, const ImageSymbol *symbol) {
  if (is_function(symbol)) g_ptr_array_add(names, (char *)symbol->name);
}

static bool refuse_name(Process *process, const char *name, const char *version, GError **error) {
  const Place place = {.file = process->file->path};
  if (version && image_find(process->binary->image, name, NULL))
    return error_at(error, place, "%s has no version %s", name, version);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  each_own_symbol(process->file, add_function_name, names);
  g_autofree char *suggestion = error_suggestion(name, (const char *const *)names->pdata, names->len);
  return error_at(error, place, "no function %s%s", name, suggestion);
}

static bool function_at(Process *process, const char *name, const char *text, Symbol *symbol,
                        GError **error) {
  const Place place = {.file = process->file->path};
  const Machine *machine = process->program->machine;
  guint64 address;
  if (!g_ascii_string_to_unsigned(text + strlen("0x"), 16, 0, UINT64_MAX, &address, NULL))
    return error_at(error, place, "%s is not an address", text);
  if (!process->file->segments->len)
    return error_at(error, place, "has no addresses until it is linked; name the function instead of %s",
                    text);
  *symbol = (Symbol){.name = arena_string(process->arena, name),
                     .address = process->binary->bias + address,
                     .is_function = true};
  Symbol known;
  if (process_symbol_at(process, symbol->address, &known) &&
      known.address == (symbol->address | (known.address & 1))) {
    symbol->address = known.address;
    symbol->size = known.size;
  }
  symbol->address |= machine->arch->microcontroller;
  if (modules_at(process->program->modules, symbol->address) == process->binary &&
      memory_allows(machine->memory, symbol->address, 1, MAY_EXECUTE))
    return true;
  return error_at(error, place, "no code at %s", text);
}

bool process_function(Process *process, const char *selector, Symbol *symbol, GError **error) {
  const Place place = {.file = process->file->path};
  g_autofree char *name = g_strndup(selector, strcspn(selector, "@"));
  const char *suffix = selector + strlen(name), *version = *suffix ? suffix + strspn(suffix, "@") : NULL;
  if (version && g_str_has_prefix(version, "0x")) return function_at(process, name, version, symbol, error);
  const ImageSymbol *found = image_find(process->binary->image, name, version);
  if (!found || process_missing_import(process, process->binary->bias + found->value))
    return refuse_name(process, name, version, error);
  if (found->has_namesake)
    return error_at(error, place, "has several static functions named %s; %s", name,
                    process->file->segments->len ? "select one as NAME@0xADDRESS"
                                                 : "check the object that has the right one");
  if (!resolve(process, process->binary, found, symbol))
    return error_at(error, place, "the resolver of %s does not return", name);
  return symbol->is_function || error_at(error, place, "%s is not a function", name);
}

typedef struct {
  Process *process;
  SymbolList list;
  GHashTable *defined, *listed; /* names */
  GArray *symbols;
} Listing;

static void note_definition(void *context, const ImageSymbol *symbol) {
  if (symbol->is_defined && symbol->is_global)
    g_hash_table_add(((Listing *)context)->defined, (char *)symbol->name);
}

static bool select_symbol(const Listing *listing, const ImageSymbol *candidate, Symbol *symbol) {
  Process *process = listing->process;
  const char *name = candidate->name;
  if (listing->list == LIST_FUNCTIONS)
    return is_function(candidate) && candidate->is_global && process_function(process, name, symbol, NULL);
  if (listing->list == LIST_WRITABLE_GLOBALS)
    return candidate->is_defined &&
           (candidate->kind == SYMBOL_VARIABLE || candidate->kind == SYMBOL_THREAD_LOCAL) &&
           process_symbol(process, name, symbol) && symbol->size &&
           memory_allows(process->program->machine->memory, symbol->address, symbol->size, MAY_WRITE);
  if (candidate->is_defined || g_hash_table_contains(listing->defined, name) ||
      !process_symbol(process, name, symbol))
    return false;
  if (!strcmp(name, "_GLOBAL_OFFSET_TABLE_")) return false;
  return listing->list == LIST_IMPORTS || process_missing_import(process, symbol->address);
}

static void list_symbol(void *context, const ImageSymbol *candidate) {
  const Listing *listing = context;
  Symbol symbol;
  if (g_hash_table_contains(listing->listed, candidate->name) || !select_symbol(listing, candidate, &symbol))
    return;
  g_hash_table_add(listing->listed, (char *)candidate->name);
  g_array_append_val(listing->symbols, symbol);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const Symbol *)a)->name, ((const Symbol *)b)->name);
}

GArray *process_list(Process *process, SymbolList list) {
  g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal),
                        listed = g_hash_table_new(g_str_hash, g_str_equal);
  Listing listing = {process, list, defined, listed, g_array_new(false, false, sizeof(Symbol))};
  each_own_symbol(process->file, note_definition, &listing);
  each_own_symbol(process->file, list_symbol, &listing);
  g_array_sort(listing.symbols, compare_names);
  return listing.symbols;
}
