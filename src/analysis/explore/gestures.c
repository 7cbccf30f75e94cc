#include "analysis/explore/gestures.h"
#include <string.h>

/* The keysym of a printable ASCII character is its code. */
static const struct {
  const char *name;
  unsigned keysym;
} named_keys[] = {
    {"Return", 0xff0d}, {"Tab", 0xff09},  {"BackSpace", 0xff08}, {"Escape", 0xff1b},
    {"Delete", 0xffff}, {"Left", 0xff51}, {"Up", 0xff52},        {"Right", 0xff53},
    {"Down", 0xff54},   {"Home", 0xff50}, {"End", 0xff57},       {"Prior", 0xff55},
    {"Next", 0xff56},   {"F1", 0xffbe},   {"F2", 0xffbf},        {"space", ' '},
};

static unsigned pick(GRand *random, const char *characters) {
  return (unsigned)characters[g_rand_int_range(random, 0, (int)strlen(characters))];
}

static unsigned invent_key(GRand *random) {
  const int percentile = g_rand_int_range(random, 0, 100);
  if (percentile < 45) return pick(random, "abcdefghijklmnopqrstuvwxyz");
  if (percentile < 65) return pick(random, "0123456789");
  if (percentile < 72) return named_keys[0].keysym;
  if (percentile < 85) return named_keys[g_rand_int_range(random, 0, G_N_ELEMENTS(named_keys))].keysym;
  return percentile < 93 ? pick(random, "+-*/=.,()") : (unsigned)g_rand_int_range(random, '!', '~' + 1);
}

static void invent_point(GRand *random, const Area *area, int *x, int *y) {
  *x = area->x + g_rand_int_range(random, 0, area->width);
  *y = area->y + g_rand_int_range(random, 0, area->height);
}

Gesture gesture_invent(GRand *random, const GArray *areas) {
  const Area *area = &g_array_index(areas, Area, g_rand_int_range(random, 0, (int)areas->len));
  const int percentile = g_rand_int_range(random, 0, 100);
  Gesture gesture = {.kind = percentile < 45 ? GESTURE_CLICK : percentile < 55 ? GESTURE_DRAG : GESTURE_KEY};
  invent_point(random, area, &gesture.x, &gesture.y);
  if (gesture.kind == GESTURE_DRAG) invent_point(random, area, &gesture.to_x, &gesture.to_y);
  gesture.detail = gesture.kind == GESTURE_KEY
                       ? invent_key(random)
                       : pick(random, gesture.kind == GESTURE_DRAG ? "111123" : "1111111123345") - '0';
  return gesture;
}

static void append_key(GString *script, unsigned keysym) {
  for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++) {
    if (named_keys[i].keysym != keysym) continue;
    g_string_append(script, named_keys[i].name);
    return;
  }
  if (g_ascii_isalnum(keysym))
    g_string_append_c(script, (char)keysym);
  else
    g_string_append_printf(script, "0x%04x", keysym);
}

char *gestures_to_script(const GArray *gestures) {
  GString *script = g_string_new(NULL);
  for (guint i = 0; i < gestures->len; i++) {
    const Gesture *gesture = &g_array_index(gestures, Gesture, i);
    g_string_append_printf(script, "mousemove %d %d\n", gesture->x, gesture->y);
    if (gesture->kind == GESTURE_CLICK) g_string_append_printf(script, "click %u", gesture->detail);
    if (gesture->kind == GESTURE_KEY) append_key(g_string_append(script, "key "), gesture->detail);
    if (gesture->kind == GESTURE_DRAG)
      g_string_append_printf(script, "mousedown %u\nmousemove %d %d\nmouseup %u", gesture->detail,
                             gesture->to_x, gesture->to_y, gesture->detail);
    g_string_append(script, "\nsleep 0.05\n");
  }
  return g_string_free(script, false);
}

static unsigned keysym_of(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++)
    if (g_str_equal(named_keys[i].name, name)) return named_keys[i].keysym;
  return strlen(name) == 1 ? (unsigned)*name : (unsigned)g_ascii_strtoull(name, NULL, 16);
}

static int number(const char *text, int limit) {
  return (int)MIN(g_ascii_strtoull(text, NULL, 10), (guint64)limit);
}

void gestures_from_script(GArray *gestures, const char *script) {
  enum { LAST_BUTTON = 5 };
  g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
  Gesture next = {0};
  for (char **line = lines; *line && gestures->len < GESTURE_LIMIT; line++) {
    g_auto(GStrv) words = g_strsplit_set(g_strstrip(*line), " \t", 3);
    if (g_strv_length(words) < 2) continue;
    const bool is_key = g_str_equal(words[0], "key"), is_dragging = next.kind == GESTURE_DRAG;
    if (g_str_equal(words[0], "mousedown")) next.kind = GESTURE_DRAG;
    if (g_str_equal(words[0], "mousemove") && words[2]) {
      *(is_dragging ? &next.to_x : &next.x) = number(words[1], SCREEN_WIDTH);
      *(is_dragging ? &next.to_y : &next.y) = number(words[2], SCREEN_HEIGHT);
    }
    if (!is_key && !g_str_equal(words[0], "click") && !g_str_equal(words[0], "mouseup")) continue;
    if (is_key) next.kind = GESTURE_KEY;
    next.detail = is_key ? keysym_of(words[1]) : (unsigned)number(words[1], LAST_BUTTON);
    g_array_append_val(gestures, next);
    next = (Gesture){.x = next.x, .y = next.y};
  }
}
