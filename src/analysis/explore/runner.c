/* Starts the program, and finds where its inputs go. */
#include "analysis/explore/runner_private.h"
#include "binary/linux/program_setup.h"
#include <malloc.h>
#include <string.h>

void rig_init(Rig *rig, const ProgramUnderTest *subject) {
  *rig = (Rig){
      .subject = subject, .form = sample_form(subject), .edges = edges_new(), .known = g_new0(KnownEdges, 1)};
}

void rig_clear(Rig *rig) {
  display_free(rig->display);
  edges_free(rig->edges);
  g_free(rig->known);
  g_bytes_unref(rig->setup);
}

bool rig_open_display(Rig *rig, GError **error) {
  if (rig->subject->gui) rig->display = display_start(error);
  return rig->display || !rig->subject->gui;
}

size_t memory_in_use(void) {
  const struct mallinfo2 usage = mallinfo2();
  return usage.uordblks + usage.hblkhd;
}

/* With the longest text in the place of each string that is explored. */
static Program *start_program(Rig *rig, Terms *terms, GError **error) {
  const ProgramUnderTest *subject = rig->subject;
  if (subject->setup && !rig->setup &&
      !(rig->setup = setup_compile(subject->setup, subject->command[0], subject->sysroot, error)))
    return NULL;
  g_autofree char *filler = g_strnfill(subject->string_bytes, 'x');
  g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(1, g_free, true),
                       environment = g_ptr_array_new_null_terminated(1, g_free, true);
  for (const char *const *word = subject->command; *word; word++) {
    GString *text =
        g_string_new(word > subject->command && g_str_equal(*word, ARGUMENT_MARK) ? filler : *word);
    if (word > subject->command) g_string_replace(text, FILE_MARK, INPUT_PATH, 0);
    g_ptr_array_add(command, g_string_free(text, false));
  }
  for (const char *const *variable = subject->environment; *variable; variable++)
    g_ptr_array_add(environment,
                    strchr(*variable, '=') ? g_strdup(*variable) : g_strconcat(*variable, "=", filler, NULL));
  g_ptr_array_add(environment, g_strdup("LD_BIND_NOW=1"));
  if (subject->gui) g_ptr_array_add(environment, g_strdup("DISPLAY=:0"));
  return setup_start(rig->setup, (const char *const *)command->pdata, (const char *const *)environment->pdata,
                     terms, &(KernelOptions){.sysroot = subject->sysroot, .follows_child = true}, error);
}

/* A new process has its argument count on the stack, then its arguments, a NULL and its environment. */
static void note_string(const Runner *runner, size_t position, size_t skipped) {
  const Machine *machine = runner->program->machine;
  const unsigned word = machine->arch->word_size;
  uint64_t address = 0;
  memory_read(machine->memory, machine->words[machine->arch->stack_pointer] + (position + 1) * word, &address,
              word);
  address += skipped;
  g_array_append_val(runner->strings, address);
}

static void find_strings(const Runner *runner) {
  const ProgramUnderTest *subject = runner->rig->subject;
  const Machine *machine = runner->program->machine;
  uint32_t count = 0;
  memory_read(machine->memory, machine->words[machine->arch->stack_pointer], &count, sizeof count);
  const size_t interpreter_words = count - g_strv_length((char **)subject->command);
  for (size_t i = 1; subject->command[i]; i++)
    if (g_str_equal(subject->command[i], ARGUMENT_MARK)) note_string(runner, interpreter_words + i, 0);
  for (size_t i = 0; subject->environment[i]; i++)
    if (!strchr(subject->environment[i], '='))
      note_string(runner, count + 1 + i, strlen(subject->environment[i]) + 1);
}

/* "libz", "libz.so.1" and the file's path all name libz.so.1.2.13. */
static bool is_named(const Image *image, const char *name) {
  g_autofree char *wanted = g_path_get_basename(name), *file = g_path_get_basename(image->path);
  return !g_strcmp0(image->soname, wanted) ||
         (g_str_has_prefix(file, wanted) && strchr(".-", file[strlen(wanted)]));
}

static bool choose_coverage(const Runner *runner, GError **error) {
  const GPtrArray *modules = runner->program->modules;
  Edges *edges = runner->rig->edges;
  edges_cover(edges, modules_at(modules, kernel_entry(runner->program->kernel)));
  for (const char *const *name = runner->rig->subject->cover; *name; name++) {
    g_autoptr(GString) others = g_string_new(NULL);
    guint i = 0;
    for (; i < modules->len && !is_named(((Module *)modules->pdata[i])->image, *name); i++) {
      const char *soname = ((Module *)modules->pdata[i])->image->soname;
      if (soname) g_string_append_printf(others, " %s", soname);
    }
    if (i == modules->len)
      return error_set(error, "--cover %s: the program loads no such library; it loads%s", *name,
                       others->len ? others->str : " none");
    edges_cover(edges, modules->pdata[i]);
  }
  return true;
}

Runner *runner_new(Rig *rig, GError **error) {
  g_autoptr(Runner) runner = g_new(Runner, 1);
  *runner =
      (Runner){.rig = rig, .terms = terms_new(), .strings = g_array_new(false, false, sizeof(uint64_t))};
  runner->program = start_program(rig, runner->terms, error);
  if (!runner->program) return NULL;
  find_strings(runner);
  if (!program_run_to_main(runner->program, error)) {
    g_prefix_error(error, "%s: does not reach main: it ", rig->subject->command[0]);
    return NULL;
  }
  if ((rig->setup && !setup_run(runner->program, rig->setup, error)) || !choose_coverage(runner, error))
    return NULL;
  runner->fence = fence_new(runner->program->machine->arch);
  runner->library = library_new(runner->program, runner->fence);
  return g_steal_pointer(&runner);
}

void runner_free(Runner *runner) {
  if (!runner) return;
  tracer_free(runner->tracer);
  library_free(runner->library);
  fence_free(runner->fence);
  program_free(runner->program);
  terms_free(runner->terms);
  g_array_unref(runner->strings);
  g_free(runner);
}

Tracer *runner_tracer(Runner *runner) {
  if (!runner->tracer)
    runner->tracer = tracer_new(runner->terms, runner->rig->edges, runner->rig->known, &runner->rig->form);
  return runner->tracer;
}

bool runner_is_bloated(const Runner *runner) { return runner->tracer && memory_in_use() > BLOATED_BYTES; }
const Program *runner_program(const Runner *runner) { return runner->program; }
