#pragma once
#include "contract/readers_private.h"

struct ContractFile {
  Arena *arena;
  Declarations *declarations;
  Header *header;           /* NULL for SMT-LIB */
  Function *anonymous;      /* an SMT-LIB contract's function, which takes any name */
  const Contract *asserted; /* and its assertions */
};

/* The tokens of text that starts at `place` in `source`, with the file's macros expanded. */
const Token *contract_file_tokens(ContractFile *file, const char *text, Place place, const char *source,
                                  GError **error);
