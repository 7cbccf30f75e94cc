/* libclang, loaded on first use, because mapping it would slow the start of every command.
 *
 * Once libclang_parse has succeeded, call clang_getCursorKind(cursor) as CLANG(getCursorKind)(cursor). */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include <clang-c/Index.h>

#define CLANG(name) ((__typeof__(&clang_##name))libclang_function("clang_" #name))

typedef void (*LibclangFunction)(void);

/* `name` must be a string literal. */
LibclangFunction libclang_function(const char *name);

typedef struct {
  const char *path;
  const char *const *flags;           /* NULL-terminated, or NULL */
  struct CXUnsavedFile *replacements; /* texts to use in place of files */
  unsigned replacement_count;
  unsigned options; /* CXTranslationUnit_Flags */
} ClangInput;

/* Parses the file as C. The unit lives as long as the arena, and errors in the source are its diagnostics. */
CXTranslationUnit libclang_parse(Arena *arena, const ClangInput *input, GError **error);

/* Copies the string, and disposes of it. */
char *libclang_string(Arena *arena, CXString string);

/* The cursor's children, as an array of CXCursor. */
GArray *libclang_children(CXCursor cursor);
