/* One status line on standard error, when that is a terminal. */
#pragma once
#include <glib.h>

/* Rewrites the line, at most ten times a second. */
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_clear(void);

/* For a worker, whose parent owns the line. */
void progress_disable(void);
