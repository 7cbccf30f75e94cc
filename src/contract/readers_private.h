/* The two languages of contract files. */
#pragma once
#include "contract/acsl/token.h"
#include "contract/declarations_private.h"

/* Declares the one function of an SMT-LIB contract, and returns it with its contract. */
Function *smt_read_contract(Declarations *declarations, const char *path, const char *text,
                            const Contract **contract, GError **error);

typedef struct Header Header;

/* Declares what a C header and its annotations do. `flags` are for clang. It lives in the declarations'
 * arena. */
Header *header_read(Declarations *declarations, const char *path, const char *text, const char *const *flags,
                    GError **error);

/* The tokens with macros expanded, as they are defined at the header's end. */
const Token *header_expand(Header *header, const Token *tokens, GError **error);
