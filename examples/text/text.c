/* Stands for a vendor's library. pad is faulty on purpose: its terminator goes one byte too far. */
#include "text.h"

size_t count_spaces(const char *text, size_t size) {
  size_t count = 0;
  for (size_t i = 0; i < size; i++) count += text[i] == ' ';
  return count;
}

void pad(char *text, size_t size) {
  size_t at = 0;
  while (at < size && text[at]) at++;
  while (at < size) text[at++] = ' ';
  text[at] = 0;
}
