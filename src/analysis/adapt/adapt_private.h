/* An adaptor is a choice of expression for each of its holes: the numbers and pointers that go into the
 * function at hand, and those that the wrapper gives back. */
#pragma once
#include "analysis/adapt/adapt.h"
#include "analysis/compare/behaviour.h"
#include "analysis/compare/leaves.h"
#include "base/containers.h"
#include "logic/synthesis/synthesis.h"

/* A value that an expression can use. */
typedef struct {
  const char *text, *name; /* in the wrapper; and of the parameter or member alone */
  const Type *type;
  Term term;
  Term definition; /* for what the function at hand produces, `term` is a variable that stands for this */
} Source;

typedef struct Form Form;

typedef struct {
  const Form *form;
  const Source *a, *b;
  uint64_t constants[2];
  unsigned cost;
  Term term;
} Choice;

typedef struct Object Object;

typedef struct {
  const Object *object;
  const Leaf *leaf;
  const char *name;
  Term variable;
  Term expected;         /* NO_TERM, or the only value that it may have */
  const Source *initial; /* NULL, or what the place holds if it is left alone */
  bool is_ignored;
  GArray *choices; /* Choice, cheapest first */
  Choice chosen;
} Hole;

typedef enum {
  OBJECT_ARGUMENT,
  OBJECT_TEMPORARY, /* a local variable, whose address is the argument */
  OBJECT_RESULT,
  OBJECT_POINTEE, /* of one of the wrapper's parameters, which is written back */
} ObjectKind;

/* A C value made of holes. */
struct Object {
  ObjectKind kind;
  const char *name;
  const Type *type;
  Term value, address;
  const char *passed; /* NULL, or what it is a copy of, since it holds more than numbers and pointers */
};

typedef struct {
  Subject *subject;
  ContractFile *contracts;
  Function function;
  Call *call;
  const Behaviour *behaviour; /* NULL if a contract is what is wanted */
} Wanted;

typedef struct {
  const Wanted *wanted;
  const Behaviour *at_hand;
  Terms *terms;
  Solver *solver;
  Arena *arena;

  GArray *inputs, *products; /* Source: what the wrapper gets, and what the function at hand gives */
  GPtrArray *objects;        /* those of the arguments come first, in order */
  GArray *holes;             /* Hole: those that take inputs come first */
  size_t input_holes;
  GArray *floats; /* Term: constants worth trying, once the search has begun */
  const char *result_name;

  /* NULL, or why a wrapper may exist although the search finds none. */
  const char *blind_spot;
  const char *copied; /* NULL, or a parameter of the wrapper that is followed to copy its object */

  const Path *domain; /* the inputs that matter */
  const Path *path;   /* those of them on which the wanted function was followed to its end */
  Term admits;        /* the precondition of the function at hand is met */
  Term unexplored;    /* the function at hand exceeds a bound */
  Term agrees;        /* it returns, and the wrapper does what is wanted */
} Problem;

static inline Hole *hole_at(const Problem *problem, size_t index) {
  return &g_array_index(problem->holes, Hole, index);
}

/* problem.c. The result lives as long as the call at hand. */
Problem *problem_new(const Wanted *wanted, const Behaviour *at_hand);

/* What a term over the holes is, when these have the given values. */
Term problem_fill(const Problem *problem, Term term, const Term *values);
Term problem_fill_chosen(const Problem *problem, Term term);

/* forms.c: the grammar, with constants from the pool, an array of int64_t. */
GArray *choices_enumerate(const Problem *problem, const Hole *hole, const GArray *pool);

/* With the two 64-bit variables in place of those constants that may be any. */
GArray *choices_generic(const Problem *problem, const Hole *hole, const Term *unknowns, unsigned most_cost);

/* With this value, of the hole's own type, as the only source. */
GArray *choices_around(const Problem *problem, const Hole *hole, const GArray *pool, Term value);

/* Gives a generic choice its constants. */
Choice choice_settle(const Problem *problem, const Hole *hole, Choice choice, const uint64_t *values);

/* expression.c: the hole's chosen expression, as C. */
const char *choice_text(const Problem *problem, const Hole *hole);

/* nested.c: gives the hole two operations that make the adaptor right, with the others as they are chosen. */
bool hole_nest(Problem *problem, Hole *hole, const GArray *pool, const Synthesis *synthesis);

/* search.c */
typedef struct {
  Problem *problem;
  Budget *budget;
  bool is_shallow; /* only the simplest adaptors, and never ANSWER_NO */

  /* Sees each adaptor that the search believes in. It accepts with ANSWER_YES, and gives up with
   * ANSWER_UNKNOWN. With ANSWER_NO it may hand over inputs on which the adaptor fails. */
  Answer (*confirm)(void *context, const Problem *problem, Model **counterexample);
  void *context;
} AdaptorSearch;

/* On ANSWER_YES, each hole's choice is the adaptor's. */
Answer adaptor_search(const AdaptorSearch *search);

/* wrapper.c */
typedef struct {
  const char *function, *file; /* the definition alone, and all that is needed to compile it */
} Wrapper;

Wrapper wrapper_write(const Problem *problem);

/* The pieces of C or ACSL between the uses of a variable. */
char **split_at_name(const char *text, const char *name);

/* confirm.c: compiles the wrapper, and checks that machine code against what is wanted. */
json_t *wrapper_confirm(const Problem *problem, const Wrapper *wrapper, Budget *budget, Model **witness);

/* derive.c: adds `contract`, if one side has a contract from which clauses can be proved of the other. */
void contract_derive(json_t *result, const Problem *problem, Budget *budget);

typedef struct {
  const AdaptRequest *request;
  Arena *arena;
  Budget *budget;
  Subject *at_hand;
  Wanted wanted;
} Adaptation;

/* adapt.c. The first takes the reason. */
json_t *verdict_because(const Adaptation *adaptation, Verdict verdict, json_t *reason);
Call *open_at_hand(const Adaptation *adaptation, Function function, Arena *arena);
json_t *adapt_from(const Adaptation *adaptation, const Function *function, Budget *budget);

/* library.c */
json_t *adapt_from_any(const Adaptation *adaptation, GError **error);
