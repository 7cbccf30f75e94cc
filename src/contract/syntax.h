/* Annotations as trees. Names in them are not yet resolved, except those of types. */
#pragma once
#include "contract/acsl/token.h"
#include "contract/contract.h"

typedef enum { SORT_C, SORT_INTEGER, SORT_REAL, SORT_BOOLEAN, SORT_OTHER, SORT_UNDECLARED } Sort;

typedef struct {
  Sort sort;
  const Type *type; /* SORT_C */
  const char *name;
} LogicType;

typedef struct {
  const char *name;
  LogicType type;
} Binder;

typedef enum {
  NODE_NAME,    /* with a backslash or without */
  NODE_LITERAL, /* its token says of which kind */
  NODE_CALL,    /* `text` is the callee */
  NODE_UNARY,   /* `text` is the operator, and "->" dereferences */
  NODE_BINARY,  /* likewise; a chain of comparisons becomes a conjunction of its links */
  NODE_CONDITIONAL,
  NODE_INDEX,
  NODE_MEMBER, /* `text` is the field; p->x becomes (*p).x */
  NODE_CAST,   /* to `type` */
  NODE_TYPE,   /* `type`, as the operand of sizeof and its like */
  NODE_RANGE,  /* an open end is NULL */
  NODE_SET,    /* of its operands */
  NODE_LET,    /* `text` is the first operand within the second */
  NODE_BINDER, /* `text` is \forall, \exists or \lambda */
  NODE_OTHER   /* `text` describes a construct that we only parse */
} NodeKind;

typedef struct Node Node;
struct Node {
  NodeKind kind;
  const char *text;
  const Token *token;       /* where errors point */
  const Token *first, *end; /* all of it */
  unsigned depth;
  const Node *const *operands;
  size_t count;
  const char *const *labels; /* NULL, or a NULL-terminated list from braces */
  const Binder *binders;
  size_t binder_count;
  LogicType type;
};

typedef struct {
  const char *keyword; /* also "behavior", for the line that opens one, and "complete" and "disjoint" */
  const char *name, *behavior, *text;
  Place place;
  const Type
      *prototype;   /* of the declaration that it stands on, which names the parameters; no other has it */
  GPtrArray *items; /* Nodes: the predicate, the locations, or the names of behaviours */
  bool has_dependencies; /* \from */
} ClauseSyntax;

/* A predicate or logic function. */
typedef struct Definition Definition;
struct Definition {
  const char *name;
  LogicType result;
  const char *const *labels;
  const Binder *parameters;
  size_t parameter_count;
  const Node *body;           /* NULL if only axioms or cases define it */
  const Definition *overload; /* an older one of the same name */
};

/* Whether the header itself gives the function's body. */
bool contract_file_defines(ContractFile *file, const char *function);

/* The ClauseSyntax of all the function's annotations, in order; NULL if it is not declared. */
const GPtrArray *contract_file_clauses(ContractFile *file, const char *function);

/* The ClauseSyntax of the text, which contract_file_lower_only would lower. */
const GPtrArray *contract_file_parse(ContractFile *file, const char *function, const char *clauses,
                                     const char *origin, GError **error);

/* The newest of that name, or NULL. */
const Definition *contract_file_definition(ContractFile *file, const char *name);

/* The decimal digits of an enumerator or static constant, or NULL. */
const char *contract_file_constant(ContractFile *file, const char *name);

static inline bool node_is(const Node *node, NodeKind kind, const char *text) {
  return node->kind == kind && g_str_equal(node->text, text);
}
