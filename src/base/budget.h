/* How much work an analysis may still do. Every long loop asks, and stops with what it has. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A zeroed budget never ends. */
typedef struct Budget {
  int64_t deadline; /* microseconds on the monotonic clock; 0 for none */
  uint64_t limit,
      spent; /* in units of about a microsecond's work, the same on every machine; limit 0 for none */
  struct Budget *whole; /* also pays for what this one spends */
} Budget;

/* Either argument may be 0, for no limit of that kind. */
Budget budget_start(double seconds, uint64_t units);

/* A share of what `whole` has left. It must not outlive `whole`. */
Budget budget_share(Budget *whole, double fraction);

/* All that `whole` has left, but no more than these units. */
Budget budget_capped(Budget *whole, uint64_t units);

void budget_spend(Budget *budget, uint64_t units);
bool budget_exhausted(const Budget *budget);

/* Infinity, and UINT64_MAX, where there is no such limit. */
double budget_seconds_left(const Budget *budget);
uint64_t budget_units_left(const Budget *budget);
