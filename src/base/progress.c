#include "base/progress.h"
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { INTERVAL_MICROSECONDS = 100000 };

/* There is one standard error, so this state is the process's. */
static struct {
  gint64 next;
  bool disabled;
} line;

void progress_show(const char *format, ...) {
  const gint64 now = g_get_monotonic_time();
  if (line.disabled || now < line.next) return;
  line.next = now + INTERVAL_MICROSECONDS;
  struct winsize window;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  for (char *at = text; *at; at++)
    if (g_ascii_iscntrl(*at)) *at = '?';
  fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, text);
}

void progress_clear(void) {
  if (!line.disabled && isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

void progress_disable(void) { line.disabled = true; }
