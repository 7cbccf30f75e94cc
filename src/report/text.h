/* Results for a person at a terminal. */
#pragma once
#include "base/result.h"
#include <stdio.h>

typedef struct {
  FILE *stream;
  bool colour, verbose;
} Text;

/* Writes one result. Each command has its own, in text_COMMAND.c. */
typedef void TextWriter(const Text *text, const json_t *result);

/* Writes each line of the text, indented by `depth` steps, with control characters made visible. */
void text_line(const Text *text, unsigned depth, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* "SUBJECT: VERDICT" */
void text_headline(const Text *text, const json_t *result, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The strings of the array `member`, each after `label`. */
void text_list(const Text *text, const json_t *result, const char *member, const char *label);

/* The reason, warnings and assumptions. */
void text_caveats(const Text *text, const json_t *result);

/* The headline, the findings and the caveats: enough for a command with no members of its own. */
TextWriter text_plain;

/* "5 results: 4 proved, 1 violated" */
void text_tally(const Text *text, const json_t *results);
