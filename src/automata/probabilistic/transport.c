/* A maximum flow by shortest augmenting paths, in exact fractions. */
#include "automata/probabilistic/transport_private.h"

enum { UNREACHED = -1 };

typedef struct {
  size_t rows, columns;
  const bool *related;
  mpq_t *room, *flow;            /* what each column still takes, and what each pair carries */
  ssize_t *via_column, *via_row; /* how the last search reached each row and each column */
} Flow;

/* Searches from a row for a column with room. Returns it, or UNREACHED. */
static ssize_t find_room(const Flow *flow, size_t start, Effort *effort) {
  for (size_t row = 0; row < flow->rows; row++) flow->via_column[row] = UNREACHED;
  for (size_t column = 0; column < flow->columns; column++) flow->via_row[column] = UNREACHED;
  g_auto(Numbers) queue = {0};
  numbers_add(&queue, start);
  flow->via_column[start] = (ssize_t)flow->columns;
  for (size_t next = 0; next < queue.count && effort_spend(effort, 8 + (flow->rows + flow->columns) / 4);
       next++)
    for (size_t column = 0; column < flow->columns; column++) {
      if (!flow->related[queue.items[next] * flow->columns + column] || flow->via_row[column] != UNREACHED)
        continue;
      flow->via_row[column] = queue.items[next];
      if (mpq_sgn(flow->room[column])) return (ssize_t)column;
      for (size_t row = 0; row < flow->rows; row++) {
        if (flow->via_column[row] != UNREACHED || !mpq_sgn(flow->flow[row * flow->columns + column]))
          continue;
        flow->via_column[row] = (ssize_t)column;
        numbers_add(&queue, row);
      }
    }
  return UNREACHED;
}

/* Sends as much of `supply` as the path to `end` takes. */
static void augment(const Flow *flow, size_t start, size_t end, mpq_ptr supply, mpq_ptr amount) {
  mpq_set(amount, mpq_cmp(supply, flow->room[end]) < 0 ? supply : flow->room[end]);
  for (size_t row = flow->via_row[end]; row != start; row = flow->via_row[flow->via_column[row]]) {
    mpq_srcptr carried = flow->flow[row * flow->columns + flow->via_column[row]];
    if (mpq_cmp(carried, amount) < 0) mpq_set(amount, carried);
  }
  mpq_sub(supply, supply, amount);
  mpq_sub(flow->room[end], flow->room[end], amount);
  for (size_t column = end; column < flow->columns;) {
    mpq_t *carried = flow->flow + flow->via_row[column] * flow->columns;
    mpq_add(carried[column], carried[column], amount);
    column = flow->via_column[flow->via_row[column]];
    if (column < flow->columns) mpq_sub(carried[column], carried[column], amount);
  }
}

static bool route_all(const Flow *flow, const Fractions *fractions, Distribution from, Effort *effort) {
  mpq_t supply, amount;
  mpq_inits(supply, amount, NULL);
  ssize_t end = 0;
  for (size_t row = 0; row < flow->rows && end != UNREACHED; row++) {
    mpq_set(supply, fraction_value(fractions, from.chances[row].probability));
    while (mpq_sgn(supply) && (end = find_room(flow, row, effort)) != UNREACHED)
      augment(flow, row, end, supply, amount);
  }
  mpq_clears(supply, amount, NULL);
  return end != UNREACHED;
}

bool transport_exists(const Fractions *fractions, Distribution from, Distribution to, const bool *related,
                      bool *blocking, Effort *effort) {
  const size_t pairs = from.count * to.count;
  size_t related_pairs = 0;
  for (size_t i = 0; i < pairs; i++) related_pairs += related[i];
  if (related_pairs == pairs) return true;
  if (!blocking && (from.count == 1 || to.count == 1)) return false;
  g_autofree mpq_t *amounts = g_new(mpq_t, pairs + to.count);
  g_autofree ssize_t *ways = g_new(ssize_t, from.count + to.count);
  const Flow flow = {from.count, to.count, related, amounts + pairs, amounts, ways, ways + from.count};
  for (size_t i = 0; i < pairs + to.count; i++) mpq_init(amounts[i]);
  for (size_t column = 0; column < to.count; column++)
    mpq_set(flow.room[column], fraction_value(fractions, to.chances[column].probability));
  const bool exists = route_all(&flow, fractions, from, effort);
  /* The rows that the failed search reached weigh more than all the columns that they are related to. */
  for (size_t i = 0; blocking && !exists && i < pairs; i++)
    blocking[i] = flow.via_column[i / to.count] != UNREACHED && flow.via_row[i % to.count] == UNREACHED;
  for (size_t i = 0; i < pairs + to.count; i++) mpq_clear(amounts[i]);
  return exists;
}
