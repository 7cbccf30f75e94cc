/* What a user does to windows: made up at random, and written as xdotool scripts. */
#pragma once
#include "analysis/explore/sample.h"

enum { SCREEN_WIDTH = 1024, SCREEN_HEIGHT = 768, GESTURE_LIMIT = 256 };

/* A visible part of a window, on the screen. */
typedef struct {
  int x, y, width, height;
} Area;

/* Within one of the Areas, of which there must be some. */
Gesture gesture_invent(GRand *random, const GArray *areas);

char *gestures_to_script(const GArray *gestures);

/* Reads what gestures_to_script writes, and passes over any other line. */
void gestures_from_script(GArray *gestures, const char *script);
