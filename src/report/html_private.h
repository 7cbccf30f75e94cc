#pragma once
#include "report/report.h"

typedef struct {
  const Report *report;
  GString *html;
  unsigned opened, drawn; /* results and automata so far */
} Page;

extern const char page_style[];

/* What a result opens to: its text, its witnesses beside their code, and its automata. */
void append_evidence(Page *page, json_t *result);
