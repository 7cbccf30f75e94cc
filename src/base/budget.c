#include "base/budget.h"
#include <glib.h>
#include <math.h>

Budget budget_start(double seconds, uint64_t units) {
  return (Budget){.deadline = seconds > 0 ? g_get_monotonic_time() + (int64_t)(seconds * 1e6) : 0,
                  .limit = units};
}

Budget budget_share(Budget *whole, double fraction) {
  Budget share = {.whole = whole};
  if (whole->deadline)
    share.deadline = g_get_monotonic_time() + (int64_t)(budget_seconds_left(whole) * fraction * 1e6);
  if (whole->limit) share.limit = 1 + (uint64_t)((double)budget_units_left(whole) * fraction);
  return share;
}

Budget budget_capped(Budget *whole, uint64_t units) {
  Budget share = budget_share(whole, 1);
  if (units < budget_units_left(&share)) share.limit = units;
  return share;
}

void budget_spend(Budget *budget, uint64_t units) {
  for (; budget; budget = budget->whole) budget->spent += units;
}

bool budget_exhausted(const Budget *budget) {
  return !budget_units_left(budget) || budget_seconds_left(budget) <= 0;
}

double budget_seconds_left(const Budget *budget) {
  return budget->deadline ? fmax(0, (double)(budget->deadline - g_get_monotonic_time()) / 1e6) : INFINITY;
}

uint64_t budget_units_left(const Budget *budget) {
  return budget->limit ? budget->limit - MIN(budget->spent, budget->limit) : UINT64_MAX;
}
