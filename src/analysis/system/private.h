#pragma once
#include "analysis/check/summary.h"
#include "analysis/compare/bounds.h"
#include "analysis/system/system.h"
#include "analysis/system/yaml_private.h"
#include "base/result.h"

enum { LARGEST_WINDOW = 256 }; /* in bytes */

/* What outlives one reading of the architecture, since advice reads changed copies of it. */
typedef struct {
  Arena *arena;
  Terms *terms;
  Solver *solver;
  const SystemOptions *options;
  GHashTable *units, *parts, *scopes; /* by what identifies them */
  GHashTable *digests;                /* of files, by path */
} Session;

/* A binary as it is loaded, with the header that describes it. */
typedef struct {
  const char *binary; /* NULL if there is only a contract */
  const char *header; /* NULL if the prototype comes from elsewhere */
  SubjectOptions options;
  ContractFile *file;
  unsigned pointer_width;
  const char *identity;
  Subject *subject; /* NULL until a search needs it */
} Unit;

/* What a function really does, over the variables of its call's contract. */
typedef struct {
  Call *call;            /* NULL if it cannot be run apart from its state */
  Term works;            /* where its precondition holds and it returns */
  Term returned, result; /* the latter after any adaptor */
  bool is_complete;
  const Term *before, *after; /* what each window of its component holds */
} Behaviour;

/* A part's read or write of a global, or its contract's mention of one. */
typedef struct {
  const char *name;
  const char *global; /* NULL, or the contract's name for it */
  const char *home;   /* with the offset, a place that is the same for all parts */
  uint64_t offset, size;
  uint64_t address;     /* in the part's own unit */
  const uint8_t *value; /* as loaded and set up; NULL if it is large */
  bool is_write, holds_address;
  bool is_placed; /* otherwise it is on the heap, and its home stands for one way to load a binary */
} Usage;

typedef enum {
  WINDOW_BUFFER, /* what a pointer parameter leads to */
  WINDOW_CELL,   /* globals that pass from call to call */
  WINDOW_GLOBAL, /* one that the contract names, as an output; it has no `before` */
} WindowKind;

/* Memory whose contents around a call are terms of the system. */
typedef struct {
  WindowKind kind;
  const char *name;
  uint64_t address, size;
  Term before, after; /* the latter is the former, or a variable that the component produces */
} Window;

/* A function with its contract. Components that agree in all of this share one. */
typedef struct {
  Unit *unit;
  const char *function;
  const char *clauses; /* what the architecture adds, at the lines where it has them */
  const Yaml *node, *adaptor;
  bool is_discovered;
  const char *given; /* what discovery may assume; NULL until the context is known */
  const char *identity;
  const Contract *contract;
  json_t *result; /* the checker's, or NULL */
  bool was_cached;
  bool is_feasible;     /* it has no binary, and passed the trial of its contract on all that it admits */
  GArray *usages;       /* Usage; NULL without a result */
  json_t *rechecks;     /* from a list of globals to whether its proof holds for all their values */
  Behaviour *behaviour; /* NULL until a search needs it */
} Part;

/* Where `sure` and `maybe` differ, the contract's own arithmetic is undecided. */
typedef struct {
  const char *name, *text;
  Place place;
  Term sure, maybe;
  const char *doubt_cause; /* NULL, or what is undecided there */
} Condition;

typedef struct System System;
typedef enum { COMPONENT_FUNCTION, COMPONENT_SUBSYSTEM, COMPONENT_DELAY } ComponentKind;

/* Its terms are over the inputs of its system and the outputs of that system's components. */
typedef struct {
  ComponentKind kind;
  const char *name;
  const Yaml *key, *node; /* NULL for the delay of a cell */
  Part *part;
  System *subsystem;
  const Parameter *parameters;
  size_t parameter_count;
  Term *arguments; /* NO_TERM for a handle that the set-up supplies. A delay has one, its source */
  Term *wires;     /* what drives each: the argument, or what it points to */
  Term initial;    /* of a delay */
  Term result;     /* the first output of a function, or NO_TERM */
  GArray *windows; /* Window */
  GArray *outputs; /* Parameter, each a variable */
  GPtrArray *upstream;
  GArray *demands;         /* Condition: its precondition */
  Term promise;            /* what it guarantees in return */
  const char *open_demand; /* NULL, or one of those that speaks of memory of which nothing is known */
  bool shares_state,
      keeps_state;      /* another, or it alone, writes a global that it reads, and no cell carries that */
  bool rests_on_state;  /* its contract was shown only for the first values of globals that change */
  Behaviour *behaviour; /* with its windows; NULL until a search needs it */
} Component;

struct System {
  const char *name;
  const char *prefix; /* of its obligations' names: "" or "front/filter/" */
  const Yaml *node;
  ContractFile *file;
  const Contract *input_scope;
  GArray *inputs, *outputs;         /* Parameter; an output's value is any term */
  GArray *assumptions, *guarantees; /* Condition */
  Term assumed;
  GPtrArray *components; /* each after those that it depends on within a step */
  GHashTable *producers; /* id of an output's variable to its Component */
  bool has_delay;        /* that its contracts speak of */
  unsigned instances;    /* how often the architecture uses it */
  size_t size;           /* how many components, with those of subsystems */
};

typedef enum {
  OBLIGATION_CONTRACT,
  OBLIGATION_PRECONDITION,
  OBLIGATION_GUARANTEE,
  OBLIGATION_ISOLATION,
  OBLIGATION_PROTOCOL
} ObligationKind;

typedef struct {
  ObligationKind kind;
  System *system;
  Component *component;        /* or NULL */
  const Condition *conditions; /* what a precondition or guarantee asks */
  size_t condition_count;
  Term goal;               /* their conjunction */
  const Condition *broken; /* the one that the witness breaks, or NULL */
  json_t *result;
  bool is_open; /* it does not follow from the contracts, and no search has been made */
} Obligation;

/* One reading of an architecture, and what became of it. */
typedef struct {
  Session *session;
  GHashTable *texts;  /* path to the text that stands in for the file's */
  GHashTable *files;  /* canonical path to System, or to NULL while it is being read */
  GPtrArray *systems; /* each after its subsystems; the last is the whole */
  GPtrArray *obligations;
} Argument;

static inline Budget session_budget(const Session *session) {
  return budget_start(session->options->seconds, session->options->units);
}
static inline Interval extremes_on(Session *session, const Path *path, Term value, bool is_signed) {
  return bounds_on(session->terms, session->solver, path, value, is_signed);
}
static inline const char *range_text(Session *session, const char *subject, const Type *type,
                                     Interval range) {
  return bounds_text(session->arena, session->terms, subject, type, range);
}
static inline Parameter *port_at(const GArray *ports, size_t position) {
  return &g_array_index(ports, Parameter, position);
}
static inline const char *obligation_name(const Obligation *obligation) {
  return result_string(obligation->result, "name");
}
static inline Component *producer_of(const System *system, Term variable) {
  return g_hash_table_lookup(system->producers, GUINT_TO_POINTER(variable.id));
}

/* reader.c */
bool read_architecture(Argument *argument, const char *path, GError **error);

/* A path that the architecture gives, as seen from where the command runs. */
const char *path_in(Arena *arena, const Yaml *text);
bool expect_name(const Yaml *key, GError **error);

Component *blank_component(Arena *arena, ComponentKind kind, const char *name);

/* wiring.c: gives the system its terms, and orders its components. */
bool wire_system(Session *session, System *system, GError **error);
Condition condition_of_clause(Terms *terms, const Clause *clause, bool is_premise);

/* Makes the components whose outputs the term mentions precede this one. */
void add_upstream(Terms *terms, const System *system, Component *component, Term term);

/* parts.c. NULL-terminated: `first`, and then the list's texts as `convert` gives them. NULL after an error.
 */
const char *const *read_list(Arena *arena, const char *const *first, const Yaml *list,
                             const char *(*convert)(Arena *, const Yaml *), GError **error);
const char *as_written(Arena *arena, const Yaml *text);

Part *read_part(Session *session, const Yaml *key, const Yaml *node, GError **error);
Part *part_in_context(Session *session, const Part *part, const char *given);
Subject *unit_open(const Session *session, const Unit *unit, GError **error);
bool part_function(const Part *part, Subject *subject, const char *clauses, Function *function, Term *adapted,
                   GError **error);

/* The same in the unit's own subject, which it opens, and with the clauses that were checked. */
bool part_load(Session *session, const Part *part, Function *function, Term *adapted);

/* checks.c: gives each part its result, and a discovered one its contract. */
bool check_parts(Session *session, const GPtrArray *parts, GError **error);

/* Whether its proof holds whatever these globals, an array as in a result, hold. Its usages may grow. */
bool part_holds_despite(Session *session, Part *part, json_t *globals);

/* usage.c. A worker describes them, and the cache keeps that. */
json_t *usages_describe(const Unit *unit, Subject *subject, const Contract *contract, const json_t *result);
GArray *usages_read(Arena *arena, const Unit *unit, const json_t *described);

/* The same for all the names of one file. */
const char *file_identity(Arena *arena, const char *path);

typedef struct {
  System *system;
  Component *component;
  Usage usage;
} Tenancy;

/* Those of all components, in the order of their places. */
GArray *tenancies_of(const Argument *argument);

/* Past the tenancies that overlap the first, or each other. `size` receives how far they reach. */
const Tenancy *end_of_overlap(const Tenancy *first, const Tenancy *end, uint64_t *size);

/* cells.c: gives the components whose contracts are given their windows on globals. */
void place_cells(Argument *argument);

/* NULL if it has none for all of that. */
const Window *cell_holding(const Component *component, const Usage *usage);

/* cache.c. An entry is used only if it is intact, and each of its files still has the same content. */
const char *file_digest(Session *session, const char *path);
json_t *cache_find(Session *session, const char *identity);
void cache_store(Session *session, const char *identity, const json_t *result, const json_t *paths);

/* renamer.c: copies terms, with new variables and arrays for all that it has no value for. */
typedef struct Renamer Renamer;
Renamer *renamer_new(Arena *arena, Terms *terms);
void renamer_set(Renamer *renamer, Term variable, Term value);
Term renamer_apply(Renamer *renamer, Term term);

/* From now on the array holds these bytes at the address. */
void renamer_overlay(Renamer *renamer, Array array, uint64_t address, Term bytes);

/* Gives each original variable and byte the value that its replacement has in `model`. */
Model *renamer_pull_back(const Renamer *renamer, const Model *model);
GArray *free_variables(Terms *terms, Term term);

/* binding.c: gives a function its demands and its promise, and adds assumptions to its result. The renamer
 * has its arguments. */
void bind_contract(Session *session, Component *component, Renamer *renamer, json_t *result);
void add_demand(Terms *terms, Component *component, Renamer *renamer, Condition condition);

/* NULL if the name is, or the contract names no such global. */
const Global *global_named(const Contract *contract, const char *name);

/* trust.c: lists a contract without a binary as an assumption, unless no function could keep it. */
void trust_contract(Session *session, const Path *context, const Component *component,
                    Obligation *obligation);

/* contracts.c */
bool assume_contracts(Argument *argument, System *system, GError **error);

/* The components whose outputs the term mentions, and then those upstream, by distance, until there are
 * enough. */
GPtrArray *cone_near(Terms *terms, const System *system, Term term, size_t enough);
static inline GPtrArray *cone_of(Terms *terms, const System *system, Term term) {
  return cone_near(terms, system, term, SIZE_MAX);
}
const Path *with_promises(Solver *solver, const Path *path, const GPtrArray *components);

/* argument.c */
Argument *argue(Session *session, const char *path, GHashTable *texts, GError **error);
Obligation *add_obligation(Argument *argument, ObligationKind kind, System *system, Component *component,
                           const char *name, const char *claim);
void obligation_doubt(Obligation *obligation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* proof.c: settles those of the obligations that follow from the contracts, and marks the others open. */
void prove_goals(Session *session, const System *system, const GPtrArray *obligations);

/* protocol.c */
bool argue_protocols(Argument *argument, System *system, GError **error);

/* isolation.c */
void argue_isolation(Argument *argument);

/* circuit.c: the system with its binaries in place of their contracts. */
typedef struct Circuit Circuit;

typedef struct {
  Term value;
  Term works; /* where all that is upstream of it is used as its contract allows */
} Signal;

Circuit *circuit_new(Session *session, System *system, Budget *budget);

/* A term of the system at a step, over the inputs of that step and earlier ones. At step 0 those are the
 * system's own variables. */
Signal circuit_signal(Circuit *circuit, unsigned step, Term term);

/* NULL if every component met so far was a binary that was explored to its end; otherwise one that was not.
 */
const char *circuit_gap(const Circuit *circuit);
bool circuit_trusts_contracts(const Circuit *circuit);

/* Whether a signal so far depends on an earlier step, or would in a later one. */
bool circuit_remembers(const Circuit *circuit);

/* Whether each call that the signal's value rests on returns, on words alone, what the model says. */
bool circuit_replay(Circuit *circuit, const Model *model);

/* The value on each wire, for each step up to the last. It may replace the model by another on the path. */
json_t *circuit_wires(Circuit *circuit, unsigned last, const Path *path, Model **model);

/* behaviour.c */

/* What a component's binary does, as a relation of its system's terms; NO_TERM if that is not known. */
Term real_relation(Session *session, Component *component, Budget *budget);
const Behaviour *behaviour_of(Session *session, Component *component, Budget *budget);
Renamer *bind_arguments(Session *session, const Behaviour *behaviour, const Term *arguments);

/* search.c: decides whether an open obligation really fails. */
void search_failure(Session *session, Obligation *obligation);

/* Whether it follows from contracts that shared globals may break, and so is worth a search too. */
bool rests_on_shared_state(Terms *terms, const Obligation *obligation);

/* proposals.c */
typedef enum { REMEDY_ASSUME, REMEDY_ADAPT, REMEDY_STRENGTHEN, REMEDY_CLAMP, REMEDY_COUNT } Remedy;

typedef struct {
  Remedy remedy;
  GArray *edits;
  GPtrArray *sentences;
} Proposal;

/* An array of Proposal, none of them checked yet. */
GPtrArray *propose(Session *session, const Obligation *obligation, Budget *budget);

/* advice.c */
void advise(Argument *argument, const char *path, Obligation *obligation);

/* overview.c */
void describe_argument(const Argument *argument, json_t *results);
