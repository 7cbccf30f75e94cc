#include "binary/lift/lift.h"
#include <capstone.h>

static char *as_bytes(const uint8_t *bytes, size_t size) {
  GString *text = g_string_new(".byte");
  for (size_t i = 0; i < size; i++) g_string_append_printf(text, "%s 0x%02x", i ? "," : "", bytes[i]);
  return g_string_free(text, false);
}

static cs_err open_decoder(const Arch *arch, bool is_thumb, csh *decoder) {
  if (arch->processor == PROCESSOR_X86_64) return cs_open(CS_ARCH_X86, CS_MODE_64, decoder);
  if (arch->processor == PROCESSOR_AARCH64) return cs_open(CS_ARCH_ARM64, CS_MODE_ARM, decoder);
  return cs_open(CS_ARCH_ARM,
                 (is_thumb ? CS_MODE_THUMB : CS_MODE_ARM) | (arch->microcontroller ? CS_MODE_MCLASS : 0),
                 decoder);
}

/* Of an instruction that cannot be decoded. x86's has no known length. */
static size_t apparent_length(const Arch *arch, bool is_thumb, const uint8_t *bytes, size_t size) {
  if (arch->processor == PROCESSOR_X86_64) return 1;
  return is_thumb && (size < 2 || bytes[1] < 0xe8) ? 2 : 4;
}

char *lift_disassemble(const Arch *arch, uint64_t address, const uint8_t *bytes, size_t size,
                       size_t *length) {
  const bool is_thumb = arch->processor == PROCESSOR_ARM && address & 1;
  csh decoder;
  cs_insn *instruction = NULL;
  if (open_decoder(arch, is_thumb, &decoder) != CS_ERR_OK) g_error("Capstone lacks %s", arch->name);
  const size_t count = cs_disasm(decoder, bytes, size, address - is_thumb, 1, &instruction);
  const size_t used = count ? instruction->size : MIN(size, apparent_length(arch, is_thumb, bytes, size));
  char *text = count ? g_strchomp(g_strconcat(instruction->mnemonic, " ", instruction->op_str, NULL))
                     : as_bytes(bytes, arch->processor == PROCESSOR_X86_64 ? MIN(size, 4) : used);
  if (count) cs_free(instruction, count);
  cs_close(&decoder);
  if (length) *length = used;
  return text;
}
