/* A function in object code, which comes without types. Its first argument is the string; what it does with
 * the other arguments and what it returns are read off its behaviour. */
#include "analysis/loops/loops_private.h"

enum { ARGUMENTS = 3, RESULT = ARGUMENTS };

/* The types that are tried for a further argument and for the result. */
static Variable typed(const char *name, unsigned address_width, size_t choice) {
  const Variable choices[] = {
      {.type = "char *", .width = address_width, .is_pointer = true, .element = "char"},
      {.type = "size_t", .width = address_width},
      {.type = "int", .width = INT_WIDTH, .is_signed = true},
      {.type = "char", .width = 8}};
  Variable variable = choices[choice];
  variable.name = name;
  return variable;
}

enum { AS_POINTER, AS_SIZE, AS_INT, AS_CHARACTER };

typedef struct {
  Behaviour *behaviour;
  Variable *variables;
  const Exploration *found;
  Term returned;
  bool has_signed_char;
} Reading;

/* Whether the function looks at no more than the low bits of the argument. */
static bool uses_only(const Reading *reading, Term argument, unsigned width) {
  Terms *terms = reading->behaviour->terms;
  const Term narrowed =
      term_resize(terms, term_extract(terms, argument, 0, width), term_width(terms, argument), false);
  const Term low = term_resize(terms, reading->returned, INT_WIDTH, false);
  return term_same(term_replace(terms, low, argument, narrowed), low);
}

static Variable type_argument(const Reading *reading, size_t position, size_t guess) {
  const Behaviour *behaviour = reading->behaviour;
  const Term argument = behaviour->inputs[position];
  const bool is_second = position == 1;
  if (!term_depends_on(behaviour->terms, reading->returned, argument))
    return (Variable){.name = "", .width = 8};
  if (guess == AS_CHARACTER || uses_only(reading, argument, 8))
    return typed(is_second ? "c" : "d", behaviour->width, AS_CHARACTER);
  if (guess == AS_POINTER) return typed(is_second ? "end" : "limit", behaviour->width, AS_POINTER);
  return typed(is_second ? "n" : "m", behaviour->width,
               behaviour->width > INT_WIDTH && uses_only(reading, argument, INT_WIDTH) ? AS_INT : AS_SIZE);
}

static Answer try_types(const Reading *reading, size_t result_type, size_t argument_type,
                        const SummaryRequest *request, json_t *result) {
  Behaviour behaviour = *reading->behaviour;
  Terms *terms = behaviour.terms;
  Variable *variables = reading->variables;
  for (size_t i = 1; i < ARGUMENTS; i++) {
    variables[i] = type_argument(reading, i, argument_type);
    /* A caller extends a char, whose sign is the processor's. */
    const Term passed = term_extract(terms, behaviour.inputs[i], 0, INT_WIDTH),
               extended =
                   term_resize(terms, term_extract(terms, passed, 0, 8), INT_WIDTH, reading->has_signed_char);
    if (variables[i].width == 8)
      behaviour.domain = term_and(terms, behaviour.domain, term_equal(terms, passed, extended));
  }
  variables[RESULT] = typed("result", behaviour.width, result_type);
  variables[RESULT].is_written = variables[RESULT].is_live = true;
  for (size_t i = 0; i <= RESULT; i++)
    behaviour.before[i] = term_extract(terms, behaviour.inputs[i], 0, variables[i].width);
  behaviour.after[RESULT] = term_extract(terms, reading->returned, 0, variables[RESULT].width);
  behaviour.exit = term_constant(terms, EXIT_WIDTH, 0);
  behaviour_complete(&behaviour, reading->found);
  LoopSummary summary;
  const Answer answer = summarise(&behaviour, request, &summary);
  if (answer != ANSWER_YES) return answer;
  outcome_record(result, &behaviour, answer, &summary, NULL);
  g_autoptr(GString) prototype = g_string_new(NULL);
  g_string_printf(prototype, "%s%s%s(char *s", variables[RESULT].type,
                  variables[RESULT].is_pointer ? "" : " ", result_string(result, "name"));
  for (size_t i = 1; i < ARGUMENTS; i++)
    if (variables[i].type)
      g_string_append_printf(prototype, ", %s%s%s", variables[i].type, variables[i].is_pointer ? "" : " ",
                             variables[i].name);
  json_object_set_new(result, "prototype", result_text("%s)", prototype->str));
  return answer;
}

/* The summary speaks of the result alone, and of globals as the loader and the set-up left them. */
static const char *check_globals(Process *process, const Exploration *found, json_t *result) {
  for (size_t i = 0; i < found->touches->len; i++) {
    const Touch *touch = &g_array_index(found->touches, Touch, i);
    if (touch->kind == TOUCH_CALLER) continue;
    if (touch->is_write) return "it writes to a global";
    Symbol table;
    const bool is_locale = process_symbol(process, "errno", &table) &&
                           table.address / PAGE_BYTES == touch->extent.start / PAGE_BYTES;
    g_autofree char *place = process_describe(process, touch->extent.start);
    result_append(result, "assumptions",
                  is_locale ? json_string("the locale is C")
                            : result_text("the memory at %s is as the %s left it", place,
                                          process_setup(process) ? "set-up" : "loader"));
  }
  return NULL;
}

static void summarise_call(Behaviour *behaviour, Variable *variables, Process *process, uint64_t function,
                           const SummaryRequest *request, json_t *result) {
  const unsigned size = behaviour->width / 8;
  const Shape word = {.size = size, .alignment = size, .scalars = &(Scalar){.size = size}, .scalar_count = 1};
  g_autoptr(State) start = state_new(behaviour_world(behaviour, process));
  state_enter(
      start, function,
      &(Signature){.parameters = (Shape[ARGUMENTS]){word, word, word}, .count = ARGUMENTS, .result = word},
      behaviour->inputs);
  Reading reading = {.behaviour = behaviour,
                     .variables = variables,
                     .has_signed_char = process_machine(process)->arch->processor == PROCESSOR_X86_64};
  const char *reason;
  const Fate *fate = behaviour_follow(behaviour, start, request->budget, &reading.found, &reason);
  if (fate) reason = check_globals(process, reading.found, result);
  if (fate && behaviour_carries(behaviour, fate->result))
    reason = "it builds up its result from the characters that it passes";
  if (reason) {
    outcome_give_up(result, budget_exhausted(request->budget) ? VERDICT_UNKNOWN : VERDICT_NONE, reason);
    return;
  }
  reading.returned = fate->result;
  Answer answer = ANSWER_NO;
  static const size_t argument_types[] = {AS_SIZE, AS_CHARACTER, AS_POINTER};
  const bool has_more = term_depends_on(behaviour->terms, fate->result, behaviour->inputs[1]) ||
                        term_depends_on(behaviour->terms, fate->result, behaviour->inputs[2]);
  for (size_t i = 0; i < (has_more ? G_N_ELEMENTS(argument_types) : 1); i++) {
    for (size_t type = AS_POINTER; type <= AS_INT; type++) {
      const Answer next = try_types(&reading, type, argument_types[i], request, result);
      if (next == ANSWER_YES) return;
      if (next == ANSWER_UNKNOWN) answer = next;
    }
  }
  outcome_record(result, behaviour, answer, NULL, NULL);
}

json_t *loops_summarise_function(const char *binary, const char *selector, const LoadOptions *load,
                                 const LoopsOptions *options, GError **error) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  g_autoptr(Process) process = process_load(binary, terms, load, error);
  Symbol function;
  if (!process || !process_function(process, selector, &function, error)) return NULL;
  const unsigned width = machine_width(process_machine(process));
  Variable variables[RESULT + 1];
  for (size_t i = 0; i <= RESULT; i++) variables[i] = typed("s", width, i ? AS_SIZE : AS_POINTER);
  variables[0].is_cursor = true;
  g_autoptr(Arena) arena = arena_new();
  Budget budget = budget_start(options->seconds, options->work);
  const SummaryRequest request = {.vocabulary = options->vocabulary,
                                  .gap = "",
                                  .guesses_types = true,
                                  .spare_pointer = "found",
                                  .spare_length = "length",
                                  .budget = &budget};
  json_t *result = result_new(selector, VERDICT_UNKNOWN);
  summarise_call(behaviour_new(arena, terms, solver, width, variables, RESULT + 1), variables, process,
                 function.address, &request, result);
  return result;
}
