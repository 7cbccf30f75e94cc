/* Pieces of generated C. */
#pragma once
#include "analysis/conform/protocol.h"

/* Defines `static const int NAME[STATES][ACTIONS]`, with a column for each of the protocol's actions, and -1
 * for a refusal. */
void source_add_table(GString *source, const Protocol *protocol, const Rule *rule, const char *name);

/* The text as a C string literal. */
const char *source_string(Arena *arena, const char *text);

/* An #include of the file, by the last component of its path. */
bool source_add_include(GString *source, const char *path, GError **error);
