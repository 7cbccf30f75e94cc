/* Where `discover` gets its prototypes, and how the header that it writes gets them in turn. */
#pragma once
#include "analysis/check/subject.h"

typedef struct {
  const char *text; /* an #include, or declarations */
  bool has_macros;  /* it may also define macros with the functions' names */
} Preamble;

/* Gives the subject the header, or with NULL the declarations in its own DWARF, of the selected functions or
 * of all. `output` is NULL, or the path of the header to be written. The preamble lives as long as the
 * subject. */
bool prototypes_read(Subject *subject, const char *header, const char *const *selectors, const char *output,
                     Preamble *preamble, GError **error);
