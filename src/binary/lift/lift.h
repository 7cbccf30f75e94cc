/* From machine code to blocks, through libVEX. */
#pragma once
#include "base/arena.h"
#include "binary/arch/arch.h"

enum { LIFT_WINDOW = 512 };

typedef struct {
  const Arch *arch;
  uint64_t address;
  const uint8_t *bytes; /* the code at that address, readable for LIFT_WINDOW bytes */
  size_t size;  /* how many of them are executable; an instruction that runs past them is FAULT_FETCH */
  size_t limit; /* no instruction but the first starts this many bytes in, or later */
  const uint64_t *registers; /* from which the block takes its context */
} LiftRequest;

/* Never fails: what cannot be lifted becomes FAULT_UNSUPPORTED, after the instructions before it. */
const Block *lift_block(const LiftRequest *request, Arena *arena);

/* The instruction as assembly text, or as bytes if it is none. *length, unless NULL, receives its size. */
char *lift_disassemble(const Arch *arch, uint64_t address, const uint8_t *bytes, size_t size, size_t *length);
