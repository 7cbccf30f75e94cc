/* Safety assertions as processes. */
#pragma once
#include "automata/search/question.h"

/* The minimal process over the actions that the assertion names, whose traces are those after which it can
 * still hold. Its initial state is ERROR if it never can. NULL if the effort stops or, with *is_safety false,
 * if some run breaks it without a trace that does. */
Lts *assertion_to_process(const Assertion *assertion, Labels *labels, Effort *effort, bool *is_safety);
