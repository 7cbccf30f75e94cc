/* A stateful component as a transition system, whose states are stores and whose steps are calls. */
#pragma once
#include "analysis/check/subject.h"
#include "analysis/interface/recall.h"
#include "analysis/interface/store.h"
#include "automata/lts/lts.h"
#include "base/result.h"
#include "binary/paths/search.h"

enum { BUFFER_BYTES = 4096 };

/* Where an argument comes from. */
typedef enum {
  SOURCE_FREE,     /* any value */
  SOURCE_BUFFER,   /* a pointer to arbitrary bytes */
  SOURCE_CALLBACK, /* a function that returns any value */
  SOURCE_OBJECT,   /* the pointer to the shared object */
  SOURCE_HANDLE,   /* the place of that pointer, for the function to fill in */
  SOURCE_ADDRESS,  /* of a variable of the set-up */
  SOURCE_VARIABLE, /* the value of one */
} SourceKind;

typedef struct {
  SourceKind kind;
  uint64_t address;
} Source;

/* A function that clients call. */
typedef struct {
  const char *name;
  uint64_t address;
  const Contract *contract; /* NULL if the header does not declare it; it then finds arbitrary registers */
  size_t parameter_count;
  const Source *sources;
  Signature signature;
  bool makes_object;
  Term domain;       /* what its contract requires of the free arguments alone */
  GPtrArray *errors; /* Contracts, each of which ensures one condition under which the call is illegal */
  GPtrArray *inputs; /* for each position in a sequence, the variables of its parameters */
} Method;

/* What a label stands for: the calls of a method whose arguments meet the guard. */
typedef struct {
  Label label;
  Method *method; /* NULL for a step that only the overseer notices */
  Term guard;     /* over the parameters of the method's contract */
  Recall recall;  /* they must meet this too */
} ComponentMove;

typedef struct {
  Term is_made;     /* where the environment makes the move */
  Term is_wrong;    /* where making it is already illegal */
  const char *what; /* why */
} Offer;

/* Follows what the component does, in the cell at component->ghost. `model` is a replay's, or NULL. */
typedef struct {
  Offer (*begin)(void *context, State *state, const ComponentMove *move, const Term *arguments,
                 const Model *model);
  void *context;
} Overseer;

typedef struct {
  Subject *subject;
  Terms *terms;
  Solver *solver;
  Arena *arena;
  Budget *budget;
  World *world;
  State *snapshot;
  Stores *stores;

  const Type *object;     /* or NULL */
  uint64_t handle, ghost; /* the places of the pointer to the object, and of the overseer's state */
  GArray *recalls;        /* Recall: the values that are kept for guards, in the words that follow `ghost` */
  Extent buffers;
  unsigned buffer_count;
  GArray *buffer_contents; /* an Array for each position in a sequence */
  GPtrArray *leftovers;    /* likewise, so that a replay finds the same */

  GPtrArray *methods;
  Labels *labels;
  GPtrArray *moves; /* by label; NULL where there is none */
  Overseer overseer;

  json_t *notes; /* a result that gathers assumptions and warnings */
  uint64_t calls;

  /* NULL, or why some real sequence of calls could not be followed to its end. */
  const char *shortfall;
  bool is_stuck;
} Component;

/* A component without methods. The subject, labels and budget must outlive it. `object` may be NULL. */
Component *component_new(Subject *subject, Labels *labels, const Type *object, Budget *budget,
                         GError **error);
void component_free(Component *component);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Component, component_free)

bool component_defines(const Component *component, const char *function);
bool component_imports(const Component *component, const char *function);

/* Its name for the linker, which an asm label can change. */
const char *component_symbol(const Component *component, const char *function);

/* NULL if it is no method. */
Method *component_method(const Component *component, const char *function);

/* The function may be in any of the loaded files. After the last, call component_settle. */
bool component_add_method(Component *component, const char *function, GError **error);
bool component_settle(Component *component, GError **error);

/* Lets the function do whatever its contract allows in place of running. */
void component_replace(Component *component, const char *function);

/* The same for an import, if nobody provides it or it only prints. It has been done for the binary's own. */
void component_stand_in(Component *component, const char *import);

/* Adds each of the NULL-terminated functions or, if there are none, each that the header declares and the
 * binary defines. Then it settles. */
bool component_add_methods(Component *component, const char *const *functions, GError **error);

/* "[FUNCTION:]EXPRESSION". Without a function, it applies to each method for which it is well typed. */
bool component_add_error(Component *component, const char *condition, GError **error);

const ComponentMove *component_add_move(Component *component, Label label, Method *method, Term guard,
                                        Recall recall);
static inline const ComponentMove *component_move(const Component *component, Label label) {
  return component->moves->pdata[label];
}

/* Has the value kept from now on. False if there is no room. */
bool component_keep(Component *component, const Recall *recall);
uint64_t component_kept_at(const Component *component, const Recall *recall);
Term component_recall(const Component *component, const State *state, const Recall *recall);

/* Where the arguments meet it, which they always do if it recalls nothing. */
Term component_meets_recall(const Component *component, const State *state, const Recall *recall,
                            const Term *arguments);

/* Keeps what is wanted of a call's arguments and result, which may be NULL and NO_TERM. */
void component_remember(const Component *component, State *state, const char *function, const Term *arguments,
                        Term result);

/* The variables that stand for the parameters at a position, from 1. At position 0 they are the contract's.
 */
const Term *method_inputs(Component *component, Method *method, unsigned position);

/* Whether the condition speaks of nothing but free arguments. */
bool method_can_guard(const Component *component, const Method *method, Term condition);

typedef enum { ENDING_RETURNS, ENDING_ILLEGAL, ENDING_UNEXPLORED } EndingKind;

typedef struct {
  EndingKind kind;
  Term condition;     /* what it adds to the path on which the call began */
  const Store *store; /* if it returns, and no ending of the call is illegal */
  const char *what;   /* otherwise a phrase, such as "fails an assertion" */
  uint64_t instruction;
  bool is_stuck;
  Term result; /* if it returns a value */
} Ending;

typedef struct {
  const Store *store;
  const Path *path;
  unsigned position; /* calls at different positions have independent inputs */
  unsigned unwind;
  const Model *model; /* NULL, or the inputs of a replay */
  Budget *budget;     /* NULL for the component's */
} Occasion;

/* The Endings of a move, which are disjoint. */
GArray *component_call(Component *component, const ComponentMove *move, const Occasion *occasion);

/* One call, as its contract sees it. */
typedef struct {
  const Contract *contract;
  const Term *arguments;
  const State *before;
  const Fate *fate; /* NULL at its start */
} Frame;

/* What a term of the contract means in the call. */
Term component_interpret(const Component *component, const Frame *frame, Term term);

/* Whether the variable or read is something that a caller or the environment chooses anew in a call at
 * position 0. */
bool component_chooses(const Component *component, const Method *method, Term leaf);

/* "FUNCTION fails an assertion at PLACE" */
const char *component_describe(Component *component, const ComponentMove *move, const Ending *ending);

void component_assume(const Component *component, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies the assumptions and warnings, and weakens a verdict by the shortfall. */
void component_conclude(const Component *component, json_t *result);
