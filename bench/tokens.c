/* A scanner whose paths multiply with every byte: 4^9 = 262,144 over nine bytes when built with -O0. */
#include "tokens.h"
int count_tokens(const unsigned char *text) {
  int tokens = 0, last = 0;
  for (int i = 0; i < 9; i++) {
    int kind;
    if ((unsigned)text[i] - '0' < 10)
      kind = 1;
    else if ((unsigned)(text[i] | 32) - 'a' < 26)
      kind = 2;
    else if (text[i] == ' ')
      kind = 0;
    else
      kind = 3;
    if (kind && kind != last) tokens++;
    last = kind;
  }
  return tokens;
}
