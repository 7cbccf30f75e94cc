/* The fast path: each step of a block as a function that does its work on words and jumps to the next. */
#include "binary/machine/executor_private.h"
#include "binary/machine/step_private.h"
#include <string.h>

static inline const Thread *next(const Thread *thread, Memory *memory) {
  return thread[1].run(thread + 1, memory);
}

/* clang-format off */
#define WORD_OPERATIONS(each) \
  each(OP_NOT) each(OP_NEG) each(OP_CLZ) each(OP_CTZ) each(OP_POPCOUNT) each(OP_ADD) each(OP_SUB) each(OP_MUL) \
  each(OP_UDIV) each(OP_SDIV) each(OP_UREM) each(OP_SREM) each(OP_AND) each(OP_OR) each(OP_XOR) each(OP_SHL) \
  each(OP_LSHR) each(OP_ASHR) each(OP_EQ) each(OP_ULT) each(OP_ULE) each(OP_SLT) each(OP_SLE)
/* clang-format on */

/* Defines the functions of an operation: for 32 bits, for 64, and for any width. */
#define THREAD_AT(name, operation, width)                                                                    \
  static const Thread *name(const Thread *thread, Memory *memory) {                                          \
    *thread->target = word_apply(operation, width, *thread->a, *thread->b);                                  \
    return next(thread, memory);                                                                             \
  }
#define THREAD(operation)                                                                                    \
  THREAD_AT(run_##operation##_32, operation, 32)                                                             \
  THREAD_AT(run_##operation##_64, operation, 64)                                                             \
  THREAD_AT(run_##operation, operation, thread->step->from)
WORD_OPERATIONS(THREAD)

#define ROW(operation) [operation] = {run_##operation##_32, run_##operation##_64, run_##operation},
static const struct { ThreadRun *at_32, *at_64, *at_any; } operations[] = {WORD_OPERATIONS(ROW)};

static const Thread *run_move(const Thread *thread, Memory *memory) {
  *thread->target = *thread->a;
  return next(thread, memory);
}

/* Flags are written three at a time, so one jump serves several moves. */
static const Thread *run_moves(const Thread *thread, Memory *memory) {
  for (const Thread *last = thread + thread->moves - 1; thread < last; thread++) *thread->target = *thread->a;
  return run_move(thread, memory);
}

static const Thread *run_extract(const Thread *thread, Memory *memory) {
  *thread->target = word_extract(*thread->a, thread->step->detail, thread->step->width);
  return next(thread, memory);
}

static const Thread *run_other(const Thread *thread, Memory *memory) {
  *thread->target = step_word(thread->step, *thread->a, *thread->b, *thread->c);
  return next(thread, memory);
}

static const Thread *run_condition(const Thread *thread, Memory *memory) {
  return *thread->a ? thread : next(thread, memory);
}

static const Thread *run_nothing(const Thread *thread, G_GNUC_UNUSED Memory *memory) { return thread; }

static const Thread *translate(const Thread *thread, Memory *memory, unsigned size, bool for_writing) {
  const uint64_t address = *thread->a;
  const bool translated = *thread->c && page_of(address) == page_of(address + size - 1) &&
                          memory_translate(memory, address, for_writing);
  return translated ? thread->run(thread, memory) : thread;
}

static inline const Thread *access_word(const Thread *thread, Memory *memory, unsigned size,
                                        bool for_writing) {
  const uint64_t address = *thread->a;
  const Translation *entry = &(for_writing ? memory->writable : memory->readable)[translation_index(address)];
  if (G_UNLIKELY(entry->tag != translation_tag(address + size - 1) || !*thread->c))
    return translate(thread, memory, size, for_writing);
  if (for_writing) {
    memcpy(entry->bytes + address % PAGE_BYTES, thread->b, size);
  } else {
    uint64_t word = 0;
    memcpy(&word, entry->bytes + address % PAGE_BYTES, size);
    *thread->target = word;
  }
  return next(thread, memory);
}

#define ACCESSES(size)                                                                                       \
  static const Thread *run_load_##size(const Thread *thread, Memory *memory) {                               \
    return access_word(thread, memory, size, false);                                                         \
  }                                                                                                          \
  static const Thread *run_store_##size(const Thread *thread, Memory *memory) {                              \
    return access_word(thread, memory, size, true);                                                          \
  }
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)

static bool is_move(const Step *step) { return step->code == STEP_MOVE || step->code == OP_ZEXT; }

static ThreadRun *function_for(const Step *step) {
  static ThreadRun *const loads[] = {[1] = run_load_1, [2] = run_load_2, [4] = run_load_4, [8] = run_load_8};
  static ThreadRun *const stores[] = {
      [1] = run_store_1, [2] = run_store_2, [4] = run_store_4, [8] = run_store_8};
  if (step->code <= OP_SLE)
    return step->from == 32   ? operations[step->code].at_32
           : step->from == 64 ? operations[step->code].at_64
                              : operations[step->code].at_any;
  if (is_move(step)) return is_move(step + 1) ? run_moves : run_move;
  switch (step->code) {
  case OP_EXTRACT: return run_extract;
  case STEP_LOAD: return loads[step->width / 8];
  case STEP_STORE: return stores[step->width / 8];
  case STEP_FAULT:
  case STEP_EXIT: return run_condition;
  case STEP_ARBITRARY: return run_nothing;
  default: return run_other;
  }
}

static const uint64_t *operand(const Executor *executor, const Block *block, Slot slot) {
  return block_is_constant(block, slot) ? &block->constants[slot - REGISTER_SLOTS] : &executor->words[slot];
}

const Thread *threads_new(Executor *executor, const Block *block) {
  Thread *threads = ARENA_NEW(executor->arena, Thread, block->step_count);
  for (size_t i = block->step_count; i--;) {
    const Step *step = &block->steps[i];
    threads[i] = (Thread){.run = function_for(step),
                          .step = step,
                          .target = &executor->words[step->target],
                          .a = operand(executor, block, step->a),
                          .b = operand(executor, block, step->b),
                          .c = operand(executor, block, step->c),
                          .moves = is_move(step) ? threads[i + 1].moves + 1 : 0};
  }
  return threads;
}
