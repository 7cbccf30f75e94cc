/* Symbols by name and by address. The dynamic ones are read as the loader reads them, without sections. */
#include "base/containers.h"
#include "binary/image/image_private.h"
#include <string.h>

enum { VERSION_HIDDEN = 0x8000 };

typedef struct SymbolIndex {
  GArray *symbols;
  GHashTable *by_name;   /* the preferred definition */
  GPtrArray *by_address; /* made on demand; among equal addresses the best name is last */
} SymbolIndex;

static SymbolKind kind_of(const GElf_Sym *symbol) {
  switch (GELF_ST_TYPE(symbol->st_info)) {
  case STT_FUNC: return SYMBOL_FUNCTION;
  case STT_GNU_IFUNC: return SYMBOL_IFUNC;
  case STT_OBJECT:
  case STT_COMMON: return SYMBOL_VARIABLE;
  case STT_TLS: return SYMBOL_THREAD_LOCAL;
  default: return SYMBOL_OTHER;
  }
}

/* NULL for files, sections, and ARM's marks of code and data. */
static ImageSymbol *add_symbol(GArray *symbols, const GElf_Sym *symbol, const char *name) {
  const unsigned type = GELF_ST_TYPE(symbol->st_info), binding = GELF_ST_BIND(symbol->st_info);
  if (!name || !*name || *name == '$' || type == STT_FILE || type == STT_SECTION) return NULL;
  const ImageSymbol added = {.name = name,
                             .value = symbol->st_value,
                             .size = symbol->st_size,
                             .kind = kind_of(symbol),
                             .is_defined = symbol->st_shndx != SHN_UNDEF,
                             .is_global = binding != STB_LOCAL,
                             .is_weak = binding == STB_WEAK,
                             .is_hidden = GELF_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT};
  g_array_append_val(symbols, added);
  return &g_array_index(symbols, ImageSymbol, symbols->len - 1);
}

static Elf_Data *dynamic_table(const Image *image, int64_t tag, uint64_t size, Elf_Type type) {
  const uint64_t address = image_dynamic(image, tag);
  return address ? image_data_at(image, address, size, type) : NULL;
}

/* The last symbol ends the chain of the highest bucket. */
static size_t gnu_hash_count(const Image *image, const Elf_Data *table) {
  enum { BUCKETS, FIRST_HASHED, FILTER_WORDS, HEADER = 4 };
  const uint32_t *words = table->d_buf;
  const size_t size = table->d_size / sizeof *words;
  if (size < HEADER) return 0;
  const size_t buckets = HEADER + (size_t)words[FILTER_WORDS] * image->arch->word_size / sizeof *words;
  const size_t chains = buckets + words[BUCKETS];
  size_t last = 0;
  for (size_t i = buckets; i < MIN(chains, size); i++) last = MAX(last, words[i]);
  if (last < words[FIRST_HASHED]) return words[FIRST_HASHED];
  for (size_t i = chains + last - words[FIRST_HASHED]; i < size && !(words[i] & 1); i++) last++;
  return last + 1;
}

static size_t dynamic_count(const Image *image) {
  const Elf_Data *table = dynamic_table(image, DT_HASH, 8, ELF_T_WORD);
  if (table && table->d_size == 8) return ((const uint32_t *)table->d_buf)[1];
  table = dynamic_table(image, DT_GNU_HASH, UINT64_MAX, ELF_T_WORD);
  return table ? gnu_hash_count(image, table) : 0;
}

/* From the index of each version that the image defines to its name. */
static GHashTable *version_names(const Image *image, const Elf_Data *strings) {
  GHashTable *names = g_hash_table_new(NULL, NULL);
  Elf_Data *data = dynamic_table(image, DT_VERDEF, UINT64_MAX, ELF_T_VDEF);
  GElf_Verdef definition;
  GElf_Verdaux name;
  for (uint64_t at = 0; at <= INT_MAX && gelf_getverdef(data, (int)at, &definition);
       at += definition.vd_next) {
    if (!(definition.vd_flags & VER_FLG_BASE) && gelf_getverdaux(data, (int)(at + definition.vd_aux), &name))
      g_hash_table_insert(names, GUINT_TO_POINTER(definition.vd_ndx),
                          (char *)image_string(strings, name.vda_name));
    if (!definition.vd_next) break;
  }
  return names;
}

static void read_dynamic_symbols(const Image *image, GArray *symbols) {
  const size_t count = dynamic_count(image);
  const Elf_Data *strings = image_dynamic_strings(image);
  Elf_Data *table =
      dynamic_table(image, DT_SYMTAB, gelf_fsize(image->elf, ELF_T_SYM, count, EV_CURRENT), ELF_T_SYM);
  Elf_Data *versions = dynamic_table(image, DT_VERSYM, count * sizeof(GElf_Versym), ELF_T_HALF);
  g_autoptr(GHashTable) names = version_names(image, strings);
  GElf_Sym entry;
  for (int i = 0; gelf_getsym(table, i, &entry); i++) {
    ImageSymbol *symbol = add_symbol(symbols, &entry, image_string(strings, entry.st_name));
    if (!symbol) continue;
    symbol->is_dynamic = true;
    GElf_Versym version;
    if (!gelf_getversym(versions, i, &version)) continue;
    symbol->version = g_hash_table_lookup(names, GUINT_TO_POINTER(version & ~VERSION_HIDDEN));
    symbol->is_old_version = version & VERSION_HIDDEN;
  }
}

static void read_static_symbols(const Image *image, GArray *symbols) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
      const char *name = elf_strptr(image->elf, header.sh_link, entry.st_name);
      /* The static table repeats versioned symbols, as NAME@VERSION. */
      if (name && !strchr(name, '@')) add_symbol(symbols, &entry, name);
    }
  }
}

static int precedence(const ImageSymbol *symbol) {
  return symbol->is_global * 8 + symbol->is_dynamic * 4 + !symbol->is_old_version * 2 + symbol->is_hidden;
}

static SymbolIndex *index_of(Image *image) {
  if (image->index) return image->index;
  SymbolIndex *index = image->index = ARENA_NEW(image->arena, SymbolIndex, 1);
  index->symbols = arena_array(image->arena, sizeof(ImageSymbol));
  index->by_name = arena_table(image->arena);
  read_dynamic_symbols(image, index->symbols);
  read_static_symbols(image, index->symbols);
  for (guint i = 0; i < index->symbols->len; i++) {
    ImageSymbol *symbol = &g_array_index(index->symbols, ImageSymbol, i);
    if (!symbol->is_defined) continue;
    ImageSymbol *rival = g_hash_table_lookup(index->by_name, symbol->name);
    if (!rival || precedence(symbol) > precedence(rival))
      g_hash_table_insert(index->by_name, (char *)symbol->name, symbol);
    else if (!symbol->is_global && precedence(symbol) == precedence(rival) && symbol->value != rival->value)
      rival->has_namesake = true;
  }
  return index;
}

const ImageSymbol *image_symbols(Image *image, size_t *count) {
  const GArray *symbols = index_of(image)->symbols;
  *count = symbols->len;
  return (const ImageSymbol *)symbols->data;
}

const ImageSymbol *image_find(Image *image, const char *name, const char *version) {
  if (!version) return g_hash_table_lookup(index_of(image)->by_name, name);
  size_t count;
  const ImageSymbol *symbols = image_symbols(image, &count);
  for (size_t i = 0; i < count; i++)
    if (symbols[i].is_defined && !strcmp(symbols[i].name, name) && !g_strcmp0(symbols[i].version, version))
      return &symbols[i];
  return NULL;
}

bool image_exports(Image *image, const char *name) {
  const ImageSymbol *symbol = image_find(image, name, NULL);
  return symbol && symbol->is_dynamic && symbol->is_global;
}

uint64_t image_first_byte(const Image *image, const ImageSymbol *symbol) {
  const bool may_be_thumb = image->arch->processor == PROCESSOR_ARM && symbol->kind != SYMBOL_VARIABLE;
  return symbol->value & ~(uint64_t)may_be_thumb;
}

/* Of aliases, people know the one with the fewest leading underscores, and then the shortest. */
static int compare_addresses(const void *left, const void *right, void *image) {
  const ImageSymbol *a = *(const ImageSymbol *const *)left, *b = *(const ImageSymbol *const *)right;
  if (image_first_byte(image, a) != image_first_byte(image, b))
    return image_first_byte(image, a) < image_first_byte(image, b) ? -1 : 1;
  int order = !!a->size - !!b->size;
  if (!order) order = b->is_old_version - a->is_old_version;
  if (!order) order = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
  return order ? order : (int)strlen(b->name) - (int)strlen(a->name);
}

static const GPtrArray *by_address(Image *image) {
  SymbolIndex *index = index_of(image);
  if (index->by_address) return index->by_address;
  index->by_address = arena_list(image->arena);
  for (guint i = 0; i < index->symbols->len; i++) {
    ImageSymbol *symbol = &g_array_index(index->symbols, ImageSymbol, i);
    const bool is_code = symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_IFUNC;
    if (symbol->is_defined && (is_code || (symbol->kind == SYMBOL_VARIABLE && symbol->size)))
      g_ptr_array_add(index->by_address, symbol);
  }
  g_ptr_array_sort_with_data(index->by_address, compare_addresses, image);
  return index->by_address;
}

const ImageSymbol *image_symbol_at(Image *image, uint64_t address) {
  const GPtrArray *symbols = by_address(image);
  guint low = 0, high = symbols->len;
  while (low < high) {
    const guint middle = low + (high - low) / 2;
    if (image_first_byte(image, symbols->pdata[middle]) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  const ImageSymbol *symbol = low ? symbols->pdata[low - 1] : NULL;
  return symbol && address - image_first_byte(image, symbol) < MAX(symbol->size, 2) ? symbol : NULL;
}
