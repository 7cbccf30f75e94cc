/* What an integrator expects of a vendor's library. Each contract is violated, and each has a way out. */

/*@ ensures \result == seconds * 1000; */
long milliseconds(int seconds);

/*@ ensures \result == (low + high) / 2; */
unsigned midpoint(unsigned low, unsigned high);

/*@ requires slots > 0;
    ensures \result == ticket % slots; */
unsigned char slot_of(unsigned char ticket, unsigned char slots);

/*@ ensures \result == (a < b ? -1 : a > b ? 1 : 0); */
int order(short a, short b);

/*@ requires \valid(a) && \valid(b);
    ensures *a == \old(*b) && *b == \old(*a); */
void swap(unsigned *a, unsigned *b);

/*@ ensures \result == (x >> 4) + (x & 15); */
int fold(unsigned char x);
