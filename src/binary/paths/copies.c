/* Stand-ins for the C library's functions that copy, fill and compare. Their vector code has a case for every
 * alignment and length, where the standard needs one rule for each byte. On known inputs the real code runs.
 */
#include "binary/paths/paths_private.h"

enum { SHORT_BLOCK = 16 };

typedef enum { COPIES, FILLS, COMPARES } Action;

typedef struct {
  const char *name;
  Action action;
  bool is_counted, stops_at_nul, allows_overlap;
} BlockFunction;

/* Where two share their code, the later row serves. */
static const BlockFunction functions[] = {
    {.name = "memcpy", .action = COPIES, .is_counted = true},
    {.name = "memmove", .action = COPIES, .is_counted = true, .allows_overlap = true},
    {.name = "strcpy", .action = COPIES, .stops_at_nul = true},
    {.name = "memset", .action = FILLS, .is_counted = true},
    {.name = "memcmp", .action = COMPARES, .is_counted = true},
    {.name = "strcmp", .action = COMPARES, .stops_at_nul = true},
    {.name = "strncmp", .action = COMPARES, .is_counted = true, .stops_at_nul = true},
};

typedef struct {
  const BlockFunction *function;
  Search *search;
  State *state;
  Terms *terms;
  Term first, second, count; /* the arguments; `count` may be NO_TERM */
} Use;

typedef enum { BYTE_REACHED, BYTE_PAST_END, BYTE_ENDED_STATE } Reach;

/* Narrows `goes_on` to where byte i is used. */
static Reach reach_byte(const Use *use, uint64_t i, Term *goes_on) {
  Search *search = use->search;
  if (use->count.id)
    *goes_on = term_and(use->terms, *goes_on,
                        term_binary(use->terms, OP_ULT, world_address(search->world, i), use->count));
  if (!search_may_hold(search, use->state, *goes_on)) return BYTE_PAST_END;
  const bool lacks_budget = budget_exhausted(&search->loops);
  if (i <= MAX(search->options.unwind, 4 * SHORT_BLOCK) && !lacks_budget) return BYTE_REACHED;
  g_autofree char *what =
      g_strdup_printf("calls %s on more than %" G_GUINT64_FORMAT " bytes", use->function->name, i);
  const size_t fates = search->found->fates->len;
  const bool survives = search_end_if(search, use->state, *goes_on, FATE_CUT, what);
  if (search->found->fates->len > fates) {
    search_latest(search)->is_bound = !lacks_budget;
    search_latest(search)->lacks_budget = lacks_budget;
  }
  return survives ? BYTE_PAST_END : BYTE_ENDED_STATE;
}

static bool load_byte(const Use *use, Term guard, Term base, uint64_t i, Term *byte) {
  return search_load(use->search, use->state, guard, term_with(use->terms, OP_ADD, base, i), 1, byte);
}

/* Only the sign of the result is fixed. */
static bool compare(const Use *use, Term *result) {
  Terms *terms = use->terms;
  const unsigned width = use->search->world->width;
  Term used = term_truth(terms, true), same = used, less = term_truth(terms, false), a, b;
  Reach reach;
  for (uint64_t i = 0; (reach = reach_byte(use, i, &used)) == BYTE_REACHED; i++) {
    if (!load_byte(use, used, use->first, i, &a) || !load_byte(use, used, use->second, i, &b)) return false;
    less =
        term_or(terms, less, term_and(terms, term_and(terms, same, used), term_binary(terms, OP_ULT, a, b)));
    same = term_and(terms, same, term_implies(terms, used, term_equal(terms, a, b)));
    if (use->function->stops_at_nul)
      used = term_and(terms, term_and(terms, used, same),
                      term_not(terms, term_with(terms, OP_EQ, term_is_constant(terms, b, NULL) ? b : a, 0)));
  }
  const Term any = term_variable(terms, 31, "difference");
  const Term positive = term_ite(terms, term_with(terms, OP_EQ, any, 0), term_constant(terms, 31, 1), any);
  const Term value = term_ite(terms, same, term_constant(terms, 32, 0),
                              term_concat(terms, less, term_ite(terms, less, any, positive)));
  *result = width > 32 ? term_concat(terms, term_variable(terms, width - 32, "unused"), value) : value;
  return reach != BYTE_ENDED_STATE;
}

/* All of the source is read before anything is written, as memmove needs. */
static bool write_bytes(const Use *use) {
  Terms *terms = use->terms;
  g_autoptr(GArray) guards = g_array_new(false, false, sizeof(Term));
  g_autoptr(GArray) bytes = g_array_new(false, false, sizeof(Term));
  Term used = term_truth(terms, true), byte = term_extract(terms, use->second, 0, 8);
  Reach reach;
  for (uint64_t i = 0; (reach = reach_byte(use, i, &used)) == BYTE_REACHED; i++) {
    if (use->function->action == COPIES && !load_byte(use, used, use->second, i, &byte)) return false;
    g_array_append_val(guards, used);
    g_array_append_val(bytes, byte);
    if (use->function->stops_at_nul)
      used = term_and(terms, used, term_not(terms, term_with(terms, OP_EQ, byte, 0)));
  }
  for (size_t i = 0; reach != BYTE_ENDED_STATE && i < bytes->len; i++)
    if (!search_store(use->search, use->state, g_array_index(guards, Term, i),
                      term_with(terms, OP_ADD, use->first, i), g_array_index(bytes, Term, i)))
      return false;
  return reach != BYTE_ENDED_STATE;
}

/* One entry in the log, whatever the length. False unless both sides surely lie in the caller's regions. */
static bool write_range(const Use *use) {
  Search *search = use->search;
  State *state = use->state;
  Terms *terms = use->terms;
  if (!use->count.id) return false;
  const bool copies = use->function->action == COPIES;
  const Term any = term_not(terms, term_with(terms, OP_EQ, use->count, 0));
  const int target = regions_find(search, state, any, use->first, use->count, true);
  const int source = copies && target != NO_REGION
                         ? regions_find(search, state, any, use->second, use->count, false)
                         : NO_REGION;
  if (target == NO_REGION || (copies && source == NO_REGION)) return false;
  const Term offset = term_variable(terms, search->world->width, "offset");
  const Term byte = copies ? log_read(state, state->writes, term_add(terms, use->second, offset), 1, source)
                           : term_extract(terms, use->second, 0, 8);
  state->writes = log_add(search->world, state->writes,
                          (Write){.kind = WRITE_RANGE,
                                  .region = target,
                                  .guard = term_truth(terms, true),
                                  .address = use->first,
                                  .size = use->count,
                                  .offset = offset,
                                  .value = byte});
  state->changes++;
  if (copies)
    search_touch(search, state, any,
                 (Touch){.kind = TOUCH_CALLER, .address = use->second, .size = use->count, .region = source});
  search_touch(search, state, any,
               (Touch){.kind = TOUCH_CALLER,
                       .is_write = true,
                       .address = use->first,
                       .size = use->count,
                       .region = target});
  return true;
}

static bool is_callers(const State *state, Term address) {
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  return !address_anchors(state, address, anchors) || !anchors->len;
}

/* Whether one address is the caller's, and the other is the program's own on every input. */
static bool lie_apart(const Use *use, Term callers, Term own) {
  const World *world = use->search->world;
  return !world->shared->len && state_is_callers_address(use->state, callers) &&
         !state_is_callers_address(use->state, own) &&
         !search_may_hold(use->search, use->state, term_not(use->terms, world_reserves(world, own)));
}

/* The standard leaves a copy between overlapping blocks to the real code. */
static bool may_overlap(const Use *use) {
  Terms *terms = use->terms;
  if (use->function->action != COPIES || use->function->allows_overlap ||
      lie_apart(use, use->first, use->second) || lie_apart(use, use->second, use->first))
    return false;
  Term size = use->count;
  if (!size.id) {
    const Term index = term_variable(terms, use->search->world->width, "index");
    const Term is_nul =
        term_with(terms, OP_EQ, state_peek(use->state, term_add(terms, use->second, index)), 0);
    size = term_with(terms, OP_ADD,
                     term_first(terms, index, world_address(use->search->world, INT32_MAX), is_nul), 1);
  }
  return search_may_hold(use->search, use->state,
                         term_or(terms,
                                 term_binary(terms, OP_ULT, term_sub(terms, use->first, use->second), size),
                                 term_binary(terms, OP_ULT, term_sub(terms, use->second, use->first), size)));
}

static bool is_known_string(const State *state, Term address) {
  uint64_t at;
  Value byte = {.word = 1};
  if (!term_is_constant(state->world->terms, address, &at) || area_at(state, at).kind == AREA_SHARED)
    return false;
  while (byte.word && !byte.term.id && memory_load(state->machine->memory, at++, 1, &byte)) continue;
  return !byte.term.id;
}

static bool is_worth_replacing(const Use *use) {
  if (use->function->stops_at_nul)
    return !is_known_string(use->state, use->second) ||
           (use->function->action == COMPARES && !is_known_string(use->state, use->first));
  uint64_t count;
  if (!term_is_constant(use->terms, use->count, &count)) return true;
  return use->function->action == COMPARES ? count <= 4 * SHORT_BLOCK
                                           : is_callers(use->state, use->first) && count > SHORT_BLOCK;
}

static bool check_sources(const Use *use) {
  const BlockFunction *function = use->function;
  if (function->action == FILLS || function->stops_at_nul) return true;
  return heap_check_span(use->search, use->state, use->second, use->count) &&
         (function->action != COMPARES || heap_check_span(use->search, use->state, use->first, use->count));
}

static StandInEnd run(void *context, Search *search, State *state) {
  const BlockFunction *function = context;
  const Use use = {function,
                   search,
                   state,
                   state->world->terms,
                   state_word_argument(state, 0),
                   state_word_argument(state, 1),
                   function->is_counted ? state_word_argument(state, 2) : NO_TERM};
  if (!check_sources(&use)) return STAND_IN_ENDED;
  if (!search->options.models_library || search->options.model || !is_worth_replacing(&use) ||
      may_overlap(&use))
    return STAND_IN_DECLINED;
  Term result = use.first;
  if (!(function->action == COMPARES ? compare(&use, &result) : write_range(&use) || write_bytes(&use)))
    return STAND_IN_ENDED;
  g_autofree char *sentence = g_strdup_printf("the C library's %s keeps to the standard", function->name);
  search_note_assumption(search, sentence);
  search->found->skipped_code = true;
  scratch_return(search, state, result);
  return STAND_IN_RETURNED;
}

void copies_stand_in(World *world) {
  g_autoptr(GArray) imports = process_list(world->process, LIST_IMPORTS);
  uint64_t address;
  for (const BlockFunction *function = functions; function < functions + G_N_ELEMENTS(functions); function++)
    if (world_imports_from_libc(world, imports, function->name, &address))
      world_stand_in(world, address, (StandIn){run, (void *)function});
}
