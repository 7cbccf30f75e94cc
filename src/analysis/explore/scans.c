/* Summaries of the program's own string loops. A branch that puts the same question to one byte of the input
 * after another, with the same answer, is a scan like strspn's. Its later rounds are not worth a query each;
 * what matters is its length, which only moving the rest of the input can change. */
#include "analysis/explore/tracer.h"
#include <string.h>

enum { LEAST_ROUNDS = 3, TERM_LIMIT = 32, LONG_SCAN = 1024 };

typedef struct {
  Term held; /* in the latest round */
  Span bytes;
} Scan;

typedef struct {
  const Tracer *tracer;
  unsigned terms, bytes;
  size_t offset;
} Census;

static bool count_term(void *context, Term term) {
  Census *census = context;
  size_t offset;
  if (tracer_offset(census->tracer, term, &offset)) {
    census->bytes++;
    census->offset = offset;
  }
  return ++census->terms < TERM_LIMIT;
}

static bool continues(const Tracer *tracer, const Scan *scan, Term held, size_t offset) {
  if (!scan->bytes.length || offset != scan->bytes.start + scan->bytes.length) return false;
  return term_same(held, term_replace(tracer->terms, scan->held, tracer->variables[offset - 1],
                                      tracer->variables[offset]));
}

static void suggest_stretching(Tracer *tracer, uint64_t site, size_t offset) {
  char bytes[LONG_SCAN];
  memset(bytes, tracer->sample->bytes->data[offset], sizeof bytes);
  for (size_t size = sizeof bytes; size > LEAST_ROUNDS; size /= 4)
    tracer_suggest(tracer, site, (Span){offset, 0}, bytes, size);
}

bool tracer_extends_scan(Tracer *tracer, uint64_t site, Term held) {
  Census census = {.tracer = tracer};
  term_visit(tracer->terms, held, count_term, &census);
  if (census.bytes != 1 || census.terms >= TERM_LIMIT) return false;
  Scan *scan = g_hash_table_lookup(tracer->scans, GSIZE_TO_POINTER(site));
  if (!scan) g_hash_table_insert(tracer->scans, GSIZE_TO_POINTER(site), scan = g_new0(Scan, 1));
  const Span bytes = continues(tracer, scan, held, census.offset) ? scan->bytes : (Span){census.offset, 0};
  *scan = (Scan){held, {bytes.start, bytes.length + 1}};
  if (scan->bytes.length == LEAST_ROUNDS) suggest_stretching(tracer, site, census.offset);
  return scan->bytes.length > LEAST_ROUNDS;
}
