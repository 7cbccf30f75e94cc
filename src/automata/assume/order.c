#include "automata/assume/order.h"

/* How many labels the interface to the remaining parts gains if this part is taken next. */
static int64_t interface_growth(const Lts *part, const Alphabet *taken, const uint32_t *remaining_users) {
  int64_t growth = 0;
  FOR_EACH_LABEL (label, part->alphabet) growth += (remaining_users[label] > 1) - alphabet_has(taken, label);
  return growth;
}

void order_parts(const Lts *const *parts, size_t count, const Lts *property, Effort *effort, Numbers *order) {
  size_t words = 0;
  for (size_t i = 0; i < count; i++) words = MAX(words, parts[i]->alphabet->words);
  g_autofree uint32_t *users = g_new0(uint32_t, words * 64);
  g_autofree bool *is_taken = g_new0(bool, count);
  for (size_t i = 0; i < count; i++)
    FOR_EACH_LABEL (label, parts[i]->alphabet) users[label]++;
  g_autoptr(Alphabet) taken = alphabet_copy(property->alphabet);
  while (order->count < count && effort_spend(effort, count * (4 + words / 8))) {
    size_t best = 0;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
      if (is_taken[i]) continue;
      const int64_t growth =
          alphabet_meets(parts[i]->alphabet, taken) ? interface_growth(parts[i], taken, users) : INT32_MAX;
      if (growth < least) best = i, least = growth;
    }
    is_taken[best] = true;
    FOR_EACH_LABEL (label, parts[best]->alphabet) users[label]--;
    alphabet_add_all(taken, parts[best]->alphabet);
    numbers_add(order, best);
  }
}
