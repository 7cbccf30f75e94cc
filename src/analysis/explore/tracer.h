/* The record of one run on terms: what it decided on account of its input, and what else it might have done.
 */
#pragma once
#include "analysis/explore/edges.h"
#include "analysis/explore/sample.h"
#include "logic/solver/solver.h"

enum { DECISION_LIMIT = 8192, SYMBOLIC_BYTES = 1 << 14 };

typedef struct {
  Term held;               /* what was so in this run */
  Term goal;               /* NO_TERM, or what would make another run */
  Term choice;             /* NO_TERM, or the target of a jump, each of whose values is worth a run */
  uint64_t key, other_key; /* name this way and the other, by place, callers and repetition */
  bool can_wait; /* some run has gone the other way from this block, or this is a late round of a scan */
} Decision;

/* A number that the program parsed from its input. It has a variable of its own, whose value is written back.
 */
typedef struct {
  enum {
    NUMERAL_INTEGER,
    NUMERAL_REAL,
    NUMERAL_ADDRESS,
    NUMERAL_LENGTH
  } kind; /* the last is that of its text */
  Term variable;
  Span text;
  unsigned base;
  bool is_signed;
  const char *prefix;
  uint64_t value;
} Numeral;

/* A change to the input that a model recommends, with no need for a solver. */
typedef struct {
  Span span;
  GBytes *bytes;
  uint64_t key;
  bool is_word; /* that the program looks for */
} Suggestion;

typedef struct Tracer {
  Terms *terms;
  Solver *solver;
  Edges *edges;
  const KnownEdges *known;
  Term *variables;     /* one for each of the first SYMBOLIC_BYTES of a sample, made on demand */
  GHashTable *offsets; /* from their ids to their positions, plus one */

  GHashTable *callees; /* NULL, or gathers the addresses that are called */

  /* The present run. */
  const Sample *sample;
  GArray *decisions, *numerals, *suggestions;
  GHashTable *repetitions, *scans;

  Term length;      /* NO_TERM, or the length of the data, which is then the only variable */
  uint32_t matches; /* a bit for each constant that the input was found to hold, by its hash */
  bool has_met_options;
  size_t spelt_bytes; /* for which models have built terms */
  bool is_muted;      /* inside a library function that has a model */

  /* While it has `every_access`, it notes the offset of the first byte of the input that is loaded. */
  Observer observer;
  size_t first_seen;
} Tracer;

Tracer *tracer_new(Terms *terms, Edges *edges, const KnownEdges *known, const SampleForm *form);
void tracer_free(Tracer *tracer);

/* The sample must outlive the use of the record. */
void tracer_begin_run(Tracer *tracer, const Sample *sample);

/* Makes the run that has begun one in which only the length of the data may change. */
void tracer_measure(Tracer *tracer);

/* `site` tells this decision from others: an instruction, or a model's return address. */
void tracer_decide(Tracer *tracer, uint64_t site, Value condition);
void tracer_jump(Tracer *tracer, uint64_t site, Value target);

/* The run goes on with the value's word. One far above it is a goal, since it may overrun something. */
void tracer_pin(Tracer *tracer, uint64_t site, Value value);

void tracer_assume(Tracer *tracer, Term fact);
void tracer_suggest(Tracer *tracer, uint64_t site, Span span, const void *bytes, size_t size);
void tracer_suggest_word(Tracer *tracer, uint64_t site, Span span, const void *bytes, size_t size);

/* Notes a branch, and says whether it is a late round of a loop that scans the input. */
bool tracer_extends_scan(Tracer *tracer, uint64_t site, Term held);

/* Whether this is one byte of the input, unchanged. */
bool tracer_offset(const Tracer *tracer, Term term, size_t *offset);

/* Calls `found` with inputs that reach the goals for which `wanted` is true, until that returns false or the
 * budget ends. Only the constraints that share variables with a goal go to the solver. */
typedef struct {
  void *context;
  bool (*wanted)(void *context, const Decision *decision);
  bool (*found)(void *context, Sample *sample);
  Budget *budget;
  uint64_t query_units; /* the most that one query may spend */
} Negation;
void tracer_negate(Tracer *tracer, const Negation *negation);

static inline uint64_t key_mix(uint64_t a, uint64_t b) {
  const uint64_t mixed = (a ^ b * UINT64_C(0x9e3779b97f4a7c15)) * UINT64_C(0xc2b2ae3d27d4eb4f);
  return mixed ^ mixed >> 29;
}
