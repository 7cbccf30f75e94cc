/* Runs lifted code on a machine, concretely where it can and on terms where it must.
 * It decides nothing that depends on a term: that is left to an observer. */
#pragma once
#include "binary/machine/machine.h"

/* Holds the lifted blocks, and serves any number of machines of one architecture, one at a time. */
typedef struct Executor Executor;

typedef struct {
  uint64_t instruction;
  Value address;
  unsigned size;
  Term guard; /* NO_TERM, or the symbolic condition under which the access happens */
  bool guard_word;
  unsigned whole_size; /* of the load that this is a part of, such as a vector's */
} Access;

typedef struct {
  uint64_t instruction;
  Value condition, target;
  Jump jump;
} Branch;

/* Any callback may be NULL, and then the words of values decide. The machine's registers are up to date only
 * in `branch`, which may fork it; its memory always is. */
typedef struct {
  void *context;
  bool every_access; /* otherwise only those with a symbolic address or guard, or in WATCHED pages */

  /* These perform the access. False stops the machine, with STOP_OBSERVER. */
  bool (*load)(void *context, Machine *machine, const Access *access, Value *value);
  bool (*store)(void *context, Machine *machine, const Access *access, Value value);

  /* On a symbolic condition: does this machine take the branch, or suffer the fault? */
  bool (*branch)(void *context, Machine *machine, const Branch *branch);
  bool (*fault)(void *context, Machine *machine, uint64_t instruction, Fault fault, Value condition);

  Value (*arbitrary)(void *context, Machine *machine, uint64_t instruction, unsigned width);

  /* Before each block. */
  void (*block)(void *context, const Block *block);
} Observer;

typedef enum {
  STOP_JUMPED,           /* the block or the count of instructions ended */
  STOP_SYSCALL,          /* pc is the instruction after it */
  STOP_FAULT,            /* the registers are unreliable */
  STOP_HOOK,             /* pc is a hooked address, not yet executed */
  STOP_SYMBOLIC_TARGET,  /* a jump to `target`; pc is its word */
  STOP_SYMBOLIC_CONTEXT, /* the block at pc cannot run until `slot` is made concrete */
  STOP_OBSERVER,
} StopKind;

typedef struct {
  StopKind kind;
  uint64_t instruction; /* the last one begun */
  Jump jump;
  Fault fault;
  uint64_t address; /* of a faulting access */
  Term target;
  Slot slot;
} Stop;

Executor *executor_new(const Arch *arch);
void executor_free(Executor *executor);

/* Makes executor_run stop wherever a block would start at this address, which need not be mapped. */
void executor_hook(Executor *executor, uint64_t address);
void executor_unhook(Executor *executor, uint64_t address);

/* Whether a block that starts at the address has been lifted, as it is before it first runs. */
bool executor_has_block(const Executor *executor, uint64_t address);

/* Runs until something happens, or for about `instructions`. `observer` may be NULL. */
Stop executor_run(Executor *executor, Machine *machine, const Observer *observer, uint64_t instructions);

/* Runs one block, hooked or not, in which no instruction but the first starts `limit` bytes in, or later. */
Stop executor_step(Executor *executor, Machine *machine, const Observer *observer, size_t limit);

static inline bool block_is_constant(const Block *block, Slot slot) {
  return slot >= REGISTER_SLOTS && slot < REGISTER_SLOTS + block->constant_count;
}

/* The block at an address, in the machine's context; NULL if that is not executable. It lives as long as the
 * executor. */
const Block *executor_block(Executor *executor, const Machine *machine, uint64_t address, size_t limit);
