/* The processor that programs see: one core of x86-64-v3, offering only what can be lifted. */
#include "binary/lift/x86/x86_private.h"
#include <cpuid.h>

enum { ANY_SUBLEAF = -1, XSAVE_BYTES = 832 };

typedef struct {
  uint32_t leaf;
  int subleaf;
  uint32_t eax, ebx, ecx, edx;
} Leaf;

/* Leaf 4, for eight ways of 64-byte lines. The type is 1 for data, 2 for code and 3 for both. */
#define CACHE(subleaf, level, type, kibibytes)                                                               \
  { 4, subleaf, 0x100 | (level) << 5 | (type), 7 << 22 | 63, 2 * (kibibytes)-1, 0 }

static const Leaf leaves[] = {
    {0, ANY_SUBLEAF, 0xd, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx},
    {1, ANY_SUBLEAF, 0x506e3, 0x10800,
     bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 | bit_MOVBE |
         bit_POPCNT | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C,
     0x11 /* x87 and rdtsc */ | bit_CMPXCHG8B | bit_CMOV | bit_MMX | bit_FXSAVE | bit_SSE | bit_SSE2},
    {2, ANY_SUBLEAF, 0xff01, 0, 0, 0}, /* refers to leaf 4 */
    CACHE(0, 1, 1, 32),
    CACHE(1, 1, 2, 32),
    CACHE(2, 2, 3, 256),
    CACHE(3, 3, 3, 8192),
    {7, 0, 0, bit_BMI | bit_AVX2 | bit_BMI2, 0, 0},
    {0xb, 0, 0, 1, 0x100, 0},
    {0xb, 1, 0, 1, 0x201, 0},
    {0xd, 0, 7, XSAVE_BYTES, XSAVE_BYTES, 0},
    {0xd, 2, 256, 576, 0, 0},
    {0x80000000, ANY_SUBLEAF, 0x80000008, 0, 0, 0},
    {0x80000001, ANY_SUBLEAF, 0, 0, bit_LAHF_LM | bit_LZCNT, 0x100800 /* syscall and NX */ | bit_LM},
    {0x80000008, ANY_SUBLEAF, 48 << 8 | 39, 0, 0, 0},
};

Node x86_cpuid(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  static const Slot slots[] = {X86_SLOT(RAX), X86_SLOT(RBX), X86_SLOT(RCX), X86_SLOT(RDX)};
  const Node leaf = low_bits(lifter_get(lifter, X86_SLOT(RAX)), 32);
  const Node subleaf = low_bits(lifter_get(lifter, X86_SLOT(RCX)), 32);
  for (size_t output = 0; output < G_N_ELEMENTS(slots); output++) {
    Node answer = like(leaf, 0);
    for (const Leaf *row = leaves; row < leaves + G_N_ELEMENTS(leaves); row++) {
      Node matches = equals(leaf, row->leaf);
      if (row->subleaf != ANY_SUBLEAF) matches = bit_and(matches, equals(subleaf, row->subleaf));
      answer =
          choose(matches, like(leaf, (uint32_t[]){row->eax, row->ebx, row->ecx, row->edx}[output]), answer);
    }
    lifter_set(lifter, slots[output], answer);
  }
  return NULL;
}
