/* The platform provides these. */
void lock(void);
void unlock(void);

void tally_start(void);
void tally_add(int amount);
void tally_stop(void);
