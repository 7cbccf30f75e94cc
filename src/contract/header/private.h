#pragma once
#include "contract/acsl/parse.h"
#include "contract/clang/libclang.h"
#include "contract/readers_private.h"

struct Header {
  Declarations *declarations;
  Arena *arena;
  GStrv flags;
  GPtrArray *sources;     /* the file itself, and then the headers that have annotations */
  GPtrArray *annotations; /* by number */
  GHashTable *expansions; /* macros without arguments, to their text */
};

/* The text with its macros expanded, as they stand at the end of the file. It costs a run of clang. */
const char *header_preprocess(Header *header, const char *text, Place place, GError **error);

/* Clang expands no macros in comments. So each annotation is copied, just before its comment, into a pragma
 * that reports it as an error, which no header can silence. That error's text has the macros expanded. */
typedef struct Source Source;

typedef struct {
  Source *source;
  unsigned offset; /* in the source's text: of its comment, or of the directive that holds that */
  unsigned copy_start, copy_end; /* of the pragma in the rewritten text */
  unsigned line, added_lines;    /* its own, and how many the rewritten text has gained up to its end */
  const Token *written;
  bool is_in_directive;
  bool is_copied;    /* false if its tokens cannot pass the preprocessor, and the pragma only names it */
  GString *reported; /* its text with macros expanded, from the first time that its file was included */
  unsigned inclusions;
  const Token *expanded; /* NULL if it stands in a part that is not compiled */
} Annotation;

struct Source {
  const char *path, *text;
  GArray *line_starts; /* of offsets in the text */
  const char *rewritten;
  GPtrArray *annotations; /* in order */
  GArray *extents;        /* of its declarations, in order */
};

/* Finds the annotations, and numbers them by appending them to `all`. */
Source *source_new(Arena *arena, const char *path, const char *text, GPtrArray *all);

/* The offset in the text, for one in the rewritten text. It corrects *line likewise. */
unsigned source_offset(const Source *source, unsigned rewritten_offset, unsigned *line);

unsigned source_column(const Source *source, unsigned offset);

/* The definitions that the pragmas need, as NULL-terminated flags for clang. */
extern const char *const PRAGMA_FLAGS[];

/* `marked` comes from acsl_mark. */
char *pragma_write(size_t number, const char *marked);

typedef struct {
  const char *text; /* NULL if the diagnostic came from no such pragma */
  size_t number;
  bool continues; /* it follows a directive within its annotation */
} Report;

Report pragma_read(Arena *arena, const char *diagnostic);

typedef struct TypeReader TypeReader;
TypeReader *type_reader_new(Arena *scratch, Declarations *declarations);

/* The type of a function, or of what a typedef of a function pointer calls, with its parameters' names.
 * NULL if the cursor declares neither. */
const Type *read_prototype(TypeReader *reader, CXCursor declaration);

/* Adds the C names that a top-level cursor declares. `place` is that of its name. */
void declare_cursor(Declarations *declarations, TypeReader *reader, CXCursor cursor, Place place,
                    bool is_own);
