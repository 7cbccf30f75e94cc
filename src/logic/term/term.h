/* Hash-consed bit-vector terms. Constructors fold constants and rewrite, so they may return any equal term.
 */
#pragma once
#include "logic/term/operation.h"
#include <glib.h>
#include <gmp.h>
#include <stddef.h>

typedef struct Terms Terms;

/* Valid as long as its Terms. Id 0 is no term, and ids are below 2^28. */
typedef struct {
  uint32_t id;
} Term;
#define NO_TERM ((Term){0})

/* An arbitrary function from addresses to bytes. */
typedef struct {
  uint32_t id;
} Array;

/* Unsigned and inclusive. */
typedef struct {
  uint64_t least, most;
} Interval;

Terms *terms_new(void);
void terms_free(Terms *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

/* These take the value modulo 2^width. Widths may exceed 64. */
Term term_constant(Terms *terms, unsigned width, uint64_t value);
Term term_big_constant(Terms *terms, unsigned width, const mpz_t value);

/* Each call makes a new one, whatever its name. */
Term term_variable(Terms *terms, unsigned width, const char *name);
Array array_new(Terms *terms, unsigned address_width, const char *name);

Term term_unary(Terms *terms, Operation operation, Term a);          /* OP_NOT to OP_POPCOUNT */
Term term_binary(Terms *terms, Operation operation, Term a, Term b); /* OP_ADD to OP_SLE */
Term term_ite(Terms *terms, Term condition, Term then, Term otherwise);
Term term_extract(Terms *terms, Term a, unsigned lowest_bit, unsigned width);
Term term_concat(Terms *terms, Term high, Term low);

/* Truncates, or extends with zeros or the sign. */
Term term_resize(Terms *terms, Term a, unsigned width, bool is_signed);

/* OP_FADD to OP_TO_UNSIGNED, with a result of `width`; operands that it does not take are NO_TERM.
 * A float's width names its format: 16, 32, 64, 128 or 256, as in IEEE 754. */
Term term_float(Terms *terms, Operation operation, Rounding rounding, unsigned width, Term a, Term b, Term c);

Term term_read(Terms *terms, Array array, Term address);

/* entries[index], or 0 past the end. It copies the entries, which have a width of at most 64. */
Term term_table(Terms *terms, const uint64_t *entries, size_t count, unsigned width, Term index);

/* The least value of the variable `bound`, unsigned and below `count`, at which `body` holds; `count` if
 * there is none. This is the only binder: "for all i below n, P" is first(i, n, not P) == n. `bound` must
 * occur nowhere else. */
Term term_first(Terms *terms, Term bound, Term count, Term body);

static inline bool term_same(Term a, Term b) { return a.id == b.id; }
static inline Term term_truth(Terms *terms, bool value) { return term_constant(terms, 1, value); }
static inline Term term_not(Terms *terms, Term a) { return term_unary(terms, OP_NOT, a); }
static inline Term term_and(Terms *terms, Term a, Term b) { return term_binary(terms, OP_AND, a, b); }
static inline Term term_or(Terms *terms, Term a, Term b) { return term_binary(terms, OP_OR, a, b); }
static inline Term term_implies(Terms *terms, Term a, Term b) {
  return term_or(terms, term_not(terms, a), b);
}
static inline Term term_equal(Terms *terms, Term a, Term b) { return term_binary(terms, OP_EQ, a, b); }
static inline Term term_add(Terms *terms, Term a, Term b) { return term_binary(terms, OP_ADD, a, b); }
static inline Term term_sub(Terms *terms, Term a, Term b) { return term_binary(terms, OP_SUB, a, b); }

Operation term_operation(const Terms *terms, Term term);
unsigned term_width(const Terms *terms, Term term);
unsigned term_arity(const Terms *terms, Term term);
Term term_operand(const Terms *terms, Term term, unsigned position);
const char *term_name(const Terms *terms, Term variable);
unsigned term_lowest_bit(const Terms *terms, Term extract);
Array term_array(const Terms *terms, Term read);
Rounding term_rounding(const Terms *terms, Term term);

/* `a` and a constant of its width. */
static inline Term term_with(Terms *terms, Operation operation, Term a, uint64_t constant) {
  return term_binary(terms, operation, a, term_constant(terms, term_width(terms, a), constant));
}

/* Whether it is a constant that fits in a word. `value` may be NULL. */
bool term_is_constant(const Terms *terms, Term term, uint64_t *value);
void term_big_value(const Terms *terms, Term constant, mpz_t value);
bool term_is_true(const Terms *terms, Term term);
bool term_is_false(const Terms *terms, Term term);

/* Whether a floating-point operation occurs in it. */
bool term_has_floats(const Terms *terms, Term term);

/* What holds of a term of at most 64 bits, whatever its variables are. */
Interval term_interval(const Terms *terms, Term term);
uint64_t term_known_zeros(const Terms *terms, Term term);
uint64_t term_known_ones(const Terms *terms, Term term);

/* Splits a term of at most 64 bits into the returned term, NO_TERM for a constant, plus *offset. */
Term term_split_offset(Terms *terms, Term term, uint64_t *offset);

/* Calls `visit` once on each distinct subterm, and enters it if that returns true. */
void term_visit(const Terms *terms, Term term, bool (*visit)(void *context, Term subterm), void *context);

/* Whether some subterm passes the test. */
typedef bool TermTest(const Terms *terms, Term subterm, const void *context);
bool term_any(const Terms *terms, Term term, TermTest *test, const void *context);
bool term_reads_memory(const Terms *terms, Term term);

/* Whether the variable occurs in the term. */
bool term_depends_on(const Terms *terms, Term term, Term variable);

/* A simultaneous replacement of subterms. It remembers its results, so add a pair before applying it to any
 * term that holds the one to be replaced. */
typedef struct Substitution Substitution;

/* What a read becomes, given its already substituted address; NO_TERM keeps it. */
typedef Term ReadReplacer(void *context, Array array, Term address);

/* `replace_read` may be NULL. */
Substitution *substitution_new(Terms *terms, ReadReplacer *replace_read, void *context);
void substitution_free(Substitution *substitution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Substitution, substitution_free)
void substitution_add(Substitution *substitution, Term from, Term to);
Term substitution_apply(Substitution *substitution, Term term);

/* The term with one replacement made. */
Term term_replace(Terms *terms, Term term, Term from, Term to);

/* One SMT-LIB term, with variables under their names. With `as_formula`, a term of width 1 has sort Bool. */
char *term_to_smt(Terms *terms, Term term, bool as_formula);

/* A whole SMT-LIB script, which declares what it uses and asks whether the assertion is satisfiable. */
char *term_to_smt_script(Terms *terms, Term assertion);
