/* One file: cut out its loops, and have a worker summarise them and write the patch. */
#include "base/file.h"
#include "analysis/loops/cases_private.h"
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *import_table(const Survey *survey, const char *name, GHashTable *imported) {
  if (g_hash_table_contains(imported, name)) return g_hash_table_lookup(imported, name);
  const Unit *unit = project_find_table(survey->options->project, name);
  g_autoptr(GError) error = NULL;
  const char *failure =
      unit ? NULL
           : arena_printf(survey->arena, "it reads %s, which no one file of those given defines", name);
  if (unit && g_hash_table_insert(imported, (void *)unit->name, NULL)) {
    const char *object =
        harness_compile_companion(survey->scratch, unit->directory, unit->path, unit->flags, &error);
    if (object) g_ptr_array_add(survey->companions, (void *)object);
    if (!object)
      failure = arena_printf(survey->arena, "it reads %s, but %s does not compile", name, unit->name);
  }
  g_hash_table_insert(imported, (void *)name, (void *)failure);
  return failure;
}

static void open_cases(Survey *survey, const Unit *unit, const GPtrArray *loops, json_t *results) {
  g_autoptr(GHashTable) imported = g_hash_table_new(g_str_hash, g_str_equal);
  survey->count = loops->len;
  survey->cases = ARENA_NEW(survey->arena, Case, loops->len);
  for (size_t i = 0; i < loops->len; i++) {
    const Loop *loop = loops->pdata[i];
    unsigned line, column;
    CLANG(getExpansionLocation)
    (CLANG(getCursorLocation)(loop->statement->cursor), NULL, &line, &column, NULL);
    size_t namesakes = 0;
    while (namesakes < i && survey->cases[i - 1 - namesakes].loop->span.start == loop->span.start)
      namesakes++;
    const char *name = arena_printf(survey->arena, "%s:%u:%u", unit->name, line, column);
    Case *item = &survey->cases[i];
    *item = (Case){
        .loop = loop,
        .result = result_new(namesakes ? arena_printf(survey->arena, "%s#%zu", name, namesakes + 1) : name,
                             VERDICT_UNKNOWN),
        .is_open = true};
    json_object_update_new(item->result,
                           json_pack("{s:o, s:i, s:i, s:o, s:s, s:b}", "file", result_text("%s", unit->name),
                                     "line", (int)line, "column", (int)column, "function",
                                     result_text("%s", syntax_name(loop->source, loop->function)), "stage",
                                     stage_names[loop->stage], "extracted", !loop->rejection));
    if (loop->stage == STAGE_ONE_POINTER)
      json_object_set_new(item->result, "scope", json_string(scope_names[loop->scope]));
    if (loop->exclusion)
      json_object_set_new(item->result, "out_of_scope_because", result_text("%s", loop->exclusion));
    json_array_append_new(results, item->result);
    if (loop->rejection) case_give_up(item, VERDICT_NONE, loop->rejection);
    for (size_t j = 0; item->is_open && j < loop->imports->len; j++) {
      const char *failure = import_table(survey, loop->imports->pdata[j], imported);
      if (failure) case_give_up(item, VERDICT_UNKNOWN, failure);
    }
  }
}

static Source *read_unit(Arena *arena, const Unit *unit, GError **error) {
  if (unit->directory && chdir(unit->directory)) {
    error_at(error, (Place){.file = unit->directory}, "%s", g_strerror(errno));
    return NULL;
  }
  g_autoptr(GBytes) bytes = file_map(unit->path, error);
  if (!bytes) return NULL;
  const char *data = g_bytes_get_data(bytes, NULL);
  const size_t size = g_bytes_get_size(bytes);
  if (size > TEXT_FILE_LIMIT || (size && memchr(data, 0, size))) {
    error_at(error, (Place){.file = unit->name},
             size > TEXT_FILE_LIMIT ? "is too large"
                                    : "is not C source; for object code, give BINARY:FUNCTION");
    return NULL;
  }
  g_autoptr(GString) text = g_string_new_len(data, (gssize)size);
  return source_parse(arena, unit->path, unit->flags, text, error);
}

typedef struct {
  const Survey *survey;
  const Source *source;
  const Unit *unit;
  json_t *results, *answer;
} Attempt;

static json_t *failure_of(const char *message) {
  return json_pack("{s:o}", "error", result_text("%s", message));
}

static json_t *attempt_all(void *context, G_GNUC_UNUSED size_t job) {
  const Attempt *attempt = context;
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) patch = g_string_new(NULL);
  cases_prove(attempt->survey, attempt->unit);
  if (!cases_patch(attempt->survey, attempt->source, attempt->unit, patch, &error))
    return failure_of(error->message);
  g_autofree char *encoded = g_base64_encode((const guchar *)patch->str, patch->len);
  return json_pack("{s:O, s:s}", "results", attempt->results, "patch", encoded);
}

/* A loop that ends the worker costs only its own result. */
static bool end_attempt(void *context, G_GNUC_UNUSED size_t job, json_t *answer, const char *failure) {
  Attempt *attempt = context;
  const Survey *survey = attempt->survey;
  if (!answer && *survey->current < survey->count)
    case_give_up(&survey->cases[*survey->current], VERDICT_UNKNOWN, failure);
  else
    attempt->answer =
        answer ? answer : failure_of(arena_printf(survey->arena, "%s: %s", attempt->unit->name, failure));
  return true;
}

static bool has_open_case(const Survey *survey) {
  for (size_t i = 0; i < survey->count; i++)
    if (survey->cases[i].is_open) return true;
  return false;
}

json_t *survey_file(const Unit *unit, const LoopsOptions *options) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GError) error = NULL;
  g_autofree char *home = g_get_current_dir();
  Source *source = read_unit(arena, unit, &error);
  g_autoptr(Scratch) scratch = source ? scratch_new(&error) : NULL;
  if (!scratch) return failure_of(error->message);
  size_t *current = mmap(NULL, sizeof *current, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (current == MAP_FAILED) return failure_of(g_strerror(errno));
  g_autoptr(GPtrArray) companions = g_ptr_array_new();
  Survey survey = {.arena = arena,
                   .options = options,
                   .terms = terms,
                   .solver = solver,
                   .scratch = scratch,
                   .home = home,
                   .companions = companions,
                   .current = current};
  json_auto_t *results = json_array();
  open_cases(&survey, unit, loops_find(source, scratch), results);
  Attempt attempt = {&survey, source, unit, results, NULL};
  while (!attempt.answer && has_open_case(&survey)) {
    *current = survey.count;
    workers_run(
        &(Jobs){.count = 1, .parallel = 1, .context = &attempt, .work = attempt_all, .done = end_attempt});
  }
  munmap(current, sizeof *current);
  return attempt.answer ? attempt.answer : json_pack("{s:O, s:s}", "results", results, "patch", "");
}
