/* A loop in a C file: how far it gets through the filters, and what it needs in order to stand alone. */
#pragma once
#include "analysis/loops/source/syntax.h"
#include "analysis/loops/variable.h"

/* The last filter that a loop passes. */
typedef enum {
  STAGE_ALL,
  STAGE_INNER,
  STAGE_NO_POINTER_CALLS,
  STAGE_READ_ONLY,
  STAGE_ONE_POINTER,
  STAGE_COUNT
} Stage;

extern const char *const stage_names[STAGE_COUNT];

/* The last that a loop meets of the criteria by which the paper chose among those that pass the filters. */
typedef enum {
  SCOPE_CANDIDATES,
  SCOPE_NO_GOTO,
  SCOPE_NO_IO,
  SCOPE_NO_RETURN,
  SCOPE_ONE_RESULT,
  SCOPE_POINTER_RESULT,
  SCOPE_ONE_ARGUMENT,
  SCOPE_COUNT
} Scope;

extern const char *const scope_names[SCOPE_COUNT];

/* Text that the loop's copy has in place of a part of the expansion. */
typedef struct {
  Span expanded;
  const char *text;
} Rewrite;

/* What is known before the loop: an assignment that was made, or a condition that holds or fails. */
typedef struct {
  enum { FACT_ASSIGNMENT, FACT_HOLDS, FACT_FAILS } kind;
  const Syntax *node; /* an expression, or the declaration of a variable */
  size_t target;      /* of an assignment, among the variables */
} Fact;

typedef struct {
  const Source *source;
  const Syntax *statement, *function;
  Span span;
  ForHead head;
  Stage stage;
  Scope scope;           /* if it passes all filters */
  const char *exclusion; /* NULL, or why it meets no further criterion */
  const char *rejection; /* NULL, or why it is not cut out. Then nothing below is valid. */

  Variable variables[MOST_VARIABLES];
  const Syntax *origins[MOST_VARIABLES]; /* a variable's declaration; for any other, an expression */
  size_t variable_count;
  const Syntax *exits[MOST_EXITS]; /* code that runs once as it is left; only the last may end in `break` */
  size_t exit_count;
  GArray *facts;           /* Fact, the latest first */
  GPtrArray *constants;    /* the statements that declare the local tables and types that it uses */
  GPtrArray *imports;      /* the names of the constant tables that other files define */
  GHashTable *definitions; /* the declarations on which it rests: helpers, tables and types */
  GArray *rewrites;        /* Rewrite */
  bool needs_c_locale;
} Loop;

/* funnel.c: every loop of the main file, in order. They live as long as the source. */
GPtrArray *loops_find(Source *source, Scratch *scratch);

/* Whether the statement is a loop, and not the `do … while (0)` that wraps a macro. */
bool loop_repeats(const Syntax *node);

/* Whether the node belongs to what is cut out: not to the initialiser of a `for`, an exit or a `sizeof`. */
bool loop_runs(const Loop *loop, const Syntax *node);
bool loop_writes(const Loop *loop, const Syntax *declaration);
bool loop_declares(const Loop *loop, const Syntax *declaration);

/* exits.c. With `takes_blocks`, an exit holds the calls and writes that lead up to its jump. */
void loop_find_exits(Loop *loop, bool takes_blocks);
bool loop_is_exit(const Loop *loop, const Syntax *node);

/* scope.c */
void loop_find_scope(Loop *loop);

/* extract.c: fills in the variables and all after them, or else the rejection. */
void loop_extract(Loop *loop);
G_GNUC_PRINTF(2, 3) bool loop_reject(Loop *loop, const char *format, ...);

/* definitions.c: adds a function, table or type to those on which the loop rests, or rejects the loop. */
bool loop_follow_reference(Loop *loop, const Syntax *reference);

/* variables.c */

/* The largest expression that holds the node and that the loop uses as a variable, since it stays at one
 * address: `lexer->next`, `*cursor`, `argv[i]`, or an array such as `entry->name`. NULL if there is none. */
const Syntax *loop_place_around(const Loop *loop, const Syntax *node);

/* As C writes a reference or a place. */
const char *place_name(const Source *source, const Syntax *node);

/* The position of the variable or place, which is added if need be; -1 if it cannot be. */
int loop_add_variable(Loop *loop, const Syntax *node);
int loop_find_variable(const Loop *loop, const Syntax *declaration);

/* What the loop's copy calls it. */
const char *loop_variable_alias(const Loop *loop, size_t position);

/* Rejects the loop if a write to one of its variables may change another. */
bool loop_check_aliases(Loop *loop);

/* Adds, while there is room, its bounds and the constants that it assigns. */
void loop_add_expressions(Loop *loop);

/* Whether the variable is one of C's, and no place or expression. */
static inline bool loop_variable_is_plain(const Loop *loop, size_t position) {
  return loop->origins[position]->kind == CXCursor_VarDecl ||
         loop->origins[position]->kind == CXCursor_ParmDecl;
}

/* facts.c */
void loop_gather_facts(Loop *loop);

/* The assignments and declarations that make up the initialiser of a `for`, in order. */
GPtrArray *loop_initialisers(const Loop *loop);
