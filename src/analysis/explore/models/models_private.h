#pragma once
#include "analysis/explore/models/library.h"

/* The longest text that a model spells out as a term. */
enum { TEXT_LIMIT = 256 };

typedef struct LibraryModel LibraryModel;

typedef struct {
  const LibraryModel *model;
  Machine *machine;
  Tracer *tracer;
  Fence *fence;
  uint64_t site, stack; /* the return address, and the stack pointer at entry */
  Value arguments[MACHINE_ARGUMENTS];
  Value result;
  const char *misuse;
  bool lacks_room;
} LibraryCall;

/* Sets the result's term, and whatever else depends on the input, after the real function has returned. */
typedef void Summary(LibraryCall *call);

/* Sets the result, or returns false to let the real function run after all. */
typedef bool Replacement(LibraryCall *call);

/* What tells apart the functions that share a model. */
enum {
  COUNTED = 1 << 0,  /* its last argument limits the bytes that it reads */
  PAST_NUL = 1 << 1, /* it reads memory, and not a string */
  FOLD_CASE = 1 << 2,
  FROM_END = 1 << 3,  /* it finds the last occurrence */
  OR_END = 1 << 4,    /* where it finds nothing, it gives the end of the string */
  REJECTING = 1 << 5, /* it spans what is not in its set */
  GIVES_POINTER = 1 << 6,
  UNSIGNED = 1 << 7,
  DECIMAL = 1 << 8, /* it takes no base */
  GIVES_INT = 1 << 9,
  FROM_STREAM = 1 << 10,
  FROM_FILE = 1 << 11, /* it takes its buffer first, and counts items */
  GIVES_64_BITS = 1 << 12,
  GIVES_FLOAT = 1 << 13,
};

struct LibraryModel {
  const char *names;  /* separated by spaces */
  Summary *summarise; /* NULL if nothing that it gives back depends on the input */
  Replacement *replace;
  unsigned traits;
  unsigned detail; /* which argument matters, or the mask of a character class */
};

extern const LibraryModel library_models[];
extern const size_t library_model_count;

static inline bool call_has(const LibraryCall *call, unsigned trait) { return call->model->traits & trait; }

/* False if the byte is not mapped. */
static inline bool call_byte(const LibraryCall *call, uint64_t address, Value *byte) {
  return memory_allows(call->machine->memory, address, 1, MAY_READ) &&
         memory_load(call->machine->memory, address, 1, byte);
}

/* Where a text of at most `limit` bytes lies in the input, if it is there unchanged. A string ends at its
 * NUL. */
bool call_input_span(const LibraryCall *call, uint64_t address, size_t limit, bool is_string, Span *span);

/* NULL if any of it, to its NUL, depends on the input. */
char *call_constant_text(const LibraryCall *call, uint64_t address);

/* Gives the result this term, extended to a word. */
void call_give(LibraryCall *call, Term term);

typedef struct {
  Span text;     /* of the input, from where the number may start to where it must end */
  unsigned base; /* as for strtol */
  bool is_real, is_signed;
} NumberSyntax;

/* A variable for the number at the start of the text, or NO_TERM if none is there. *length receives its size.
 */
Term call_parse_number(LibraryCall *call, const NumberSyntax *syntax, uint64_t *value, size_t *length);

/* The number in a narrower type. It is kept in that range, beyond which the real function may saturate. */
Term call_narrow_number(const LibraryCall *call, Value number, unsigned width, bool is_signed);

Summary summarise_length, summarise_comparison, summarise_search, summarise_span, summarise_substring,
    summarise_copy, summarise_line, summarise_integer, summarise_real, summarise_class, summarise_case,
    summarise_scan, summarise_print, summarise_address, summarise_options, summarise_read, summarise_position,
    summarise_status;
Replacement replace_malloc, replace_calloc, replace_realloc, replace_free, replace_usable_size;

/* NULL, or the name of the function that answers as this one does. It runs on forks, with an executor of its
 * own. */
const char *recognise_function(const Program *program, Executor *executor, uint64_t function);
