/* What the stages of the compiler share. After the first error, functions return harmless values, and loops
 * end. */
#pragma once
#include "automata/fsp/model.h"
#include "automata/fsp/syntax_private.h"

/* The most labels in a set, and the most local processes or transitions in one primitive process. */
enum { SET_LIMIT = 2000000, PROCESS_LIMIT = 20000000 };

/* An integer, unless `label` is set. */
typedef struct {
  const char *label;
  int32_t number;
} Value;

/* Variables and parameters, innermost first. */
typedef struct Scope Scope;
struct Scope {
  const char *name;
  Value value;
  const Scope *outer;
};

/* A constant, range or set. */
typedef struct {
  DefinitionKind kind;
  Value value;
  int32_t low, high;
  GArray *members; /* of Expansion */
} Declared;

/* One of the labels that a piece of syntax stands for, with the variables that it binds. */
typedef struct {
  const char *text;
  const Scope *scope;
} Expansion;

struct FspModel {
  Arena *arena;
  Arena *scratch; /* for scopes and texts: the model's arena, or one that lasts while a process is compiled */
  Labels *labels;
  const char *path, *source;
  Definition *definitions;
  GHashTable *declared;  /* from name to Declared */
  GHashTable *processes; /* from name to Definition */
  GHashTable *compiled;  /* from a name with its arguments to Lts */
  GHashTable *warned;    /* the nodes that have had their warning */
  GHashTable *written;   /* from a label to the Node that first named it */
  GPtrArray *warnings;
  unsigned depth;
  Effort *effort; /* that of the caller while processes are compiled, and otherwise `declaring` */
  Effort declaring;
  GError *error;
};

void fsp_fail(FspModel *model, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
void fsp_fail_undefined(FspModel *model, const Node *node, const char *what, GHashTable *known);
void fsp_warn(FspModel *model, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Pays for work. False once there is an error, which the end of the effort is too. */
bool fsp_spend(FspModel *model, uint64_t steps);

/* Goes one level deeper into definitions that refer to each other. The caller decrements the depth if it may.
 */
bool fsp_descend(FspModel *model, const Node *call);

/* Moves the model's error, if any, to `error`. */
bool fsp_succeeded(FspModel *model, GError **error);

Value fsp_evaluate(FspModel *model, const Node *expression, const Scope *scope);
int32_t fsp_evaluate_integer(FspModel *model, const Node *expression, const Scope *scope);
void fsp_evaluate_range(FspModel *model, const Node *range, const Scope *scope, int32_t *low, int32_t *high);
const Scope *fsp_scope_bind(FspModel *model, const Scope *outer, const char *name, Value value);
const Value *fsp_scope_find(const Scope *scope, const char *name);
Value fsp_value_of_label(const char *text);
const char *fsp_value_text(FspModel *model, Value value);

/* The scope of a definition's parameters for a call, and its name with the arguments, such as "P(1,2)". */
const Scope *fsp_bind_arguments(FspModel *model, const Definition *definition, const Node *call,
                                const Scope *scope, const char **title);

/* An array of Expansion. NULL stands for one empty label. */
GArray *fsp_expand(FspModel *model, const Node *label, const Scope *scope);
Alphabet *fsp_expand_alphabet(FspModel *model, const Node *label, const Scope *scope);

Label fsp_intern(FspModel *model, const char *text, const Node *origin);

/* Joins with a dot, unless one side is empty. */
const char *fsp_label_join(FspModel *model, const char *prefix, const char *suffix);

#define FOR_EACH_EXPANSION(item, array)                                                                      \
  for (const Expansion *(item) = (const Expansion *)(array)->data;                                           \
       (item) != (const Expansion *)(array)->data + (array)->len; (item)++)

/* Maps each old label to the GPtrArray of its new ones. */
GHashTable *relabelling_new(FspModel *model, const Node *pairs, const Scope *scope);
bool relabelling_merges(FspModel *model, GHashTable *relabelling, const Alphabet *alphabet);
bool fsp_prefixes_merge(FspModel *model, const Expansion *prefixes, size_t count, const Alphabet *alphabet);
Lts *fsp_relabel(FspModel *model, const Lts *lts, GHashTable *relabelling);

/* Replaces each label by one for each of the prefixes. */
Lts *fsp_prefix_labels(FspModel *model, const Lts *lts, const Expansion *prefixes, size_t count);

/* The labels of `alphabet` that start with a member of `set`, or else those that do not. */
Alphabet *fsp_select_labels(FspModel *model, const Node *set, const Scope *scope, const Alphabet *alphabet,
                            bool matches);

/* These return NULL after an error. */
Lts *fsp_compile_primitive(FspModel *model, const Definition *definition, const Scope *parameters);
Lts *fsp_compile_formula(FspModel *model, const Definition *definition, const Scope *parameters);
Lts *fsp_compile_call(FspModel *model, const Node *call, const Scope *scope);
Network *fsp_compile_target(FspModel *model, const Node *body);

/* Applies `property`, `deterministic` and `minimal`. Takes `lts`. */
Lts *fsp_apply_keywords(FspModel *model, const Definition *definition, Lts *lts);
