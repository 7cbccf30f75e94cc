/* One symbolic state: a machine, the condition under which it is reached, and what it has done to the world.
 */
#pragma once
#include "binary/paths/world.h"

typedef struct Write Write;
typedef struct Mark Mark;
typedef struct Entry Entry;

typedef struct {
  uint64_t address, reserved; /* the size is never more than `reserved` */
  Term size;
  bool is_freed;
} Allocation;

/* A block that a call or the set-up has allocated. */
typedef struct {
  uint64_t address, reserved;
  Term size, is_freed;
} HeapBlock;

struct State {
  World *world;
  Machine *machine;
  const Path *path;
  const Write *writes; /* to the caller's memory, newest first */
  GArray *allocations; /* Allocation, ascending */
  Term drawn;          /* how many bytes of world->fresh are used */
  Term heap_peak;
  Term uncounted;     /* 64 bits: instructions executed beyond the machine's own count */
  const Entry *entry; /* the call in progress */
  GArray *marks;      /* Mark: where it is, in calls and loops */
  bool comes_round;   /* it has just begun another iteration of a loop */
  uint64_t call_site; /* the latest call, or the function's own latest jump */
  uint64_t changes;   /* stores that may have changed memory */
  bool is_doubtful;   /* the solver could not tell whether any input comes here */
  unsigned forks;     /* on the longest way here */
};

/* The snapshot of the world's process. */
State *state_new(World *world);
State *state_fork(const State *state);
void state_free(State *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(State, state_free)

void state_assume(State *state, Term condition);

typedef struct {
  const Shape *parameters;
  size_t count;
  Shape result;
  bool is_variadic, returns_pointer;
} Signature;

/* Sets up a call on a new stack, with every register and byte that carries no argument arbitrary.
 * False if the signature cannot be passed. */
bool state_enter(State *state, uint64_t function, const Signature *signature, const Term *arguments);

/* The address of the function that it entered. */
uint64_t state_function(const State *state);

/* For a stand-in: reads the arguments, or returns a result (NO_TERM for void) and spoils the scratch
 * registers. */
bool state_arguments(const State *state, const Signature *signature, Term *arguments);
bool state_return(Search *search, State *state, const Signature *signature, Term result);

/* The same for a function whose parameters are integers or pointers. */
Term state_word_argument(const State *state, size_t position);

/* An arbitrary value, which a replay draws again. */
Term state_draw(State *state, unsigned size);

/* The byte at an address, as a contract sees it: with no fault and no effect. The address may hold bound
 * variables. */
Term state_peek(const State *state, Term address);

/* Several bytes, as one value. */
Term state_peek_value(const State *state, Term address, size_t size);

/* Whether the address comes from the caller's values alone, and so points to nothing of the call's own. */
bool state_is_callers_address(const State *state, Term address);

/* HeapBlock: all that the address may point into, but for those that are surely freed. The caller frees the
 * array. */
GArray *state_heap_blocks(const State *state, Term address);

/* Whether a caller may access the span. */
Term state_allows(const State *state, Term base, Term size, unsigned permission);

/* Makes the byte at base + i of the caller's memory `byte`, with i for `offset`, for each i below `size`. It
 * checks nothing. */
void state_fill(State *state, Term base, Term size, Term offset, Term byte);

/* Moves a global, with the bytes that it holds, into the caller's memory. For a state that has not yet run.
 */
void state_share(State *state, Extent global);

Term state_instructions(const State *state);
