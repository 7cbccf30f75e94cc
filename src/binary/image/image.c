#include "base/file.h"
#include "binary/image/image_private.h"

#include <ar.h>
#include <string.h>

#define HIGHEST_ADDRESS (UINT64_C(1) << 47)
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

static bool refuse(const Image *image, GError **error, const char *cause) {
  return error_at(error, (Place){.file = image->path}, "%s", cause);
}

static bool holds(const Image *image, uint64_t offset, uint64_t size) {
  const size_t length = g_bytes_get_size(image->bytes);
  return !size || (offset <= length && size <= length - offset);
}

static bool starts_with(const Image *image, const char *magic) {
  return holds(image, 0, strlen(magic)) &&
         !memcmp(g_bytes_get_data(image->bytes, NULL), magic, strlen(magic));
}

Elf_Data *image_data_at(const Image *image, uint64_t address, uint64_t size, Elf_Type type) {
  for (guint i = 0; i < image->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
    const uint64_t offset = address - segment->p_vaddr;
    if (offset < segment->p_filesz)
      return elf_getdata_rawchunk(image->elf, (int64_t)(segment->p_offset + offset),
                                  MIN(size, segment->p_filesz - offset), type);
  }
  return NULL;
}

const char *image_string(const Elf_Data *table, uint64_t offset) {
  if (!table || offset >= table->d_size) return NULL;
  const char *text = (const char *)table->d_buf + offset;
  return memchr(text, 0, table->d_size - offset) ? text : NULL;
}

bool image_section(const Image *image, const char *name, GElf_Shdr *header) {
  size_t names;
  if (elf_getshdrstrndx(image->elf, &names)) return false;
  for (Elf_Scn *section = NULL;
       (section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, header);)
    if (!g_strcmp0(elf_strptr(image->elf, names, header->sh_name), name)) return true;
  return false;
}

bool image_segment(const Image *image, unsigned type, GElf_Phdr *header) {
  for (int i = 0; gelf_getphdr(image->elf, i, header); i++)
    if (header->p_type == type) return true;
  return false;
}

static Elf_Data *segment_data(const Image *image, unsigned kind, Elf_Type type) {
  GElf_Phdr segment;
  if (!image_segment(image, kind, &segment)) return NULL;
  return elf_getdata_rawchunk(image->elf, (int64_t)segment.p_offset, segment.p_filesz, type);
}

uint64_t image_dynamic(const Image *image, int64_t tag) {
  Elf_Data *data = segment_data(image, PT_DYNAMIC, ELF_T_DYN);
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
    if (entry.d_tag == tag) return entry.d_un.d_val;
  return 0;
}

Elf_Data *image_dynamic_strings(const Image *image) {
  return image_data_at(image, image_dynamic(image, DT_STRTAB), image_dynamic(image, DT_STRSZ), ELF_T_BYTE);
}

static void read_dynamic(Image *image) {
  Elf_Data *data = segment_data(image, PT_DYNAMIC, ELF_T_DYN);
  const Elf_Data *strings = image_dynamic_strings(image);
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
    const char *name = image_string(strings, entry.d_un.d_val);
    if (name && entry.d_tag == DT_NEEDED) g_ptr_array_add(image->needed, (char *)name);
    if (entry.d_tag == DT_SONAME) image->soname = name;
  }
  image->interpreter = image_string(segment_data(image, PT_INTERP, ELF_T_BYTE), 0);
}

static bool read_segments(Image *image, GError **error) {
  const uint64_t highest = gelf_getclass(image->elf) == ELFCLASS32 ? UINT64_C(1) << 32 : HIGHEST_ADDRESS;
  image->start = UINT64_MAX;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || !segment.p_memsz) continue;
    if (!holds(image, segment.p_offset, segment.p_filesz))
      return refuse(image, error, "truncated: a segment lies past the end of the file");
    if (segment.p_filesz > segment.p_memsz || segment.p_memsz > highest ||
        segment.p_vaddr > highest - segment.p_memsz)
      return refuse(image, error, "damaged: a segment has an impossible address or size");
    g_array_append_val(image->segments, segment);
    image->start = MIN(image->start, page_start(segment.p_vaddr));
    image->end = MAX(image->end, page_end(segment.p_vaddr + segment.p_memsz));
  }
  return image->segments->len || refuse(image, error, "has nothing to load");
}

static const char *foreign_name(unsigned machine) {
  switch (machine) {
  case EM_386: return "32-bit x86";
  case EM_X86_64: return "x32";
  case EM_ARM: return "big-endian ARM";
  case EM_AARCH64: return "big-endian or ILP32 AArch64";
  case EM_RISCV: return "RISC-V";
  case EM_MIPS: return "MIPS";
  case EM_PPC:
  case EM_PPC64: return "PowerPC";
  case EM_S390: return "IBM Z";
  case EM_XTENSA: return "Xtensa";
  case EM_AVR: return "AVR";
  default: return "unknown";
  }
}

static const Arch *arm_arch(const Attributes *attributes) {
  const bool hard = attributes->floats == FLOATS_HARD;
  if (attributes_are_baseline(attributes)) return &arch_cortex_m0;
  if (attributes->microcontroller) return hard ? &arch_cortex_m_hard : &arch_cortex_m_soft;
  return hard ? &arch_arm_hard : &arch_arm_soft;
}

static bool read_arch(Image *image, GError **error) {
  const GElf_Ehdr *header = &image->header;
  const bool wide = header->e_ident[EI_CLASS] == ELFCLASS64, little = header->e_ident[EI_DATA] == ELFDATA2LSB;
  if (little && wide && header->e_machine == EM_X86_64) image->arch = &arch_x86_64;
  if (little && wide && header->e_machine == EM_AARCH64) image->arch = &arch_aarch64;
  if (little && !wide && header->e_machine == EM_ARM) {
    image->attributes = attributes_read(image->elf);
    if (header->e_flags & EF_ARM_ABI_FLOAT_HARD) image->attributes.floats = FLOATS_HARD;
    image->arch = arm_arch(&image->attributes);
  }
  return image->arch ||
         error_at(error, (Place){.file = image->path},
                  "unsupported architecture: %s (ELF machine %u); expected x86-64, AArch64 or ARM",
                  foreign_name(header->e_machine), header->e_machine);
}

static bool read_elf(Image *image, GError **error) {
  const GElf_Ehdr *header = gelf_getehdr(image->elf, &image->header);
  if (!header) return refuse(image, error, "truncated or damaged: no whole ELF header");
  if (!holds(image, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize) ||
      !holds(image, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize))
    return refuse(image, error, "truncated: its headers lie past the end of the file");
  if (!read_arch(image, error)) return false;
  if (header->e_type == ET_REL) {
    image->kind = IMAGE_OBJECT;
    return true;
  }
  if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
    return refuse(image, error, "not an executable, library or object");
  if (!read_segments(image, error)) return false;
  read_dynamic(image);
  const bool is_program = header->e_type == ET_EXEC || image_dynamic(image, DT_FLAGS_1) & DF_1_PIE ||
                          (image->interpreter && !image->soname);
  image->kind = is_program ? IMAGE_EXECUTABLE : IMAGE_LIBRARY;
  return true;
}

static bool add_member(Image *image, Elf *member, const Elf_Arhdr *header, GError **error) {
  size_t size;
  const char *data = elf_rawfile(member, &size);
  if (!data || size != (size_t)header->ar_size) return refuse(image, error, "truncated within a member");
  /* Members are aligned to two bytes only. */
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  Image *object =
      image_from_bytes(arena_printf(image->arena, "%s(%s)", image->path, header->ar_name), bytes, error);
  if (!object) return false;
  g_ptr_array_add(image->members, object);
  return object->kind == IMAGE_OBJECT || refuse(object, error, "not an object file");
}

/* Compares each member with the first that stated each part of the ABI. */
static bool settle_archive_abi(Image *image, GError **error) {
  g_autoptr(GPtrArray) witnesses = g_ptr_array_new();
  for (guint i = 0; i < image->members->len; i++) {
    Image *member = image->members->pdata[i];
    for (guint j = 0; j < witnesses->len; j++)
      if (!image_check_abi(witnesses->pdata[j], member, true, error)) return false;
    const Attributes before = image->attributes, *after = &image->attributes;
    attributes_merge(&image->attributes, &member->attributes);
    if (!i || before.floats != after->floats || before.enum_size != after->enum_size ||
        before.wchar_size != after->wchar_size)
      g_ptr_array_add(witnesses, member);
    image->arch = member->arch->processor == PROCESSOR_ARM ? arm_arch(after) : member->arch;
  }
  return image->arch || refuse(image, error, "the archive holds no object files");
}

static bool read_archive(Image *image, GError **error) {
  image->kind = IMAGE_ARCHIVE;
  uint64_t end = SARMAG;
  Elf *member;
  for (Elf_Cmd command = ELF_C_READ_MMAP; (member = elf_begin(-1, command, image->elf));) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    const bool is_index = !header || header->ar_name[0] == '/';
    const bool added = is_index || add_member(image, member, header, error);
    if (header) end = (uint64_t)(elf_getbase(member) + header->ar_size);
    command = elf_next(member);
    elf_end(member);
    if (!added) return false;
  }
  if (g_bytes_get_size(image->bytes) > end + 1) return refuse(image, error, "truncated or damaged archive");
  return settle_archive_abi(image, error);
}

Image *image_from_bytes(const char *path, GBytes *bytes, GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Image) image = ARENA_NEW(arena, Image, 1);
  *image = (Image){.path = arena_string(arena, path),
                   .bytes = g_bytes_ref(bytes),
                   .members = g_ptr_array_new_with_free_func((GDestroyNotify)image_free),
                   .segments = g_array_new(false, false, sizeof(GElf_Phdr)),
                   .needed = g_ptr_array_new(),
                   .arena = arena};
  elf_version(EV_CURRENT);
  image->elf = elf_memory((char *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  const bool read = starts_with(image, ELFMAG)  ? read_elf(image, error)
                    : starts_with(image, ARMAG) ? read_archive(image, error)
                    : starts_with(image, THIN_ARCHIVE_MAGIC)
                        ? refuse(image, error, "a thin archive holds no code; build it without ar's T option")
                        : refuse(image, error, "not an ELF file or an archive");
  return read ? g_steal_pointer(&image) : NULL;
}

Image *image_open(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = file_map(path, error);
  return bytes ? image_from_bytes(path, bytes, error) : NULL;
}

void image_free(Image *image) {
  if (!image) return;
  g_ptr_array_unref(image->members);
  g_ptr_array_unref(image->needed);
  g_array_unref(image->segments);
  elf_end(image->elf);
  g_bytes_unref(image->bytes);
  arena_free(image->arena);
}

static bool differ(unsigned a, unsigned b) { return a && b && a != b; }

bool image_check_abi(const Image *image, const Image *other, bool same_types, GError **error) {
  const Attributes *a = &image->attributes, *b = &other->attributes;
  const char *cause = image->arch->processor != other->arch->processor ? "is for another processor"
                      : differ(a->floats, b->floats)         ? "has another float ABI (hard against soft)"
                      : !same_types                          ? NULL
                      : differ(a->enum_size, b->enum_size)   ? "has another size of enum"
                      : differ(a->wchar_size, b->wchar_size) ? "has another size of wchar_t"
                                                             : NULL;
  return !cause ||
         error_at(error, (Place){.file = other->path}, "mixed ABIs: it %s than %s", cause, image->path);
}

bool image_needs(const Image *image, const char *prefix) {
  for (guint i = 0; i < image->needed->len; i++)
    if (g_str_has_prefix(image->needed->pdata[i], prefix)) return true;
  return false;
}

unsigned image_permissions(const GElf_Phdr *segment) {
  return (segment->p_flags & PF_R ? MAY_READ : 0) | (segment->p_flags & PF_W ? MAY_WRITE : 0) |
         (segment->p_flags & PF_X ? MAY_EXECUTE : 0);
}
