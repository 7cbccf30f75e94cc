/* Why an interface refuses calls. */
#pragma once
#include "analysis/interface/runs.h"

/* [{message, calls}]: each way in which a refused call fails, with a shortest sequence that ends so.
 * `names` gives the labels to show. It ends early with the component's budget. */
json_t *refusals_explain(Follower *follower, Component *component, const Lts *automaton, const Label *names);
