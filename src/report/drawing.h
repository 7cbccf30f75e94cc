/* Pictures for the page, as inline SVG. */
#pragma once
#include "report/report.h"

/* Each appends a figure, or else a sentence on why there is none. */
void append_automaton(GString *html, const json_t *automaton, const char *caption);

/* A diagram is {nodes: [{name, label, verdict, parent}], edges: [[from, label, to]]}. A node that is a parent
 * is drawn around its children, and one without a verdict is a port. */
void append_diagram(GString *html, const json_t *description);
