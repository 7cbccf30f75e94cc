#include "valve.h"
#include <assert.h>

static int is_open, opening;
static unsigned long movements;

void valve_open(void) {
  assert(!is_open);
  is_open = 1;
  movements++;
}

int valve_set(int percent) {
  assert(is_open && percent >= 0 && percent <= 100);
  movements++;
  return opening = percent;
}

void valve_close(unsigned long *moves) {
  assert(is_open && opening == 0);
  is_open = 0;
  *moves = ++movements;
}
