/* Follows every path of a call, merging states where they meet again. */
#pragma once
#include "binary/paths/state.h"

typedef enum {
  FATE_RETURNED,
  FATE_FAULTED,
  FATE_CUT,   /* a bound or the budget ended it */
  FATE_STUCK, /* an instruction, call or address was beyond us */
} FateKind;

/* The paths of a search's fates are disjoint, and together they are the path that it started on. */
typedef struct {
  FateKind kind;
  const Path *path;
  const char *what; /* unless it returned: a phrase such as "reads unmapped memory" */
  uint64_t instruction;
  Term address;                /* of the access, or NO_TERM */
  bool never_returns;          /* a fault: it loops for ever */
  bool exits;                  /* a fault: it ends the process at once, as _exit does */
  bool is_bound, lacks_budget; /* why it was cut, if by the options */
  bool is_doubtful;            /* the solver could not tell whether any input has it */
  State *state;                /* if it returned */
  Term result;                 /* if it returned a value */
} Fate;

enum { NO_REGION = -1 };

typedef enum { TOUCH_CALLER, TOUCH_GLOBAL, TOUCH_DEVICE, TOUCH_CALL } TouchKind;

/* An access that can matter outside the call: not to its own stack or heap, or to read-only memory. */
typedef struct {
  TouchKind kind;
  bool is_write;
  const Path *path;
  Term address, size;
  Extent extent; /* in a global or a device: holds all the bytes that it can reach */
  int region;    /* TOUCH_CALLER: one that holds all of it, or NO_REGION */
  Term value;    /* NO_TERM for a range */
  uint64_t instruction;
  const char *callee; /* TOUCH_CALL: the stand-in that returned `value` */
  bool is_signed;
} Touch;

typedef struct {
  unsigned unwind; /* how often a loop or a recursion is followed while its end depends on the inputs */

  /* Replace such loops by an invariant where one is found. Fates then cover more than can happen,
   * and mention variables that are no inputs. */
  bool induction;

  /* Replace a loop that only scans, and the C library's string functions, by one exact constraint. */
  bool summaries;

  /* Cut all other paths as soon as one is cut or stuck. */
  bool all_or_nothing;

  /* Let the C library's functions that copy, fill and compare, and libgcc's arithmetic, do as the standard
   * says, without running them.
   */
  bool models_library;

  /* Follow a few paths to their ends, unmerged, and cut each at the first hard question. Not with induction.
   */
  bool singly;

  /* NO_TERM, or the inputs to follow. The others are cut, as `beyond_scope` says. */
  Term scope;
  const char *beyond_scope;

  /* NULL, or the inputs for a replay, which runs on words alone and has one fate. */
  const Model *model;
  Budget *budget;
} SearchOptions;

typedef struct {
  GArray *fates;          /* Fate */
  GArray *touches;        /* Touch; in a replay, in the order in which they happened */
  GPtrArray *assumptions; /* interned sentences */
  GHashTable *reached;    /* from the address of each block that ran to a path on which it did */
  bool skipped_code;      /* so its stack and instructions are not counted */
  bool summarised;        /* one constraint replaced a scan or a string function */
  bool generalised;       /* induction replaced a loop */
  uint64_t stack_depth;   /* the greatest, in bytes below the caller's stack pointer */
  const Path *deepest;    /* where that is reached */
  GArray *refuted;        /* NULL, or for a certificate: the formulas that the solver refuted on the way */
} Exploration;

/* `start` has entered its call, and is left as it is. */
Exploration *search_paths(const State *start, const SearchOptions *options);
void exploration_free(Exploration *exploration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exploration, exploration_free)

/* Whether every path returned or faulted. */
bool exploration_is_complete(const Exploration *exploration);

/* Whether it writes, or else reads, some of these bytes as plain memory and not as a device. */
bool exploration_touches(const Exploration *exploration, Extent extent, bool is_write);

/* The addresses, ascending, to which the branches that ran in the function's own binary can go: those that
 * were reached, or the others. */
GArray *search_branch_targets(const State *start, const Exploration *found, bool reached);

/* The rest is for stand-ins. Those that return bool say whether the state still has a future. */

/* The term, or in a replay its value. */
Term search_settle(const Search *search, Term term);

/* False only if it cannot. */
bool search_may_hold(const Search *search, const State *state, Term condition);

/* Ends the state, in the way given, where the condition holds. */
bool search_end_if(Search *search, State *state, Term condition, FateKind kind, const char *what);

/* The same for a fault that is a wait without end. */
bool search_hang_if(Search *search, State *state, Term condition, const char *what);

/* Narrows the state to where the environment keeps a promise. */
bool search_rely_on(Search *search, State *state, Term promise);

/* Goes on with one value of the term, and starts the stand-in again for each other. With too many, it is
 * stuck, as `otherwise` says. */
bool search_pin(Search *search, State *state, Term term, const char *otherwise, uint64_t *value);

/* Checked accesses of one to eight bytes, made where `guard` holds. */
bool search_load(Search *search, State *state, Term guard, Term address, unsigned size, Term *value);
bool search_store(Search *search, State *state, Term guard, Term address, Term value);

/* Checked writes of arbitrary bytes over a span. */
bool search_spoil(Search *search, State *state, Term base, Term size);

/* Lets a witness say what a stand-in returned. */
void search_note_call(Search *search, const State *state, const char *callee, Term result, bool is_signed);

void search_note_assumption(Search *search, const char *sentence);
