/* A binary, loaded inside the engine and ready to be called. */
#pragma once
#include "base/error.h"
#include "binary/linux/kernel.h"

typedef struct Process Process;

typedef struct {
  uint64_t address, size;
} DeviceRange;

typedef struct {
  const char *sysroot;      /* or NULL */
  const char *const *links; /* NULL, or NULL-terminated: more archives, objects and libraries */

  /* NULL, or a C file that is compiled for the target and loaded with the binary. Its `void setup(void)` runs
   * before the snapshot is taken. */
  const char *setup;
  const char *const *setup_flags; /* NULL, or NULL-terminated: -I and -D */

  /* These must not overlap. While setup or process_call runs, they read as zero or as written. */
  const DeviceRange *devices;
  size_t device_count;
} LoadOptions;

/* Loads a shared library, executable, archive or object. Constructors have run; bare-metal code is mapped
 * directly. */
Process *process_load(const char *path, Terms *terms, const LoadOptions *options, GError **error);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* The snapshot, to be forked. Its stack pointer is valid, and its mappings lie close together, as far as the
 * binary allows, with the stack and the set-up's heap last. */
Machine *process_machine(const Process *process);
Executor *process_executor(const Process *process);

/* NULL-terminated: what makes clang read and compile C as this binary's compiler did, with its system
 * headers. */
const char *const *process_compiler_flags(const Process *process);

typedef struct {
  const char *name;
  uint64_t address, size; /* a Thumb function's address has its lowest bit set */
  bool is_function;
  bool is_ambiguous;   /* it is the first of several with this name, as static ones can be */
  const char *variant; /* NULL, or which implementation an IFUNC's resolver chose */
} Symbol;

/* NAME, NAME@VERSION or NAME@0xADDRESS in the binary itself, the address as the file has it. The error
 * suggests the nearest name. */
bool process_function(Process *process, const char *selector, Symbol *symbol, GError **error);

/* A function or variable of the binary or of any library loaded with it. It also finds thread-local
 * variables, and "errno". */
bool process_symbol(Process *process, const char *name, Symbol *symbol);

/* The same for a name of the C library's. A static function may have such a name and do anything, unless the
 * name is reserved. */
bool process_standard_symbol(Process *process, const char *name, Symbol *symbol);

/* The symbol whose extent holds the address. */
bool process_symbol_at(Process *process, uint64_t address, Symbol *symbol);

/* NULL, or the loaded file that holds the address, and what the file itself calls that address. */
Image *process_image_at(const Process *process, uint64_t address, uint64_t *own_address);

/* The extent of the loaded section that holds the address. */
bool process_section_at(Process *process, uint64_t address, uint64_t *start, uint64_t *end);

/* NULL, or the import that nobody provides and whose stand-in, a function or a variable, lies at this
 * address. */
const char *process_missing_import(const Process *process, uint64_t address);

/* "isalpha+0x12", or "libc.so.6+0x35132" where no symbol covers it, or else the address. */
char *process_describe(Process *process, uint64_t address);

/* The source line, from DWARF; its file is NULL if there is none. */
Place process_source(Process *process, uint64_t address);

/* Whether the address is in a global offset table or the thread's control block, which belong to the loader.
 */
bool process_is_linkage(Process *process, uint64_t address);

/* Runs a function concretely on the snapshot or a fork of it, and then restores the registers. The error says
 * how it failed to return. `result` may be NULL. */
bool process_call(Process *process, Machine *machine, uint64_t function, const Value *arguments, size_t count,
                  Value *result, GError **error);

/* Whether the loader, a constructor or the set-up has called the function. */
bool process_has_called(const Process *process, uint64_t function);

/* The file as the user gave it. */
Image *process_file(const Process *process);

/* What was loaded for it, which for objects and archives is the linker's output; for binary/image/debug.h. */
Image *process_image(const Process *process);

/* NULL unless there is a set-up: its object file, for its symbols. process_symbol gives their addresses. */
Image *process_setup(const Process *process);

typedef enum {
  LIST_FUNCTIONS,        /* that it exports; all global ones for what is not a library */
  LIST_WRITABLE_GLOBALS, /* static ones too, where symbols name them */
  LIST_IMPORTS,          /* all that it uses and does not define */
  LIST_MISSING_IMPORTS,  /* those that nobody provides, at the addresses of their stand-ins */
} SymbolList;

/* Symbols of the binary itself, by name. The caller frees the array. */
GArray *process_list(Process *process, SymbolList list);
