/* A component between an assumption and a property. Their states lie in its ghost cell, so that its moves are
 * offered only as the assumption allows, and are illegal where they break either. */
#pragma once
#include "analysis/conform/protocol.h"
#include "analysis/interface/component.h"

/* One action, as it happened in the latest call. */
typedef struct {
  Label label;
  Term condition; /* with the whole path */
  Term source;    /* the assumption's state before it */
  bool is_asked;  /* the move itself performs it, and not the component's code */
} Event;

typedef struct {
  Component *component;
  const Protocol *protocol;
  Rule assumption, property;
  GArray *events;   /* Event */
  GArray *watches;  /* the globals that actions name */
  GHashTable *acts; /* from the label of a move to that of its action, or LABEL_TAU */
  GArray *echoes;   /* the actions of the property alone that the environment's calls perform */
  Alphabet *moves;
} Stage;

/* It lives as long as the component. */
Stage *stage_new(Component *component, const Protocol *protocol, Rule assumption, Rule property);

typedef struct {
  bool is_confined; /* its code was checked only under the assumption's guards, so a call outside them all is
                       illegal */
  bool is_closed;   /* its file is loaded apart and calls nothing of its client's, so calls from there are no
                       actions */
} Callee;

/* Makes a call of the function, or an access to the global, perform the action. */
bool stage_watch(Stage *stage, const Action *action, Callee callee, GError **error);

/* Lets the environment perform the action: by calling its method, or on its own if the component has none. A
 * call performs one action of the assumption, and each of the property's others whose guard it meets. */
bool stage_offer(Stage *stage, const Action *action, GError **error);

/* Makes the verdict `unknown`, unless a violation is found. */
void stage_give_up(const Stage *stage, const char *reason);

/* The action's guard, as for action_guard. It gives up if some call leaves that undecided. */
const Contract *stage_guard(const Stage *stage, const Action *action, GError **error);

/* Lets it call, at any time, the methods of which the assumption does not speak. */
void stage_offer_rest(Stage *stage);

/* The sequences of moves to consider: all of them, except that `main` is called once, and then `exit`. */
Lts *stage_driver(const Stage *stage);

/* Whether the loaded files have the global, static or not. */
bool stage_find_global(const Component *component, const char *name, Extent *extent);

/* Whether one loaded file holds both addresses. */
bool stage_same_file(const Machine *machine, uint64_t a, uint64_t b);
