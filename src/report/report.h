/* A command's results as files: a page, SARIF and JUnit. They know only the members that every command
 * shares, and take the rest from the command's own text, so a new command needs nothing here. */
#pragma once
#include "report/text.h"

typedef struct {
  const char *command;
  char *const *words; /* the command line, NULL-terminated */
  const json_t *results;
  bool first_is_overall, strict;
  TextWriter *write;
  const json_t *baseline; /* what baseline_compare() made, or NULL */
} Report;

char *report_html(const Report *report);
char *report_sarif(const Report *report);
char *report_junit(const Report *report);

Verdict report_verdict(const Report *report);

/* A result as the command prints it with --verbose. */
char *report_text(const Report *report, const json_t *result);

/* Like printf, with each argument escaped for HTML or XML, and characters that those forbid made visible. */
void markup_append(GString *markup, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Calls `visit` for each object within `value`, at any depth, that has the member. */
void visit_holders(json_t *value, const char *member, void visit(json_t *holder, void *context),
                   void *context);
