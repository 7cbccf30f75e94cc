/* An automaton as text, as JSON or as a drawing. */
#pragma once
#include "automata/lts/lts.h"
#include "base/error.h"
#include <jansson.h>

/* A process named `name`. A label that FSP cannot spell is written in double quotes, which proviso reads. */
char *lts_to_fsp(const Lts *lts, const Labels *labels, const char *name);

char *lts_to_dot(const Lts *lts, const Labels *labels, const char *name);

/* {initial, states, alphabet, transitions: [[from, label, to]]}, where -1 is ERROR. */
json_t *lts_to_json(const Lts *lts, const Labels *labels);

/* The names of the labels, as an array. */
json_t *alphabet_to_json(const Alphabet *alphabet, const Labels *labels);
json_t *trace_to_json(const Trace *trace, const Labels *labels);

/* Does the path end in .lts, .fsp, .aut, .dot or .gv, or in .svg, .png or .pdf for Graphviz to draw? */
bool lts_check_format(const char *path, GError **error);

/* Writes the format that the path's ending names. */
bool lts_write(const Lts *lts, const Labels *labels, const char *name, const char *path, GError **error);
