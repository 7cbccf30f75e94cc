/* The functions that components stand for, with their binaries and contracts. */
#include "analysis/system/private.h"
#include "binary/image/debug_header.h"
#include "binary/linux/target.h"
#include <string.h>

const char *const *read_list(Arena *arena, const char *const *first, const Yaml *list,
                             const char *(*convert)(Arena *, const Yaml *), GError **error) {
  GPtrArray *items = arena_list(arena);
  for (; first && *first; first++) g_ptr_array_add(items, (char *)*first);
  for (size_t i = 0; i < yaml_size(list); i++) {
    if (!yaml_expect(yaml_value(list, i), YAML_TEXT, error)) return NULL;
    g_ptr_array_add(items, (char *)convert(arena, yaml_value(list, i)));
  }
  return (const char *const *)items->pdata;
}

const char *as_written(Arena *arena G_GNUC_UNUSED, const Yaml *text) { return text->text; }
static const char *as_definition(Arena *arena, const Yaml *text) {
  return arena_printf(arena, "-D%s", text->text);
}

static const char *path_under(Arena *arena, const Yaml *map, const char *key, const char *otherwise) {
  return yaml_get(map, key) ? path_in(arena, yaml_get(map, key)) : otherwise;
}

static bool read_options(Session *session, const Yaml *node, Unit *unit, GError **error) {
  Arena *arena = session->arena;
  SubjectOptions *options = &unit->options;
  *unit = (Unit){.binary = path_under(arena, node, "binary", NULL),
                 .header = path_under(arena, node, "contract", NULL),
                 .options = session->options->subject};
  options->sysroot = path_under(arena, node, "sysroot", options->sysroot);
  options->setup = path_under(arena, node, "setup", NULL);
  return (options->links = read_list(arena, NULL, yaml_get(node, "link"), path_in, error)) &&
         (options->devices = read_list(arena, NULL, yaml_get(node, "devices"), as_written, error)) &&
         (options->flags = read_list(arena, options->flags, yaml_get(node, "define"), as_definition, error));
}

static void add_words(GString *identity, const char *const *words, size_t most) {
  for (size_t i = 0; i < most && (most < SIZE_MAX || words[i]); i++)
    g_string_append_printf(identity, "%zu:%s", words[i] ? strlen(words[i]) + 1 : 0, words[i] ? words[i] : "");
  g_string_append_c(identity, ';');
}

/* `declared` is what says where the prototype comes from, if not from the header. */
static const char *unit_identity(Arena *arena, const Unit *unit, const char *declared) {
  const SubjectOptions *options = &unit->options;
  g_autoptr(GString) identity = g_string_new("");
  const char *const words[] = {unit->binary, unit->header, declared, options->sysroot, options->setup};
  add_words(identity, words, G_N_ELEMENTS(words));
  const char *const *const lists[] = {options->links, options->devices, options->flags};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) add_words(identity, lists[i], SIZE_MAX);
  return arena_printf(arena, "%s%u;%" G_GUINT64_FORMAT ";", identity->str, options->unwind,
                      options->max_bytes);
}

/* A new header may hide one that a cached result rests on, and leave that unchanged. */
static void identify_with_headers(Arena *arena, Unit *unit, ContractFile *file) {
  g_autoptr(GString) identity = g_string_new(unit->identity);
  add_words(identity, contract_file_paths(file), SIZE_MAX);
  unit->identity = arena_string(arena, identity->str);
}

static bool place_error(GError **error, const Yaml *node, GError *cause) {
  if (strchr(cause->message, '\n'))
    error_at(error, node->place, "in what this names:\n%s", cause->message);
  else
    yaml_error(error, node, "%s", cause->message);
  g_error_free(cause);
  return false;
}

/* The declaration that the architecture or the binary's DWARF gives, or NULL. */
static char *declaration_of(const Yaml *node, Image *image, const char *function) {
  const Yaml *prototype = yaml_get(node, "prototype");
  if (prototype)
    return g_strdup_printf("#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n%s;\n",
                           prototype->text);
  if (!image) return NULL;
  const DebugHeader header = debug_header(image, (const char *[]){function, NULL});
  g_autofree char *context = header.context, *prototypes = header.prototypes;
  return *prototypes ? g_strconcat(context, prototypes, NULL) : NULL;
}

static bool read_contracts(Session *session, Unit *unit, const Yaml *key, const Yaml *node,
                           const char *function, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  GError *cause = NULL;
  g_autoptr(Image) image = unit->binary ? image_open(unit->binary, &cause) : NULL;
  if (cause) return place_error(error, yaml_get(node, "binary"), cause);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)unit->options.flags);
  if (image)
    g_strv_builder_addv(
        builder, (const char **)target_of(image, target_sysroot(image->arch, unit->options.sysroot), arena)
                     .compiler_flags);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  const ContractOptions options = {(const char *const *)flags,
                                   image ? image->arch->word_size * CHAR_BIT : sizeof(void *) * CHAR_BIT};
  unit->pointer_width = options.pointer_width;
  g_autoptr(ContractFile) setup =
      image && unit->options.setup ? contract_file_read(unit->options.setup, session->terms, &options, NULL)
                                   : NULL;
  if (setup) identify_with_headers(session->arena, unit, setup);
  g_autofree char *declaration = unit->header ? NULL : declaration_of(node, image, function);
  if (!unit->header && !declaration)
    return yaml_error(error, key, "nothing declares %s: give %s a `contract` or a `prototype`", function,
                      key->text);
  unit->file = unit->header
                   ? contract_file_read(unit->header, session->terms, &options, &cause)
                   : contract_file_from_text("prototype", declaration, session->terms, &options, &cause);
  if (unit->file) identify_with_headers(session->arena, unit, unit->file);
  if (unit->file) return arena_adopt(session->arena, unit->file, (GDestroyNotify)contract_file_free);
  const Yaml *origin = yaml_get(node, unit->header ? "contract" : "prototype");
  return place_error(error, origin ? origin : key, cause);
}

static Unit *read_unit(Session *session, const Yaml *key, const Yaml *node, const char *function,
                       GError **error) {
  Unit read;
  if (!read_options(session, node, &read, error)) return NULL;
  const char *prototype = yaml_text(node, "prototype");
  if (read.header && prototype) {
    yaml_error(error, yaml_get(node, "prototype"), "give a `contract` or a `prototype`, not both");
    return NULL;
  }
  const char *written = read.identity =
      unit_identity(session->arena, &read, prototype || read.header ? prototype : function);
  Unit *unit = g_hash_table_lookup(session->units, written);
  if (unit || !read_contracts(session, &read, key, node, function, error)) return unit;
  g_hash_table_insert(session->units, (char *)written, unit = arena_copy(session->arena, &read, sizeof read));
  return unit;
}

/* Each clause stands at its own line, and as near its column as its keyword allows, so that it is placed in
 * the architecture. */
static const char *added_clauses(Arena *arena, const Yaml *node, GError **error) {
  g_autoptr(GString) text = g_string_new("");
  unsigned line = 1;
  for (size_t i = 0; i < yaml_size(node); i++) {
    const char *keyword = yaml_key(node, i)->text;
    for (size_t j = 0; (g_str_equal(keyword, "requires") || g_str_equal(keyword, "ensures")) &&
                       j < yaml_size(yaml_value(node, i));
         j++) {
      const Yaml *clause = yaml_value(yaml_value(node, i), j);
      if (!yaml_expect(clause, YAML_TEXT, error)) return NULL;
      const int width = line < clause->place.line ? (int)yaml_snippet(clause).place.column - 2 : 0;
      for (; line < clause->place.line; line++) g_string_append_c(text, '\n');
      g_string_append_printf(text, "%*s %s; ", width, keyword,
                             g_strdelimit(arena_string(arena, clause->text), "\n", ' '));
    }
  }
  return arena_string(arena, text->str);
}

/* Takes the one that is equal, if there already is one. */
static Part *intern(Session *session, Part part) {
  g_autoptr(GString) identity = g_string_new(part.unit->identity);
  const char *const words[] = {part.function, part.clauses, *part.clauses ? part.node->place.file : NULL,
                               part.adaptor ? part.adaptor->text : NULL, part.given};
  add_words(identity, words, G_N_ELEMENTS(words));
  Part *known = g_hash_table_lookup(session->parts, identity->str);
  if (known) return known;
  part.identity = arena_string(session->arena, identity->str);
  g_hash_table_insert(session->parts, (char *)part.identity,
                      known = arena_copy(session->arena, &part, sizeof part));
  return known;
}

static const char *c_name(Arena *arena, const char *selector) {
  return arena_printf(arena, "%.*s", (int)strcspn(selector, "@"), selector);
}

static Term lower_adaptor(const Part *part, ContractFile *file, const char *name, GError **error) {
  const Contract *prototype = contract_file_lower_only(file, name, "", "", error);
  const Type *type = prototype->type->target;
  return snippet_value(file, prototype, yaml_snippet(part->adaptor), &type, error);
}

Part *read_part(Session *session, const Yaml *key, const Yaml *node, GError **error) {
  const Yaml *named = yaml_get(node, "function") ? yaml_get(node, "function") : key;
  const char *name = c_name(session->arena, named->text);
  Part part = {.function = named->text, .node = node, .adaptor = yaml_get(node, "adaptor")};
  if (!(part.unit = read_unit(session, key, node, name, error)) ||
      !(part.clauses = added_clauses(session->arena, node, error)))
    return NULL;
  ContractFile *file = part.unit->file;
  GError *cause = NULL;
  if (!contract_file_lower_only(file, name, "", "", &cause)) {
    place_error(error, named, cause);
    return NULL;
  }
  const Contract *contract = contract_file_lower_with(file, name, part.clauses, node->place.file, error);
  if (!contract || (part.adaptor && !lower_adaptor(&part, file, name, error).id)) return NULL;
  part.is_discovered = part.unit->binary && !part.adaptor && !contract->unsupported &&
                       !contract->requires_count && !contract->ensures_count && !contract->assigns_count;
  /* The checker takes a _Bool argument to be 0 or 1, so a _Bool result must be shown to be. */
  if (contract->type->target->kind == TYPE_BOOL && !part.is_discovered) {
    part.clauses = arena_printf(session->arena, "%s ensures \\result <= 1;", part.clauses);
    contract = contract_file_lower_with(file, name, part.clauses, node->place.file, error);
  }
  part.contract = contract;
  return intern(session, part);
}

Part *part_in_context(Session *session, const Part *part, const char *given) {
  Part placed = *part;
  placed.given = given;
  return intern(session, placed);
}

Subject *unit_open(const Session *session, const Unit *unit, GError **error) {
  Subject *subject =
      subject_open(unit->binary, unit->header, session->terms, session->solver, &unit->options, error);
  if (subject && !unit->header) subject->contracts = unit->file;
  return subject;
}

bool part_function(const Part *part, Subject *subject, const char *clauses, Function *function, Term *adapted,
                   GError **error) {
  if (!subject_function(subject, part->function, function, error)) return false;
  const char *name = function->contract->function;
  function->contract = contract_file_lower_with(
      subject->contracts, name, clauses, part->is_discovered ? "discovered" : part->node->place.file, error);
  *adapted =
      function->contract && part->adaptor ? lower_adaptor(part, subject->contracts, name, error) : NO_TERM;
  return function->contract && (adapted->id || !part->adaptor);
}

bool part_load(Session *session, const Part *part, Function *function, Term *adapted) {
  Unit *unit = part->unit;
  if (!unit->subject)
    unit->subject = arena_adopt(session->arena, unit_open(session, unit, NULL), (GDestroyNotify)subject_free);
  const char *discovered = result_string(part->result, "discovered");
  return unit->subject &&
         part_function(part, unit->subject, discovered ? discovered : part->clauses, function, adapted, NULL);
}
