/* The display is yet to be bought. It has no minus sign, and three lamps. */
/*@ requires 0 <= celsius <= 199;
    requires 0 <= lamp <= 2;
    assigns \nothing;
    ensures \result == 1000 * lamp + celsius; */
int display_code(int celsius, int lamp);

/* A key on the keypad counts if it is a letter. */
/*@ assigns \nothing;
    ensures \result == ('A' <= c <= 'Z' || 'a' <= c <= 'z' ? 1 : 0); */
int isalpha(int c);
