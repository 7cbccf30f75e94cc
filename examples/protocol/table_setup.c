#include <search.h>

ENTRY item = {"key", 0};

void setup(void) {}
