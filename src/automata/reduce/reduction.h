/* Compositional minimisation. Parts are minimised, with all that no other part and no question needs hidden.
 * Pairs of them are then composed and minimised again, until a search of what remains finishes. */
#pragma once
#include "automata/search/question.h"

typedef struct Reduction Reduction;

/* Can a question be put to a smaller, equivalent network? */
bool reduction_applies(const Network *network, const Question *question);

/* The arguments must outlive it. The network's priorities are ignored. `safety` is what is known of whether
 * it avoids ERROR; unless that holds, a witness must be replayed, as it may go on past an error. */
Reduction *reduction_new(const Network *network, const Question *question, CheckOutcome safety,
                         const Labels *labels);
void reduction_free(Reduction *reduction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reduction, reduction_free)

/* The witness has a trace of the original network, and no cycle. After an unknown outcome, asking again goes
 * on from where the effort stopped. If the effort has not stopped, the method has no answer. */
CheckOutcome reduction_decide(Reduction *reduction, Effort *effort, Witness *witness);

/* Minimises each part by itself, and returns the network as it then is, or NULL. */
const Network *reduction_minimise_parts(Reduction *reduction, Effort *effort);

/* After that, takes one step toward fewer parts. */
void reduction_merge(Reduction *reduction, Effort *effort);

/* Turns a trace of the minimised network into one of the original, which leads to ERROR if it can. */
bool reduction_expand_trace(Reduction *reduction, Trace *trace, Effort *effort);
