/* Reads a C header through clang, and gives each annotation to the declaration that follows it. */
#include "base/file.h"
#include "contract/header/private.h"
#include <string.h>

static const char *const FLAGS[] = {"-std=gnu11", "-fno-builtin",        "-ferror-limit=0",
                                    "-w",         "-fno-spell-checking", NULL};

/* One run of clang. */
typedef struct {
  Header *header;
  Arena *scratch;
  CXTranslationUnit unit;
  GHashTable *sources; /* CXFile to Source, or to NULL */
  GArray *cursors;
  GPtrArray *order;       /* the annotations, as the preprocessor met them */
  GHashTable *prototypes; /* by Extent, so that the annotations of one declaration share theirs */
} Pass;

typedef struct {
  CXCursor cursor;
  unsigned name, start, end;
} Extent;

typedef struct {
  Source *source; /* NULL in a header without annotations */
  unsigned offset;
  Place place;
} Location;

/* `ending` is added to the file itself. */
static bool run_clang(Pass *pass, const char *ending, GError **error) {
  const GPtrArray *sources = pass->header->sources;
  struct CXUnsavedFile *replacements = ARENA_NEW(pass->scratch, struct CXUnsavedFile, sources->len);
  for (size_t i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    const char *text = i ? source->rewritten : arena_printf(pass->scratch, "%s%s", source->rewritten, ending);
    replacements[i] = (struct CXUnsavedFile){source->path, text, strlen(text)};
  }
  const ClangInput input = {replacements->Filename, (const char *const *)pass->header->flags, replacements,
                            sources->len, CXTranslationUnit_DetailedPreprocessingRecord};
  pass->sources = arena_pointer_table(pass->scratch);
  return (pass->unit = libclang_parse(pass->scratch, &input, error));
}

static Source *source_of(Pass *pass, CXFile file) {
  Source *found = NULL;
  if (g_hash_table_lookup_extended(pass->sources, file, NULL, (void **)&found)) return found;
  for (size_t i = 0; i < pass->header->sources->len && !found; i++) {
    Source *source = pass->header->sources->pdata[i];
    if (CLANG(File_isEqual)(file, CLANG(getFile)(pass->unit, source->path))) found = source;
  }
  g_hash_table_insert(pass->sources, file, found);
  return found;
}

static Location locate(Pass *pass, CXSourceLocation where) {
  Location location;
  CXFile file;
  CLANG(getExpansionLocation)(where, &file, &location.place.line, &location.place.column, &location.offset);
  location.source = file ? source_of(pass, file) : NULL;
  if (!location.source) {
    location.place.file = file ? libclang_string(pass->header->arena, CLANG(getFileName)(file)) : NULL;
    return location;
  }
  location.offset = source_offset(location.source, location.offset, &location.place.line);
  location.place.file = location.source->path;
  location.place.column = source_column(location.source, location.offset);
  return location;
}

static void add_inclusion(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED, unsigned depth,
                          CXClientData context) {
  Pass *pass = context;
  Header *header = pass->header;
  char *path = libclang_string(header->arena, CLANG(getFileName)(file));
  if (!depth || source_of(pass, file) || g_hash_table_contains(header->declarations->sources, path)) return;
  char *text = file_read_text(path, NULL);
  if (!text) return;
  g_hash_table_insert(header->declarations->sources, path, arena_adopt(header->arena, text, g_free));
  g_ptr_array_add(header->declarations->paths, path);
  Source *source = strchr(text, '@') ? source_new(header->arena, path, text, header->annotations) : NULL;
  if (!source || !source->annotations->len) return;
  g_ptr_array_add(header->sources, source);
  g_hash_table_insert(pass->sources, file, source);
}

static void find_extents(Pass *pass) {
  for (size_t i = 0; i < pass->header->sources->len; i++)
    ((Source *)pass->header->sources->pdata[i])->extents = arena_array(pass->scratch, sizeof(Extent));
  for (size_t i = 0; i < pass->cursors->len; i++) {
    const CXCursor cursor = g_array_index(pass->cursors, CXCursor, i);
    if (!CLANG(isDeclaration)(cursor.kind)) continue;
    const Location name = locate(pass, CLANG(getCursorLocation)(cursor));
    if (!name.source) continue;
    const CXSourceRange range = CLANG(getCursorExtent)(cursor);
    const Extent extent = {cursor, name.offset, locate(pass, CLANG(getRangeStart)(range)).offset,
                           locate(pass, CLANG(getRangeEnd)(range)).offset};
    g_array_append_val(name.source->extents, extent);
  }
}

static bool takes_contract(const Extent *extent) {
  return extent->cursor.kind == CXCursor_FunctionDecl || extent->cursor.kind == CXCursor_TypedefDecl;
}

/* The first declaration that ends after the offset, or NULL. A tag within it, as its result's, is passed
 * over. */
static const Extent *extent_after(const Source *source, unsigned offset) {
  const Extent *low = (const Extent *)source->extents->data, *const end = low + source->extents->len,
               *high = end;
  while (low < high) {
    const Extent *middle = low + (high - low) / 2;
    if (middle->end <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  while (low + 1 < end && !takes_contract(low) && offset <= low->start && low[1].start <= low->start) low++;
  return low < end ? low : NULL;
}

static bool is_within(const Extent *extent, const Annotation *annotation) {
  return annotation->offset > (extent->cursor.kind == CXCursor_FunctionDecl ? extent->name : extent->start);
}

/* Inline functions often hold assembly or intrinsics that only the vendor's compiler knows. */
static bool is_in_function_body(Location location) {
  const Extent *extent = location.source ? extent_after(location.source, location.offset) : NULL;
  return extent && extent->cursor.kind == CXCursor_FunctionDecl && extent->name < location.offset &&
         CLANG(isCursorDefinition)(extent->cursor) && !CLANG(isInvalidDeclaration)(extent->cursor);
}

static void free_string(void *string) { g_string_free(string, true); }

static void add_report(Pass *pass, Report report) {
  Annotation *annotation = pass->header->annotations->pdata[report.number];
  annotation->inclusions += !report.continues;
  if (!annotation->reported) {
    annotation->reported = arena_adopt(pass->header->arena, g_string_new(""), free_string);
    g_ptr_array_add(pass->order, annotation);
  }
  if (annotation->inclusions == 1) g_string_append_printf(annotation->reported, " %s", report.text);
}

static bool read_diagnostic(Pass *pass, CXDiagnostic diagnostic, GError **error) {
  Header *header = pass->header;
  if (CLANG(getDiagnosticSeverity)(diagnostic) < CXDiagnostic_Error) return true;
  const char *message = libclang_string(pass->scratch, CLANG(getDiagnosticSpelling)(diagnostic));
  const Report report = pragma_read(pass->scratch, message);
  if (report.text && report.number < header->annotations->len) {
    add_report(pass, report);
    return true;
  }
  Location location = locate(pass, CLANG(getDiagnosticLocation)(diagnostic));
  if (CLANG(getDiagnosticSeverity)(diagnostic) == CXDiagnostic_Error && is_in_function_body(location))
    return true;
  if (!location.place.file) location.place = (Place){.file = header->declarations->paths->pdata[0]};
  return declarations_error(header->declarations, error, location.place, message);
}

static bool read_diagnostics(Pass *pass, GError **error) {
  CXDiagnosticSet diagnostics = CLANG(getDiagnosticSetFromTU)(pass->unit);
  for (unsigned i = 0; i < CLANG(getNumDiagnosticsInSet)(diagnostics); i++)
    if (!read_diagnostic(pass, CLANG(getDiagnosticInSet)(diagnostics, i), error)) return false;
  for (size_t i = 0; i < pass->order->len; i++) {
    Annotation *annotation = pass->order->pdata[i];
    annotation->expanded = annotation->is_copied ? acsl_unmark(pass->header->arena, annotation->reported->str,
                                                               annotation->written)
                                                 : annotation->written;
  }
  return true;
}

/* Types name the typedefs that have contracts, so these must be known before any type is read. */
static void declare_callbacks(Pass *pass) {
  Declarations *declarations = pass->header->declarations;
  for (size_t i = 0; i < pass->order->len; i++) {
    const Annotation *annotation = pass->order->pdata[i];
    const Extent *extent = extent_after(annotation->source, annotation->offset);
    if (!extent || extent->cursor.kind != CXCursor_TypedefDecl || annotation->is_in_directive ||
        is_within(extent, annotation) || !acsl_opens_clause(annotation->expanded->text))
      continue;
    char *name = libclang_string(declarations->arena, CLANG(getCursorSpelling)(extent->cursor));
    g_hash_table_insert(
        declarations->callbacks, name,
        function_new(declarations, name, locate(pass, CLANG(getCursorLocation)(extent->cursor)).place));
  }
}

static void declare_names(Pass *pass, TypeReader *reader) {
  Declarations *declarations = pass->header->declarations;
  for (size_t i = 0; i < pass->cursors->len; i++) {
    const CXCursor cursor = g_array_index(pass->cursors, CXCursor, i);
    const Location location =
        cursor.kind == CXCursor_FunctionDecl ? locate(pass, CLANG(getCursorLocation)(cursor)) : (Location){0};
    declare_cursor(declarations, reader, cursor, location.place,
                   location.source == pass->header->sources->pdata[0]);
  }
  declarations->is_char_signed = !g_hash_table_contains(declarations->macros, "__CHAR_UNSIGNED__");
}

/* UINT_MAX unless it defines a function. */
static unsigned body_start(Pass *pass, const Extent *extent) {
  if (extent->cursor.kind != CXCursor_FunctionDecl) return UINT_MAX;
  g_autoptr(GArray) children = libclang_children(extent->cursor);
  const CXCursor *last = children->len ? &g_array_index(children, CXCursor, children->len - 1) : NULL;
  return last && last->kind == CXCursor_CompoundStmt ? locate(pass, CLANG(getCursorLocation)(*last)).offset
                                                     : UINT_MAX;
}

/* A misplaced contract in the user's own file is a mistake. Others, such as a ghost field or what a vendor
 * wrote, are listed with every result. */
static bool report_misplaced(const Header *header, const Annotation *annotation, const char *within,
                             GError **error) {
  const Token *first = annotation->written;
  if (annotation->source == header->sources->pdata[0] && acsl_opens_clause(first->text))
    return declarations_error(header->declarations, error, first->place,
                              arena_printf(header->arena,
                                           "a contract inside %s has no effect; put it just before a "
                                           "function, or the typedef of a function pointer",
                                           within));
  g_ptr_array_add(header->declarations->not_checked,
                  arena_printf(header->arena, "the annotation inside %s at %s:%u", within, first->place.file,
                               first->place.line));
  return true;
}

static const Type *prototype_of(Pass *pass, TypeReader *reader, const Extent *extent) {
  if (!g_hash_table_contains(pass->prototypes, extent))
    g_hash_table_insert(pass->prototypes, (Extent *)extent, (Type *)read_prototype(reader, extent->cursor));
  return g_hash_table_lookup(pass->prototypes, extent);
}

static bool attach(Pass *pass, TypeReader *reader, const Annotation *annotation, GError **error) {
  Declarations *declarations = pass->header->declarations;
  const Extent *extent = extent_after(annotation->source, annotation->offset);
  const bool is_inside = extent && is_within(extent, annotation);
  if (is_inside && annotation->offset >= body_start(pass, extent)) return true;
  if (is_inside || annotation->is_in_directive)
    return report_misplaced(pass->header, annotation,
                            annotation->is_in_directive ? "a directive" : "a declaration", error);
  Function *function = NULL;
  if (extent && takes_contract(extent))
    function = g_hash_table_lookup(extent->cursor.kind == CXCursor_FunctionDecl ? declarations->functions
                                                                                : declarations->callbacks,
                                   libclang_string(pass->scratch, CLANG(getCursorSpelling)(extent->cursor)));
  const Type *prototype = function ? prototype_of(pass, reader, extent) : NULL;
  if (!prototype) return acsl_parse(declarations, annotation->expanded, NULL, NULL, error);
  const size_t earlier = function->clauses->len;
  if (!acsl_parse(declarations, annotation->expanded, prototype, function->clauses, error)) return false;
  if (function->clauses->len > earlier && (!function->type || prototype->count >= function->type->count))
    function->type = prototype;
  return true;
}

/* Clang passes over GCC's attribute and pragma in silence, and would read such members in the wrong order. */
static bool check_byte_order(const Declarations *declarations, GError **error) {
  g_autoptr(GRegex) reversal =
      g_regex_new("scalar_storage_order(__)?[\\s(\"]+big-endian", G_REGEX_RAW, 0, NULL);
  for (size_t i = 0; i < declarations->paths->len; i++) {
    const Place top = {declarations->paths->pdata[i], 1, 1};
    const char *text = g_hash_table_lookup(declarations->sources, top.file);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (g_regex_match(reversal, text, 0, &match) && g_match_info_fetch_pos(match, 0, &start, NULL))
      return declarations_error(declarations, error, place_after(top, text, (size_t)start),
                                "structs in big-endian order are not supported");
  }
  return true;
}

Header *header_read(Declarations *declarations, const char *path, const char *text, const char *const *flags,
                    GError **error) {
  Arena *arena = declarations->arena;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)FLAGS);
  g_strv_builder_addv(builder, (const char **)PRAGMA_FLAGS);
  if (flags) g_strv_builder_addv(builder, (const char **)flags);
  Header *header = ARENA_NEW(arena, Header, 1);
  *header = (Header){declarations,
                     arena,
                     arena_adopt(arena, g_strv_builder_end(builder), (GDestroyNotify)g_strfreev),
                     arena_list(arena),
                     arena_list(arena),
                     arena_table(arena)};
  g_ptr_array_add(header->sources, source_new(arena, path, text, header->annotations));

  g_autoptr(Arena) scratch = arena_new();
  Pass pass = {.header = header,
               .scratch = scratch,
               .order = arena_list(scratch),
               .prototypes = arena_pointer_table(scratch)};
  if (!run_clang(&pass, "", error)) return NULL;
  CLANG(getInclusions)(pass.unit, add_inclusion, &pass);
  if (header->sources->len > 1 && !run_clang(&pass, "", error)) return NULL;
  pass.cursors = arena_adopt(scratch, libclang_children(CLANG(getTranslationUnitCursor)(pass.unit)),
                             (GDestroyNotify)g_array_unref);
  find_extents(&pass);
  if (!read_diagnostics(&pass, error) || !check_byte_order(declarations, error)) return NULL;

  TypeReader *reader = type_reader_new(scratch, declarations);
  declare_callbacks(&pass);
  declare_names(&pass, reader);
  for (size_t i = 0; i < pass.order->len; i++)
    if (!attach(&pass, reader, pass.order->pdata[i], error)) return NULL;
  return header;
}

const char *header_preprocess(Header *header, const char *text, Place place, GError **error) {
  g_autoptr(Arena) scratch = arena_new();
  g_autofree char *pragma = pragma_write(header->annotations->len, text);
  Pass pass = {.header = header, .scratch = scratch};
  if (!run_clang(&pass, arena_printf(scratch, "\n\n%s\n", pragma), error)) return NULL;
  CXDiagnosticSet diagnostics = CLANG(getDiagnosticSetFromTU)(pass.unit);
  const unsigned count = CLANG(getNumDiagnosticsInSet)(diagnostics);
  const char *message =
      count ? libclang_string(scratch,
                              CLANG(getDiagnosticSpelling)(CLANG(getDiagnosticInSet)(diagnostics, count - 1)))
            : "";
  const Report report = pragma_read(header->arena, message);
  if (report.text && !report.continues && report.number == header->annotations->len) return report.text;
  error_at(error, place, "its macros cannot be expanded: %s", message);
  return NULL;
}
