#pragma once
#include "binary/machine/executor.h"
#include "binary/machine/memory_private.h"

enum { REGISTER_MASKS = REGISTER_SLOTS / 64, RECENT_BLOCKS = 1 << 13 };

/* A step, ready to run on words. Running it runs the rest of its block, and returns the exit that is taken,
 * or the step for which words do not suffice. */
typedef struct Thread Thread;
typedef const Thread *ThreadRun(const Thread *thread, Memory *memory);

struct Thread {
  ThreadRun *run;
  uint64_t *target;
  const uint64_t *a, *b, *c;
  const Step *step;
  size_t moves; /* how many follow one another from here */
};

typedef struct Lifted {
  Block block;
  size_t limit;
  uint64_t code_version;            /* the last at which the memory was seen to hold `bytes` */
  uint64_t touched[REGISTER_MASKS]; /* the registers that it reads or writes */
  const Thread *threads;
  const uint8_t *bytes;
  struct Lifted *next; /* at the same address */
} Lifted;

struct Executor {
  Arena *arena;
  GHashTable *blocks, *hooks;    /* by address */
  Lifted *recent[RECENT_BLOCKS]; /* never a hooked one */

  /* The running machine's registers, then the running block's slots. */
  uint64_t words[BLOCK_SLOTS];
  Term symbols[BLOCK_SLOTS];
  uint64_t symbolic[REGISTER_MASKS]; /* which registers hold terms */
};

static inline Lifted **recent_block(Executor *executor, uint64_t address) {
  return &executor->recent[(address ^ address >> 13) % RECENT_BLOCKS];
}

static inline bool block_fits_context(const Block *block, const uint64_t *registers) {
  for (unsigned i = 0; i < block->context_count; i++)
    if (registers[block->context_slots[i]] != block->context_values[i]) return false;
  return true;
}

const Thread *threads_new(Executor *executor, const Block *block);

/* NULL if the address is not executable. */
const Lifted *executor_find(Executor *executor, const Machine *machine, const uint64_t *registers,
                            uint64_t address, size_t limit);

/* A step below STEP_ARBITRARY, on terms. */
Term step_term(Terms *terms, const Step *step, const uint64_t *words, const Term *symbols);
