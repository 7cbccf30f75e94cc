/* Evaluates formulas in a text that has neither magic values nor checksums. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned variables[26];
static int next, depth;

static int take(int wanted) {
  while (next == ' ') next = getchar();
  if (next != wanted) return 0;
  next = getchar();
  return 1;
}

static unsigned sum(void);

static unsigned factor(void) {
  unsigned value = 0;
  if (++depth > 50) exit(3);
  if (take('-'))
    value = -factor();
  else if (take('('))
    value = sum(), take(')') ? (void)0 : exit(1);
  else if (islower(next)) {
    unsigned *variable = &variables[next - 'a'];
    take(next);
    value = take('=') ? *variable = sum() : *variable;
  } else if (!isdigit(next))
    exit(1);
  else
    for (; isdigit(next); next = getchar()) value = value * 10 + (unsigned)(next - '0');
  depth--;
  return value;
}

static unsigned product(void) {
  for (unsigned value = factor(), divisor;;) {
    if (take('*'))
      value *= factor();
    else if (take('/'))
      value = (divisor = factor()) ? value / divisor : (exit(2), 0);
    else
      return value;
  }
}

static unsigned sum(void) {
  for (unsigned value = product();;) {
    if (take('+'))
      value += product();
    else if (take('-'))
      value -= product();
    else if (take('<'))
      value = take('<') ? value << product() % 32 : value < product();
    else
      return value;
  }
}

int main(void) {
  next = getchar();
  do printf("%u\n", sum());
  while (take('\n') && next != EOF);
  return 0;
}
