/* A private X server, and a user at it. */
#pragma once
#include "analysis/explore/gestures.h"

typedef struct Display Display;

/* The server ends with the display, or with this process. */
Display *display_start(GError **error);
void display_free(Display *display);

/* A new connection for the program, to a screen as a fresh server has it. It closes the previous one. */
int display_connect(Display *display);

/* Lets the server do all that it was asked. Returns whether it then has something to tell the program, for
 * which it may take up to `patience` milliseconds more. */
bool display_settle(Display *display, int patience);

/* The Areas of all windows that can be seen. */
GArray *display_areas(Display *display);

void display_perform(Display *display, const Gesture *gesture);

/* The screen as a PNG file. */
GBytes *display_screenshot(Display *display);
