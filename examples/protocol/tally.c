#include "tally.h"

long total;
static int is_shared;

void tally_start(void) { is_shared = 1; }
void tally_stop(void) { is_shared = 0; }

void tally_add(int amount) {
  const int needs_lock = is_shared;
  if (needs_lock) lock();
  total += amount;
  if (needs_lock) unlock();
}
