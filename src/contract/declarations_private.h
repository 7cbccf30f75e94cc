/* What a contract file declares, whichever language it is in. Everything here lives in `arena`. */
#pragma once
#include "base/containers.h"
#include "contract/contract.h"

typedef struct {
  const char *name, *symbol;
  Place place;
  const Type *type;
  bool is_own;               /* the file itself declares it, and not only a header that it includes */
  GPtrArray *clauses;        /* of ClauseSyntax, from all of its declarations */
  const Contract *prototype; /* NULL until it is needed: the variables that its contracts share */
  bool is_defined;           /* the header gives its body */
  bool is_being_lowered;
} Function;

typedef struct {
  Arena *arena;
  Terms *terms;
  unsigned pointer_width;
  bool is_char_signed;
  Array before, after;

  GHashTable *functions;     /* name to Function */
  GPtrArray *function_order; /* of Function */
  GHashTable *callbacks;     /* name of an annotated typedef to Function */
  GHashTable *globals;       /* name to Global */
  GPtrArray *global_order;   /* of Global */
  GHashTable *constants;     /* name of an enumerator or static constant to its decimal digits */
  GHashTable *types;         /* typedef name, or tag with its keyword, to Type */
  GHashTable *macros;        /* a set of names */
  GHashTable *definitions;   /* name of a predicate or logic function to its newest Definition */
  GHashTable *logic_types;   /* name to LogicType */
  GHashTable *opaque_names;  /* name of something that we give no meaning, to what it is */
  GHashTable *sources;       /* path to text, for quoting */
  GPtrArray *paths;
  GPtrArray *not_checked; /* global annotations that bear on every contract, and that we leave out */
} Declarations;

Declarations *declarations_new(Arena *arena, Terms *terms, unsigned pointer_width);
Function *function_new(Declarations *declarations, const char *name, Place place);

/* Does nothing if the name is taken by a global of a complete type. */
void declare_global(Declarations *declarations, const char *name, const Type *type);

/* The function's contract without clauses. */
const Contract *function_prototype(Declarations *declarations, Function *function);

const Type *plain_char(Declarations *declarations);
const Type *pointer_to(Declarations *declarations, const Type *target);

/* Sets *error, with the line that `place` names and a caret. Returns false. */
bool declarations_error(const Declarations *declarations, GError **error, Place place, const char *cause);

/* The text with each run of blanks as one space, and none at its ends. */
char *arena_one_line(Arena *arena, const char *text, size_t length);
