#include "automata/lts/aut.h"
#include "automata/lts/transform.h"
#include "base/containers.h"
#include "base/file.h"
#include <string.h>

enum { STATE_LIMIT = 50000000 };

/* Splits "(A, B, C)" at its first and last commas, since B may hold more. */
static bool split_triple(char *text, char *fields[3]) {
  text = g_strstrip(text);
  const size_t length = strlen(text);
  char *first = strchr(text, ','), *last = strrchr(text, ',');
  if (first == last || text[0] != '(' || text[length - 1] != ')') return false;
  *first = *last = text[length - 1] = 0;
  fields[0] = g_strstrip(text + 1);
  fields[1] = g_strstrip(first + 1);
  fields[2] = g_strstrip(last + 1);
  return true;
}

bool aut_file_state(const AutFile *file, const char *text, Place place, LtsState *state, GError **error) {
  guint64 number;
  if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &number, NULL))
    return error_at(error, place, "expected the number of a state, not '%.40s'", text);
  if (number >= file->states)
    return error_at(error, place, "state %s is out of range: the header declares %u states", text,
                    file->states);
  *state = number;
  return true;
}

static bool read_header(AutFile *file, char *text, Place place, guint64 *transitions, GError **error) {
  char *fields[3];
  guint64 states;
  if (!g_str_has_prefix(text, "des") || !split_triple(text + strlen("des"), fields) ||
      !g_ascii_string_to_unsigned(fields[1], 10, 0, G_MAXUINT64, transitions, NULL))
    return error_at(error, place, "expected the header 'des (INITIAL, TRANSITIONS, STATES)'");
  if (!g_ascii_string_to_unsigned(fields[2], 10, 1, STATE_LIMIT, &states, NULL))
    return error_at(error, place, "the number of states must be from 1 to %d", STATE_LIMIT);
  file->states = states;
  file->header = (AutLine){.place = place, .target = fields[0]};
  return true;
}

static bool read_line(const AutFile *file, char *text, Labels *labels, AutLine *line, GError **error) {
  char *fields[3];
  if (!split_triple(text, fields)) return error_at(error, line->place, "expected '(FROM, \"LABEL\", TO)'");
  char *name = fields[1];
  if (*name == '"') {
    if (!g_str_has_suffix(++name, "\""))
      return error_at(error, line->place, "the label lacks its closing quote");
    name[strlen(name) - 1] = 0;
  }
  if (!*name) return error_at(error, line->place, "the label is empty");
  line->label = g_str_equal(fields[1], "i") ? LABEL_TAU : labels_intern(labels, name);
  line->target = fields[2];
  return aut_file_state(file, fields[0], line->place, &line->source, error);
}

static bool read_lines(AutFile *file, char *text, Place place, Labels *labels, GArray *lines,
                       GError **error) {
  guint64 declared = 0;
  for (char *row; (row = strsep(&text, "\n")); place.line++) {
    if (!*g_strstrip(row)) continue;
    AutLine line = {.place = place};
    if (!file->states) {
      if (!read_header(file, row, place, &declared, error)) return false;
      continue;
    }
    if (!read_line(file, row, labels, &line, error)) return false;
    g_array_append_val(lines, line);
  }
  if (!file->states) return error_at(error, (Place){place.file, 1, 0}, "the file is empty");
  return declared == lines->len ||
         error_at(error, file->header.place,
                  "the header declares %" G_GUINT64_FORMAT " transitions, but %u follow", declared,
                  lines->len);
}

const AutFile *aut_file_read(Arena *arena, const char *path, Labels *labels, GError **error) {
  char *text = arena_adopt(arena, file_read_text(path, error), g_free);
  GArray *lines = arena_array(arena, sizeof(AutLine));
  AutFile *file = ARENA_NEW(arena, AutFile, 1);
  if (!text || !read_lines(file, text, (Place){arena_string(arena, path), 1, 0}, labels, lines, error))
    return NULL;
  file->lines = (const AutLine *)lines->data;
  file->count = lines->len;
  return file;
}

Lts *lts_read_aut(const char *path, Labels *labels, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  const AutFile *file = aut_file_read(arena, path, labels, error);
  LtsState initial, target;
  if (!file || !aut_file_state(file, file->header.target, file->header.place, &initial, error)) return NULL;
  const Label failure = labels_intern(labels, "ERROR");
  bool *fails = ARENA_NEW(arena, bool, file->states);
  for (size_t i = 0; i < file->count; i++) fails[file->lines[i].source] |= file->lines[i].label == failure;
  g_auto(LtsBuilder) builder = {0};
  for (const AutLine *line = file->lines; line < file->lines + file->count; line++) {
    if (!aut_file_state(file, line->target, line->place, &target, error)) return NULL;
    if (line->label != failure)
      lts_add_edge(&builder, line->source, line->label, fails[target] ? STATE_ERROR : target);
  }
  g_autoptr(Lts) whole = lts_build(&builder, fails[initial] ? STATE_ERROR : initial, NULL);
  return lts_reachable(whole);
}
