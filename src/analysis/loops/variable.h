/* What a loop takes and leaves. Source and object code describe theirs alike. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { MOST_VARIABLES = 14, MOST_EXITS = 4 };

/* A C variable, or a place such as `lexer->next` or `*cursor` that the loop uses as one. */
typedef struct {
  const char *name;
  const char *type; /* as C spells it */
  unsigned width;
  bool is_signed;

  bool is_pointer;
  const char *element; /* NULL, or for a pointer to bytes their type without qualifiers */
  bool element_is_signed, element_is_const;

  bool is_written;     /* by the loop */
  bool is_live;        /* written, and read afterwards */
  bool is_cursor;      /* part of an address that the loop reads */
  bool is_set;         /* a string in which the loop looks up each character */
  bool is_counter;     /* stepped by the loop, and part of its condition */
  bool is_inclusive;   /* a bound that the cursor may reach, as in `i <= last` */
  bool is_initialised; /* in the head of a `for` */
  uint8_t dead_at; /* a bit for each way out, as Behaviour.exit numbers them, after which it is not read */

  /* An expression of the loop's, which a summary may repeat as it was written. */
  enum { ROLE_OBJECT, ROLE_BOUND, ROLE_CONSTANT } role;
  const char *bare_name; /* NULL, or the name without the parentheses that it needs as an operand */
} Variable;

/* Such as the `c` of `while (c == ' ') c = *++p`. */
static inline bool variable_may_hold_character(const Variable *variable) {
  return variable->is_written && !variable->is_pointer && !variable->is_cursor && !variable->is_counter;
}

/* A set that the loop does not also walk along. */
static inline bool variable_is_fixed_set(const Variable *variable) {
  return variable->is_set && !variable->is_cursor && !variable->is_written;
}

/* Whether a summary may need its value after the loop. */
static inline bool variable_is_observed(const Variable *variable) {
  return variable->is_live || variable->is_cursor || variable->is_counter;
}
