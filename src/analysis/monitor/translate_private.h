#pragma once
#include "analysis/monitor/translate.h"

/* A C expression without effects. Integers have the type proviso_int and reals the type proviso_bounds,
 * unless they are still of SORT_C. */
typedef struct {
  const char *code;
  Sort sort;
  const Type *type; /* SORT_C */
  unsigned
      bits; /* SORT_INTEGER: its size is at most 2 to this power; 0 for one that no arithmetic has widened */
} Expression;

typedef struct Scope Scope;

/* A name stands for a node in another scope, or for a loop's variable. */
struct Scope {
  const Scope *outer;
  const char *name;
  const Node *node;
  const Scope *home;
  const char *variable;
  bool is_old;           /* it was bound before the call */
  const LogicType *type; /* NULL, or to which the node is converted */
};

/* A condition under which the present node is evaluated. */
typedef struct Premise Premise;
struct Premise {
  const Premise *outer;
  const Node *node;
  const Scope *scope;
  bool holds;
};

typedef struct {
  Wrapper *wrapper;
  const Test *test;
  Translation outcome;

  GString *code; /* statements that must run before the expression in hand */
  unsigned indent;
  unsigned exit; /* the number of the label that ends the evaluation, where a value is undefined */
  bool is_exited, is_after;
  bool is_old;  /* loop variables and the result do not exist yet */
  bool is_pure; /* nor may memory be read */
  int favour;   /* what a comparison that cannot be decided counts as, so that the test passes: 1 true, -1
                   false, 0 neither */
  const Scope *scope;
  const Premise *premises;
  unsigned depth, size;
} Translator;

/* translate.c */
Expression translate(Translator *translator, const Node *node);
Expression translate_in(Translator *translator, const Node *node, const Scope *scope);
Expression translate_old(Translator *translator, const Node *node);
Expression translator_refuse(Translator *translator, const char *format, ...) G_GNUC_PRINTF(2, 3);
Expression translator_make(const Translator *translator, Sort sort, const Type *type, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void translator_line(const Translator *translator, const char *format, ...) G_GNUC_PRINTF(2, 3);
void translator_exit_if(Translator *translator, const char *condition);
const char *translator_name(const Translator *translator, const char *stem);

Expression translate_as(Translator *translator, Expression expression, LogicType type);
Translator translator_new(Wrapper *wrapper, const Test *test, GString *code);
void translator_add_block(const Translator *translator, GString *code);

/* reals.c */
bool expression_is_real(Expression expression);
const char *real_code(Translator *translator, Expression expression);
Expression translate_real_literal(Translator *translator, const char *text);

/* `helper` is a runtime function's name, without "proviso_real_". */
Expression translate_real_operation(Translator *translator, const char *helper, Expression left,
                                    Expression right);
Expression translate_real_comparison(Translator *translator, Expression left, const char *relation,
                                     Expression right);
Expression translate_rounding(Translator *translator, Expression expression, const Type *type);

/* expressions.c */
unsigned expression_bits(Expression expression);

const char *integer_code(Translator *translator, Expression expression);
const char *truth_code(Translator *translator, Expression expression);
const char *pointer_code(Translator *translator, Expression expression);
bool expression_is_pointer(Expression expression);
Expression translate_unary(Translator *translator, const Node *node);
Expression translate_binary(Translator *translator, const Node *node);

/* A branch that is NULL is the truth value `absent`. */
Expression translate_choice(Translator *translator, const Node *condition, const Node *then,
                            const Node *otherwise, bool absent);
Expression translate_access(Translator *translator, const Node *node);
Expression translate_cast(Translator *translator, const Node *node);

/* locations.c */
Expression translate_valid(Translator *translator, const Node *node);
Expression translate_separated(Translator *translator, const Node *node);

/* quantifiers.c */
Expression translate_quantifier(Translator *translator, const Node *node);

/* built_ins.c */
Expression translate_call(Translator *translator, const Node *node);
