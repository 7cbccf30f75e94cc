#include <stddef.h>

/*@ requires \valid_read(text + (0 .. size - 1));
    assigns \nothing;
    ensures \result <= size; */
size_t count_spaces(const char *text, size_t size);

/*@ requires 1 <= size && \valid(text + (0 .. size - 1));
    assigns text[0 .. size - 1]; */
void pad(char *text, size_t size);
