#include "analysis/explore/display.h"
#include <errno.h>
#include <linux/sockios.h>
#include <png.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xcb/xtest.h>

enum { SHIFT_KEYSYM = 0xffe1, ROUND_TRIP_LIMIT = 1000, NESTING_LIMIT = 32 };

struct Display {
  GPid server;
  unsigned number;
  xcb_connection_t *user;
  xcb_window_t root;
  xcb_get_keyboard_mapping_reply_t *keyboard;
  int program; /* its socket, or -1 */
};

/* In a group of its own, the server outlives a Ctrl-C long enough for the last run to end. */
static void prepare_server(G_GNUC_UNUSED void *context) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setpgid(0, 0);
}

/* It writes its number when it is ready. */
static bool start_server(Display *display, GError **error) {
  g_autofree char *screen = g_strdup_printf("%dx%dx24", SCREEN_WIDTH, SCREEN_HEIGHT);
  const char *const command[] = {"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                                 "-r",   "-screen",    "0", screen,      NULL};
  g_autoptr(GError) cause = NULL;
  int output;
  if (!g_spawn_async_with_pipes(NULL, (char **)command, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                                prepare_server, NULL, &display->server, NULL, &output, NULL, &cause))
    return error_set(error, "cannot run Xvfb, from the Debian package xvfb: %s", cause->message);
  g_autoptr(GIOChannel) channel = g_io_channel_unix_new(output);
  g_io_channel_set_close_on_unref(channel, true);
  g_autofree char *line = NULL;
  if (g_io_channel_read_line(channel, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
    return error_set(error, "Xvfb did not start");
  display->number = (unsigned)g_ascii_strtoull(line, NULL, 10);
  return true;
}

/* The server's abstract address, which no file can stand in for. */
static int open_socket(const Display *display) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  const int length =
      g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "/tmp/.X11-unix/X%u", display->number);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (!connect(descriptor, (const struct sockaddr *)&address,
               (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)))
    return descriptor;
  close(descriptor);
  return -1;
}

static bool connect_user(Display *display, GError **error) {
  display->user = xcb_connect_to_fd(open_socket(display), NULL);
  if (xcb_connection_has_error(display->user)) return error_set(error, "cannot connect to Xvfb");
  const xcb_setup_t *setup = xcb_get_setup(display->user);
  display->root = xcb_setup_roots_iterator(setup).data->root;
  display->keyboard = xcb_get_keyboard_mapping_reply(
      display->user,
      xcb_get_keyboard_mapping(display->user, setup->min_keycode,
                               (uint8_t)(setup->max_keycode - setup->min_keycode + 1)),
      NULL);
  return display->keyboard || error_set(error, "Xvfb has no keyboard");
}

Display *display_start(GError **error) {
  Display *display = g_memdup2(&(Display){.program = -1}, sizeof *display);
  if (start_server(display, error) && connect_user(display, error)) return display;
  display_free(display);
  return NULL;
}

void display_free(Display *display) {
  if (!display) return;
  if (display->program >= 0) close(display->program);
  if (display->user) xcb_disconnect(display->user);
  if (display->server) {
    kill(display->server, SIGTERM);
    while (waitpid(display->server, NULL, 0) < 0 && errno == EINTR) continue;
  }
  free(display->keyboard);
  g_free(display);
}

static void round_trip(const Display *display) {
  free(xcb_get_input_focus_reply(display->user, xcb_get_input_focus(display->user), NULL));
  for (xcb_generic_event_t *event; (event = xcb_poll_for_queued_event(display->user));) free(event);
}

static void send_input(const Display *display, uint8_t type, unsigned detail) {
  xcb_test_fake_input(display->user, type, (uint8_t)detail, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

static void move_pointer(const Display *display, int x, int y) {
  xcb_test_fake_input(display->user, XCB_MOTION_NOTIFY, 0, XCB_CURRENT_TIME, display->root, (int16_t)x,
                      (int16_t)y, 0);
}

static xcb_query_tree_reply_t *children_of(const Display *display, xcb_window_t window) {
  return xcb_query_tree_reply(display->user, xcb_query_tree(display->user, window), NULL);
}

int display_connect(Display *display) {
  if (display->program >= 0) close(display->program);
  for (unsigned i = 0; i < ROUND_TRIP_LIMIT; i++) {
    g_autofree xcb_query_tree_reply_t *tree = children_of(display, display->root);
    if (!tree || !tree->children_len) break;
  }
  move_pointer(display, SCREEN_WIDTH / 2, SCREEN_HEIGHT / 2);
  xcb_set_input_focus(display->user, XCB_INPUT_FOCUS_POINTER_ROOT, XCB_INPUT_FOCUS_POINTER_ROOT,
                      XCB_CURRENT_TIME);
  round_trip(display);
  return display->program = open_socket(display);
}

static bool has_news(const Display *display, int patience) {
  return poll(&(struct pollfd){.fd = display->program, .events = POLLIN}, 1, patience) > 0;
}

bool display_settle(Display *display, int patience) {
  /* The server takes its clients in turn, so once it has read the program's requests, it answers them before
   * it has answered us twice. */
  int unread = 1;
  for (unsigned i = 0; unread && i < ROUND_TRIP_LIMIT; i++) {
    if (has_news(display, 0)) return true;
    if (ioctl(display->program, SIOCOUTQ, &unread)) break;
    round_trip(display);
  }
  round_trip(display);
  return has_news(display, patience);
}

/* `origin` is where the parent's inside begins, and `visible` how much of it shows. */
static void add_areas(const Display *display, xcb_window_t parent, xcb_point_t origin, Area visible,
                      unsigned depth, GArray *areas) {
  xcb_connection_t *user = display->user;
  g_autofree xcb_query_tree_reply_t *tree = depth < NESTING_LIMIT ? children_of(display, parent) : NULL;
  if (!tree) return;
  const xcb_window_t *children = xcb_query_tree_children(tree);
  g_autofree xcb_get_geometry_cookie_t *shapes = g_new(xcb_get_geometry_cookie_t, tree->children_len);
  g_autofree xcb_get_window_attributes_cookie_t *states =
      g_new(xcb_get_window_attributes_cookie_t, tree->children_len);
  for (unsigned i = 0; i < tree->children_len; i++) {
    shapes[i] = xcb_get_geometry(user, children[i]);
    states[i] = xcb_get_window_attributes(user, children[i]);
  }
  for (unsigned i = 0; i < tree->children_len; i++) {
    g_autofree xcb_get_geometry_reply_t *shape = xcb_get_geometry_reply(user, shapes[i], NULL);
    g_autofree xcb_get_window_attributes_reply_t *state =
        xcb_get_window_attributes_reply(user, states[i], NULL);
    if (!shape || !state || state->map_state != XCB_MAP_STATE_VIEWABLE) continue;
    const xcb_point_t inside = {(int16_t)(origin.x + shape->x + shape->border_width),
                                (int16_t)(origin.y + shape->y + shape->border_width)};
    Area area = {.x = MAX(inside.x, visible.x), .y = MAX(inside.y, visible.y)};
    area.width = MIN(inside.x + shape->width, visible.x + visible.width) - area.x;
    area.height = MIN(inside.y + shape->height, visible.y + visible.height) - area.y;
    if (area.width <= 0 || area.height <= 0) continue;
    g_array_append_val(areas, area);
    add_areas(display, children[i], inside, area, depth + 1, areas);
  }
}

GArray *display_areas(Display *display) {
  GArray *areas = g_array_new(false, false, sizeof(Area));
  add_areas(display, display->root, (xcb_point_t){0}, (Area){0, 0, SCREEN_WIDTH, SCREEN_HEIGHT}, 0, areas);
  return areas;
}

/* 0 if the keyboard has no such key. */
static unsigned keycode_of(const Display *display, unsigned keysym, bool *shifted) {
  const xcb_keysym_t *keysyms = xcb_get_keyboard_mapping_keysyms(display->keyboard);
  const int count = xcb_get_keyboard_mapping_keysyms_length(display->keyboard),
            stride = display->keyboard->keysyms_per_keycode;
  for (int i = 0; i < count; i++) {
    *shifted = i % stride == 1;
    if (keysyms[i] == keysym && i % stride < 2)
      return (unsigned)(xcb_get_setup(display->user)->min_keycode + i / stride);
  }
  return 0;
}

static void type_key(const Display *display, unsigned keysym) {
  bool shifted = false;
  const unsigned shift = keycode_of(display, SHIFT_KEYSYM, &shifted),
                 key = keycode_of(display, keysym, &shifted);
  if (!key) return;
  if (shifted) send_input(display, XCB_KEY_PRESS, shift);
  send_input(display, XCB_KEY_PRESS, key);
  send_input(display, XCB_KEY_RELEASE, key);
  if (shifted) send_input(display, XCB_KEY_RELEASE, shift);
}

void display_perform(Display *display, const Gesture *gesture) {
  move_pointer(display, gesture->x, gesture->y);
  if (gesture->kind == GESTURE_KEY) {
    type_key(display, gesture->detail);
  } else {
    send_input(display, XCB_BUTTON_PRESS, gesture->detail);
    if (gesture->kind == GESTURE_DRAG) move_pointer(display, gesture->to_x, gesture->to_y);
    send_input(display, XCB_BUTTON_RELEASE, gesture->detail);
  }
  round_trip(display);
}

GBytes *display_screenshot(Display *display) {
  display_settle(display, 0);
  g_autofree xcb_get_image_reply_t *screen =
      xcb_get_image_reply(display->user,
                          xcb_get_image(display->user, XCB_IMAGE_FORMAT_Z_PIXMAP, display->root, 0, 0,
                                        SCREEN_WIDTH, SCREEN_HEIGHT, UINT32_MAX),
                          NULL);
  if (!screen) return NULL;
  uint8_t *pixels = xcb_get_image_data(screen);
  for (int alpha = 3; alpha < xcb_get_image_data_length(screen); alpha += 4) pixels[alpha] = UINT8_MAX;
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = SCREEN_WIDTH,
                     .height = SCREEN_HEIGHT,
                     .format = PNG_FORMAT_BGRA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  g_autofree void *file = g_malloc(size);
  return png_image_write_to_memory(&image, file, &size, false, pixels, 0, NULL) ? g_bytes_new(file, size)
                                                                                : NULL;
}
