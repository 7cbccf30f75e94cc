/* Straight-line code that does what a loop does. */
#pragma once
#include "analysis/loops/summary/words.h"

enum { MOST_STATEMENTS = 36 };

typedef struct {
  const char *condition; /* or NULL */
  bool joins_previous;   /* it runs just where that one did */

  const char *type;      /* NULL unless it declares the target */
  const char *target;    /* NULL for an exit */
  const char *operation; /* "=", "+=" or "-=" */
  const char *value;
  size_t exit;
} Statement;

typedef struct {
  const char *guard; /* NULL, or the condition of all the statements */
  Statement statements[MOST_STATEMENTS];
  size_t count;
  Vocabulary vocabulary; /* the words that it uses */
  unsigned length;       /* how many words; an assignment or exit without a scan counts as one */
  bool lacks_libc_call;
} LoopSummary;

typedef struct {
  Vocabulary vocabulary;
  const char *gap;    /* between a function's name and its arguments */
  bool guesses_types; /* so a delimiter that seems too wide for a char is one that has the wrong type */
  bool names_truths;  /* the code writes `true` and `false` */
  const char *spare_pointer, *spare_length; /* names that are free */
  Budget *budget;
} SummaryRequest;

/* summarise.c. ANSWER_YES is a proof on the whole domain; ANSWER_NO means that the vocabulary has no summary.
 */
Answer summarise(const Behaviour *behaviour, const SummaryRequest *request, LoopSummary *summary);

/* layout.c */
typedef struct {
  const char *newline; /* with the indentation of the next line */
  const char *step;    /* of indentation */
  const char
      *brace_break; /* NULL for an opening brace on the line of its condition, or else its indentation */
} Layout;

/* Whether the C text, which may be NULL, holds the name as a word. */
bool text_mentions(const char *text, const char *name);

/* Appends the summary as C. `exits` holds the statements of each exit, on lines that end in \n and that are
 * indented as the first. */
void summary_write(const LoopSummary *summary, const Layout *layout, const char *const *exits, GString *text);

/* Appends `{`, the lines of `body` indented, and `}`. */
void layout_block(const Layout *layout, const char *body, bool follows_condition, GString *text);
