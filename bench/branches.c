/* Two nested branches on numbers from the command line. */
#include <stdlib.h>

int main(int count, char **words) {
  if (count < 3) return 2;
  const int x = atoi(words[1]), y = atoi(words[2]);
  if (x != 100000) return 0;
  if (x < 2L * y) abort();
  return 1;
}
