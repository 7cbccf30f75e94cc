#include "units.h"

long milliseconds(int seconds) { return (int)((unsigned)seconds * 1000); }

unsigned midpoint(unsigned low, unsigned high) { return (low + high) / 2; }

unsigned char slot_of(unsigned char ticket, unsigned char slots) { return ticket & (slots - 1); }

int order(short a, short b) { return a - b; }

void swap(unsigned *a, unsigned *b) {
  *a ^= *b;
  *b ^= *a;
  *a ^= *b;
}

int fold(unsigned char x) { return x >> 4 | (x & 15); }
