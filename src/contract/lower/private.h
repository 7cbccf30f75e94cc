/* The values of ACSL expressions. They live in a scratch arena, so a failure simply unwinds. */
#pragma once
#include "contract/lower/lower.h"
#include <setjmp.h>

/* The two are one term unless something in the predicate is undefined, or could only be bracketed. */
typedef struct {
  Term sure, maybe;
} Truth;

/* A mathematical integer. Its term is signed if and only if `least` is negative. */
typedef struct Integer Integer;
struct Integer {
  Term term;
  mpz_srcptr least, most;
  const Integer *origin, *offset; /* NULL, or it is origin + offset, and the offset is constant */
};

/* A multiple of 2^bottom that is below 2^top, and has at most `precision` significant bits. */
typedef struct {
  long precision, top, bottom;
} Digits;

/* A real number, or an infinity or NaN that a float held. Where low < high, it lies strictly between them. */
typedef struct Real Real;
struct Real {
  Term low, high;      /* floats of one width */
  mpq_srcptr constant; /* or NULL */
  bool is_exact;       /* low and high are the same, and have these digits */
  Digits digits;
  Operation operation; /* with `left`: the last step, which a cast can round just once */
  const Real *left, *right;
};

typedef struct {
  Term address; /* in memory, or the offset in `bits` */
  Term bits;    /* NO_TERM, or the parameter or result that it is part of */
  bool is_after;
  unsigned bit_offset, bit_width; /* of a bit-field */
  uint64_t run_before, run_after; /* its bytes back to the previous member that is none, and on to the next */
  uint64_t padding;               /* after a member, up to the next or to the end of its struct */
} Lvalue;

/* From `low` up to, but without, `end`. NULL is an open side. */
typedef struct {
  const Integer *low, *end;
} Range;

/* Pointer arithmetic, latest first. It moved an address by index * stride, which wrapped to `distance`. */
typedef struct Step Step;
struct Step {
  const Integer *index, *stride;
  Term distance;
  const Step *earlier;
};

typedef enum {
  VALUE_TRUTH,
  VALUE_INTEGER,
  VALUE_REAL,
  VALUE_POINTER,
  VALUE_LVALUE,
  VALUE_RANGE,
  VALUE_SET
} ValueKind;

typedef struct {
  ValueKind kind;
  const Type *type; /* of a pointer or lvalue, or of a number that came from C */
  const Range
      *range; /* of VALUE_RANGE; on a pointer or lvalue, it stands for all those elements from there */
  const Node *source; /* of a pointer or lvalue */
  const Step *steps;  /* that led to its address */
  bool is_sign;       /* an integer of which only the sign is specified */
  bool is_whole;      /* an integer that is held as a real, as that of \floor is */
  union {
    Truth truth;
    const Integer *integer;
    const Real *real;
    Term pointer;
    Lvalue lvalue;
    const GPtrArray *members;
  };
} Value;

typedef struct Binding Binding;
struct Binding {
  const char *name;
  const Value *value; /* NULL for a label */
  Term undefined;
  bool is_after; /* what a label stands for */
  const Binding *outer;
};

typedef struct {
  const Binding *bindings;
  const Type *prototype; /* names the parameters; NULL in the body of a definition */
  bool is_after;
  bool is_here_after; /* the state that the label Here stands for */
} Scope;

typedef struct {
  Declarations *declarations;
  Terms *terms;
  Arena *scratch;
  const Contract *base;
  unsigned pointer_width;

  const ClauseSyntax *clause;
  const Node *node; /* where errors point */
  Scope scope;
  bool is_in_premise;
  Term undefined; /* where the expression at hand has no known value; its nearest predicate takes this up */
  const char *doubt_cause;

  GPtrArray *definitions; /* those being expanded */
  GPtrArray *guards;      /* comparisons that the ranges of their quantifiers make true */
  GArray *bound;          /* the variables of the binders that are open */
  size_t depth, values, unrolled, unchecked_uses;

  GArray *globals, *validities, *choices;
  GArray *blocks; /* each pointer whose \base_addr was taken, followed by that */
  GPtrArray *built_ins, *not_checked;

  const char *unsupported;
  GError **error;
  jmp_buf failure;
} Lowering;

/* lowering.c */
_Noreturn void lower_fail(Lowering *lowering, const char *format, ...) G_GNUC_PRINTF(2, 3);
_Noreturn void lower_lack(Lowering *lowering, const char *format, ...) G_GNUC_PRINTF(2, 3);
void note_once(GPtrArray *notes, const char *note);
void undefined_where(Lowering *lowering, Term condition, const char *cause);
void bind_value(Lowering *lowering, const char *name, const Value *value, Term undefined);
static inline bool in_ensures(const Lowering *lowering) {
  return g_str_equal(lowering->clause->keyword, "ensures");
}
static inline Term address_constant(const Lowering *lowering, uint64_t value) {
  return term_constant(lowering->terms, lowering->pointer_width, value);
}

static inline Truth truth_of(Term term) { return (Truth){term, term}; }
static inline Truth truth_constant(const Lowering *lowering, bool value) {
  return truth_of(term_truth(lowering->terms, value));
}
static inline Truth truth_not(const Lowering *lowering, Truth a) {
  return (Truth){term_not(lowering->terms, a.maybe), term_not(lowering->terms, a.sure)};
}
static inline Truth truth_and(const Lowering *lowering, Truth a, Truth b) {
  return (Truth){term_and(lowering->terms, a.sure, b.sure), term_and(lowering->terms, a.maybe, b.maybe)};
}
static inline Truth truth_or(const Lowering *lowering, Truth a, Truth b) {
  return (Truth){term_or(lowering->terms, a.sure, b.sure), term_or(lowering->terms, a.maybe, b.maybe)};
}
static inline Truth truth_implies(const Lowering *lowering, Truth a, Truth b) {
  return truth_or(lowering, truth_not(lowering, a), b);
}
Truth truth_iff(const Lowering *lowering, Truth a, Truth b);

/* The same, but undecided where `undefined` holds. */
Truth truth_unless(const Lowering *lowering, Truth a, Term undefined);
Term truth_doubt(const Lowering *lowering, Truth a);

/* For use in a value, which is then undefined where the predicate is undecided. */
Term truth_decide(Lowering *lowering, Truth a);

/* integer.c */
typedef enum { RELATION_EQUAL, RELATION_LESS, RELATION_AT_MOST } Relation;

mpz_ptr number_new(Lowering *lowering);
const Integer *integer_constant(Lowering *lowering, mpz_srcptr value);
const Integer *integer_small(Lowering *lowering, long value);
const Integer *integer_limit(Lowering *lowering, unsigned width, bool is_signed, bool is_largest);
const Integer *integer_of_bits(Lowering *lowering, Term bits, bool is_signed);

/* Bits whose value, modulo 2^width, is known to lie in these bounds. */
const Integer *integer_within(Lowering *lowering, Term bits, mpz_srcptr least, mpz_srcptr most);
unsigned width_for(mpz_srcptr least, mpz_srcptr most);
Term integer_bits(const Lowering *lowering, const Integer *a, unsigned width);
static inline bool integer_is_constant(const Integer *a) { return !mpz_cmp(a->least, a->most); }
static inline bool integer_is_signed(const Integer *a) { return mpz_sgn(a->least) < 0; }

/* OP_ADD, OP_SUB, OP_MUL, OP_SDIV, OP_SREM, OP_AND, OP_OR, OP_XOR, OP_SHL or OP_ASHR, without overflow. */
const Integer *integer_apply(Lowering *lowering, Operation operation, const Integer *a, const Integer *b);
const Integer *integer_plus(Lowering *lowering, const Integer *a, long constant);
const Integer *integer_negate(Lowering *lowering, const Integer *a);
const Integer *integer_choose(Lowering *lowering, Term condition, const Integer *a, const Integer *b);
const Integer *integer_extreme(Lowering *lowering, const Integer *a, const Integer *b, bool is_maximum);
const Integer *integer_wrap(Lowering *lowering, const Integer *a, unsigned width, bool is_signed);
Term integer_compare(Lowering *lowering, Relation relation, const Integer *a, const Integer *b);

/* real.c */
mpq_ptr fraction_new(Lowering *lowering);
const Real *real_constant(Lowering *lowering, mpq_srcptr value);
const Real *real_of_float(Lowering *lowering, Term bits);
const Real *real_of_integer(Lowering *lowering, const Integer *a);

/* OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV, or OP_FSQRT with `b` NULL. */
const Real *real_apply(Lowering *lowering, Operation operation, const Real *a, const Real *b);
const Real *real_negate(Lowering *lowering, const Real *a);
const Real *real_absolute(Lowering *lowering, const Real *a);
const Real *real_choose(Lowering *lowering, Term condition, const Real *a, const Real *b);
const Real *real_round(Lowering *lowering, const Real *a, unsigned width, Rounding rounding);
const Real *real_to_whole(Lowering *lowering, const Real *a, Rounding rounding);
bool real_is_held_by(const Real *a, unsigned width);
Truth real_compare(Lowering *lowering, Relation relation, const Real *a, const Real *b);

/* literal.c */
const Value *lower_literal(Lowering *lowering, const Token *token);
Term round_fraction(Lowering *lowering, mpq_srcptr value, unsigned width, Rounding rounding);

/* value.c */
Value *value_new(Lowering *lowering, Value value);
static inline Value *truth_value(Lowering *lowering, Truth a) {
  return value_new(lowering, (Value){VALUE_TRUTH, .truth = a});
}
static inline Value *integer_value(Lowering *lowering, const Integer *a) {
  return value_new(lowering, (Value){VALUE_INTEGER, .integer = a});
}
static inline Value *real_value(Lowering *lowering, const Real *a) {
  return value_new(lowering, (Value){VALUE_REAL, .real = a});
}
static inline Value *pointer_value(Lowering *lowering, const Type *type, Term address) {
  return value_new(lowering, (Value){VALUE_POINTER, type, .pointer = address});
}
static inline Value *whole_value(Lowering *lowering, const Real *a, bool is_whole) {
  return value_new(lowering, (Value){VALUE_REAL, .is_whole = is_whole, .real = a});
}

/* Of a loaded number: whether ACSL gives it a real type, and not an integer one. */
static inline bool has_real_type(const Value *value) { return value->kind == VALUE_REAL && !value->is_whole; }
static inline bool is_set(const Value *value) { return value->kind == VALUE_SET || value->range; }
const char *value_describe(Lowering *lowering, const Value *value);

/* These load an lvalue, and fail if it is of another kind. */
Truth as_truth(Lowering *lowering, const Value *value);
const Integer *as_integer(Lowering *lowering, const Value *value);
const Real *as_real(Lowering *lowering, const Value *value);
const Value *as_pointer(Lowering *lowering, const Value *value);
const Value *value_cast(Lowering *lowering, const Value *value, LogicType type);

/* The implicit conversion of an argument or result, which never wraps or rounds. */
const Value *value_convert(Lowering *lowering, const Value *value, LogicType type);
const Value *value_choose(Lowering *lowering, Term condition, const Value *a, const Value *b);
Truth value_compare(Lowering *lowering, Relation relation, const Value *a, const Value *b);
void require_known_type(Lowering *lowering, LogicType type);

/* lvalue.c */
Term read_memory(const Lowering *lowering, bool is_after, Term address, uint64_t size);

Term lvalue_bits(Lowering *lowering, const Value *value);

/* A scalar's value, or an array's address. A struct and a set of lvalues stay as they are. */
const Value *value_load(Lowering *lowering, const Value *value);
/* For the argument of a pointer parameter, in a call that reads the state given. */
void require_same_state(Lowering *lowering, const Value *argument, bool is_after);

const Value *value_dereference(Lowering *lowering, const Value *pointer);
const Value *value_address(Lowering *lowering, const Value *lvalue);
const Value *value_index(Lowering *lowering, const Value *base, const Value *index);
const Value *value_member(Lowering *lowering, const Value *record, const char *name);
const Value *value_field(Lowering *lowering, const Value *record, const Field *field);
const Value *pointer_add(Lowering *lowering, const Value *pointer, const Value *offset);
const Integer *pointer_difference(Lowering *lowering, const Value *a, const Value *b);

/* What arithmetic on a pointer to the type counts in: 1 for void. */
const Integer *stride_of(Lowering *lowering, const Type *target);

/* address.c */

/* Moves a pointer or lvalue by so many elements. */
void advance_address(Lowering *lowering, Value *value, const Type *element, const Integer *index);
const Value *pointer_choose(Lowering *lowering, Term condition, const Value *a, const Value *b);

/* Equality is of addresses as a machine holds them. Order is of those before they wrap. */
Term pointer_compare(Lowering *lowering, Relation relation, const Value *a, const Value *b);

/* sets.c */
Value *set_new(Lowering *lowering, const GPtrArray *members);

/* The parts of a union, which may have ranges; or its single elements, if they are few. */
const GPtrArray *set_parts(Lowering *lowering, const Value *set);
const GPtrArray *set_elements(Lowering *lowering, const Value *set);
Truth set_includes(Lowering *lowering, const Value *set, const Value *subset);

/* validity.c */
const Value *lower_valid(Lowering *lowering, ValidityKind kind, const Value *pointers);

/* That `count` elements from the pointer are valid. */
Truth valid_elements(Lowering *lowering, ValidityKind kind, const Value *pointer, const Integer *count,
                     bool is_string);
Truth are_separated(Lowering *lowering, const Value *a, const Value *b);
Term block_start(Lowering *lowering, Term address);

/* Appends the Spans that a set of lvalues covers. */
/* Returns whether one of the ranges is open. */
bool add_assigned_spans(Lowering *lowering, const Value *lvalues, GArray *spans);

/* quantifier.c */
typedef Truth QuantifiedBody(Lowering *lowering, const Integer *index, const void *context);
Truth for_all(Lowering *lowering, Range range, QuantifiedBody *body, const void *context);
const Integer *range_count(Lowering *lowering, Range range);
const Value *lower_quantifier(Lowering *lowering, const Node *node);
bool depends_on_bound(const Lowering *lowering, Term term);

/* expression.c */
const Value *lower_expression(Lowering *lowering, const Node *node);

/* Hands back where the value is undefined, and leaves that out of the enclosing expression. */
const Value *lower_apart(Lowering *lowering, const Node *node, Term *undefined);

/* The same for a value that gets a name, and so may be used in any way. */
const Value *lower_bound_value(Lowering *lowering, const Node *node, Term *undefined);
Truth lower_truth(Lowering *lowering, const Node *node);

/* The left side of ==>. */
Truth lower_premise(Lowering *lowering, const Node *node);

/* The union of the node's operands. */
const Value *lower_set(Lowering *lowering, const Node *node);

/* names.c */
const Value *lower_name(Lowering *lowering, const Node *node);
const Value *lower_call(Lowering *lowering, const Node *node);

/* A parameter or the result, as an lvalue outside memory. */
const Value *passed_value(Lowering *lowering, const Type *type, Term bits);

/* Whether the label is the state after the call. */
bool resolve_label(Lowering *lowering, const char *label);

/* The state that a call's label at this position names, or the current one. */
bool call_state(Lowering *lowering, const Node *call, size_t position);

/* built_in.c and strings.c: NULL if the call or name is not theirs. */
const Value *lower_built_in(Lowering *lowering, const Node *node);
const Value *lower_string_function(Lowering *lowering, const Node *node);

/* bits.c */
void lower_to_bits(Lowering *lowering, const Node *node, TypedValue *typed);
