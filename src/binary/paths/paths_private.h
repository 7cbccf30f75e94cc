#pragma once
#include "binary/paths/flow.h"
#include "binary/paths/search.h"

/* entry.c: the call that a search follows. */

struct Entry {
  const Path *path;
  uint64_t function, stack_pointer, return_address;
  size_t mark_count;
  Extent arguments;     /* above the stack pointer, and yet the callee's to write */
  const Extent *copies; /* likewise: the result and the arguments that are passed by address */
  size_t copy_count;
  Term is_exact; /* where no argument loses precision in our x87 */
  Passing result;
  bool returns_pointer;
  uint64_t result_size;
  Value registers[REGISTER_SLOTS];
  Term leftovers[REGISTER_SLOTS]; /* what they held before the arguments were placed */
};

/* Checks that the frame is as it must be, and records the fate, which takes the state. */
void entry_finish(Search *search, State *state);

/* scratch.c */

/* Puts the flags in the form in which the scratch registers decide all of them. */
void scratch_loosen_flags(Machine *machine);

/* Returns a word from a library routine, and spoils the other scratch registers. It draws nothing, so a
 * replay that runs the real code draws the same values afterwards. */
void scratch_return(const Search *search, State *state, Term result);

/* Spoils the register in which x86-64's `syscall` saves the flags, or ARM's exclusive monitor. */
void scratch_enter_kernel(const Search *search, State *state);

/* Spoils what lies below the stack pointer. */
void scratch_forget_frames(const State *state);

/* position.c: a state's marks are, for each call in progress, the loops that it is in and then its node. */

struct Mark {
  Flow *flow;
  Node *node;
  bool is_loop;
  uint64_t return_address, stack_pointer; /* of a call */
  unsigned iteration, unwindings, forked_iterations;
  unsigned forks;       /* the state's, when the call or the iteration began */
  uint64_t fingerprint; /* of the state, when the iteration began */
  bool resists_induction, was_surveyed;
  bool may_end; /* in this iteration, the inputs decided whether to leave the loop */
};

static inline Mark *state_mark(const State *state, size_t position) {
  return &g_array_index(state->marks, Mark, position);
}
static inline Mark *state_site(const State *state) { return state_mark(state, state->marks->len - 1); }

void position_call(State *state, uint64_t return_address);

/* Follows a jump, or a return, to the machine's pc. Returns whether that begins another iteration of a loop.
 */
bool position_jump(State *state, Jump jump);

/* For a state that has returned to its caller: it has no marks, and comes after all others. */
void position_leave(State *state);

/* Notes, in the loops concerned, that the inputs choose between two targets. */
void position_fork(State *state, uint64_t one, uint64_t other);

/* How many of the calls in progress are recursions of the latest, with a choice made in between. */
unsigned position_recursions(const State *state);

/* A state that can still reach another's place comes before it. */
int position_compare(const State *a, const State *b);

/* merge.c: replaces states that stand at one place by as few as it can. */
void states_merge(const Search *search, GPtrArray *states);

/* Whether they differ only in values: they have one pc, stack pointer and heap layout. */
bool states_are_alike(const State *a, const State *b);

/* log.c: the caller's memory. */

enum { LOG_LIMIT = 20000 };

struct Write {
  const Write *older;
  unsigned length;
  enum { WRITE_VALUE, WRITE_RANGE, WRITE_CHOICE } kind;
  int region; /* one that holds all of it, or NO_REGION */
  Term guard, address, value;
  Term size, offset;      /* WRITE_RANGE: `value` is the byte at `offset` */
  const Write *otherwise; /* WRITE_CHOICE: the log is `older` where the guard holds, and else this */
};

const Write *log_add(World *world, const Write *older, Write write);
Term log_read(const State *state, const Write *log, Term address, unsigned size, int region);

/* regions.c */

/* Whether the address is computed from the region's base, so that it is worth asking whether it lies there.
 */
bool region_is_behind(const World *world, const Region *region, Term address);

int regions_guess(const World *world, Term address);

/* A region that surely holds the access, or NO_REGION. */
int regions_find(const Search *search, const State *state, Term guard, Term address, Term size,
                 bool is_write);

/* Whether the access cannot fault, wherever the regions are placed. */
Term regions_permit(const World *world, Term address, Term size, bool is_write);
bool regions_are_separate(const State *state, int one, int other);

/* areas.c: stretches of the program's own memory in which every address behaves alike. */

typedef enum { AREA_NONE, AREA_SHARED, AREA_DEVICE, AREA_STACK, AREA_HEAP, AREA_IMAGE } AreaKind;

typedef struct {
  AreaKind kind;
  Extent extent;
  unsigned permissions;
  bool is_block; /* it surrounds one block: AREA_HEAP, or AREA_IMAGE for the set-up's */
} Area;

Area area_at(const State *state, uint64_t address);

/* Whether the address is in some area. */
Term areas_hold(const State *state, Term address);

/* Adds to `anchors` the mapped constants from which the address is computed. False if some other part of it
 * may point into the program's own memory too. */
bool address_anchors(const State *state, Term address, GArray *anchors);

/* The addresses first, first + stride, ... last. */
typedef struct {
  uint64_t first, last, stride;
} Window;

/* The values that the address can take, by its known bits, at most `radius` of them each side of `centre`. */
Window window_around(const World *world, Term address, unsigned size, uint64_t centre, uint64_t radius,
                     Extent extent);
Term window_holds(const World *world, Window window, Term address);
Term window_read(const State *state, Window window, Term address, unsigned size);

/* access.c */

typedef struct {
  Term guard, address;
  unsigned size, whole_size;
  bool is_write;
  Term value;
} Transfer;

bool access_transfer(Search *search, State *state, Transfer *transfer);

/* device.c: where the guard holds, the address is in the window. False if the state has ended. */
bool device_read(Search *search, State *state, Transfer *transfer, Window window);
bool device_write(Search *search, State *state, const Transfer *transfer, Window window);

/* allocation.c */
void heap_stand_in(World *world);

/* heap.c */

enum { HEAP_GAP = 256 }; /* the least between two blocks */

/* The block that owns the address. False if none does. */
bool heap_block_at(const State *state, uint64_t address, HeapBlock *block);
void heap_release(Search *search, State *state, const HeapBlock *block);

/* For a block that a library function reads whole, which its vector loads would not give away. */
bool heap_check_span(Search *search, State *state, Term base, Term size);

Extent heap_extent(const State *state, uint64_t address);

/* Sets *reads_ahead if a valid read may reach beyond its block. */
bool heap_check(Search *search, State *state, const Transfer *transfer, uint64_t near, bool *reads_ahead);

/* The value that such a read gives: arbitrary, where it lies beyond the block. */
Term heap_read_ahead(const State *state, const Transfer *transfer, uint64_t near);

/* world.c */
bool world_is_in_libc(const World *world, uint64_t address);

/* Whether the binary imports the function, and the C library provides it. One that the binary
 * defines for itself is part of what is checked, whatever its name. `imports` is its LIST_IMPORTS. */
bool world_imports_from_libc(const World *world, const GArray *imports, const char *name, uint64_t *address);

/* division.c: for any address. It declines unless the code there is a division routine that it knows. */
StandInEnd division_stand_in(void *context, Search *search, State *state);

/* The same for those that have their names. */
void divisions_stand_in(World *world);

/* soft_float.c */
void soft_float_stand_in(World *world);

/* extended.c: whether each long double among the arguments equals a double. */
Term extended_are_doubles(const World *world, const Signature *signature, const Term *arguments);

/* Takes a result of so many long doubles off an x87 stack that was empty at the call. */
Term extended_pop(Machine *machine, unsigned count);

/* copies.c */
void copies_stand_in(World *world);

/* environment.c */
void environment_stand_in(World *world);
bool environment_syscall(Search *search, State *state);

/* search.c */

/* A fork that leaves the running block. */
typedef struct {
  State *state;
  Branch branch;
} Departure;

struct Search {
  World *world;
  SearchOptions options;
  Exploration *found;
  Budget loops; /* once this ends, no loop goes round again */
  unsigned overtime;
  GPtrArray *groups;  /* GPtrArray of the states that wait at one place */
  GPtrArray *waiting; /* in place of those, when paths are followed singly */
  bool has_floats;    /* a branch has depended on floating-point arithmetic */

  /* Of the running block. */
  State *state;
  const Block *block;
  uint64_t instruction;
  GArray *departures;
  bool has_ended;

  /* In a search of one iteration: the loop's mark and those before it, and the states that came round or
   * left. */
  Mark loop;
  const Mark *outer_marks;
  size_t loop_position;
  GPtrArray *came_round, *left;
  GArray *stores; /* Extent: those to the program's own memory */
  bool is_probe;  /* only guesses rest on it, so symbolic addresses are not checked */
};

/* Takes the state, and runs it and its forks to their ends. */
void search_from(Search *search, State *state);

/* Takes a state whose marks are up to date, and lets it wait for its turn. */
void search_enqueue(Search *search, State *state);

/* Takes a state whose turn has come. */
void search_run(Search *search, State *state);

/* singly.c: as search_from and search_enqueue. */
void singly_search(Search *search, State *start);
void singly_enqueue(Search *search, State *state);

/* Takes a state that has jumped to its pc. */
void search_arrive(Search *search, State *state, Jump jump);

/* fates.c */
#define UNDECIDED "depends on a question that is too hard for the solver"

/* The same where ANSWER_UNKNOWN only costs a doubtful state. Questions about floats, or on a single path,
 * then get little time. */
Answer search_ask_briefly(const Search *search, const Path *path, Term condition);
bool search_end_access_if(Search *search, State *state, Term condition, FateKind kind, const char *what,
                          Term address);
Fate *search_latest(const Search *search);

/* Takes the state. */
Fate *search_end(Search *search, State *state, FateKind kind, const char *what);
void search_touch(Search *search, const State *state, Term guard, Touch touch);
void search_note_store(Search *search, uint64_t address, unsigned size);
void search_note_stack(Search *search, const State *state, uint64_t address);

/* advance.c: takes the state, and runs its next block. */
void search_advance(Search *search, State *state);

/* induction.c: for a state at the head of a loop. If it returns true it has taken the state, and enqueued
 * those that leave the loop. */
bool induction_summarise(Search *search, State *state);

/* The same for any state. It takes one that is entering a loop which writes the caller's memory, where an
 * iteration kept apart from the rest would burden every later read. */
bool induction_summarise_whole(Search *search, State *state);

/* scans.c: the same, for any state. It takes one at the head of a loop that only reads, and loses nothing. */
bool scan_summarise(Search *search, State *state);

/* strings.c */
void strings_stand_in(World *world);
