/* The parts of scan_summarise. */
#pragma once
#include "binary/paths/induction_private.h"

enum { MOST_SCAN_VARYING = 160 };

/* scans.c */

/* The state after `induction->count` iterations. */
State *scan_generalise(const Induction *induction);

/* Finds closed forms, and leaves in *iteration the step that confirms them for every count that is `given`.
 */
bool scan_settle(Induction *induction, Term given, bool is_probe, Iteration *iteration);
Term scan_goes_round(const Iteration *iteration);

/* For the question whether a scan runs to its limit. Where it can, the solver could spend all that it has on
 * a model too long to evaluate. */
bool scan_rules_out(const Search *search, const State *state, Term condition);

/* The count of a search for a position in a buffer: past the end of each that the caller may pass. */
uint64_t scan_reach(const State *state);

/* Keeps the reads of the general iteration, whose paths extend that of the start, for all below `count`. */
void scan_keep_touches(const Induction *induction, Iteration *iteration, Term count);

/* scan_values.c: makes each general value that after `count` iterations. False if one has no closed form,
 * unless it may stay open: it then becomes a variable that is no input. */
bool scan_close_values(const Induction *induction, const State *after, Term count, bool may_stay_open);

/* scan_buffers.c: summarises a scan that stays within the caller's buffers, or else changes nothing. */
bool scan_within_buffers(Search *search, const State *state);

/* The induction that begins at the state, with nothing varying yet. */
Induction scan_induction(Search *search, const State *state, GArray *varying);
