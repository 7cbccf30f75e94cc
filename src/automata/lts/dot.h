/* Graphviz's language, and its drawings. */
#pragma once
#include "base/error.h"

/* Appends text in double quotes, with backslashes before its own, and spaces for its control characters. */
void append_quoted(GString *text, const char *name);

/* The same, such that Graphviz shows it as it is. */
void dot_append_label(GString *text, const char *label);

/* Has Graphviz lay a graph out, in a format such as "svg". */
GBytes *dot_draw(const char *dot, const char *format, GError **error);
