/* The results of verify and assume. */
#pragma once
#include "report/text.h"

TextWriter text_verify, text_assume;

/* One line with the method and the counts of its work. */
TextWriter text_automata_work;
