#include "analysis/explore/models/models_private.h"

struct Library {
  const Program *program;
  Executor *executor;
  Fence *fence;
  GHashTable *models; /* from addresses */
  Tracer *tracer;
  GArray *calls; /* those of a traced run that have not returned, outermost first */
  bool are_summaries_hooked;

  /* NULL where functions have names. */
  GHashTable *callees, *examined;
  Executor *examiner;
};

/* The first definition, as the loader would choose it. 0 if there is none, or its resolver fails. */
static uint64_t find_function(Program *program, const char *name) {
  for (guint i = 0; i < program->modules->len; i++) {
    const Module *module = program->modules->pdata[i];
    const ImageSymbol *symbol = image_find(module->image, name, NULL);
    if (!symbol || !symbol->is_global) continue;
    uint64_t address = module->bias + symbol->value;
    /* A program's own function of that name may mean anything. */
    const bool in_c_library = image_find(module->image, "__libc_start_main", NULL);
    return in_c_library && (symbol->kind != SYMBOL_IFUNC || program_resolve(program, &address)) ? address : 0;
  }
  return 0;
}

Library *library_new(Program *program, Fence *fence) {
  Library *library = g_new(Library, 1);
  *library = (Library){program, program->executor, fence, g_hash_table_new(NULL, NULL),
                       .calls = g_array_new(false, false, sizeof(LibraryCall))};
  for (const LibraryModel *model = library_models; model < library_models + library_model_count; model++) {
    g_auto(GStrv) names = g_strsplit(model->names, " ", -1);
    for (char **name = names; *name; name++) {
      const uint64_t address = find_function(program, *name);
      if (!address || g_hash_table_contains(library->models, GSIZE_TO_POINTER(address))) continue;
      g_hash_table_insert(library->models, GSIZE_TO_POINTER(address), (void *)model);
      if (model->replace) executor_hook(library->executor, address);
    }
  }
  if (g_hash_table_size(library->models)) return library;
  library->callees = g_hash_table_new(NULL, NULL);
  library->examined = g_hash_table_new(NULL, NULL);
  library->examiner = executor_new(program->machine->arch);
  return library;
}

void library_free(Library *library) {
  if (!library) return;
  g_hash_table_unref(library->models);
  g_array_unref(library->calls);
  g_clear_pointer(&library->callees, g_hash_table_unref);
  g_clear_pointer(&library->examined, g_hash_table_unref);
  executor_free(library->examiner);
  g_free(library);
}

static LibraryCall *innermost(const Library *library) {
  return library->calls->len ? &g_array_index(library->calls, LibraryCall, library->calls->len - 1) : NULL;
}

static void drop_call(Library *library) {
  const uint64_t site = innermost(library)->site;
  g_array_set_size(library->calls, library->calls->len - 1);
  if (!g_hash_table_contains(library->models, GSIZE_TO_POINTER(site)))
    executor_unhook(library->executor, site);
  if (innermost(library)) executor_hook(library->executor, innermost(library)->site);
}

static const LibraryModel *model_named(const char *name) {
  for (const LibraryModel *model = library_models; model < library_models + library_model_count; model++) {
    g_auto(GStrv) names = g_strsplit(model->names, " ", -1);
    if (g_strv_contains((const char *const *)names, name)) return model;
  }
  return NULL;
}

bool library_recognise(Library *library) {
  if (!library->callees) return false;
  const guint before = g_hash_table_size(library->models);
  GHashTableIter callees;
  g_hash_table_iter_init(&callees, library->callees);
  for (void *address; g_hash_table_iter_next(&callees, &address, NULL); g_hash_table_iter_remove(&callees)) {
    const char *name =
        g_hash_table_add(library->examined, address)
            ? recognise_function(library->program, library->examiner, GPOINTER_TO_SIZE(address))
            : NULL;
    if (name) g_hash_table_insert(library->models, address, (void *)model_named(name));
    if (name && library->are_summaries_hooked) executor_hook(library->executor, GPOINTER_TO_SIZE(address));
  }
  return g_hash_table_size(library->models) > before;
}

void library_begin_run(Library *library, Tracer *tracer, bool is_wary) {
  while (innermost(library)) drop_call(library);
  const bool summarises = tracer && !(is_wary && library->callees);
  if (summarises != library->are_summaries_hooked) {
    GHashTableIter models;
    g_hash_table_iter_init(&models, library->models);
    for (void *address, *model; g_hash_table_iter_next(&models, &address, &model);)
      if (!((const LibraryModel *)model)->replace)
        (summarises ? executor_hook : executor_unhook)(library->executor, GPOINTER_TO_SIZE(address));
  }
  library->are_summaries_hooked = summarises;
  library->tracer = tracer;
  if (tracer) tracer->callees = library->callees;
}

static LibraryCall begin_call(const Library *library, Machine *machine, const LibraryModel *model) {
  LibraryCall call = {.model = model,
                      .machine = machine,
                      .tracer = library->tracer,
                      .fence = library->fence,
                      .stack = machine->words[machine->arch->stack_pointer]};
  for (size_t i = 0; i < (model->replace ? 2 : MACHINE_ARGUMENTS); i++)
    call.arguments[i] = machine_argument(machine, i);
  if (machine->arch->link == NO_SLOT)
    memory_read(machine->memory, call.stack, &call.site, sizeof call.site);
  else
    call.site = machine->words[machine->arch->link];
  return call;
}

/* What the real function leaves in scratch registers depends on the input in ways that nobody may rely on. */
static void forget_scratch(Machine *machine) {
  const Arch *arch = machine->arch;
  for (size_t i = 0; i < arch->register_count; i++)
    if (arch->registers[i].role == REGISTER_SCRATCH) machine->symbols[arch->registers[i].slot] = NO_TERM;
}

static void finish_call(Library *library, Machine *machine) {
  LibraryCall call = *innermost(library);
  drop_call(library);
  forget_scratch(machine);
  library->tracer->is_muted = innermost(library);
  library->tracer->observer.every_access &= library->tracer->is_muted;
  if (innermost(library) || !call.model->summarise) return;
  call.result = machine_result(machine);
  call.model->summarise(&call);
  if (!value_is_symbolic(call.result)) return;
  const Value stack = machine_get(machine, machine->arch->stack_pointer);
  machine_return(machine, call.result);
  machine_set(machine, machine->arch->stack_pointer, stack);
  machine->pc = call.site;
}

static void watch_call(Library *library, const LibraryCall *call) {
  const LibraryCall *outer = innermost(library);
  const bool is_tail_call = outer && outer->site == call->site && outer->stack == call->stack;
  if (is_tail_call) return;
  if (!outer) {
    library->tracer->first_seen = SIZE_MAX;
    library->tracer->observer.every_access = call_has(call, FROM_STREAM);
  }
  library->tracer->is_muted = true;
  g_array_append_vals(library->calls, call, 1);
  executor_hook(library->executor, call->site);
}

Service library_serve(Library *library, Machine *machine, const char **misuse) {
  const LibraryCall *open = innermost(library);
  if (open && open->site == machine->pc && machine->words[machine->arch->stack_pointer] >= open->stack) {
    finish_call(library, machine);
    return SERVICE_DONE;
  }
  const LibraryModel *model = g_hash_table_lookup(library->models, GSIZE_TO_POINTER(machine->pc));
  if (!model) return SERVICE_PASS;
  LibraryCall call = begin_call(library, machine, model);
  if (!model->replace) watch_call(library, &call);
  if (!model->replace || !model->replace(&call)) return SERVICE_PASS;
  *misuse = call.misuse;
  if (call.misuse || call.lacks_room) return call.misuse ? SERVICE_MISUSE : SERVICE_NO_ROOM;
  machine_return(machine, call.result);
  return SERVICE_DONE;
}
