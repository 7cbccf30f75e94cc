/* The search only proposes. The verdict is that of the plain checkers, on the wrapper as a compiler builds
 * it. */
#include "analysis/adapt/adapt_private.h"
#include "analysis/check/checker.h"
#include "analysis/compare/equivalence.h"
#include "base/file.h"
#include "base/tool.h"

static void add_folder_of(GStrvBuilder *command, const char *header) {
  g_autofree char *folder = g_path_get_dirname(header);
  g_strv_builder_add_many(command, "-iquote", folder, NULL);
}

static bool compile(const Problem *problem, const char *source, const char *object, GError **error) {
  const Subject *subject = problem->at_hand->call->subject;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "clang", "-c", "-O1", "-fno-builtin", "-fno-inline", "-ffp-contract=off",
                          "-w", "-o", object, source, NULL);
  if (!process_machine(subject->process)->arch->microcontroller) g_strv_builder_add(builder, "-fPIC");
  add_folder_of(builder, *contract_file_paths(subject->contracts));
  add_folder_of(builder, *contract_file_paths(problem->wanted->contracts));
  if (subject->options.flags) g_strv_builder_addv(builder, (const char **)subject->options.flags);
  g_strv_builder_addv(builder, (const char **)process_compiler_flags(subject->process));
  g_auto(GStrv) command = g_strv_builder_end(builder);
  return tool_run((const char *const *)command, "clang", NULL, error);
}

/* The binary at hand, with the wrapper linked to it. */
static Subject *load_wrapper(const Problem *problem, const Wrapper *wrapper, GError **error) {
  const Subject *subject = problem->at_hand->call->subject;
  g_autoptr(Scratch) scratch = scratch_new(error);
  if (!scratch) return NULL;
  const char *source = scratch_path(scratch, "wrapper.c"), *object = scratch_path(scratch, "wrapper.o");
  if (!file_write(source, wrapper->file, -1, error) || !compile(problem, source, object, error)) return NULL;
  g_autoptr(GStrvBuilder) links = g_strv_builder_new();
  g_strv_builder_add(links, object);
  if (subject->options.links) g_strv_builder_addv(links, (const char **)subject->options.links);
  SubjectOptions options = subject->options;
  options.links = arena_adopt(problem->arena, g_strv_builder_end(links), (GDestroyNotify)g_strfreev);
  Subject *loaded = subject_open(subject->path, NULL, problem->terms, problem->solver, &options, error);
  if (loaded)
    subject_share_contracts(loaded,
                            problem->wanted->behaviour ? subject->contracts : problem->wanted->contracts);
  return loaded;
}

static json_t *check_wrapper(const Problem *problem, Subject *subject, Budget *budget, Model **witness,
                             GError **error) {
  const Wanted *wanted = problem->wanted;
  Function function = wanted->function;
  if (!process_symbol(subject->process,
                      arena_printf(problem->arena, "adapted_%s", function.contract->function),
                      &function.symbol)) {
    error_set(error, "it cannot be linked to %s", subject->name);
    return NULL;
  }
  if (!wanted->behaviour) {
    const CheckRequest request = {.is_quick = true, .witness = witness};
    json_t *result = check_function(subject, &function, &request, budget, error);
    if (result) check_hidden_state(subject, &function, &request, result, NULL, budget);
    return result;
  }
  const Comparison comparison = {{wanted->subject, wanted->function, wanted->subject->name},
                                 {subject, function, "the wrapper"},
                                 true,
                                 witness};
  json_t *result = equivalence_check(&comparison, budget, error);
  Writers old = {contract_file_functions(wanted->contracts, true), NULL},
          new = {contract_file_functions(subject->contracts, true), NULL};
  if (result) equivalence_qualify(&comparison, result, &old, &new, budget);
  json_decref(old.footprints);
  json_decref(new.footprints);
  return result;
}

json_t *wrapper_confirm(const Problem *problem, const Wrapper *wrapper, Budget *budget, Model **witness) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Subject) subject = load_wrapper(problem, wrapper, &error);
  json_t *result = subject ? check_wrapper(problem, subject, budget, witness, &error) : NULL;
  if (result) return result;
  result = result_new(problem->wanted->function.name, VERDICT_UNKNOWN);
  json_object_set_new(result, "reason",
                      result_text("a likely wrapper could not be checked: %s", error->message));
  return result;
}
