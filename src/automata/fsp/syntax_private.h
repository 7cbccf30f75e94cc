/* The syntax tree of FSP. Lists are chained through `next`. */
#pragma once
#include "automata/fsp/lexer_private.h"

typedef enum {
  /* Expressions */
  NODE_NUMBER,   /* number */
  NODE_VARIABLE, /* text */
  NODE_NAME,     /* text: a constant, parameter, range or set */
  NODE_QUOTE,    /* left: a label, as a value */
  NODE_UNARY,    /* text: the operator; left */
  NODE_BINARY,   /* text: the operator; left, right */
  NODE_SIZE,     /* left: a set */
  NODE_ELEMENT,  /* left: a set; right: a position in it */

  /* Labels. An expression stands for the label that spells its value. */
  NODE_WORD,       /* text */
  NODE_LABEL,      /* left: the list of segments */
  NODE_SET,        /* left: the list of members */
  NODE_DIFFERENCE, /* left, right */
  NODE_RANGE,      /* left, right */
  NODE_BINDING,    /* text: the variable; left: what it ranges over */

  /* Processes */
  NODE_CHOICE,      /* left: the list of branches */
  NODE_BRANCH,      /* condition: the guard or NULL; left: a prefix */
  NODE_PREFIX,      /* left: a label; right: the next prefix, or a process */
  NODE_LOCAL,       /* text; left: a label of indices, or NULL; in a definition, right: the process */
  NODE_CALL,        /* text; left: the list of arguments */
  NODE_SEQUENCE,    /* left: a call; right: a process */
  NODE_CONDITIONAL, /* condition; left, right or NULL */

  /* Composites, which have calls and conditionals too */
  NODE_PARALLEL,   /* left: the list of members */
  NODE_FORALL,     /* condition: a label of indices; left */
  NODE_LABELLED,   /* left: a label; right */
  NODE_SHARED,     /* left: a label; right */
  NODE_RELABELLED, /* left: a list of pairs and foralls; right */
  NODE_PAIR,       /* left: the new label; right: the old */

  /* Formulas, which have unary and binary operators, foralls, labels, locals and calls too */
  NODE_EXISTS, /* as for NODE_FORALL */
  NODE_RIGID,  /* left: an expression */
} NodeKind;

typedef struct Node Node;
struct Node {
  NodeKind kind;
  int32_t number;
  Place place;
  const char *text;
  Node *condition, *left, *right, *next;
};

typedef enum {
  DEFINITION_CONSTANT,
  DEFINITION_RANGE,
  DEFINITION_SET,
  DEFINITION_PROCESS,
  DEFINITION_COMPOSITE,
  DEFINITION_IMPORT,
  DEFINITION_PROGRESS,
  DEFINITION_FLUENT,
  DEFINITION_ASSERTION,
} DefinitionKind;

typedef struct Definition Definition;
struct Definition {
  DefinitionKind kind;
  const char *name;
  Place place;
  Node *parameters; /* bindings of names to their defaults */
  Node *indices;    /* a label, or NULL */
  Node *body;       /* of a process, the list of locals; of a fluent, the actions that start it */
  Node *condition;  /* of progress, the actions that oblige it; of a fluent, its initial value */
  Node *ending;     /* the actions that end a fluent */
  Node *extension, *relabelling, *priority, *hiding;
  bool priority_is_low, hiding_is_interface;
  bool is_process; /* an assertion that stands for a process: a constraint, or with `is_property` an
                      ltl_property */
  bool is_property, is_minimal, is_deterministic, is_composed;
  Definition *next;
};

/* The definitions in their order, or NULL, with an error unless there are none. */
Definition *fsp_parse_definitions(Arena *arena, const Token *tokens, GError **error);

/* Labels separated by commas, as a set. */
Node *fsp_parse_lone_set(Arena *arena, const Token *tokens, GError **error);

/* The body of a composite. */
Node *fsp_parse_lone_composite(Arena *arena, const Token *tokens, GError **error);
