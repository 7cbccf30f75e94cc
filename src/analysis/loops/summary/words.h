/* The vocabulary of summaries. A program is a few words that move a cursor along a string. */
#pragma once
#include "analysis/loops/summary/alphabet.h"

/* A bit for each word, by its position in the table. */
typedef uint32_t Vocabulary;

typedef struct {
  Term at;
  Term start;  /* of the program */
  Term origin; /* where the latest scan began */
  Term end;    /* NO_TERM, or the bound that it had */
} Cursor;

/* Where a bounded scan must stop. */
typedef struct {
  Term address;
  const char *text;   /* as a pointer */
  const char *length; /* forward, from the start */
  bool is_unsigned;   /* its distance from the string's base, in C */
  Term base; /* NO_TERM, or from where C measures it without a sign: the string's base, or 0 for a pointer */
  size_t pointer; /* the variable in `text` */
} Bound;

typedef struct Word Word;

typedef struct {
  const Word *word;
  const Word *modifier; /* NULL, a condition under which it acts, or the backward traversal */
  const CharacterSet *set;
  const Bound *bound;
  bool may_be_past; /* a scan that begins past its bound stays there */
} Instruction;

typedef enum {
  WORD_SCAN,
  WORD_MOVE,
  WORD_CONDITION, /* guards the next word */
  WORD_BACKWARD,  /* turns the next scan round */
  WORD_RETURN,
} WordKind;

typedef enum { TAKES_NOTHING, TAKES_SET, TAKES_CHARACTER } WordOperand;
typedef enum { BOUND_NEVER, BOUND_OPTIONAL, BOUND_ALWAYS } WordBound;

struct Word {
  const char *name;
  WordKind kind;
  unsigned cost;

  /* The cursor's new address, or for a condition its truth. */
  Term (*meaning)(const Strings *strings, const Cursor *cursor, const Instruction *instruction);

  /* In C, with $a for the cursor as an argument, $o for the operand, $n for the bound's length, $p for the
   * cursor, $c for whether it is short of the end, $s for the start and $e for the end. */
  const char *text;
  bool advances; /* the text is how far it moves, and not where to */
  WordOperand operand;
  WordBound bound;
  bool may_be_null; /* its result; or for a condition, what it tests */
};

enum {
  WORD_STRSPN,
  WORD_STRCSPN,
  WORD_STRCHR,
  WORD_STRRCHR,
  WORD_STRPBRK,
  WORD_MEMCHR,
  WORD_INCREMENT,
  WORD_DECREMENT,
  WORD_SET_TO_START,
  WORD_SET_TO_END,
  WORD_SET_TO_NULL,
  WORD_IS_NULL,
  WORD_NOT_NULL,
  WORD_IS_START,
  WORD_NOT_END,
  WORD_BACKWARD_TRAVERSAL,
  WORD_RETURN_CURSOR,
  WORD_COUNT
};

extern const Word words[WORD_COUNT];

#define WHOLE_VOCABULARY (((Vocabulary)1 << WORD_COUNT) - 1)
static inline Vocabulary word_bit(const Word *word) { return word ? (Vocabulary)1 << (word - words) : 0; }

/* From names joined by commas. `return` is always included. */
bool vocabulary_parse(const char *list, Vocabulary *vocabulary, GError **error);
char *vocabulary_format(Vocabulary vocabulary);

Cursor instruction_apply(const Strings *strings, Cursor cursor, const Instruction *instruction);
bool instruction_is_backward(const Instruction *instruction);
bool instruction_is_conditional(const Instruction *instruction);
bool instruction_is_in_libc(const Instruction *instruction);
