/* Builds the harness, and reads off it what a loop or a summary does. */
#include "analysis/loops/source/harness.h"
#include "base/file.h"

static const char *fresh_path(Scratch *scratch, const char *suffix) {
  for (unsigned i = 0;; i++) {
    g_autofree char *name = g_strdup_printf("%u%s", i, suffix);
    if (!g_file_test(scratch_path(scratch, name), G_FILE_TEST_EXISTS)) return scratch_path(scratch, name);
  }
}

static bool run_clang(GStrvBuilder *builder, GError **error) {
  g_auto(GStrv) command = g_strv_builder_end(builder);
  return tool_run((const char *const *)command, "clang", NULL, error);
}

const char *harness_compile_companion(Scratch *scratch, const char *directory, const char *path,
                                      const char *const *flags, GError **error) {
  const char *object = fresh_path(scratch, ".o");
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_add_many(command, "clang", "-w", "-c", "-O1", "-flto", "-fPIC", "-working-directory",
                          directory ? directory : ".", path, "-o", object, NULL);
  g_strv_builder_addv(command, (const char **)flags);
  return run_clang(command, error) ? object : NULL;
}

/* Link-time optimisation drops the rest of the file before any code is generated for it. */
const char *harness_build(const Build *build, const Extract *extracts, size_t count, GError **error) {
  const Source *source = extracts->loop->source;
  const char *file = scratch_path(build->scratch, "harness.c"),
             *exports = scratch_path(build->scratch, "exports"), *library = fresh_path(build->scratch, ".so");
  g_autoptr(GString) text = harness_text(extracts, count);
  if (!file_write(file, text->str, (gssize)text->len, error) ||
      !file_write(exports, "{ global: proviso_*; local: *; };", -1, error))
    return NULL;
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_add_many(command, "clang", "-fno-caret-diagnostics", "-ferror-limit=1", file, "-o", library,
                          "-shared", "-fPIC", "-nostartfiles", "-flto", "-fuse-ld=lld", "-Xclang",
                          "-disable-llvm-passes", "-Wl,-Bsymbolic", "-Xlinker", "--version-script",
                          "-Xlinker", exports, NULL);
  g_strv_builder_addv(command, (const char **)source_dialect(source));
  g_strv_builder_addv(command, (const char **)build->flags);
  for (size_t i = 0; i < build->companions->len; i++)
    g_strv_builder_add(command, build->companions->pdata[i]);
  return run_clang(command, error) ? library : NULL;
}

static Term word_of(const Fate *fate, const Symbol *values, size_t position, unsigned width) {
  Terms *terms = fate->state->world->terms;
  Value word;
  memory_load(fate->state->machine->memory, values->address + position * sizeof(uint64_t), sizeof(uint64_t),
              &word);
  return term_extract(terms, value_term(terms, word, 64), 0, width);
}

const char *harness_observe(Process *process, const Loop *loop, bool is_summary, Behaviour *behaviour,
                            Budget *budget) {
  Terms *terms = behaviour->terms;
  Symbol function, values;
  if (!process_symbol(process, harness_function(loop, is_summary), &function) ||
      !process_symbol(process, HARNESS_VALUES, &values))
    return "the compiler left out its copy";
  g_autoptr(State) start = state_new(behaviour_world(behaviour, process));
  for (size_t i = 0; i < loop->variable_count; i++)
    memory_store(start->machine->memory, values.address + (HARNESS_INPUTS + i) * sizeof(uint64_t),
                 sizeof(uint64_t), value_of(terms, term_resize(terms, behaviour->inputs[i], 64, false)));
  state_enter(start, function.address, &(Signature){0}, NULL);
  const Exploration *found;
  const char *reason;
  const Fate *fate = behaviour_follow(behaviour, start, budget, &found, &reason);
  if (!fate) return reason;
  for (size_t i = 0; i < loop->variable_count; i++) {
    const Variable *variable = &loop->variables[i];
    behaviour->before[i] = word_of(fate, &values, HARNESS_BEFORE + i, variable->width);
    behaviour->after[i] =
        variable_is_observed(variable) ? word_of(fate, &values, HARNESS_AFTER + i, variable->width) : NO_TERM;
  }
  behaviour->exit_count = loop->exit_count;
  behaviour->exit = word_of(fate, &values, HARNESS_EXIT, EXIT_WIDTH);
  behaviour->context = word_of(fate, &values, HARNESS_FACTS_HOLD, 1);
  for (size_t i = 0; i < loop->variable_count; i++)
    if (loop->variables[i].is_live && behaviour_carries(behaviour, behaviour->after[i]))
      return arena_printf(behaviour->arena, "it builds up %s from the characters that it passes",
                          loop->variables[i].name);
  if (behaviour_carries(behaviour, behaviour->exit))
    return "its way out depends on the characters that it has passed";
  behaviour_complete(behaviour, found);
  return NULL;
}
