/* A program for the vendor, which shows one violation. */
#include "analysis/check/harness/private.h"

static const char headers[] =
    "#include <errno.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n";

static const char page_allocator[] =
    "#include <sys/mman.h>\n\n"
    "enum { UNTOUCHED = 0xa5, GUARD = 1 << 16 };\n\n"
    "/* Between pages that cannot be accessed. */\n"
    "static unsigned char *pages(size_t size) {\n"
    "  unsigned char *all = mmap(NULL, size + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "  mprotect(all + GUARD, size, PROT_READ | PROT_WRITE);\n"
    "  return memset(all + GUARD, UNTOUCHED, size);\n"
    "}\n";

static const char stack_soiler[] = "static __attribute__((noinline)) void soil_stack(unsigned char byte) {\n"
                                   "  volatile unsigned char stack[4096];\n"
                                   "  for (size_t i = 0; i < sizeof stack; i++) stack[i] = byte;\n"
                                   "}\n";

/* These write the call, and return an expression that is true if the failure showed. */

static const char *watch_byte(const Scene *scene, const char *address, unsigned size) {
  GString *body = scene->source->body;
  g_string_append_printf(body, "  unsigned char before[%u];\n  memcpy(before, %s, sizeof before);\n  %s;\n",
                         size, address, scene->call);
  return arena_printf(scene->source->arena, "memcmp(before, %s, sizeof before)", address);
}

static const char *vary_stack(const Scene *scene) {
  Source *source = scene->source;
  const Type *type = source->call->function.contract->type->target;
  g_string_append(source->declarations, stack_soiler);
  g_string_append_printf(source->body,
                         "  %s; /* The first call also binds the symbol, which writes to the stack. */\n",
                         scene->call);
  g_string_append_printf(source->body, "  soil_stack(0);\n  %s = %s;\n",
                         source_declare(source, type, "first"), scene->call);
  g_string_append_printf(source->body, "  soil_stack(0xff);\n  %s = %s;\n",
                         source_declare(source, type, "second"), scene->call);
  return "memcmp(&first, &second, sizeof first)";
}

static bool can_link_to(const Process *process, const Symbol *variable) {
  uint64_t own_address;
  Image *image = process_image_at(process, variable->address, &own_address);
  const ImageSymbol *symbol = image ? image_find(image, variable->name, NULL) : NULL;
  return g_str_equal(variable->name, "errno") || (symbol && symbol->is_global);
}

static const char *show_failure(const Scene *scene, const Failure *failure, const json_t *witness) {
  const Call *call = scene->source->call;
  if (failure->kind == FAILURE_ENSURES)
    return !g_strcmp0(result_string(witness, "depends_on"), "uninitialised stack memory") &&
                   failure->fate->result.id
               ? vary_stack(scene)
               : scene_run(scene);
  const Term written =
      failure->touch ? failure->touch->address
      : failure->fate && g_str_has_prefix(failure->fate->what ? failure->fate->what : "", "writes")
          ? failure->fate->address
          : NO_TERM;
  const uint64_t address = written.id ? model_word(scene->model, written) : 0;
  const char *place = written.id && scene_address(scene, address + 1) ? scene_address(scene, address) : NULL;
  Symbol symbol;
  if (!place && written.id && process_symbol_at(call->subject->process, address, &symbol) &&
      !symbol.is_function && can_link_to(call->subject->process, &symbol))
    place = arena_printf(scene->source->arena, "%s + %" G_GUINT64_FORMAT,
                         source_variable(scene->source, symbol.name), address - symbol.address);
  const bool is_in_buffer =
      failure->touch &&
      extents_find(scene->buffers, address + model_word(scene->model, failure->touch->size) - 1);
  if (place)
    return watch_byte(scene, place, is_in_buffer ? model_word(scene->model, failure->touch->size) : 1);
  g_string_append_printf(scene->source->body, "  %s;\n", scene->call);
  return NULL;
}

static char *introduction(const Call *call, const json_t *finding, const char *outcome) {
  const json_t *clause = json_object_get(finding, "clause"), *witness = json_object_get(finding, "witness");
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "%s in %s breaks its contract:\n  %s", call->function.name,
                         call->subject->name, result_string(finding, "message"));
  if (clause)
    g_string_append_printf(text, "\n  %s %s;", result_string(clause, "kind"), result_string(clause, "text"));
  g_string_append_printf(text, "\n\nCompile this file%s, link it with %s, and run it.\n%s",
                         call->subject->setup ? " and the set-up file" : "", call->subject->name, outcome);
  const json_t *accesses = json_object_get(witness, "devices");
  if (accesses) g_string_append(text, "\n\nThe devices must answer like this:");
  for (size_t i = 0; i < json_array_size(accesses); i++) {
    const json_t *access = json_array_get(accesses, i);
    g_string_append_printf(text, "\n  %s %s at %s", result_string(access, "access"),
                           result_string(access, "value"), result_string(access, "address"));
  }
  return g_string_free(text, false);
}

char *harness_reproducer(const Call *call, const Model *model, const Exploration *replay,
                         const Failure *failure, const json_t *finding) {
  Source source = source_begin(call);
  const bool is_hosted = !call->start->machine->arch->microcontroller;
  g_string_append(source.body, "int main(void) {\n");
  const Scene scene = scene_prepare(&source, model, replay, is_hosted);
  const char *shown = show_failure(&scene, failure, json_object_get(finding, "witness"));
  if (shown)
    g_string_append_printf(source.body, "  if (%s) {\n    puts(%s);\n    return 1;\n  }\n", shown,
                           source_literal(&source, result_string(finding, "message")));
  const bool is_hidden = !shown && failure->kind == FAILURE_ASSIGNS;
  g_string_append_printf(source.body, "  puts(\"%s\");\n  return 0;\n}\n",
                         is_hidden ? "The call is made. Only a debugger can watch the write."
                                   : "The failure did not show.");
  g_autofree char *comment = introduction(
      call, finding,
      shown ? "It crashes, or exits with status 1, if it sees the failure."
      : is_hidden
          ? "The write is to a place that has no public name, so it takes a debugger's watchpoint to see it."
          : "The call should crash or hang. A misuse of the heap may show only under Valgrind.");
  g_autofree char *preamble = g_strconcat(is_hosted ? "#define _DEFAULT_SOURCE\n" : "", headers,
                                          strstr(source.body->str, " = pages(") ? page_allocator : "", NULL);
  return source_finish(&source, comment, preamble);
}
