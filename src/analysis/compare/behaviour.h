/* What a caller can observe of a function, as terms over its inputs. */
#pragma once
#include "analysis/check/summary.h"

typedef struct {
  Call *call;
  const Exploration *found;
  Term returns, faults; /* where neither holds, it is unexplored */
  Term result;          /* NO_TERM for void */
  Summary *summary;     /* NULL for a replay */
} Behaviour;

/* Where the contract makes no memory valid, every pointer but the null pointer is trusted. */
CallOptions behaviour_options(const Contract *contract, Arena *arena);

/* The call must have no obstacle. The results live as long as it does. */
const Behaviour *behaviour_explore(Call *call, Budget *budget);
const Behaviour *behaviour_within(Call *call, Bounds bounds, Budget *budget);
const Behaviour *behaviour_replay(Call *call, const Model *model, Budget *budget);

/* The bytes at an address once it has returned, as one value. */
Term behaviour_read(const Behaviour *behaviour, Term address, size_t size);

bool behaviour_touches(const Behaviour *behaviour, TouchKind kind, bool only_writes);

/* Where an access or an end happens, given the precondition. */
Term behaviour_condition(const Behaviour *behaviour, const Path *path);

/* Whether a caller's object could start at the address. */
Term behaviour_is_callers(const Behaviour *behaviour, Term address);

/* The pointers among the parameters: an array of Term, which the call owns. */
const GArray *behaviour_pointers(const Call *call);

/* pointers.c. Machine code has no types, so this goes by whether an address of the program's own is among the
 * value's parts. */
bool is_made_from_own_address(const Behaviour *behaviour, Term value);

/* Appends the address, a Term, of each word that a write of that kind gives such a value. */
void add_pointer_writes(const Behaviour *behaviour, TouchKind kind, GArray *addresses);

/* memory.c: whether the address lies in the padding of a struct that the caller passes. */
Term is_callers_padding(const Call *call, Term address);

/* False, with an error, if nothing satisfies the precondition. */
bool call_admits_inputs(const Call *call, GError **error);
