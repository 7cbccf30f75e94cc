#include "binary/image/generate.h"
#include <string.h>

enum { MOST_SEGMENTS = 6, ANY_SECTION = 1 };

typedef struct {
  GByteArray *file;
  GString *strings;
  unsigned word;
} Writer;

static void put(const Writer *writer, unsigned size, uint64_t value) {
  g_byte_array_append(writer->file, (const uint8_t *)&value, size);
}

static void put_word(const Writer *writer, uint64_t value) { put(writer, writer->word, value); }

static uint64_t align(const Writer *writer) {
  while (writer->file->len % 8) put(writer, 1, 0);
  return writer->file->len;
}

static uint64_t add_string(const Writer *writer, const char *text) {
  const size_t offset = writer->strings->len;
  g_string_append_len(writer->strings, text, (gssize)strlen(text) + 1);
  return offset;
}

static void put_symbol(const Writer *writer, uint64_t name, uint64_t value) {
  put(writer, 4, name);
  if (writer->word == 4) put(writer, 8, value);
  put(writer, 2, name ? GELF_ST_INFO(STB_GLOBAL, STT_NOTYPE) : 0);
  put(writer, 2, name ? ANY_SECTION : SHN_UNDEF);
  if (writer->word == 4) return;
  put(writer, 8, value);
  put(writer, 8, 0);
}

static void put_hash_table(const Writer *writer, const GPtrArray *names) {
  const uint32_t count = names->len + 1;
  g_autofree uint32_t *buckets = g_new0(uint32_t, 2 * count);
  uint32_t *chains = buckets + count;
  for (uint32_t i = 1; i < count; i++) {
    uint32_t *bucket = &buckets[elf_hash(names->pdata[i - 1]) % count];
    chains[i] = *bucket;
    *bucket = i;
  }
  put(writer, 4, count);
  put(writer, 4, count);
  g_byte_array_append(writer->file, (const uint8_t *)buckets, 2 * count * sizeof *buckets);
}

static void put_entry(const Writer *writer, uint64_t tag, uint64_t value) {
  put_word(writer, tag);
  put_word(writer, value);
}

static void put_segment(const Writer *writer, unsigned type, unsigned flags, uint64_t address,
                        uint64_t size) {
  put(writer, 4, type);
  if (writer->word == 8) put(writer, 4, flags);
  put_word(writer, flags ? address : 0);
  put_word(writer, address);
  put_word(writer, address);
  put_word(writer, flags ? size : 0);
  put_word(writer, size);
  if (writer->word == 4) put(writer, 4, flags);
  put_word(writer, type == PT_LOAD ? PAGE_BYTES : writer->word);
}

static unsigned header_size(const Writer *writer) {
  return writer->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
}
static unsigned segment_size(const Writer *writer) {
  return writer->word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}
static unsigned symbol_size(const Writer *writer) {
  return writer->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static void put_header(const Writer *writer, const Arch *arch, unsigned segment_count) {
  static const unsigned machines[] = {
      [PROCESSOR_X86_64] = EM_X86_64, [PROCESSOR_AARCH64] = EM_AARCH64, [PROCESSOR_ARM] = EM_ARM};
  const uint8_t identity[EI_NIDENT] = {
      ELFMAG0,     ELFMAG1,   ELFMAG2, ELFMAG3, writer->word == 8 ? ELFCLASS64 : ELFCLASS32,
      ELFDATA2LSB, EV_CURRENT};
  const unsigned arm_flags =
      EF_ARM_EABI_VER5 | (arch->hard_float ? EF_ARM_ABI_FLOAT_HARD : EF_ARM_ABI_FLOAT_SOFT);
  g_byte_array_append(writer->file, identity, sizeof identity);
  put(writer, 2, ET_DYN);
  put(writer, 2, machines[arch->processor]);
  put(writer, 4, EV_CURRENT);
  put_word(writer, 0);
  put_word(writer, header_size(writer));
  put_word(writer, 0);
  put(writer, 4, arch->processor == PROCESSOR_ARM ? arm_flags : 0);
  put(writer, 2, header_size(writer));
  put(writer, 2, segment_size(writer));
  put(writer, 8, segment_count);
}

/* A size that the headers and tables cannot exceed. */
static uint64_t room_for_tables(const Blueprint *blueprint) {
  enum { PER_NAME = 40 };
  uint64_t size = PAGE_BYTES + PATH_MAX;
  const GPtrArray *lists[] = {blueprint->needed, blueprint->stand_ins};
  for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
    for (guint i = 0; i < lists[list]->len; i++) size += strlen(lists[list]->pdata[i]) + PER_NAME;
  return page_end(size);
}

/* Returns the address of the dynamic section, which comes last but for the strings. */
static uint64_t put_tables(const Writer *writer, const Blueprint *blueprint, uint64_t stand_ins) {
  enum { FIXED_ENTRIES = 7 };
  const uint64_t symbols = align(writer);
  put_symbol(writer, add_string(writer, ""), 0);
  for (guint i = 0; i < blueprint->stand_ins->len; i++)
    put_symbol(writer, add_string(writer, blueprint->stand_ins->pdata[i]),
               stand_ins + (uint64_t)i * STAND_IN_BYTES);
  const uint64_t hash = align(writer);
  put_hash_table(writer, blueprint->stand_ins);
  const uint64_t dynamic = align(writer);
  for (guint i = 0; i < blueprint->needed->len; i++)
    put_entry(writer, DT_NEEDED, add_string(writer, blueprint->needed->pdata[i]));
  put_entry(writer, DT_SYMTAB, symbols);
  put_entry(writer, DT_SYMENT, symbol_size(writer));
  put_entry(writer, DT_HASH, hash);
  put_entry(writer, DT_STRTAB,
            dynamic + (uint64_t)(blueprint->needed->len + FIXED_ENTRIES) * 2 * writer->word);
  put_entry(writer, DT_STRSZ, writer->strings->len);
  put_entry(writer, DT_DEBUG, 0);
  put_entry(writer, DT_NULL, 0);
  return dynamic;
}

GBytes *image_generate(const Blueprint *blueprint) {
  g_autoptr(GString) strings = g_string_new(NULL);
  g_autoptr(GByteArray) headers = g_byte_array_new();
  const Writer body = {g_byte_array_new(), strings, blueprint->arch->word_size},
               head = {headers, NULL, body.word};
  const uint64_t stand_ins = room_for_tables(blueprint);
  while (body.file->len < header_size(&head) + MOST_SEGMENTS * segment_size(&head)) put(&body, 4, 0);
  const uint64_t dynamic = put_tables(&body, blueprint, stand_ins), dynamic_end = body.file->len;
  const uint64_t interpreter =
      dynamic_end + add_string(&body, blueprint->interpreter ? blueprint->interpreter : "");
  g_byte_array_append(body.file, (const uint8_t *)strings->str, (guint)strings->len);

  const unsigned count = MOST_SEGMENTS - !blueprint->interpreter - !blueprint->stand_ins->len;
  put_header(&head, blueprint->arch, count);
  put_segment(&head, PT_PHDR, PF_R, header_size(&head), (uint64_t)count * segment_size(&head));
  if (blueprint->interpreter) put_segment(&head, PT_INTERP, PF_R, interpreter, body.file->len - interpreter);
  put_segment(&head, PT_LOAD, PF_R | PF_W, 0, body.file->len);
  if (blueprint->stand_ins->len)
    put_segment(&head, PT_LOAD, 0, stand_ins, (uint64_t)blueprint->stand_ins->len * STAND_IN_BYTES);
  put_segment(&head, PT_DYNAMIC, PF_R | PF_W, dynamic, dynamic_end - dynamic);
  put_segment(&head, PT_GNU_STACK, PF_R | PF_W, 0, 0);
  memcpy(body.file->data, headers->data, headers->len);
  return g_byte_array_free_to_bytes(body.file);
}
