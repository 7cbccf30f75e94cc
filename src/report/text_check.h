#pragma once
#include "report/text.h"

TextWriter text_check;

/* One finding of the checker, with its witness, clause and instruction. */
void text_finding(const Text *text, unsigned depth, const json_t *finding);
