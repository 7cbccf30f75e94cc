/* What surrounds a function that is called on symbolic inputs: the caller's memory, devices and stand-ins.
 *
 * The program's own memory is the machine's pages. All other addresses belong to the caller, and hold one
 * array under a log of writes, so that pointers alias exactly when their values say so. */
#pragma once
#include "binary/linux/process.h"
#include "logic/solver/solver.h"

typedef struct State State;
typedef struct Search Search;

typedef struct {
  uint64_t start, end;
} Extent;

/* Caller's memory that may be accessed where `active` holds. */
typedef struct {
  Term active, base, size;
  bool writable;
} Region;

typedef enum {
  STAND_IN_RETURNED, /* it has set the result, and the machine is back in the caller */
  STAND_IN_DECLINED, /* run the real code */
  STAND_IN_ENDED,    /* the state has no future */
} StandInEnd;

/* Acts in place of a function, at its first instruction. */
typedef struct {
  StandInEnd (*run)(void *context, Search *search, State *state);
  void *context;
} StandIn;

typedef struct {
  Term condition, address; /* where the condition holds, a call of this address goes to the stand-in */
  StandIn stand_in;
} Callback;

/* What a call finds in the registers that carry no argument, and on its stack. Zeroed parts are made on first
 * use. */
typedef struct {
  Term registers[REGISTER_SLOTS];
  Array stack;
} Leftovers;

typedef struct {
  Process *process;
  Terms *terms;
  Solver *solver;
  Arena *arena;
  unsigned width; /* of an address */

  Array memory; /* the caller's, before the first call */
  Array fresh;  /* what devices, system calls and stand-ins return, in order */
  Array heap_contents;
  Extent stack, heap;
  Extent setup_heap; /* its bytes count as globals */
  GArray *reserved;  /* Extent: the program's own memory, with the gaps in it */

  /* Fill these in before the first search. */
  GArray *regions; /* Region */
  GArray *shared;  /* Extent: globals that live in the caller's memory, so that pointers can reach them */
  GArray
      *declared; /* Extent: globals at which a region may lie, and which must be shared if they are touched */
  GArray *devices;   /* Extent: each read gives a fresh value */
  GArray *callbacks; /* Callback */
  GHashTable *stand_ins;
  bool has_volatile_region; /* so a loop that seems endless may be waiting for it to change */
  bool trusts_pointers; /* every access to the caller's memory is valid; the touches say which were made */

  /* NULL, or what the environment promises of a value that was read from a device. */
  Term (*device_promise)(void *context, uint64_t address, Term value);

  /* With it: where a value that is stored could be read back against that promise. */
  Term (*device_breach)(void *context, uint64_t address, Term value);
  void *device_context;
  GArray *breached; /* Extent: the devices where that has happened, whose reads may give what was stored */

  /* NULL, or told of each access to the program's own globals, after it is made. False if the state has
   * ended. */
  bool (*watch)(void *context, Search *search, State *state, Term guard, Term address, Term size,
                bool is_write);
  void *watch_context;

  Leftovers *leftovers; /* for the next state_enter; NULL for new ones */

  GArray *peeked; /* Extent: the writable globals that state_peek has read */
  GHashTable *flows, *separations;
} World;

/* The allocator, and the functions that end a process, have their stand-ins already. */
World *world_new(Process *process, Solver *solver, Array memory);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

void world_stand_in(World *world, uint64_t function, StandIn stand_in);

bool world_has_stand_in(const World *world, uint64_t function);

static inline Term world_address(const World *world, uint64_t address) {
  return term_constant(world->terms, world->width, address);
}

static inline bool world_in_setup_heap(const World *world, uint64_t address) {
  return address >= world->setup_heap.start && address < world->setup_heap.end;
}

/* Whether `size` bytes at the address lie within the span or extent. */
Term world_within(const World *world, Term address, Term size, Term base, Term base_size);
Term world_within_extent(const World *world, Term address, Term size, Extent extent);

/* Whether a caller could have this span: in the user's half of the address space, or in a shared global. */
Term world_can_place(const World *world, Term base, Term size);

/* Whether one region holds all of the span, or several hold a short one. */
Term world_regions_hold(const World *world, Term base, Term size, bool is_write);

/* Whether the address is one of the program's own. */
Term world_reserves(const World *world, Term address);

static inline bool extents_overlap(Extent a, Extent b) { return a.start < b.end && b.start < a.end; }

/* For sorting by start. */
int extents_order(const void *a, const void *b);

/* The one that holds the address, or NULL. */
const Extent *extents_find(const GArray *extents, uint64_t address);
