#include "valve.h"

/* With an argument, it closes the valve while something still flows. */
int main(int count, char **words) {
  unsigned long moves;
  (void)words;
  valve_open();
  valve_set(40);
  if (count == 1) valve_set(0);
  valve_close(&moves);
  return 0;
}
