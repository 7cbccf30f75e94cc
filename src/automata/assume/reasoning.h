/* Assume-guarantee proofs that a network cannot reach ERROR. They ignore its priorities. */
#pragma once
#include "automata/learn/lstar.h"
#include "automata/search/search.h"
#include <jansson.h>

typedef enum {
  RULE_ASYM, /* <A> M1 <P> and <true> M2 <A>, applied again to M2 while that has several parts */
  RULE_SYM,  /* <Ai> Mi <P> for each part, and P allows whatever all of the assumptions refuse */
  RULE_CIRC, /* <A1> M1 <P>, <A2> M2 <A1> and so on, and <true> M1 <An> */
  RULE_AGAR, /* as ASYM, but A is an abstraction of M2 that counterexamples refine */
} ProofRule;

typedef struct {
  ProofRule rule;
  bool refine_alphabet;
  const bool
      *in_first; /* which parts make up M1, with the rest as M2; NULL to have the decomposition chosen */
  Labels *labels;
  Effort *effort;

  /* What the reasoning fills in. */
  LearnerCounts counts;
  uint64_t refinements; /* of alphabets */
  json_t
      *assumptions; /* an array, or NULL: {component, property, automaton} for each that a proof rests on */
  json_t *steps;    /* an array, or NULL: {depth, message}, with an `automaton` or `trace`, for each event */
} Reasoning;

/* A counterexample is a trace of the whole network, some prefix of which leads to ERROR. */
CheckOutcome reasoning_prove(Reasoning *reasoning, const Network *network, Trace *counterexample);

/* Checks <A> M1 <P> and <true> M2 <A> for a given deterministic A, where `in_first` names M1. */
void reasoning_check_premises(Reasoning *reasoning, const Network *network, const Lts *assumption,
                              CheckOutcome outcomes[2], Trace traces[2]);
