/* Contracts, lowered to terms that say nothing of any binary.
 *
 * A C value is a bit-vector of eight times its size, little-endian, with padding. Memory is two arrays,
 * before and after the call. A checker gives meaning to the variables and arrays by substitution. */
#pragma once
#include "base/error.h"
#include "contract/type.h"
#include "logic/term/term.h"

typedef struct {
  const char *name;
  const Type *type;
  Term value;
} Parameter;

typedef struct {
  const char *name; /* "errno" stands for the C library's, however the header spells it */
  const Type *type;
  Term address; /* a variable */
} Global;

typedef struct {
  const char *kind;     /* "requires", "ensures", "assigns", "terminates", "complete" or "disjoint" */
  const char *name;     /* or NULL */
  const char *behavior; /* or NULL */
  const char *text;     /* as written, on one line, without its keyword */
  Place place;
  Term holds;   /* with its behaviour's `assumes` as a premise */
  Term trigger; /* the `assumes`, and the premise of an outermost implication: where the clause says anything
                 */
  Term doubt; /* NO_TERM, or where `holds` is only the safe guess because real arithmetic had to be bracketed
               */
  const char *doubt_cause; /* with `doubt`: what is undecided there, such as "a division by zero" */
} Clause;

typedef struct {
  Term base, size;  /* of pointer width; the size is in bytes, and is 0 for an empty range */
  bool is_opaque;   /* it stands for a whole object of an incomplete type, of which `size` counts one byte */
  uint64_t padding; /* after an assigned member: a store to the member may change that too */
} Span;

typedef enum { VALID_READ, VALID_WRITE, VALID_FUNCTION } ValidityKind;

/* One use of \valid, \valid_read or \valid_function, which the clauses mention as the variable `holds`.
 * A range too long for the address space is ruled out in the clause itself. */
typedef struct {
  ValidityKind kind;
  Term holds;
  Span span;
  const Type *pointee;
  const char *text; /* the pointer, as a C expression */
  bool is_granted;  /* it stands in a `requires` or `assumes`; otherwise the function must establish it */
  bool is_after;    /* it speaks of the state after the call */
  bool is_string;   /* its size comes from a terminator */
  const Contract *callee; /* VALID_FUNCTION: the contract on the pointer's typedef, or NULL */
} Validity;

/* Where `clause.trigger` holds, every write lies in one of the spans. */
typedef struct {
  Clause clause;
  const Span *spans;
  size_t span_count;
  bool is_open; /* it has a range such as p[0..], of which the spans hold only what lies in known objects */
} Assigns;

struct Contract {
  const char *function; /* the C name */
  const char *symbol;   /* the linker's name, which an asm label can change */
  Place place;
  const Type *type;        /* TYPE_FUNCTION */
  const char *unsupported; /* NULL, or the construct that we lack, with its place; then only the prototype is
                              filled in */

  const Parameter *parameters;
  size_t parameter_count;
  Term result; /* a variable; NO_TERM for void */
  Array before, after;

  const Global *globals; /* those that the clauses name */
  size_t global_count;
  const Validity *validities;
  size_t validity_count;

  const Clause *requires;
  size_t requires_count;
  const Clause *ensures;
  size_t ensures_count;
  const Clause *claims; /* `complete` and `disjoint`: they must follow from `requires` */
  size_t claim_count;
  const Assigns *assigns;
  size_t assigns_count;
  const Clause *terminates; /* or NULL */

  const Term *choices; /* variables for what the inputs leave open, such as where a block starts */
  size_t choice_count;

  const char *const *built_ins;   /* NULL-terminated: predicates and functions that have our meaning */
  const char *const *not_checked; /* NULL-terminated: what was read and left out, such as \from */
};

/* A .h or .smt2 file. It owns all that it hands out. */
typedef struct ContractFile ContractFile;

typedef struct {
  const char *const *compiler_flags; /* NULL-terminated: the target, its system headers, -I and -D */
  unsigned pointer_width;
} ContractOptions;

ContractFile *contract_file_read(const char *path, Terms *terms, const ContractOptions *options,
                                 GError **error);
void contract_file_free(ContractFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContractFile, contract_file_free)

/* NULL-terminated, in order: the functions that the file itself declares or annotates, or only the annotated.
 * An SMT-LIB contract names none, and serves for any. */
const char *const *contract_file_functions(ContractFile *file, bool annotated_only);

/* Every variable that the file, or a header that it includes, declares. */
const Global *contract_file_globals(ContractFile *file, size_t *count);

/* Types and lowers one function's contract, which is empty if it has only a prototype.
 * NULL, with an error, for an undeclared name or a type error. */
const Contract *contract_file_lower(ContractFile *file, const char *function, GError **error);

/* The same with more clauses, such as "requires x > 0;", as if they stood in its last annotation. `origin`
 * names them in errors. All contracts of one function share their parameters, result, arrays and globals'
 * addresses. */
const Contract *contract_file_lower_with(ContractFile *file, const char *function, const char *clauses,
                                         const char *origin, GError **error);

/* A contract of the given clauses alone, for the function's prototype. */
const Contract *contract_file_lower_only(ContractFile *file, const char *function, const char *clauses,
                                         const char *origin, GError **error);

/* The type that a typedef name, or a tag such as "struct device", stands for; NULL if there is none. */
const Type *contract_file_type(ContractFile *file, const char *name);

/* NULL-terminated: the file's own path, and those of all the headers that it includes. */
const char *const *contract_file_paths(ContractFile *file);
