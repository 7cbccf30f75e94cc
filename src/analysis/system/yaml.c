#include "analysis/system/yaml_private.h"
#include <string.h>
#include <yaml.h>

enum { NESTING_LIMIT = 400 };

typedef struct {
  Arena *arena;
  const char *path, *source;
  yaml_parser_t parser;
  yaml_event_t event;
  yaml_mark_t mark; /* the last one that was turned into `offset` */
  size_t offset;
  GError **error;
} Reader;

bool yaml_error(GError **error, const Yaml *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  error_at(error, node->place, "%s", cause);
  return error_quote(error, node->place, node->source);
}

/* A mark counts characters. Marks mostly advance, so this goes on from the last. */
static size_t offset_of(Reader *reader, yaml_mark_t mark) {
  const char *at = reader->source + reader->offset;
  for (; reader->mark.index > mark.index && at > reader->source; reader->mark.index--)
    at = g_utf8_find_prev_char(reader->source, at);
  for (; reader->mark.index < mark.index && *at; reader->mark.index++) at = g_utf8_find_next_char(at, NULL);
  return reader->offset = (size_t)(at - reader->source);
}

static Yaml node_at(Reader *reader, yaml_mark_t mark) {
  const size_t start = offset_of(reader, mark);
  const char *newline = memrchr(reader->source, '\n', start);
  const unsigned column = (unsigned)(reader->source + start - (newline ? newline + 1 : reader->source)) + 1;
  return (Yaml){
      .place = {reader->path, (unsigned)mark.line + 1, column}, .source = reader->source, .start = start};
}

static bool next_event(Reader *reader) {
  yaml_event_delete(&reader->event);
  if (yaml_parser_parse(&reader->parser, &reader->event)) return true;
  const Yaml fault = node_at(reader, reader->parser.problem_mark);
  return yaml_error(reader->error, &fault, "%s", reader->parser.problem);
}

static bool has_tag_or_anchor(const yaml_event_t *event) {
  switch (event->type) {
  case YAML_SCALAR_EVENT: return event->data.scalar.tag || event->data.scalar.anchor;
  case YAML_SEQUENCE_START_EVENT: return event->data.sequence_start.tag || event->data.sequence_start.anchor;
  case YAML_MAPPING_START_EVENT: return event->data.mapping_start.tag || event->data.mapping_start.anchor;
  default: return true;
  }
}

static Yaml *read_node(Reader *reader, unsigned depth);

static bool read_entry(Reader *reader, Yaml *map, unsigned depth) {
  Yaml *key = read_node(reader, depth);
  if (!key || !yaml_expect(key, YAML_TEXT, reader->error) || !next_event(reader)) return false;
  Yaml *value = read_node(reader, depth);
  if (!value) return false;
  if (!g_hash_table_insert(map->by_key, (char *)key->text, value))
    return yaml_error(reader->error, key, "%s is given twice", key->text);
  g_ptr_array_add(map->keys, key);
  g_ptr_array_add(map->values, value);
  return true;
}

static bool read_children(Reader *reader, Yaml *node, unsigned depth) {
  const yaml_event_t *event = &reader->event;
  node->kind = event->type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
  node->is_flow = node->kind == YAML_MAP ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                                         : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
  node->keys = arena_list(reader->arena);
  node->values = arena_list(reader->arena);
  node->by_key = node->kind == YAML_MAP ? arena_table(reader->arena) : NULL;
  if (depth > NESTING_LIMIT)
    return yaml_error(reader->error, node, "nested deeper than the limit of %d", NESTING_LIMIT);
  while (next_event(reader)) {
    if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) return true;
    Yaml *item = node->kind == YAML_LIST ? read_node(reader, depth + 1) : NULL;
    if (item)
      g_ptr_array_add(node->values, item);
    else if (node->kind == YAML_LIST || !read_entry(reader, node, depth + 1))
      return false;
  }
  return false;
}

/* YAML would take the ! of a negation for a tag, and drop it. */
static Yaml *read_node(Reader *reader, unsigned depth) {
  const yaml_event_t *event = &reader->event;
  Yaml *node = ARENA_NEW(reader->arena, Yaml, 1);
  *node = node_at(reader, event->start_mark);
  if (has_tag_or_anchor(event)) {
    yaml_error(reader->error, node,
               "YAML's tags, anchors and aliases are not supported; put quotes around an expression that "
               "starts with !, & or *");
    return NULL;
  }
  if (event->type != YAML_SCALAR_EVENT) return read_children(reader, node, depth) ? node : NULL;
  node->end = offset_of(reader, event->end_mark);
  node->is_quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
  node->text = arena_string(reader->arena, (const char *)event->data.scalar.value);
  return node;
}

/* Moves to the event after the next, which is only the start of the stream or the end of a document. */
static bool skip_event(Reader *reader) { return next_event(reader) ? next_event(reader) : false; }

static const Yaml *read_document(Reader *reader) {
  if (!skip_event(reader)) return NULL;
  if (reader->event.type == YAML_STREAM_END_EVENT) {
    error_at(reader->error, (Place){.file = reader->path}, "is empty");
    return NULL;
  }
  const Yaml *root = next_event(reader) ? read_node(reader, 0) : NULL;
  if (!root || !skip_event(reader)) return NULL;
  if (reader->event.type == YAML_STREAM_END_EVENT) return root;
  const Yaml second = node_at(reader, reader->event.start_mark);
  yaml_error(reader->error, &second, "a file holds one architecture, and a second document starts here");
  return NULL;
}

const Yaml *yaml_read(Arena *arena, const char *path, const char *source, GError **error) {
  Reader reader = {.arena = arena, .path = path, .source = source, .error = error};
  yaml_parser_initialize(&reader.parser);
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source, strlen(source));
  const Yaml *root = read_document(&reader);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return root;
}

static bool is_empty(const Yaml *node) {
  return !node || (node->kind == YAML_TEXT && !node->is_quoted && !*node->text);
}

const Yaml *yaml_get(const Yaml *map, const char *key) {
  return map && map->by_key ? g_hash_table_lookup(map->by_key, key) : NULL;
}

bool yaml_expect(const Yaml *node, YamlKind kind, GError **error) {
  static const char *const NAMES[] = {
      [YAML_TEXT] = "a single value", [YAML_LIST] = "a list", [YAML_MAP] = "keys with values"};
  if (is_empty(node) ? !node || kind != YAML_TEXT : node->kind == kind) return true;
  return yaml_error(
      error, node, "expected %s%s", NAMES[kind],
      kind == YAML_TEXT && node->kind == YAML_MAP ? "; put quotes around an expression with a colon" : "");
}

bool yaml_expect_keys(const Yaml *map, const YamlKey *keys, GError **error) {
  if (!yaml_expect(map, YAML_MAP, error)) return false;
  for (size_t i = 0; i < yaml_size(map); i++) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    const YamlKey *key = keys;
    for (; key->name && !g_str_equal(key->name, yaml_key(map, i)->text); key++)
      g_ptr_array_add(names, (char *)key->name);
    if (!key->name) {
      g_autofree char *suggestion = error_suggestion(yaml_key(map, i)->text,
                                                     (const char *const *)names->pdata, names->len),
                      *all = g_strjoinv(", ", (char **)names->pdata);
      return yaml_error(error, yaml_key(map, i), "unknown key %s%s%s", yaml_key(map, i)->text,
                        *suggestion ? suggestion : "; the keys here are ", *suggestion ? "" : all);
    }
    const Yaml *value = yaml_value(map, i);
    if (!yaml_expect(value,
                     key->kinds >> value->kind & 1 ? value->kind : (YamlKind)g_bit_nth_lsf(key->kinds, -1),
                     error))
      return false;
  }
  return true;
}

const char *yaml_text(const Yaml *map, const char *key) {
  const Yaml *node = yaml_get(map, key);
  return node ? node->text : NULL;
}

Snippet yaml_snippet(const Yaml *text) {
  return (Snippet){
      text->text, {text->place.file, text->place.line, text->place.column + text->is_quoted}, text->source};
}

static const char *quoted(Arena *arena, const char *value, bool in_flow) {
  if (!strpbrk(value, in_flow ? ":#,[]{}?" : ":#") &&
      (g_ascii_isalnum(*value) || strchr("\\(", *value) || (*value == '-' && value[1] != ' ')))
    return value;
  g_autoptr(GString) text = g_string_new(value);
  g_string_replace(text, "'", "''", 0);
  return arena_printf(arena, "'%s'", text->str);
}

static Edit insert_before(const Yaml *node, const char *text) {
  return (Edit){node->place.file, node->source, node->start, node->start, text};
}

Edit yaml_replace(Arena *arena, const Yaml *text, const char *value) {
  return (Edit){text->place.file, text->source, text->start, text->end, quoted(arena, value, true)};
}

/* A new key goes before the wiring, or else before the last key. */
static Edit add_key(Arena *arena, const Yaml *map, const char *key, const char *value, bool is_list) {
  size_t position = 0;
  while (position + 1 < yaml_size(map) && !g_str_equal(yaml_key(map, position)->text, "components") &&
         !g_str_equal(yaml_key(map, position)->text, "with"))
    position++;
  const Yaml *next = yaml_key(map, position);
  const int indent = (int)next->place.column - 1;
  value = quoted(arena, value, map->is_flow);
  if (map->is_flow)
    return insert_before(next, arena_printf(arena, is_list ? "%s: [%s], " : "%s: %s, ", key, value));
  return insert_before(
      next, is_list ? arena_printf(arena, "%s:\n%*s  - %s\n%*s", key, indent, "", value, indent, "")
                    : arena_printf(arena, "%s: %s\n%*s", key, value, indent, ""));
}

Edit yaml_set(Arena *arena, const Yaml *map, const char *key, const char *value) {
  return yaml_get(map, key) ? yaml_replace(arena, yaml_get(map, key), value)
                            : add_key(arena, map, key, value, false);
}

Edit yaml_prepend(Arena *arena, const Yaml *map, const char *key, const char *item) {
  const Yaml *list = yaml_get(map, key);
  if (!list) return add_key(arena, map, key, item, true);
  if (list->kind == YAML_TEXT)
    return insert_before(list, arena_printf(arena, " [%s]", quoted(arena, item, true)));
  if (!yaml_size(list))
    return (Edit){list->place.file, list->source, list->start + 1, list->start + 1,
                  quoted(arena, item, true)};
  if (list->is_flow)
    return insert_before(yaml_value(list, 0), arena_printf(arena, "%s, ", quoted(arena, item, true)));
  return insert_before(
      list, arena_printf(arena, "- %s\n%*s", quoted(arena, item, false), (int)list->place.column - 1, ""));
}
