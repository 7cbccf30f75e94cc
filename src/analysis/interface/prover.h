/* Decides whether an automaton is right about a component: by abstraction, whose doubts exact runs settle,
 * and failing that up to a depth. */
#pragma once
#include "analysis/interface/abstraction.h"
#include "analysis/interface/runs.h"

#define DEFAULT_DEPTH 12

typedef struct {
  Component *component;
  Abstraction *abstraction;
  Follower *follower;
  unsigned depth;        /* wanted of a bounded answer */
  Budget *whole, proof;  /* the latter is the share that the abstraction may spend */
  const char *abandoned; /* NULL, or why no proof is sought any more */

  /* NULL, or called on a word whose last move is illegal on some inputs only. True interrupts the prover. */
  bool (*divided)(void *context, const Trace *word, const Reach *reach);
  void *context;
} Prover;

Prover *prover_new(Component *component, unsigned depth);
void prover_free(Prover *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prover, prover_free)

/* Forgets all that it has seen of the component, whose stores now hold more. */
void prover_restart(Prover *prover);

/* Whether no choice of inputs makes a move of the word illegal. Unknown if interrupted or out of budget. */
Answer prover_is_legal(Prover *prover, const Trace *word);

/* The automaton must allow only legal words and, with `permissive`, all of them. */
Survey prover_review(Prover *prover, const Lts *automaton, bool permissive, Trace *counterexample);
