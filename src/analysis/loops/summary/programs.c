/* The cheapest program that gives one variable its value on the examples.
 * Its form is: perhaps a move, then one scan, then moves under conditions, then perhaps a last move. */
#include "analysis/loops/summary/plan_private.h"
#include "base/containers.h"

/* A call that libc lacks is worth less than any that it has. */
enum { NO_LIBC_COST = 40, PRECONDITION_COST = 6, MOST_CONDITIONS = 2 };

typedef struct {
  const Planner *planner;
  const Plan *plan;
  const GArray *ends, *floors; /* Bound, for scans forward and backward */
  Program best;
  unsigned best_cost;
  Term best_value, best_match, best_test;
  GArray *searches; /* NULL, or Expression: then it lists the scans that are conditions, and seeks no value */
} Quest;

typedef struct {
  Program program;
  Cursor cursor;
  unsigned cost;
  bool may_be_null;
  Term match; /* NO_TERM, or the result of its scan, which may be null */
  Term test;  /* NO_TERM, or the condition of its last instruction */
} Draft;

static bool extend(const Quest *quest, const Draft *draft, Instruction instruction, Draft *longer) {
  const Vocabulary needed = word_bit(instruction.word) | word_bit(instruction.modifier);
  const unsigned cost = draft->cost + instruction.word->cost +
                        (instruction.modifier ? instruction.modifier->cost : 0) +
                        (instruction.set && instruction.set->precondition.id ? PRECONDITION_COST : 0) +
                        (instruction_is_in_libc(&instruction) ? 0 : NO_LIBC_COST);
  const SummaryRequest *request = quest->planner->request;
  if (needed & ~request->vocabulary || cost >= quest->best_cost || draft->program.count == MOST_INSTRUCTIONS)
    return false;
  *longer = *draft;
  longer->program.instructions[longer->program.count++] = instruction;
  longer->cursor = instruction_apply(&quest->planner->strings, draft->cursor, &instruction);
  longer->cost = cost;
  longer->test = instruction_is_conditional(&instruction)
                     ? instruction.modifier->meaning(&quest->planner->strings, &draft->cursor, &instruction)
                     : NO_TERM;
  if (instruction.word->kind == WORD_SCAN && instruction.word->may_be_null) longer->match = longer->cursor.at;
  longer->may_be_null =
      instruction.word->may_be_null || (draft->may_be_null && instruction.modifier != &words[WORD_IS_NULL]);
  return true;
}

static Term stored_value(const Quest *quest, const Draft *draft, Store store) {
  Terms *terms = quest->planner->terms;
  const Program *program = &draft->program;
  const Term old = quest->plan->values[program->target];
  const unsigned width = quest->planner->variables[program->target].width;
  if (store == STORE_POINTER) return draft->cursor.at;
  if (store == STORE_OFFSET)
    return term_resize(terms, term_sub(terms, draft->cursor.at, quest->plan->values[program->base]), width,
                       true);
  const Term distance =
      term_resize(terms, term_sub(terms, draft->cursor.at, draft->cursor.start), width, true);
  return term_binary(terms, store == STORE_ADD ? OP_ADD : OP_SUB, old, distance);
}

/* A scan that gives null just where the value does not matter tells the rest of the summary which way the
 * loop went. */
static bool is_wanted(const Planner *planner, const Draft *draft, Term value) {
  Terms *terms = planner->terms;
  const size_t target = draft->program.target;
  const Term wanted = planner->wanted[target];
  if (!planner->is_lenient || !draft->match.id || target == planner->behaviour->count)
    return planner_agrees(planner, value, wanted);
  const Term cares = behaviour_cares(planner->behaviour, target),
             is_found = term_not(terms, term_with(terms, OP_EQ, draft->match, 0));
  return planner_agrees(planner, term_ite(terms, cares, value, wanted), wanted) &&
         (planner_agrees(planner, is_found, cares) || planner_agrees(planner, value, wanted));
}

static void try_store(Quest *quest, const Draft *draft, Store store, bool keeps_if_null) {
  Terms *terms = quest->planner->terms;
  const size_t target = draft->program.target;
  const unsigned cost = draft->cost + keeps_if_null * words[WORD_NOT_NULL].cost;
  if (cost >= quest->best_cost || (!quest->plan->values[target].id && (keeps_if_null || store >= STORE_ADD)))
    return;
  Term value = stored_value(quest, draft, store);
  if (keeps_if_null)
    value = term_ite(terms, term_with(terms, OP_EQ, draft->cursor.at, 0), quest->plan->values[target], value);
  if (!is_wanted(quest->planner, draft, value)) return;
  quest->best = draft->program;
  quest->best.store = store;
  quest->best.keeps_if_null = keeps_if_null;
  quest->best_cost = cost;
  quest->best_value = value;
  quest->best_match = draft->match;
  quest->best_test = draft->match.id ? NO_TERM : draft->test;
}

static void try_stores(Quest *quest, const Draft *draft) {
  if (quest->planner->variables[draft->program.target].is_pointer) {
    try_store(quest, draft, STORE_POINTER, false);
    if (draft->may_be_null) try_store(quest, draft, STORE_POINTER, true);
    return;
  }
  for (Store store = STORE_OFFSET; store <= STORE_SUBTRACT; store++)
    try_store(quest, draft, store, draft->may_be_null);
}

/* The moves that make sense under each condition. */
static bool may_follow(const Word *condition, const Word *move) {
  const bool is_step = move->advances;
  switch (condition - words) {
  case WORD_IS_NULL: return !is_step && !move->may_be_null;
  case WORD_IS_START: return move == &words[WORD_SET_TO_NULL] || move == &words[WORD_INCREMENT];
  default: return is_step;
  }
}

static void try_endings(Quest *quest, const Draft *draft, unsigned conditions_left) {
  try_stores(quest, draft);
  const Word *previous = draft->program.instructions[draft->program.count - 1].modifier;
  Draft longer;
  for (const Word *move = words; move < words + WORD_COUNT; move++) {
    if (move->kind != WORD_MOVE) continue;
    if (move->advances && !draft->may_be_null && extend(quest, draft, (Instruction){.word = move}, &longer))
      try_stores(quest, &longer);
    for (const Word *condition = words; conditions_left && condition < words + WORD_COUNT; condition++) {
      if (condition->kind != WORD_CONDITION || condition == previous ||
          condition->may_be_null != draft->may_be_null || !may_follow(condition, move))
        continue;
      if (extend(quest, draft, (Instruction){.word = move, .modifier = condition}, &longer))
        try_endings(quest, &longer, draft->may_be_null && longer.may_be_null ? conditions_left - 1 : 0);
    }
  }
}

static void add_search(const Quest *quest, const Draft *draft) {
  const Planner *planner = quest->planner;
  Terms *terms = planner->terms;
  const Word *word = draft->program.instructions[0].word;
  if (draft->program.count > 1 || (!word->may_be_null && word != &words[WORD_STRSPN])) return;
  const Term subject =
      word->may_be_null ? draft->cursor.at : term_read(terms, planner->behaviour->memory, draft->cursor.at);
  const char *text = program_render_search(planner, &draft->program);
  const Term fails = term_with(terms, OP_EQ, subject, 0);
  const bool is_compound = draft->program.instructions[0].set->precondition.id;
  const Expression both[] = {
      {term_not(terms, fails), text, word},
      {fails, arena_printf(planner->arena, is_compound ? "!(%s)" : "!%s", text), word}};
  g_array_append_vals(quest->searches, both, G_N_ELEMENTS(both));
}

static void try_scan(Quest *quest, const Draft *draft, Instruction scan) {
  Draft longer;
  if (budget_exhausted(quest->planner->request->budget) || !extend(quest, draft, scan, &longer)) return;
  if (quest->searches)
    add_search(quest, &longer);
  else
    try_endings(quest, &longer, MOST_CONDITIONS);
}

/* A step ahead of the scan may have changed the target, so that a bound cannot be written with it. */
static void try_bounds(Quest *quest, const Draft *draft, Instruction scan, const GArray *bounds) {
  for (size_t i = 0; i < bounds->len; i++) {
    scan.bound = &g_array_index(bounds, Bound, i);
    if (!draft->program.count || scan.bound->pointer != draft->program.target) try_scan(quest, draft, scan);
  }
}

static bool may_take(const Word *word, const CharacterSet *set, bool is_in_libc) {
  if (set->excludes_nul && (word->operand != TAKES_CHARACTER || word->bound == BOUND_ALWAYS)) return false;
  if (word->operand == TAKES_CHARACTER) return set->size == 1 || (!set->size && word->bound == BOUND_ALWAYS);
  return is_in_libc ? set->size && (word->advances || !set->delimiters[0])
                    : !set->precondition.id && !set->string;
}

/* For one character, strpbrk would only repeat memchr. */
static bool may_turn_round(const Word *word, const CharacterSet *set) {
  return word->bound != BOUND_NEVER || (word == &words[WORD_STRPBRK] && set->size > 1);
}

static void try_scans(Quest *quest, const Draft *draft, bool is_in_libc) {
  const GArray *sets = quest->planner->alphabet.sets;
  for (const Word *word = words; word < words + WORD_COUNT; word++) {
    for (size_t i = 0; word->kind == WORD_SCAN && i < sets->len; i++) {
      Instruction scan = {
          .word = word, .set = &g_array_index(sets, CharacterSet, i), .may_be_past = draft->program.count};
      if (!may_take(word, scan.set, is_in_libc) || (!is_in_libc && !may_turn_round(word, scan.set)) ||
          (scan.set->precondition.id && quest->planner->request->guesses_types))
        continue;
      if (is_in_libc && word->bound != BOUND_ALWAYS)
        try_scan(quest, draft, scan);
      else if (is_in_libc ? !draft->program.count : word->bound == BOUND_OPTIONAL)
        try_bounds(quest, draft, scan, quest->ends);
      if (is_in_libc) continue;
      scan.modifier = &words[WORD_BACKWARD_TRAVERSAL];
      if (word->bound == BOUND_OPTIONAL) try_scan(quest, draft, scan);
      scan.may_be_past = true;
      try_bounds(quest, draft, scan, quest->floors);
      scan.may_be_past = false;
      try_bounds(quest, draft, scan, quest->floors);
    }
  }
}

static void list_pointer_bounds(const Quest *quest, const Program *program, size_t pointer, GArray *ends,
                                GArray *floors) {
  const Planner *planner = quest->planner;
  const Variable *variable = &planner->variables[pointer];
  const Bound at = {.address = quest->plan->values[pointer],
                    .text = variable->name,
                    .base = term_constant(planner->terms, variable->width, 0),
                    .pointer = pointer};
  Bound past = at;
  past.address = term_with(planner->terms, OP_ADD, at.address, 1);
  past.text = arena_printf(planner->arena, "%s + 1", variable->name);
  g_array_append_vals(floors, (Bound[]){at, past}, 2);
  if (pointer == program->base || program->index != NO_INDEX || term_is_false(planner->terms, at.address))
    return;
  Bound both[] = {at, past};
  both[0].length =
      arena_printf(planner->arena, "%s - %s", variable->name, planner->variables[program->base].name);
  both[1].length = arena_printf(planner->arena, "%s + 1", both[0].length);
  g_array_append_vals(ends, both, variable->is_inclusive ? 2 : 1);
}

static void list_length_bounds(const Quest *quest, const Program *program, size_t length, GArray *ends,
                               GArray *floors) {
  const Planner *planner = quest->planner;
  Arena *arena = planner->arena;
  Terms *terms = planner->terms;
  const Variable *variable = &planner->variables[length];
  const char *base = planner->variables[program->base].name, *name = variable->name;
  const Term value = plan_value(planner, quest->plan, length), start = quest->plan->values[program->base];
  const bool has_index = program->index != NO_INDEX;
  Bound bound = {
      .address = term_add(terms, start, value),
      .text = arena_printf(arena, "%s + %s", base, name),
      .length = has_index ? arena_printf(arena, "%s - %s", name, planner->variables[program->index].name)
                : variable->bare_name ? variable->bare_name
                                      : name,
      .is_unsigned = !variable->is_signed,
      .base = !variable->is_signed && variable->width == planner->behaviour->width ? start : NO_TERM,
      .pointer = program->base};
  g_array_append_val(ends, bound);
  if (has_index && !variable->is_written) g_array_append_val(floors, bound);
  if (!has_index && variable->is_counter)
    g_array_append_vals(floors,
                        (&(Bound){.address = term_sub(terms, start, value),
                                  .text = arena_printf(arena, "%s - %s", base, name),
                                  .pointer = program->base,
                                  .base = bound.base.id ? term_sub(terms, start, value) : NO_TERM}),
                        1);
  if (!variable->is_inclusive) return;
  bound.address = term_with(terms, OP_ADD, bound.address, 1);
  bound.text = arena_printf(arena, "%s + 1", bound.text);
  bound.length = arena_printf(arena, "%s + 1", bound.length);
  g_array_append_val(ends, bound);
}

static void list_bounds(const Quest *quest, const Program *program, Term start, GArray *ends,
                        GArray *floors) {
  const Planner *planner = quest->planner;
  bool has_named_bound = false;
  for (size_t i = 0; i < planner->behaviour->count; i++) {
    const Variable *variable = &planner->variables[i];
    has_named_bound |= variable->role == ROLE_BOUND;
    if (!g_strcmp0(variable->element, planner->variables[program->base].element))
      list_pointer_bounds(quest, program, i, ends, floors);
    if (!variable->is_pointer && variable->role != ROLE_CONSTANT && i != program->index &&
        !planner->alphabet.markers[i] && !term_is_false(planner->terms, quest->plan->values[i]))
      list_length_bounds(quest, program, i, ends, floors);
  }
  for (size_t i = 0; i < planner->alphabet.bounds->len && program->index == NO_INDEX && !has_named_bound;
       i++) {
    const uint64_t length = g_array_index(planner->alphabet.bounds, uint64_t, i);
    const char *text = arena_printf(planner->arena, "%" G_GUINT64_FORMAT, length);
    const Bound bound = {
        .address = term_with(planner->terms, OP_ADD, start, length),
        .text = arena_printf(planner->arena, "%s + %s", planner->variables[program->base].name, text),
        .length = text,
        .pointer = program->base};
    g_array_append_val(ends, bound);
  }
}

static void try_start(Quest *quest, Program program, bool is_in_libc) {
  const Planner *planner = quest->planner;
  Term start = quest->plan->values[program.base];
  if (program.index != NO_INDEX)
    start = term_add(planner->terms, start, plan_value(planner, quest->plan, program.index));
  GArray *ends = arena_array(planner->arena, sizeof(Bound));
  GArray *floors = arena_array(planner->arena, sizeof(Bound));
  list_bounds(quest, &program, start, ends, floors);
  quest->ends = ends;
  quest->floors = floors;

  /* Starting from the target is plainest, unless that keeps the head of a `for` alive. */
  const Variable *base = &planner->variables[program.base];
  const bool is_plainest = base->is_initialised ? quest->plan->summary.guard != NULL : base->is_cursor;
  const Draft empty = {.program = program,
                       .cursor = {.at = start, .start = start},
                       .cost = is_plainest ? 0 : 1 + (base->is_initialised || base->is_written)};
  const Instruction to_end = {.word = &words[WORD_SET_TO_END]};
  Draft led;
  try_scans(quest, &empty, is_in_libc);
  if (quest->searches) return;
  if (is_in_libc) try_scan(quest, &empty, to_end);
  if (!is_in_libc && extend(quest, &empty, to_end, &led)) try_scans(quest, &led, false);
  for (size_t step = WORD_INCREMENT; step <= WORD_DECREMENT; step++) {
    if (!extend(quest, &empty, (Instruction){.word = &words[step]}, &led)) continue;
    if (is_in_libc) try_scan(quest, &led, to_end);
    try_scans(quest, &led, is_in_libc);
  }
}

static void try_starts(Quest *quest, size_t target, bool is_in_libc) {
  const Planner *planner = quest->planner;
  /* A variable that the head of a `for` sets up comes last, since the head can go if nothing needs it. */
  for (size_t turn = 0; turn < 2 * planner->behaviour->count; turn++) {
    const size_t base = turn % planner->behaviour->count;
    const Variable *string = &planner->variables[base];
    if (!string->element || string->role != ROLE_OBJECT || (string->is_set && !string->is_cursor) ||
        string->is_initialised != (base != turn))
      continue;
    try_start(quest, (Program){.base = base, .index = NO_INDEX, .target = target}, is_in_libc);
    for (size_t index = 0; index < planner->behaviour->count; index++) {
      const Variable *variable = &planner->variables[index];
      if (!variable->is_pointer && variable->is_cursor && planner->variables[base].is_cursor &&
          !term_is_false(planner->terms, quest->plan->values[index]))
        try_start(quest, (Program){.base = base, .index = index, .target = target}, is_in_libc);
    }
  }
}

void plan_list_searches(const Planner *planner, const Plan *plan, GArray *conditions) {
  try_starts(&(Quest){.planner = planner, .plan = plan, .best_cost = UINT_MAX, .searches = conditions},
             NO_INDEX, true);
}

bool plan_scan(const Planner *planner, Plan *plan, size_t target) {
  if (plan->summary.count + MOST_INSTRUCTIONS + MOST_VARIABLES + MOST_EXITS >= MOST_STATEMENTS) return false;
  Quest quest = {.planner = planner, .plan = plan, .best_cost = UINT_MAX};
  try_starts(&quest, target, true);
  if (!quest.best_value.id && !planner->keeps_to_libc) try_starts(&quest, target, false);
  if (!quest.best_value.id) return false;
  const char *declared = program_render(planner, &quest.best, plan);
  if (declared && quest.best_match.id) plan->match = (Expression){.term = quest.best_match, .text = declared};
  LoopSummary *summary = &plan->summary;
  plan->latest_test =
      !declared && summary->statements[summary->count - 1].condition ? quest.best_test : NO_TERM;
  for (const Instruction *instruction = quest.best.instructions;
       instruction < quest.best.instructions + quest.best.count; instruction++) {
    summary->vocabulary |= word_bit(instruction->word) | word_bit(instruction->modifier);
    summary->length += instruction->modifier ? 2 : 1;
    summary->lacks_libc_call |= !instruction_is_in_libc(instruction);
  }
  summary->vocabulary |= word_bit(&words[WORD_RETURN_CURSOR]);
  summary->length++;
  plan->values[target] = quest.best_value;
  plan->cost += quest.best_cost;
  return true;
}
