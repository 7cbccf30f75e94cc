/* Labels that stand for some of a function's calls: FUNCTION[GUARD]. */
#pragma once
#include "analysis/interface/runs.h"

/* For a word whose last move is illegal on some inputs only: replaces one of its labels, in the alphabet, by
 * two whose guards tell those inputs apart. Or it replaces all of the last move's function by two that recall
 * an earlier call. False if no guard does. */
bool guards_split(Component *component, Alphabet *alphabet, const Trace *word, const Reach *reach);

/* The final name of each label: one, in ACSL, for all the guards of a function that the automaton treats
 * alike. Appends {label, function, guard} to `described` for each. The caller frees the array. */
Label *guards_name(Component *component, const Lts *automaton, json_t *described);
