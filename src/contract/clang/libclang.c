#include "contract/clang/libclang.h"
#include "base/inputs.h"
#include "base/scratch.h"
#include <dlfcn.h>
#include <signal.h>

/* A loaded library belongs to the whole process. */
static void *library;
static GHashTable *functions;

/* Clang recovers from its own crashes, but not from the commonest, a stack that deep nesting overflows. For
 * that its handler needs a stack of its own, which only this thread has. */
static void survive_stack_overflow(void) {
  static char spare[64 << 10];
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
  struct sigaction action;
  sigaction(SIGSEGV, NULL, &action);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, NULL);
}

static bool load(GError **error) {
  if (library) return true;
  if (!(library = dlopen(LIBCLANG_PATH, RTLD_LAZY | RTLD_LOCAL)))
    return error_set(error, "reading C needs libclang, which comes with the Debian package clang: %s",
                     dlerror());
  functions = g_hash_table_new(NULL, NULL);
  g_setenv("LIBCLANG_NOTHREADS", "1", true);
  return true;
}

LibclangFunction libclang_function(const char *name) {
  union {
    void *address;
    LibclangFunction function;
  } symbol = {g_hash_table_lookup(functions, name)};
  if (symbol.address) return symbol.function;
  if (!(symbol.address = dlsym(library, name))) g_error("%s", dlerror());
  g_hash_table_insert(functions, (char *)name, symbol.address);
  return symbol.function;
}

static void dispose_unit(void *unit) { CLANG(disposeTranslationUnit)(unit); }

static void guard_inclusion(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED, unsigned depth G_GNUC_UNUSED,
                            CXClientData arena) {
  const char *path = libclang_string(arena, CLANG(getFileName)(file));
  if (!scratch_holds(path)) inputs_guard(path);
}

CXTranslationUnit libclang_parse(Arena *arena, const ClangInput *input, GError **error) {
  if (!load(error)) return NULL;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "-xc", "-resource-dir", LIBCLANG_RESOURCES, NULL);
  if (input->flags) g_strv_builder_addv(builder, (const char **)input->flags);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  CXIndex index = arena_adopt(arena, CLANG(createIndex)(false, false), CLANG(disposeIndex));
  const char *path = *input->path == '-' ? arena_printf(arena, "./%s", input->path) : input->path;
  survive_stack_overflow();
  CXTranslationUnit unit;
  const enum CXErrorCode code =
      CLANG(parseTranslationUnit2)(index, path, (const char *const *)flags, (int)g_strv_length(flags),
                                   input->replacements, input->replacement_count, input->options, &unit);
  if (code != CXError_Success) {
    error_at(error, (Place){.file = input->path}, "%s",
             code == CXError_Crashed
                 ? "clang ran out of stack or memory; its nesting or its macros are too much"
                 : "clang cannot parse it with these options");
    return NULL;
  }
  CLANG(getInclusions)(unit, guard_inclusion, arena);
  return arena_adopt(arena, unit, dispose_unit);
}

char *libclang_string(Arena *arena, CXString string) {
  const char *text = CLANG(getCString)(string);
  char *copy = arena_string(arena, text ? text : "");
  CLANG(disposeString)(string);
  return copy;
}

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData children) {
  g_array_append_val(children, child);
  return CXChildVisit_Continue;
}

GArray *libclang_children(CXCursor cursor) {
  GArray *children = g_array_new(false, false, sizeof(CXCursor));
  CLANG(visitChildren)(cursor, add_child, children);
  return children;
}
