/* What the scanning functions of <string.h> return, each as one term, whatever the length of the string. */
#pragma once
#include "logic/term/term.h"
#include <limits.h>

enum { MOST_SYMBOLIC_MEMBERS = 8 };

/* The name of the variables that stand for what a scan builds up as it goes. */
#define CARRIED_VALUE "carried value"

typedef struct {
  bool has[UCHAR_MAX + 1];
  Term symbolic[MOST_SYMBOLIC_MEMBERS]; /* further members */
  size_t symbolic_count;
  Term string; /* NO_TERM, or the address of a string that holds the members; for scans alone */
} ByteSet;

typedef struct {
  Terms *terms;
  Term (*byte_at)(const void *context, Term address);
  const void *context;

  /* NO_TERM, or a term that cuts every scan short at its value unless that is 0. It keeps a wrong guess cheap
   * to evaluate. */
  Term horizon;
} Strings;

/* No object is this long, so it is the count of a scan that has no other bound. */
static inline uint64_t longest_scan(unsigned width) { return word_mask(MIN(width, 48)); }

typedef struct {
  Term start;
  Term count; /* or NO_TERM */
  const ByteSet *set;
  bool passes_members; /* or else it stops at them */
  bool stops_at_nul;   /* whatever the set says */
  bool is_backward;    /* from the byte before the start */
} Scan;

/* How many bytes it passes. */
Term scan_length(const Strings *strings, Scan scan);

Term string_length(const Strings *strings, Term string);

/* These give an address, or 0. */
Term string_find(const Strings *strings, Term string,
                 const ByteSet *set); /* strchr; strpbrk if the set lacks NUL */
Term string_find_last(const Strings *strings, Term string, const ByteSet *set); /* strrchr */
Term memory_find(const Strings *strings, Term start, const ByteSet *set, Term count);
Term memory_find_before(const Strings *strings, Term end, const ByteSet *set,
                        Term size); /* the last of them */

Term byte_set_holds(Terms *terms, const ByteSet *set, Term byte);
