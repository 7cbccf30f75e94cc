/* From YAML to systems and their components. */
#include "analysis/system/private.h"
#include "base/file.h"
#include <string.h>

enum { TEXT = 1 << YAML_TEXT, LIST = 1 << YAML_LIST, MAP = 1 << YAML_MAP, DEPTH_LIMIT = 200 };

static const YamlKey SYSTEM_KEYS[] = {{"system", TEXT},      {"include", LIST},   {"inputs", MAP},
                                      {"assumptions", LIST}, {"components", MAP}, {"outputs", MAP},
                                      {"guarantees", LIST},  {"protocols", MAP},  {NULL, 0}};
static const YamlKey FUNCTION_KEYS[] = {{"binary", TEXT},    {"contract", TEXT}, {"function", TEXT},
                                        {"prototype", TEXT}, {"with", MAP},      {"requires", LIST},
                                        {"ensures", LIST},   {"adaptor", TEXT},  {"sysroot", TEXT},
                                        {"link", LIST},      {"setup", TEXT},    {"devices", LIST},
                                        {"define", LIST},    {"buffers", MAP},   {"subsystem", TEXT | MAP},
                                        {"delay", TEXT},     {NULL, 0}};
static const YamlKey SUBSYSTEM_KEYS[] = {{"subsystem", TEXT | MAP}, {"with", MAP}, {NULL, 0}};
static const YamlKey DELAY_KEYS[] = {{"delay", TEXT}, {"initial", TEXT}, {"type", TEXT}, {NULL, 0}};
static const YamlKey PROTOCOL_KEYS[] = {{"model", TEXT},      {"target", TEXT},   {"component", TEXT},
                                        {"assumption", TEXT}, {"property", TEXT}, {"other", TEXT},
                                        {"actions", LIST},    {"object", TEXT},   {NULL, 0}};

static const char STANDARD_HEADERS[] = "#include <float.h>\n#include <limits.h>\n#include "
                                       "<stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";

const char *path_in(Arena *arena, const Yaml *text) {
  g_autofree char *folder = g_path_get_dirname(text->place.file);
  if (g_path_is_absolute(text->text) || g_str_equal(folder, ".")) return text->text;
  return arena_adopt(arena, g_build_filename(folder, text->text, NULL), g_free);
}

bool expect_name(const Yaml *key, GError **error) {
  const char *name = key->text;
  if (*name && !g_ascii_isdigit(*name) && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
    return true;
  return yaml_error(
      error, key,
      "'%s' is no name: use letters, digits and _, and put quotes around an expression with a colon", name);
}

/* The names of types, macros and predicates that the system's own clauses can use. */
static ContractFile *read_scope(Session *session, const Yaml *includes, GError **error) {
  g_autoptr(GString) text = g_string_new(STANDARD_HEADERS);
  for (size_t i = 0; i < yaml_size(includes); i++) {
    const Yaml *header = yaml_value(includes, i);
    if (!yaml_expect(header, YAML_TEXT, error)) return NULL;
    const char *path = path_in(session->arena, header);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || strpbrk(path, "\"\n")) {
      yaml_error(error, header, "%s is no header that can be included", path);
      return NULL;
    }
    g_string_append_printf(text, "#include \"%s\"\n", path);
  }
  ContractFile *file = g_hash_table_lookup(session->scopes, text->str);
  if (file) return file;
  const ContractOptions options = {session->options->subject.flags, sizeof(void *) * CHAR_BIT};
  if (!(file = contract_file_from_text("architecture.h", text->str, session->terms, &options, error)))
    return NULL;
  g_hash_table_insert(session->scopes, arena_string(session->arena, text->str),
                      arena_adopt(session->arena, file, (GDestroyNotify)contract_file_free));
  return file;
}

static System *read_system(Argument *argument, const Yaml *node, const char *name, const char *prefix,
                           unsigned depth, GError **error);

/* `reference` is where another file names this one, or NULL. */
static System *read_file(Argument *argument, const char *path, const Yaml *reference, const char *prefix,
                         unsigned depth, GError **error) {
  Arena *arena = argument->session->arena;
  g_autofree char *folder = g_path_get_dirname(path), *base = g_path_get_basename(path);
  char *canonical = arena_printf(arena, "%s/%s", file_identity(arena, folder), base);
  System *system;
  if (g_hash_table_lookup_extended(argument->files, canonical, NULL, (void **)&system)) {
    if (!system) yaml_error(error, reference, "%s contains itself", path);
    return system;
  }
  g_hash_table_insert(argument->files, canonical, NULL);
  g_autoptr(GError) failure = NULL;
  char *text = g_hash_table_lookup(argument->texts, path);
  if (!text && !(text = file_read_text(path, reference ? &failure : error))) {
    if (reference) yaml_error(error, reference, "%s", failure->message);
    return NULL;
  }
  if (!g_hash_table_contains(argument->texts, path)) arena_adopt(arena, text, g_free);
  const Yaml *root = yaml_read(arena, path, text, error);
  char *name = arena_adopt(arena, g_filename_display_basename(path), g_free);
  name[strcspn(name, ".")] = 0;
  system = root ? read_system(argument, root, name, prefix, depth, error) : NULL;
  g_hash_table_insert(argument->files, canonical, system);
  return system;
}

static bool read_subsystem(Argument *argument, const System *system, Component *component, unsigned depth,
                           GError **error) {
  Arena *arena = argument->session->arena;
  const Yaml *node = yaml_get(component->node, "subsystem");
  if (depth == DEPTH_LIMIT)
    return yaml_error(error, node, "subsystems nest deeper than the limit of %d", DEPTH_LIMIT);
  const char *prefix = arena_printf(arena, "%s%s/", system->prefix, component->name);
  component->subsystem = node->kind == YAML_MAP
                             ? read_system(argument, node, component->name, prefix, depth + 1, error)
                             : read_file(argument, path_in(arena, node), node, prefix, depth + 1, error);
  return component->subsystem;
}

Component *blank_component(Arena *arena, ComponentKind kind, const char *name) {
  const Component component = {.kind = kind,
                               .name = name,
                               .windows = arena_array(arena, sizeof(Window)),
                               .outputs = arena_array(arena, sizeof(Parameter)),
                               .upstream = arena_list(arena),
                               .demands = arena_array(arena, sizeof(Condition))};
  return arena_copy(arena, &component, sizeof component);
}

static bool read_component(Argument *argument, System *system, const Yaml *key, const Yaml *node,
                           unsigned depth, GError **error) {
  Arena *arena = argument->session->arena;
  const ComponentKind kind = yaml_get(node, "subsystem") ? COMPONENT_SUBSYSTEM
                             : yaml_get(node, "delay")   ? COMPONENT_DELAY
                                                         : COMPONENT_FUNCTION;
  Component *component = blank_component(arena, kind, key->text);
  component->key = key;
  component->node = node;
  static const YamlKey *const KEYS[] = {[COMPONENT_FUNCTION] = FUNCTION_KEYS,
                                        [COMPONENT_SUBSYSTEM] = SUBSYSTEM_KEYS,
                                        [COMPONENT_DELAY] = DELAY_KEYS};
  if (!expect_name(key, error) || !yaml_expect_keys(node, KEYS[component->kind], error)) return false;
  if (component->kind == COMPONENT_SUBSYSTEM && !read_subsystem(argument, system, component, depth, error))
    return false;
  if (component->kind == COMPONENT_FUNCTION &&
      !(component->part = read_part(argument->session, key, node, error)))
    return false;
  system->has_delay |= component->kind == COMPONENT_DELAY;
  system->size = MIN(system->size + (component->subsystem ? component->subsystem->size : 1), SIZE_MAX / 4);
  g_ptr_array_add(system->components, component);
  return true;
}

static System *read_system(Argument *argument, const Yaml *node, const char *name, const char *prefix,
                           unsigned depth, GError **error) {
  Session *session = argument->session;
  if (!yaml_expect_keys(node, SYSTEM_KEYS, error)) return NULL;
  const Yaml *components = yaml_get(node, "components"), *protocols = yaml_get(node, "protocols");
  if (!yaml_size(components) && !yaml_size(protocols)) {
    yaml_error(error, node, "a system needs `components` or `protocols`");
    return NULL;
  }
  if (yaml_get(node, "system") && strpbrk(yaml_text(node, "system"), "./")) {
    yaml_error(error, yaml_get(node, "system"),
               "`system` is this system's name, without . or /; a component names a file with `subsystem`");
    return NULL;
  }
  System *system = ARENA_NEW(session->arena, System, 1);
  *system = (System){.name = yaml_text(node, "system") ? yaml_text(node, "system") : name,
                     .prefix = prefix,
                     .node = node,
                     .components = arena_list(session->arena),
                     .file = read_scope(session, yaml_get(node, "include"), error)};
  if (!system->file) return NULL;
  for (size_t i = 0; i < yaml_size(protocols); i++)
    if (!expect_name(yaml_key(protocols, i), error) ||
        !yaml_expect_keys(yaml_value(protocols, i), PROTOCOL_KEYS, error))
      return NULL;
  for (size_t i = 0; i < yaml_size(components); i++)
    if (!read_component(argument, system, yaml_key(components, i), yaml_value(components, i), depth, error))
      return NULL;
  if (!wire_system(session, system, error)) return NULL;
  g_ptr_array_add(argument->systems, system);
  return system;
}

bool read_architecture(Argument *argument, const char *path, GError **error) {
  return read_file(argument, path, NULL, "", 0, error);
}
