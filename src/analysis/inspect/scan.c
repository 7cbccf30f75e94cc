#include "analysis/inspect/scan.h"
#include "base/containers.h"
#include "binary/lift/lift.h"
#include <string.h>

/* Lower and higher constants are null pointers and error codes, on paths that cannot be taken. */
enum { LEAST_FIXED_ADDRESS = 0x1000, LEAST_FIXED_BASE = 0x10000000, BLOCKS_PER_ARENA = 1024 };

typedef enum { UNKNOWN, INDEXED /* the word plus an unknown offset */, EXACT } Knowledge;

typedef struct {
  uint64_t address;
  uint64_t words[REGISTER_SLOTS];
  uint8_t knowledge[REGISTER_SLOTS];
} Position;

typedef struct {
  Process *process;
  const Machine *machine;
  Image *image;
  uint64_t bias;
  GArray *sightings;
  GHashTable *visited, *data; /* where blocks start, and where data is known to lie among them */
  GArray *pending;            /* Position */
  GArray *roots;              /* addresses at which nothing is known */
  GHashTable *stubs;          /* from nameless code that only passes a call on, to its target */
  bool has_marks;
  Position nothing_known;
  Arena *arena;
  uint64_t words[BLOCK_SLOTS];
  uint8_t knowledge[BLOCK_SLOTS];
} Scanner;

static void note(Scanner *scanner, Sighting sighting) { g_array_append_val(scanner->sightings, sighting); }
static void add_root(Scanner *scanner, uint64_t address) { g_array_append_val(scanner->roots, address); }

static bool is_own_code(const Scanner *scanner, uint64_t address) {
  return address - scanner->bias - scanner->image->start < scanner->image->end - scanner->image->start &&
         memory_allows(scanner->machine->memory, address, 1, MAY_EXECUTE) &&
         !process_missing_import(scanner->process, address);
}

static Position *add_position(Scanner *scanner, uint64_t address) {
  g_array_set_size(scanner->pending, scanner->pending->len + 1);
  Position *position = &g_array_index(scanner->pending, Position, scanner->pending->len - 1);
  position->address = address;
  memcpy(position->words, scanner->words, sizeof position->words);
  memcpy(position->knowledge, scanner->knowledge, sizeof position->knowledge);
  return position;
}

static void continue_after_call(Scanner *scanner, uint64_t address) {
  const Arch *arch = scanner->machine->arch;
  Position *position = add_position(scanner, address);
  for (const Register *row = arch->registers; row < arch->registers + arch->register_count; row++)
    if (row->role == REGISTER_SCRATCH) position->knowledge[row->slot] = UNKNOWN;
}

/* Finds the cases of a switch. ARM's compilers mix data into code, so there it needs their marks. */
static void continue_past_jump(Scanner *scanner, const Block *block) {
  Symbol function;
  if ((scanner->has_marks || scanner->machine->arch->processor != PROCESSOR_ARM) &&
      process_symbol_at(scanner->process, block->address, &function) &&
      block->address + block->size < function.address + function.size)
    add_root(scanner, block->address + block->size);
}

static void note_jump(Scanner *scanner, const Block *block, const Step *step, uint64_t target) {
  Symbol function;
  if (!is_own_code(scanner, target) && step->detail == JUMP_PLAIN &&
      !process_symbol_at(scanner->process, block->address, &function))
    g_hash_table_insert(scanner->stubs, GSIZE_TO_POINTER(block->address), GSIZE_TO_POINTER(target));
  else
    note(scanner,
         (Sighting){.kind = SIGHTING_CALL, .instruction = block->address + step->offset, .address = target});
}

static void see_through_stubs(Scanner *scanner) {
  for (size_t i = 0; i < scanner->sightings->len; i++) {
    Sighting *sighting = &g_array_index(scanner->sightings, Sighting, i);
    const void *target = g_hash_table_lookup(scanner->stubs, GSIZE_TO_POINTER(sighting->address));
    if (target && sighting->kind == SIGHTING_CALL) sighting->address = GPOINTER_TO_SIZE(target);
  }
}

static void follow_exit(Scanner *scanner, const Block *block, const Step *step, bool *is_feasible) {
  const bool is_decided = scanner->knowledge[step->a] == EXACT,
             is_taken = is_decided && scanner->words[step->a];
  const uint64_t target = scanner->words[step->b], end = block->address + block->size;
  const bool is_direct = scanner->knowledge[step->b] == EXACT && step->detail != JUMP_RETURN;
  if (step->detail == JUMP_CALL) continue_after_call(scanner, end);
  if (is_direct) note_jump(scanner, block, step, target);
  if (is_direct && (step->detail == JUMP_CALL || !*is_feasible || (is_decided && !is_taken)))
    add_root(scanner, target);
  else if (is_direct)
    add_position(scanner, target);
  *is_feasible &= !is_taken;
}

static bool is_fixed_address(const Scanner *scanner, uint64_t address, Knowledge knowledge) {
  if (knowledge == INDEXED &&
      (!scanner->machine->arch->microcontroller || address < LEAST_FIXED_BASE || address >> 28 == 15))
    return false;
  return address >= LEAST_FIXED_ADDRESS &&
         address <= word_mask(machine_width(scanner->machine)) - LEAST_FIXED_ADDRESS;
}

/* Returns what is known of the value loaded. */
static Knowledge access_memory(Scanner *scanner, const Block *block, const Step *step, uint64_t *value) {
  const Knowledge knowledge = scanner->knowledge[step->a];
  if (knowledge == UNKNOWN) return UNKNOWN;
  Sighting sighting = {.is_write = step->code == STEP_STORE,
                       .size = step->width / 8,
                       .instruction = block->address + step->offset,
                       .address = scanner->words[step->a]};
  const Mapping *mapping = memory_mapping(scanner->machine->memory, sighting.address);
  if (!mapping || mapping->permissions & WATCHED) {
    sighting.kind = SIGHTING_FIXED_ADDRESS;
    if (is_fixed_address(scanner, sighting.address, knowledge)) note(scanner, sighting);
    return UNKNOWN;
  }
  const bool is_writable = mapping->permissions & MAY_WRITE;
  sighting.kind = SIGHTING_WRITABLE;
  if (is_writable) note(scanner, sighting);
  if (sighting.is_write || knowledge != EXACT ||
      !memory_read(scanner->machine->memory, sighting.address, value, sighting.size))
    return UNKNOWN;
  if (mapping->permissions & MAY_EXECUTE) g_hash_table_add(scanner->data, GSIZE_TO_POINTER(sighting.address));

  /* The loader's table of addresses is writable, but has no name. */
  Symbol variable;
  return is_writable && (scanner->image->kind != IMAGE_LIBRARY ||
                         process_symbol_at(scanner->process, sighting.address, &variable) ||
                         !memory_mapping(scanner->machine->memory, *value))
             ? UNKNOWN
             : EXACT;
}

static Knowledge compute(const Scanner *scanner, const Step *step, uint64_t *value) {
  const uint64_t a = scanner->words[step->a], b = scanner->words[step->b];
  const Knowledge of_a = scanner->knowledge[step->a], of_b = step->b ? scanner->knowledge[step->b] : EXACT;
  if (step->code == OP_ADD && (of_a == UNKNOWN) != (of_b == UNKNOWN)) {
    *value = of_a == UNKNOWN ? b : a;
    return INDEXED;
  }
  if (step->code == OP_ADD || step->code == OP_ZEXT || step->code == STEP_MOVE) {
    *value = step->code == OP_ADD ? (a + b) & word_mask(step->width) : a;
    return MIN(of_a, of_b);
  }
  if (step->code == OP_ITE) {
    const Slot chosen = of_a != EXACT || a ? step->b : step->c;
    *value = scanner->words[chosen];
    return of_a == EXACT ? scanner->knowledge[chosen] : UNKNOWN;
  }
  if (of_a != EXACT || of_b != EXACT || step->code > OP_SEXT) return UNKNOWN;
  *value = step->code == OP_EXTRACT  ? a >> step->detail
           : step->code == OP_CONCAT ? a << step->detail | b
           : step->code == OP_SEXT   ? (uint64_t)word_signed(a, step->from)
                                     : word_apply(step->code, step->from, a, b);
  *value &= word_mask(step->width);
  return EXACT;
}

static bool always_faults(const Block *block, const Step *step) {
  return step->code == STEP_FAULT && step->a >= REGISTER_SLOTS &&
         step->a < REGISTER_SLOTS + block->constant_count;
}

static void skip_unlifted(Scanner *scanner, uint64_t address) {
  note(scanner, (Sighting){.kind = SIGHTING_UNLIFTED, .instruction = address});
  size_t length;
  g_autofree char *text = machine_disassemble(scanner->machine, address, &length);
  if (*text != '.' || scanner->machine->arch->processor != PROCESSOR_X86_64)
    add_root(scanner, address + length);
}

static void scan_block(Scanner *scanner, const Block *block) {
  memcpy(scanner->words + REGISTER_SLOTS, block->constants, block->constant_count * sizeof(uint64_t));
  memset(scanner->knowledge + REGISTER_SLOTS, EXACT, block->constant_count);
  bool is_feasible = true;
  for (const Step *step = block->steps; step < block->steps + block->step_count; step++) {
    if (always_faults(block, step)) {
      if (step->detail == FAULT_UNSUPPORTED) skip_unlifted(scanner, block->address + step->offset);
      return;
    }
    if (step->code == STEP_EXIT) follow_exit(scanner, block, step, &is_feasible);
    uint64_t value = 0;
    const Knowledge knowledge = step->code == STEP_LOAD || step->code == STEP_STORE
                                    ? access_memory(scanner, block, step, &value)
                                    : compute(scanner, step, &value);
    if (!step->target) continue;
    scanner->knowledge[step->target] = knowledge;
    scanner->words[step->target] =
        knowledge == UNKNOWN ? scanner->nothing_known.words[MIN(step->target, REGISTER_SLOTS - 1)] : value;
  }
  continue_past_jump(scanner, block);
}

static const Block *lift_at(Scanner *scanner, uint64_t address) {
  const uint64_t start = machine_code_address(scanner->machine, address);
  const Mapping *mapping = memory_mapping(scanner->machine->memory, start);
  uint8_t window[LIFT_WINDOW] = {0};
  const size_t size = MIN(sizeof window, mapping->end - start);
  memory_read(scanner->machine->memory, start, window, size);
  if (g_hash_table_size(scanner->visited) % BLOCKS_PER_ARENA == 0) {
    arena_free(scanner->arena);
    scanner->arena = arena_new();
  }
  return lift_block(&(LiftRequest){scanner->machine->arch, address, window, size, size, scanner->words},
                    scanner->arena);
}

static void scan_from(Scanner *scanner, uint64_t root) {
  scanner->nothing_known.address = root;
  g_array_append_val(scanner->pending, scanner->nothing_known);
  while (scanner->pending->len) {
    const Position *position = &g_array_index(scanner->pending, Position, scanner->pending->len - 1);
    const uint64_t address = position->address;
    memcpy(scanner->words, position->words, sizeof position->words);
    memcpy(scanner->knowledge, position->knowledge, sizeof position->knowledge);
    g_array_set_size(scanner->pending, scanner->pending->len - 1);
    if (!is_own_code(scanner, address) ||
        g_hash_table_contains(scanner->data,
                              GSIZE_TO_POINTER(machine_code_address(scanner->machine, address))) ||
        !g_hash_table_add(scanner->visited, GSIZE_TO_POINTER(address)))
      continue;
    scan_block(scanner, lift_at(scanner, address));
  }
}

/* $a, $t and $d mark where ARM code, Thumb code and data begin. */
static void read_marks(Scanner *scanner, Elf_Scn *section, const GElf_Shdr *header) {
  Elf_Data *table = elf_getdata(section, NULL);
  GElf_Sym mark;
  for (int i = 0; gelf_getsym(table, i, &mark); i++) {
    const char *name = elf_strptr(scanner->image->elf, header->sh_link, mark.st_name);
    if (!name || name[0] != '$') continue;
    scanner->has_marks = true;
    if (name[1] == 'd') g_hash_table_add(scanner->data, GSIZE_TO_POINTER(scanner->bias + mark.st_value));
    if (name[1] == 'a' || name[1] == 't')
      add_root(scanner, (scanner->bias + mark.st_value) | (name[1] == 't'));
  }
}

static void find_roots(Scanner *scanner) {
  g_autoptr(GArray) functions = process_list(scanner->process, LIST_FUNCTIONS);
  for (size_t i = 0; i < functions->len; i++) {
    const Symbol *function = &g_array_index(functions, Symbol, i);
    const ImageSymbol *own = image_find(scanner->image, function->name, NULL);
    if (own && own->kind == SYMBOL_FUNCTION) scanner->bias = function->address - own->value;
    add_root(scanner, function->address);
  }
  size_t count;
  const ImageSymbol *symbols = image_symbols(scanner->image, &count);
  for (size_t i = 0; i < count; i++)
    if (symbols[i].is_defined && symbols[i].kind == SYMBOL_FUNCTION && !symbols[i].is_global)
      add_root(scanner, scanner->bias + symbols[i].value);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(scanner->image->elf, section));)
    if (scanner->machine->arch->processor == PROCESSOR_ARM && gelf_getshdr(section, &header) &&
        header.sh_type == SHT_SYMTAB)
      read_marks(scanner, section, &header);
}

GArray *scan_code(Process *process) {
  g_autoptr(Arena) lasting = arena_new();
  Scanner *scanner = ARENA_NEW(lasting, Scanner, 1);
  scanner->visited = arena_pointer_table(lasting);
  scanner->data = arena_pointer_table(lasting);
  scanner->pending = arena_array(lasting, sizeof(Position));
  scanner->roots = arena_array(lasting, sizeof(uint64_t));
  scanner->stubs = arena_pointer_table(lasting);
  scanner->process = process;
  scanner->machine = process_machine(process);
  scanner->image = process_image(process);
  scanner->arena = arena_new();
  scanner->sightings = g_array_new(false, false, sizeof(Sighting));
  scanner->machine->arch->reset(scanner->nothing_known.words);

  find_roots(scanner);
  for (size_t i = 0; i < scanner->roots->len; i++)
    scan_from(scanner, g_array_index(scanner->roots, uint64_t, i));
  see_through_stubs(scanner);
  arena_free(scanner->arena);
  return scanner->sightings;
}
