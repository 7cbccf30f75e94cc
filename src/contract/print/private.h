#pragma once
#include "base/arena.h"
#include "contract/print.h"
#include "logic/term/range.h"

typedef enum {
  LEVEL_BINDER,
  LEVEL_CHOICE,
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_BITWISE,
  LEVEL_COMPARISON,
  LEVEL_SHIFT,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_PREFIX,
  LEVEL_ATOM
} Level;

typedef struct {
  const char *text;
  Level level;      /* of its outermost operator */
  Range range;      /* of an integer's values */
  const Type *type; /* of an object, or what a pointer points to */
} Phrase;

typedef struct {
  Arena *arena;
  Terms *terms;
  const Contract *contract;
  bool is_postcondition;
  bool is_after; /* the state that plain names speak of here */
  GArray *bound; /* the variables of the open quantifiers */
  size_t steps;
  bool has_failed;
} Printer;

/* printer.c */
Phrase phrase(Printer *printer, Level level, const char *format, ...) G_GNUC_PRINTF(3, 4);
Phrase phrase_fail(Printer *printer);

/* Whether to go on: false after a failure, or once the text grows too long. */
bool printer_step(Printer *printer);

/* In parentheses, if it binds less tightly than `level`. */
const char *enclosed(Printer *printer, Phrase inner, Level level);
Phrase phrase_infix(Printer *printer, Phrase left, const char *symbol, Phrase right, Level level);
const char *bound_name(Printer *printer, size_t depth);

static inline Term operand(const Printer *printer, Term term, unsigned position) {
  return term_operand(printer->terms, term, position);
}
static inline bool is_operation(const Printer *printer, Term term, Operation operation) {
  return term_operation(printer->terms, term) == operation;
}

/* objects.c. These give a phrase without text if the term is no such thing. */

/* The scalar parameter, result, member or object in memory whose bits are just these. */
Phrase name_object(Printer *printer, Term term);

/* The same, but it may be a part of one, or need a cast. */
Phrase name_bits(Printer *printer, Term term);
Phrase name_pointer(Printer *printer, Term address);

/* What `size` bytes hold, from the address of a byte that is read. */
Term load_from(Printer *printer, Term first_byte, unsigned size);

/* numbers.c */
Phrase say_number(Printer *printer, Integer value);

/* An integer that equals the term modulo 2^width. */
Phrase say_congruent(Printer *printer, Term term);
Phrase say_integer(Printer *printer, Term term, bool is_signed);
Phrase say_float(Printer *printer, Term term);

/* Whether the term reads best as a signed number. */
bool reads_as_signed(Printer *printer, Term term);

/* predicates.c */
Phrase say_predicate(Printer *printer, Term term, bool holds);
