/* The instructions that VEX lacks, gets wrong or spells out at length. */
#include "binary/lift/lanes_private.h"
#include "binary/lift/x86/x86_private.h"
#include <string.h>

enum { REX_B = 1, REX_R = 4, REX_W = 8, LONGEST_PREFIXES = 14, REPEAT = 0xf3 };
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300 };

typedef struct {
  bool has_short_operands, has_vex;
  uint8_t repeat, rex;
  unsigned opcode; /* with its map */
  unsigned length; /* up to the end of the opcode */
  uint8_t modrm;   /* the byte after that */
} Encoding;

static bool is_prefix(uint8_t byte) {
  return byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", byte);
}
static bool is_rex(uint8_t byte) { return byte >> 4 == 4; }

static Encoding decode(const uint8_t *bytes) {
  Encoding encoding = {0};
  const uint8_t *at = bytes;
  for (; at < bytes + LONGEST_PREFIXES && is_prefix(*at); at++) {
    encoding.has_short_operands |= *at == 0x66;
    if (*at >= 0xf2) encoding.repeat = *at;
  }
  if (is_rex(*at)) encoding.rex = *at++;
  encoding.has_vex = *at == 0xc4 || *at == 0xc5;
  if (*at == 0xc4) {
    encoding.opcode = bit_field(at[1], 0, 5) << 8;
    encoding.rex = (at[2] & 0x80 ? REX_W : 0) | bit_field(~at[1], 5, 3);
    at += 3;
  } else if (*at == 0xc5) {
    encoding.opcode = MAP_0F;
    at += 2;
  } else if (*at == 0x0f) {
    encoding.opcode = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
    at += encoding.opcode == MAP_0F ? 1 : 2;
  }
  encoding.opcode |= *at++;
  encoding.length = at - bytes;
  encoding.modrm = *at;
  return encoding;
}

static bool within(const Encoding *encoding, unsigned first, unsigned last) {
  return encoding->opcode >= first && encoding->opcode <= last;
}
static unsigned operand_width(const Encoding *encoding) {
  return encoding->rex & REX_W ? 64 : encoding->has_short_operands ? 16 : 32;
}
static unsigned register_field(const Encoding *encoding) {
  return bit_field(encoding->modrm, 3, 3) + (encoding->rex & REX_R ? 8 : 0);
}
static unsigned with_base_extension(const Encoding *encoding, unsigned bits) {
  return (bits & 7) + (encoding->rex & REX_B ? 8 : 0);
}

/* Without VEX, only movups, movupd, movdqu, lddqu, maskmovdqu and the string comparisons take unaligned
 * vectors. */
static bool needs_aligned_vectors(const Encoding *encoding) {
  const unsigned opcode = encoding->opcode;
  if (encoding->has_vex || within(encoding, MAP_0F | 0x10, MAP_0F | 0x11) ||
      within(encoding, MAP_0F3A | 0x60, MAP_0F3A | 0x63))
    return false;
  if (opcode == (MAP_0F | 0x6f) || opcode == (MAP_0F | 0x7f)) return encoding->repeat != REPEAT;
  return opcode != (MAP_0F | 0xf0) && opcode != (MAP_0F | 0xf7);
}

static Quirks quirks_of(const Encoding *encoding) {
  const unsigned opcode = encoding->opcode, column = opcode & 15;
  Quirks quirks = {.is_x87 = within(encoding, 0xd8, 0xdf),
                   .has_wide_operands = encoding->rex & REX_W,
                   .alignment = needs_aligned_vectors(encoding) ? 16 : 0,
                   .aligned_size = 16};
  if (within(encoding, MAP_0F | 0x2c, MAP_0F | 0x2d) && encoding->has_short_operands) quirks.aligned_size = 8;
  quirks.stores_status = (opcode == 0xdf && encoding->modrm == 0xe0) ||
                         (opcode == 0xdd && bit_field(encoding->modrm, 3, 3) == 7);
  if (opcode == 0xf6) quirks.quotient_width = 8;
  if (opcode == 0xf7 && operand_width(encoding) == 16) quirks.quotient_width = 16;
  if (within(encoding, MAP_0F | 0xd1, MAP_0F | 0xf3) && column >= 1 && column <= 3 &&
      opcode != (MAP_0F | 0xe3))
    quirks.loaded_width = encoding->has_short_operands || encoding->has_vex ? 128 : 0; /* a shift's count */
  if (within(encoding, MAP_0F | 0x60, MAP_0F | 0x62) && !encoding->has_short_operands && !encoding->has_vex)
    quirks.loaded_width = 32; /* MMX's punpckl */
  if (encoding->has_vex && within(encoding, MAP_0F38 | 0x96, MAP_0F38 | 0xbf) && column >= 6) {
    quirks.alternates_signs = column < 8;
    if (quirks.alternates_signs) return quirks;
    quirks.is_fused = true;
    quirks.negates_product = column & 4;
    quirks.negates_addend = column & 2;
  }
  return quirks;
}

/* Forms that no compiler emits, on which VEX and the processors disagree: a misplaced REX, 16-bit jumps, a
 * repeated lods or xchg, iret, a segment register's value, cmpxchg on a register, and AMD's FMA4. */
static bool is_disputed(const Encoding *encoding) {
  const unsigned opcode = encoding->opcode;
  const bool jumps = within(encoding, 0x70, 0x7f) || within(encoding, MAP_0F | 0x80, MAP_0F | 0x8f) ||
                     within(encoding, 0xe0, 0xe3) || within(encoding, 0xe8, 0xeb) ||
                     within(encoding, 0xc2, 0xc3);
  return (opcode < MAP_0F && (is_rex(opcode) || is_prefix(opcode))) ||
         (jumps && operand_width(encoding) == 16) ||
         ((within(encoding, 0xac, 0xad) || (opcode == 0x90 && encoding->rex)) && encoding->repeat) ||
         opcode == 0xcf || opcode == 0x8c || (opcode == (MAP_0F | 0xb1) && encoding->modrm >= 0xc0) ||
         (encoding->has_vex && (within(encoding, MAP_0F3A | 0x5c, MAP_0F3A | 0x5f) ||
                                within(encoding, MAP_0F3A | 0x68, MAP_0F3A | 0x7f)));
}

static Node get_general(Lifter *lifter, const Encoding *encoding, unsigned number) {
  return low_bits(lifter_get(lifter, X86_SLOT(RAX) + number), operand_width(encoding));
}

static void set_general(Lifter *lifter, unsigned number, Node value) {
  lifter_write(lifter, X86_OFFSET(RAX) + 8 * number,
               vector_of(value->width == 32 ? zero_extend(value, 64) : value));
}

static void set_flags(Lifter *lifter, Node flags) {
  lifter_set(lifter, X86_SLOT(CC_OP), constant_word(lifter, 0));
  lifter_set(lifter, X86_SLOT(CC_DEP1), flags);
}

/* RFLAGS, as a program sees it. */
static Node get_flags(Lifter *lifter) {
  enum { ALWAYS_SET = 0x202, FLAG_DIRECTION = 10, FLAG_IDENTIFICATION = 21 };
  Node thunk[4];
  lifter_get_flags(lifter, thunk);
  const Node status = zero_extend(x86_all_flags(lifter, thunk), 64);
  const Node direction = shift_left(shift_right(lifter_get(lifter, X86_SLOT(DFLAG)), 63), FLAG_DIRECTION);
  const Node identification = shift_left(lifter_get(lifter, X86_SLOT(IDFLAG)), FLAG_IDENTIFICATION);
  return bit_or(bit_or(status, like(status, ALWAYS_SET)), bit_or(direction, identification));
}

/* VEX leaves out the bits that are always set. */
static void push_flags(Lifter *lifter) {
  const Node top = plus(lifter_get(lifter, X86_SLOT(RSP)), -8);
  lifter_store(lifter, top, vector_of(get_flags(lifter)));
  lifter_set(lifter, X86_SLOT(RSP), top);
}

/* bt, bts, btr and btc on a register, which VEX does through the stack. Only ZF is kept. */
static void test_bit(Lifter *lifter, const Encoding *encoding) {
  const unsigned number = with_base_extension(encoding, encoding->modrm);
  const Node value = get_general(lifter, encoding, number);
  const Node position = masked(get_general(lifter, encoding, register_field(encoding)), value->width - 1);
  const Node bit = node_binary(OP_SHL, like(value, 1), position);
  const Node results[] = {NULL, bit_or(value, bit), bit_and(value, bit_not(bit)), bit_xor(value, bit)};
  const Node result = results[bit_field(encoding->opcode, 3, 2)];
  if (result) set_general(lifter, number, result);
  Node thunk[4];
  lifter_get_flags(lifter, thunk);
  const Node carry = bit_at(node_binary(OP_LSHR, value, position), 0);
  set_flags(lifter,
            node_concat(bit_at(x86_all_flags(lifter, thunk), FLAG_ZERO), zero_extend(carry, FLAG_ZERO)));
}

static void count_ones(Lifter *lifter, const Encoding *encoding) {
  const Node value = get_general(lifter, encoding, with_base_extension(encoding, encoding->modrm));
  set_general(lifter, register_field(encoding), node_unary(OP_POPCOUNT, value));
  set_flags(lifter, node_concat(equals(value, 0), constant(lifter, FLAG_ZERO, 0)));
}

static bool lift_on_registers(Lifter *lifter, const Encoding *encoding) {
  if (encoding->modrm < 0xc0) return false;
  if ((encoding->opcode & ~0x18u) == (MAP_0F | 0xa3))
    test_bit(lifter, encoding);
  else if (encoding->opcode == (MAP_0F | 0xb8) && encoding->repeat == REPEAT)
    count_ones(lifter, encoding);
  else
    return false;
  lifter->length = encoding->length + 1;
  return true;
}

static bool lift_without_operands(Lifter *lifter, const Encoding *encoding) {
  const unsigned opcode = encoding->opcode, number = with_base_extension(encoding, opcode);
  if (opcode == 0xf4 || opcode == (MAP_0F | 0x0b) || opcode == (MAP_0F | 0xb9)) { /* hlt, ud2, ud1 */
    lifter_fault(lifter, constant(lifter, 1, 1), FAULT_ILLEGAL);
  } else if (within(encoding, MAP_0F | 0xc8, MAP_0F | 0xcf) && operand_width(encoding) > 16) { /* bswap */
    set_general(lifter, number, lane_reverse(get_general(lifter, encoding, number), 8));
  } else if (opcode == 0x9c && encoding->length == 1) {
    push_flags(lifter);
  } else if (within(encoding, 0x90, 0x97) && operand_width(encoding) == 16) { /* xchg with ax */
    const Node other = get_general(lifter, encoding, number);
    set_general(lifter, number, get_general(lifter, encoding, 0));
    set_general(lifter, 0, other);
  } else {
    return false;
  }
  lifter->length = encoding->length;
  return true;
}

/* VEX clears the lanes that it should keep. */
static void lift_scalar_fused(Lifter *lifter, const Encoding *encoding) {
  const unsigned offset = X86_OFFSET(YMM0) + 32 * register_field(encoding);
  const Vector old = lifter_read(lifter, offset, 128);
  lift_with_vex(lifter);
  const Vector result = lifter_read(lifter, offset, encoding->rex & REX_W ? 64 : 32);
  lifter_write(lifter, offset, old);
  lifter_write(lifter, offset, result);
}

/* A shift by zero keeps the pending flags, but VEX clears their last operand. */
static void lift_shift(Lifter *lifter) {
  const Node kept = lifter_get(lifter, X86_SLOT(CC_NDEP));
  lift_with_vex(lifter);
  lifter_set(lifter, X86_SLOT(CC_NDEP), kept);
}

static bool is_shift(const Encoding *encoding) {
  const bool in_group = within(encoding, 0xc0, 0xc1) || within(encoding, 0xd2, 0xd3);
  return (in_group && encoding->modrm & 0x20) || (encoding->opcode & ~9u) == (MAP_0F | 0xa4);
}

/* popf can turn on single steps and the checking of alignment, whose traps are not modelled. */
static void refuse_trapping_flags(Lifter *lifter) {
  enum { TRAP_FLAG = 1 << 8, ALIGNMENT_CHECK = 1 << 18 };
  const Node flags = lifter_load(lifter, lifter_get(lifter, X86_SLOT(RSP)), 32).parts[0];
  lifter_fault(lifter, nonzero(masked(flags, TRAP_FLAG | ALIGNMENT_CHECK)), FAULT_UNSUPPORTED);
}

bool x86_lift_instruction(Lifter *lifter) {
  const Encoding encoding = decode(lifter->bytes);
  if (is_disputed(&encoding)) unsupported(lifter);
  lifter->quirks = quirks_of(&encoding);
  if (encoding.opcode == (MAP_0F | 0x05)) lifter_set(lifter, X86_SLOT(R11), get_flags(lifter)); /* syscall */
  if (encoding.opcode == 0x9d) refuse_trapping_flags(lifter);
  if (lifter->quirks.is_fused && encoding.opcode % 2)
    lift_scalar_fused(lifter, &encoding);
  else if (is_shift(&encoding))
    lift_shift(lifter);
  else
    return !encoding.has_vex &&
           (lift_without_operands(lifter, &encoding) || lift_on_registers(lifter, &encoding));
  return true;
}
