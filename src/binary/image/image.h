/* An ELF file or an archive of them, as it lies on disk. Addresses are the file's own. */
#pragma once
#include "base/error.h"
#include "binary/arch/arch.h"
#include "binary/machine/memory.h"
#include <gelf.h>

static inline uint64_t page_start(uint64_t address) { return address & -(uint64_t)PAGE_BYTES; }
static inline uint64_t page_end(uint64_t address) { return page_start(address + PAGE_BYTES - 1); }

typedef enum { IMAGE_LIBRARY, IMAGE_EXECUTABLE, IMAGE_OBJECT, IMAGE_ARCHIVE } ImageKind;
typedef enum { FLOATS_UNSTATED, FLOATS_SOFT, FLOATS_HARD } FloatAbi;

/* Values of Tag_CPU_arch. */
enum {
  CPU_V7 = 10,
  CPU_V6_M,
  CPU_V6S_M,
  CPU_V8_M_BASELINE = 16,
  CPU_V8_M_MAINLINE,
  CPU_V8_1_M_MAINLINE = 21
};

/* What .ARM.attributes say of how the code was compiled. Zero means that they do not say. */
typedef struct {
  unsigned cpu, fpu; /* Tag_CPU_arch and Tag_FP_arch */
  bool microcontroller, single_precision;
  FloatAbi floats;
  unsigned enum_size, wchar_size; /* of the smallest enum, and of wchar_t, in bytes */
} Attributes;

typedef enum { SYMBOL_OTHER, SYMBOL_FUNCTION, SYMBOL_IFUNC, SYMBOL_VARIABLE, SYMBOL_THREAD_LOCAL } SymbolKind;

typedef struct {
  const char *name;
  const char *version; /* or NULL */
  uint64_t value, size;
  SymbolKind kind;
  bool is_defined, is_global, is_weak;
  bool is_hidden;      /* global among the objects that were linked, though it may be local now */
  bool has_namesake;   /* it is local, and another definition has as good a claim to its name */
  bool is_dynamic;     /* the loader sees it */
  bool is_old_version; /* NAME@VERSION, which a program that is linked today does not get */
} ImageSymbol;

typedef struct {
  const char *path; /* as the user gave it; ARCHIVE(MEMBER) for a member */
  GBytes *bytes;
  Elf *elf;
  ImageKind kind;
  const Arch *arch;
  Attributes attributes;
  GPtrArray *members; /* an archive's Images */

  GElf_Ehdr header;
  GArray *segments;                 /* the GElf_Phdr of each PT_LOAD */
  uint64_t start, end;              /* the pages that these span */
  const char *interpreter, *soname; /* or NULL */
  GPtrArray *needed;                /* names of libraries */

  Arena *arena;
  struct SymbolIndex *index;
  struct Debug *debug;
} Image;

/* Refuses what is truncated, is for another processor, or mixes ABIs. */
Image *image_open(const char *path, GError **error);
Image *image_from_bytes(const char *path, GBytes *bytes, GError **error);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

/* Whether the two can be linked. Sizes of enums and of wchar_t count only if `same_types`. */
bool image_check_abi(const Image *image, const Image *other, bool same_types, GError **error);

/* Whether it needs a library whose name starts so. */
bool image_needs(const Image *image, const char *prefix);

/* False if it has no such section, or no such segment. */
bool image_section(const Image *image, const char *name, GElf_Shdr *header);
bool image_segment(const Image *image, unsigned type, GElf_Phdr *header);

/* The Permissions that a segment asks for. */
unsigned image_permissions(const GElf_Phdr *segment);

/* Those of the dynamic table, then those of the static one. */
const ImageSymbol *image_symbols(Image *image, size_t *count);

/* A definition, or NULL. Without a version: the default one, and a global before a local. */
const ImageSymbol *image_find(Image *image, const char *name, const char *version);

/* The best-named function or variable whose extent holds the address, or NULL. */
const ImageSymbol *image_symbol_at(Image *image, uint64_t address);

/* Whether the loader can bind another file's import to this file. */
bool image_exports(Image *image, const char *name);

/* Its value, without Thumb's bit. */
uint64_t image_first_byte(const Image *image, const ImageSymbol *symbol);
