/* A summary in the making: its statements so far, and the values that they leave in the variables. */
#pragma once
#include "analysis/loops/summary/summary.h"

/* A C expression and its value. */
typedef struct {
  Term term;
  const char *text;
  const Word *word; /* NULL, or the scan that it makes */
} Expression;

typedef struct {
  const Behaviour *behaviour;
  const SummaryRequest *request;
  Arena *arena;
  Terms *terms;
  Strings strings;
  Alphabet alphabet;
  GPtrArray *examples; /* those that pass the guard */

  /* The loop's variables, and after them a spare one for the length of the scan. */
  Variable variables[MOST_VARIABLES + 1];
  Term wanted[MOST_VARIABLES + 1];
  bool keeps_to_libc;
  bool is_lenient; /* a scan may leave anything in a variable where the loop's value does not matter */
} Planner;

typedef struct {
  LoopSummary summary;
  Term values[MOST_VARIABLES + 1]; /* NO_TERM for the spare one, until it is assigned */
  Term exit;
  Expression
      match; /* its term is NO_TERM, or a pointer of the summary's own, which a scan may have made null */
  Term latest_test; /* NO_TERM, or what the condition of the last statement gave */
  unsigned cost;
} Plan;

static inline size_t planner_count(const Planner *planner) { return planner->behaviour->count + 1; }

/* expressions.c */

/* Whether the two agree on every example. */
bool planner_agrees(const Planner *planner, Term guess, Term wanted);

/* The variable's value, converted to the width of an address. */
Term plan_value(const Planner *planner, const Plan *plan, size_t variable);
void plan_add(Plan *plan, Statement statement);

/* Collects Expression. */
typedef struct {
  const Planner *planner;
  const Plan *plan;
  GArray *found;
} Listing;

G_GNUC_PRINTF(3, 4) void listing_add(const Listing *listing, Term term, const char *format, ...);

/* The characters at each cursor and just before it. */
GArray *plan_characters(const Planner *planner, const Plan *plan);

/* The name, fit to stand before `[`. */
const char *variable_operand(Arena *arena, const Variable *variable);

/* The cast that a pointer of one type needs to be assigned to another, or "". */
const char *pointer_cast(const Planner *planner, const Variable *to, const Variable *from);

/* conditions.c: those over the present values, as an array of Expression, the plainest first. */
GArray *plan_conditions(const Planner *planner, const Plan *plan, bool may_read);

/* Counts the scan, if any, of a condition that the plan makes use of. */
void plan_use_condition(Plan *plan, const Expression *condition);

/* programs.c: appends the conditions that are one scan, such as strchr(s, ':'). */
void plan_list_searches(const Planner *planner, const Plan *plan, GArray *conditions);

/* These give the target its wanted value, or return false and leave the plan alone. */
bool plan_assign(const Planner *planner, Plan *plan, size_t target); /* without a scan */
bool plan_choose(const Planner *planner, Plan *plan, size_t target); /* as one of two values */
bool plan_scan(const Planner *planner, Plan *plan, size_t target);   /* programs.c */

/* programs.c finds one of these, and render.c writes it as statements. */

enum { MOST_INSTRUCTIONS = 5, NO_INDEX = MOST_VARIABLES + 1 };

typedef enum {
  STORE_POINTER, /* the cursor */
  STORE_OFFSET,  /* its distance from the base */
  STORE_ADD,     /* the target grows by its distance from the start */
  STORE_SUBTRACT,
} Store;

typedef struct {
  size_t base, index; /* it starts at base + index */
  Instruction instructions[MOST_INSTRUCTIONS];
  size_t count;
  size_t target;
  Store store;
  bool keeps_if_null;
} Program;

/* Returns the name of the pointer that it declares, or NULL. */
const char *program_render(const Planner *planner, const Program *program, Plan *plan);

/* For a program of one scan: an expression that is true if the scan finds what it looks for. */
const char *program_render_search(const Planner *planner, const Program *program);
