#include <search.h>

/*@ requires capacity == 4; */
int hcreate(size_t capacity);
ENTRY *hsearch(ENTRY item, ACTION action);
void hdestroy(void);
