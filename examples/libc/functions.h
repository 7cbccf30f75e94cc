/* Some of the C library, with names for the parameters. */
int isalnum(int c);
int isalpha(int c);
int isblank(int c);
int iscntrl(int c);
int isdigit(int c);
int isgraph(int c);
int islower(int c);
int isprint(int c);
int ispunct(int c);
int isspace(int c);
int isupper(int c);
int isxdigit(int c);
int tolower(int c);
int toupper(int c);

typedef struct {
  int quot, rem;
} div_t;

int abs(int x);
int ffs(int x);
div_t div(int numer, int denom);
unsigned htonl(unsigned x);
