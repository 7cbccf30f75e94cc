void valve_open(void);

/*@ ensures \result == percent; */
int valve_set(int percent);

/*@ requires \valid(moves);
    assigns *moves;
    ensures *moves >= 1; */
void valve_close(unsigned long *moves);
