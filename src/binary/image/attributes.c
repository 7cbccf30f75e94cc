/* The build attributes of ARM's ABI: "Addenda to, and Errata in, the ABI for the Arm Architecture". */
#include "binary/image/image_private.h"
#include <string.h>

enum {
  TAG_FILE = 1,
  TAG_CPU_RAW_NAME = 4,
  TAG_CPU_NAME = 5,
  TAG_CPU_ARCH = 6,
  TAG_PROFILE = 7,
  TAG_FP_ARCH = 10,
  TAG_WCHAR = 18,
  TAG_NUMBER_MODEL = 23,
  TAG_ENUM_SIZE = 26,
  TAG_HARD_FP_USE = 27,
  TAG_VFP_ARGS = 28,
  TAG_COMPATIBILITY = 32,
};
enum { ARGUMENTS_BASE, ARGUMENTS_VFP };

typedef struct {
  const uint8_t *at, *end;
} Reader;

static unsigned take_number(Reader *reader) {
  unsigned number = 0;
  for (unsigned shift = 0; reader->at < reader->end; shift += 7) {
    const uint8_t byte = *reader->at++;
    if (shift < 32) number |= (byte & 0x7fU) << shift;
    if (byte < 0x80) break;
  }
  return number;
}

static const char *take_string(Reader *reader) {
  const uint8_t *start = reader->at, *end = memchr(start, 0, (size_t)(reader->end - start));
  reader->at = end ? end + 1 : reader->end;
  return end ? (const char *)start : "";
}

/* A part whose length comes next, and counts from `start`. */
static Reader take_part(Reader *reader, const uint8_t *start) {
  uint32_t length = 0;
  if (reader->end - reader->at >= (ptrdiff_t)sizeof length) memcpy(&length, reader->at, sizeof length);
  if (length < reader->at - start + sizeof length || length > reader->end - start) {
    reader->at = reader->end;
    return *reader;
  }
  const Reader part = {reader->at + sizeof length, start + length};
  reader->at = part.end;
  return part;
}

static void read_tags(Reader reader, unsigned values[TAG_COMPATIBILITY]) {
  while (reader.at < reader.end) {
    const unsigned tag = take_number(&reader);
    const bool is_text =
        tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME || (tag > TAG_COMPATIBILITY && tag % 2);
    const unsigned value = is_text ? 0 : take_number(&reader);
    if (is_text || tag == TAG_COMPATIBILITY) take_string(&reader);
    if (tag < TAG_COMPATIBILITY) values[tag] = value;
  }
}

static void read_section(const Elf_Data *data, unsigned values[TAG_COMPATIBILITY]) {
  const uint8_t *bytes = data->d_buf;
  if (!data->d_size || bytes[0] != 'A') return;
  for (Reader section = {bytes + 1, bytes + data->d_size}; section.at < section.end;) {
    Reader vendor = take_part(&section, section.at);
    if (strcmp(take_string(&vendor), "aeabi") != 0) continue;
    while (vendor.at < vendor.end) {
      const uint8_t *scope = vendor.at++;
      const Reader tags = take_part(&vendor, scope);
      if (*scope == TAG_FILE) read_tags(tags, values);
    }
  }
}

Attributes attributes_read(Elf *elf) {
  unsigned values[TAG_COMPATIBILITY] = {0};
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_ARM_ATTRIBUTES) continue;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (data) read_section(data, values);
  }
  /* Code that states no model of floating point uses none, and fits either convention. */
  const bool soft = values[TAG_VFP_ARGS] == ARGUMENTS_BASE && values[TAG_NUMBER_MODEL];
  return (Attributes){.cpu = values[TAG_CPU_ARCH],
                      .fpu = values[TAG_FP_ARCH],
                      .microcontroller = values[TAG_PROFILE] == 'M',
                      .single_precision = values[TAG_HARD_FP_USE] == 1,
                      .floats = values[TAG_VFP_ARGS] == ARGUMENTS_VFP ? FLOATS_HARD
                                : soft                                ? FLOATS_SOFT
                                                                      : FLOATS_UNSTATED,
                      .enum_size = values[TAG_ENUM_SIZE] > 1 ? 4 : values[TAG_ENUM_SIZE],
                      .wchar_size = values[TAG_WCHAR]};
}

bool attributes_are_baseline(const Attributes *attributes) {
  return attributes->cpu == CPU_V6_M || attributes->cpu == CPU_V6S_M || attributes->cpu == CPU_V8_M_BASELINE;
}

void attributes_merge(Attributes *whole, const Attributes *part) {
  /* Code for a baseline core runs on the others too. */
  if (!whole->cpu || (part->microcontroller && (!whole->microcontroller || attributes_are_baseline(whole))))
    whole->cpu = part->cpu;
  whole->microcontroller |= part->microcontroller;
  if (!whole->fpu) {
    whole->fpu = part->fpu;
    whole->single_precision = part->single_precision;
  }
  if (!whole->floats) whole->floats = part->floats;
  if (!whole->enum_size) whole->enum_size = part->enum_size;
  if (!whole->wchar_size) whole->wchar_size = part->wchar_size;
}
