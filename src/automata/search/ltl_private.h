#pragma once
#include "automata/search/question.h"

typedef struct LtlCheck LtlCheck;

LtlCheck *ltl_check_new(System *system, const Labels *labels, const Question *question);
void ltl_check_free(LtlCheck *check);

CheckOutcome ltl_check_run(LtlCheck *check, Effort *effort, Witness *witness);
SearchTally ltl_check_tally(const LtlCheck *check);
