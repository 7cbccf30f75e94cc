#include "tally.h"

static int is_running;

void meter_pulse(void) {
  if (!is_running) tally_start();
  is_running = 1;
  tally_add(1);
}

void meter_halt(void) {
  if (is_running) tally_stop();
  is_running = 0;
}
