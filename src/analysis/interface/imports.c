/* What a component calls and nobody provides. */
#include "analysis/check/stubs.h"
#include "analysis/interface/component_private.h"

/* A function whose effect is on a stream, on which no protocol of the component's own depends. */
typedef struct {
  const char *name;
  unsigned reads; /* a bit for each argument that must lead to memory */
} Printer;

static const Printer PRINTERS[] = {
    {"printf", 1},         {"fprintf", 3},     {"vprintf", 1}, {"vfprintf", 3},     {"puts", 1},
    {"fputs", 3},          {"putchar", 0},     {"fputc", 2},   {"putc", 2},         {"perror", 0},
    {"fflush", 0},         {"fwrite", 9},      {"syslog", 2},  {"__printf_chk", 2}, {"__fprintf_chk", 5},
    {"__vfprintf_chk", 5}, {"__syslog_chk", 4}};

/* For a function of which the header says nothing. */
typedef struct {
  unsigned reads;
  const char *assumption;
} Import;

static StandInEnd run_import(void *context, Search *search, State *state) {
  const Import *import = context;
  Terms *terms = state->world->terms;
  search_note_assumption(search, import->assumption);
  Term byte;
  for (unsigned i = 0; import->reads >> i; i++)
    if (import->reads >> i & 1 &&
        !search_load(search, state, term_truth(terms, true), state_word_argument(state, i), 1, &byte))
      return STAND_IN_ENDED;
  /* The type of its result is unknown, so it counts that every scratch register becomes arbitrary. */
  return state_return(search, state, &(Signature){0}, NO_TERM) ? STAND_IN_RETURNED : STAND_IN_ENDED;
}

static StandIn import_new(Component *component, const char *name, unsigned reads) {
  const Import import = {reads,
                         arena_printf(component->arena, "%s returns any value, and writes nothing", name)};
  return (StandIn){run_import, arena_copy(component->arena, &import, sizeof import)};
}

static StandInEnd run_for_ever(void *name, Search *search, State *state) {
  g_autofree char *what = g_strdup_printf("calls %s, which never returns,", (const char *)name);
  search_end_if(search, state, term_truth(state->world->terms, true), FATE_FAULTED, what);
  return STAND_IN_ENDED;
}

static bool never_returns(const Component *component, const Contract *contract) {
  for (size_t i = 0; i < contract->ensures_count; i++)
    if (term_is_false(component->terms, contract->ensures[i].holds)) return true;
  return false;
}

static bool finds_globals(const Component *component, const Contract *contract) {
  Symbol symbol;
  for (size_t i = 0; i < contract->global_count; i++)
    if (!process_symbol(component->subject->process, contract->globals[i].name, &symbol)) return false;
  return true;
}

void component_replace(Component *component, const char *function) {
  Symbol symbol;
  if (!process_symbol(component->subject->process, function, &symbol)) return;
  const Contract *contract = contract_file_lower(component->subject->contracts, function, NULL);
  char *name = arena_string(component->arena, function);
  world_stand_in(
      component->world, symbol.address,
      !contract ? import_new(component, name, 0)
      : never_returns(component, contract)
          ? (StandIn){run_for_ever, name}
          : stub_new(component->subject, component->arena, name, contract->type,
                     !contract->unsupported && finds_globals(component, contract) ? contract : NULL));
}

void component_stand_in(Component *component, const char *import) {
  Process *process = component->subject->process;
  Symbol symbol;
  if (!process_symbol(process, import, &symbol) || world_has_stand_in(component->world, symbol.address))
    return;
  if (process_missing_import(process, machine_code_address(process_machine(process), symbol.address))) {
    component_replace(component, import);
    return;
  }
  for (const Printer *printer = PRINTERS; printer < PRINTERS + G_N_ELEMENTS(PRINTERS); printer++)
    if (g_str_equal(printer->name, import))
      world_stand_in(component->world, symbol.address, import_new(component, import, printer->reads));
}

uint64_t imports_add_callback(Component *component, const Type *function) {
  enum { SPACING = 16 };
  World *world = component->world;
  const uint64_t address = component->buffers.end + SPACING * world->callbacks->len +
                           process_machine(world->process)->arch->microcontroller;
  const Callback callback = {term_truth(world->terms, true), world_address(world, address),
                             stub_new(component->subject, component->arena, "a callback", function, NULL)};
  g_array_append_val(world->callbacks, callback);
  component_assume(component, "no callback calls the component");
  return address;
}
