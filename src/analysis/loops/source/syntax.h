/* A C file as a tree that can be walked in every direction, with its bytes and tokens as they are on disk. */
#pragma once
#include "base/scratch.h"
#include "contract/clang/libclang.h"

/* Byte offsets in the file. */
typedef struct {
  unsigned start, end;
} Span;

typedef struct Syntax Syntax;
struct Syntax {
  CXCursor cursor;
  enum CXCursorKind kind;
  Syntax *parent, *first, *last, *previous, *next;
  Syntax *declaration; /* of the variable or function that this names or declares; its definition if any */
  Syntax *first_use, *next_use; /* the references to a declaration */
  Span expanded;                /* in the source's expansion, once it has one */
};

typedef struct {
  Span span;
  CXTokenKind kind;
} Token;

typedef struct {
  Arena *arena;
  const char *path;
  const char *const *flags;
  const char *text; /* with a NUL after it */
  unsigned size;
  CXTranslationUnit unit;
  Syntax *root;
  GArray *tokens;        /* Token, with comments and what the preprocessor skips */
  const char *expansion; /* NULL, or what the preprocessor makes of the text */
} Source;

/* Parses `text` as the file at `path`. The error holds the compiler's first message. */
Source *source_parse(Arena *arena, const char *path, const char *const *flags, const GString *text,
                     GError **error);

/* text.c */
char *source_text(const Source *source, Span span);
unsigned source_line_start(const Source *source, unsigned offset);

/* The blanks that begin the line of an offset. */
char *source_indentation(const Source *source, unsigned offset);

unsigned source_next_line(const Source *source, unsigned offset);
const char *source_newline(const Source *source);
bool source_is_blank(const Source *source, Span span);

/* The preprocessor directive that holds the offset, with its continuation lines; empty if there is none. */
Span source_directive_at(const Source *source, unsigned offset);

/* The start of the comments that stand directly above a declaration, or else its own. */
unsigned source_comment_start(const Source *source, unsigned declaration);

/* The position of the first token that starts at the offset or later. */
unsigned source_token_at(const Source *source, unsigned offset);
bool source_token_is(const Source *source, unsigned position, const char *spelling);
unsigned source_count_tokens(const Source *source, Span span, const char *spelling);

static inline const Token *source_token(const Source *source, unsigned position) {
  return &g_array_index(source->tokens, Token, position);
}

/* Where macros are involved, this covers their whole use. */
Span syntax_span(const Source *source, const Syntax *node);

/* With the semicolon. */
Span syntax_statement_span(const Source *source, const Syntax *statement);
bool syntax_in_main_file(const Syntax *node);
bool syntax_in_system_header(const Syntax *node);

/* Whether it is an integer that the compiler can work out. */
bool syntax_evaluate(const Syntax *expression, long long *value);
char *syntax_name(const Source *source, const Syntax *node);
CXType syntax_type(const Syntax *node); /* canonical */

/* The next node of `root`'s subtree in preorder, or NULL. */
Syntax *syntax_following(const Syntax *node, const Syntax *root);
#define SYNTAX_EACH(node, root)                                                                              \
  for (const Syntax *(node) = (root); (node); (node) = syntax_following(node, root))

bool syntax_within(const Syntax *node, const Syntax *ancestor);
bool syntax_holds(const Syntax *root, bool (*test)(const Syntax *node));

/* Without parentheses and implicit conversions. */
const Syntax *syntax_bare(const Syntax *expression);

/* The nearest ancestor that is neither. */
const Syntax *syntax_user(const Syntax *expression);

bool syntax_is_loop(const Syntax *node);
bool syntax_is_jump(const Syntax *node);
bool syntax_is_label(const Syntax *node);

/* The parts of a `for` that it may lack are NULL. Until the source is expanded, only a plain initialiser is
 * found. */
typedef struct {
  const Syntax *initialiser, *condition;
  Span initialiser_span; /* up to its semicolon; empty where a macro writes the head */
} ForHead;

ForHead syntax_for_head(const Source *source, const Syntax *loop);

/* expansion.c: runs the preprocessor, and finds each node of the functions in its output. What follows needs
 * that. */
bool source_expand(Source *source, Scratch *scratch, GError **error);

/* The options that still matter for the expansion. They live as long as the source. */
const char *const *source_dialect(const Source *source);

char *source_expanded_text(const Source *source, Span expanded);

/* In the expansion, with the semicolon. */
Span syntax_expanded_statement(const Source *source, const Syntax *statement);

/* Whether a binary operator is spelt as one of these, which are joined by spaces. */
bool syntax_operator_is(const Source *source, const Syntax *node, const char *spellings);

/* Whether its span gives the node and no more, as it does not where a macro also writes something else. */
bool syntax_owns_text(const Source *source, const Syntax *node);

/* Whether its last part is a block, a declaration or empty, and so has no semicolon after it. */
bool syntax_is_closed(const Syntax *statement);
