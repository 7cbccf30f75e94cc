/* The C that monitors have in common. */
#pragma once

extern const char RUNTIME_HANDLER[], RUNTIME_ARITHMETIC[], RUNTIME_MEMORY[], RUNTIME_REALS[];

/* It needs proviso_table, proviso_offers and proviso_model before it, and state 0 to be the initial one. */
extern const char RUNTIME_INTERFACE[];
