/* The characters that a loop tells apart, read off its behaviour, and examples made of them. */
#pragma once
#include "analysis/loops/summary/behaviour.h"

enum { MOST_DELIMITERS = 2 };

typedef struct {
  ByteSet bytes;                           /* its symbolic members are the delimiters */
  const char *delimiters[MOST_DELIMITERS]; /* the variables that hold them */
  const char *string;                      /* NULL, or the variable that holds all members */
  unsigned size;                           /* without NUL */

  /* NO_TERM, or where its one delimiter is a member at all. A library call would cut an int down to a char,
   * and would find NUL at the end of the string. */
  Term precondition;
  const char *precondition_text;
  bool excludes_nul;
} CharacterSet;

typedef struct {
  GArray *sets;                    /* CharacterSet, the smallest first */
  GByteArray *representatives;     /* of each kind of byte but NUL */
  GArray *bounds;                  /* uint64_t: lengths at which a scan stops of its own accord */
  uint8_t markers[MOST_VARIABLES]; /* 0, or the value that a delimiter has among the representatives */
} Alphabet;

/* It lives as long as the behaviour. `gap` follows a cast. */
Alphabet alphabet_of(const Behaviour *behaviour, const char *gap);

/* As an argument in C: a string, or for a set of at most one member, a character. */
char *character_set_string(Arena *arena, const CharacterSet *set, bool shows_nul);
char *character_set_character(Arena *arena, const CharacterSet *set);

/* examples.c */

enum { EXAMPLE_ADDRESS = 0x10000 };

/* Inputs in the domain, the same on every run. Each string is a few runs of at most `longest_run` equal
 * bytes. */
GPtrArray *examples_draw(const Behaviour *behaviour, const Alphabet *alphabet, size_t count,
                         unsigned longest_run);

/* The most bytes that one of the loop's scans passes. */
uint64_t example_reach(const Behaviour *behaviour, const Model *example);
