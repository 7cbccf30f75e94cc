/* A finite abstraction of a component, built as it is explored and refined from false alarms.
 *
 * A may transition can be taken from some store of its source. A must transition can be taken from every one,
 * by the right choice of inputs. An automaton that allows no illegal may sequence is safe, and one that
 * refuses only illegal must sequences is permissive. */
#pragma once
#include "analysis/interface/component.h"

typedef struct Abstraction Abstraction;

Abstraction *abstraction_new(Component *component);
void abstraction_free(Abstraction *abstraction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Abstraction, abstraction_free)

typedef enum {
  DOUBT_NONE,
  DOUBT_MAY_FAIL,      /* the word's last move may be illegal */
  DOUBT_MAY_ESCAPE,    /* or may not have been followed to its end */
  DOUBT_NEED_NOT_FAIL, /* or is refused, and not known to be illegal */
  DOUBT_MAY_PASS,      /* or is refused, and may be legal on some inputs */
  DOUBT_RESTS_ON_HEAP, /* or is refused, and illegal unless moving the heap's blocks has made it so */
  DOUBT_SURELY_FAILS,  /* abstraction_ask only: it is illegal whatever the inputs are */
  DOUBT_OUT_OF_BOUNDS, /* the budget or the room for states ended, at this word */
} Doubt;

/* Looks for a shortest word on which the automaton is not shown to be right, and fills `word` with it. */
Doubt abstraction_review(Abstraction *abstraction, const Lts *automaton, bool permissive, Trace *word);

/* Whether a word is legal, and if that is in doubt the length of the prefix concerned. */
Doubt abstraction_ask(Abstraction *abstraction, const Trace *word, size_t *length);

/* After the latest doubt has proved false: makes the abstraction finer, if it can. */
bool abstraction_refine(Abstraction *abstraction);

/* After DOUBT_MAY_PASS has led nowhere: does not raise it again. */
void abstraction_excuse(Abstraction *abstraction);

/* After DOUBT_RESTS_ON_HEAP: whether an exact run found the move illegal too. If not, blocks stay in place.
 */
void abstraction_confirm(Abstraction *abstraction, bool is_illegal);

/* After a move has really escaped: ignores such paths of its method from now on. */
void abstraction_tolerate(Abstraction *abstraction, const ComponentMove *move);

/* Adds the counts of refinements, predicates and abstract states to the object, and what the abstraction
 * assumes to the component's notes. */
void abstraction_describe(const Abstraction *abstraction, json_t *statistics);
