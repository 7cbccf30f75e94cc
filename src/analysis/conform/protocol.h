/* Automata from an FSP model, with what their actions mean in code. */
#pragma once
#include "analysis/interface/recall.h"
#include "automata/fsp/model.h"
#include "base/arena.h"
#include "contract/contract.h"

typedef enum { ACTION_CALL, ACTION_READ, ACTION_WRITE } ActionKind;

/* One meaning of a label, which may have several. */
typedef struct {
  Label label;
  ActionKind kind;
  const char *name;  /* of the function or global */
  const char *guard; /* NULL, or ACSL over the function's parameters */
  Place place;       /* where the model first writes the label */
  Recall recall;     /* which is not part of `guard` */
} Action;

typedef struct {
  const char *path;
  const char *assumption,
      *property;               /* processes, or NULL; with neither, the model's default is the assumption */
  const char *const *meanings; /* NULL-terminated: ACTION=MEANING */
} ProtocolOptions;

/* A deterministic automaton, which refuses what it does not allow. */
typedef struct {
  const char *name; /* NULL if none was asked for; it then has no labels */
  Lts *lts;
} Rule;

typedef struct {
  Arena *arena;
  Labels *labels;
  Rule assumption, property;
  GArray *actions; /* Action */
} Protocol;

/* `header` may be NULL. It gives FUNCTION.N its meaning: that the first integer argument is N. */
Protocol *protocol_read(const ProtocolOptions *options, ContractFile *header, GError **error);
void protocol_free(Protocol *protocol);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Protocol, protocol_free)

/* NOLINTBEGIN(bugprone-macro-parentheses): `action` is declared */
#define FOR_EACH_ACTION(action, protocol)                                                                    \
  for (const Action *action = (Action *)(protocol)->actions->data;                                           \
       (action) < (Action *)(protocol)->actions->data + (protocol)->actions->len; (action)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool action_recalls_result(const Action *action, const char *function) {
  return recall_is_of(&action->recall, function) && action->recall.source == RECALL_RESULT;
}

/* Whether any action does. */
bool protocol_recalls_result(const Protocol *protocol, const char *function);

/* Where the label leads: the same state if the automaton does not know it, and STATE_NONE if it is refused.
 */
LtsState rule_step(const Rule *rule, LtsState state, Label label);

/* "a, b or c", or "nothing". */
char *rule_offers(const Rule *rule, LtsState state, const Labels *labels);

/* A contract whose one `requires` is the guard of a call. Its errors stand at the action's place. */
const Contract *action_guard(const Protocol *protocol, const Action *action, ContractFile *header,
                             GError **error);

/* Sets the error for an action that names nothing. `header` may be NULL. Returns false. */
bool action_refuse(const Protocol *protocol, const Action *action, ContractFile *header, GError **error);
