#pragma once
#include "analysis/conform/history.h"

typedef struct {
  const Referee *referee;
  GPtrArray *guards; /* for each action, a Contract or NULL */
  GArray *recalled;  /* for each action, the uint64_t that its guard recalls */
  LtsState state;
  uint64_t calls;
  GQueue recent; /* the latest calls, as text */
  json_t *result;
} History;

/* Clear it whether or not this succeeds. */
bool history_start(History *history, const Referee *referee, const char *name, GError **error);
void history_clear(History *history);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

typedef struct {
  const char *name; /* of a function, or a label */
  const uint64_t *arguments;
  size_t count;      /* of those that are known */
  const char *text;  /* as it is to be shown */
  const char *where; /* NULL, or a place in a binary */
  Place place;
} Sighting;

typedef enum { SIGHTING_ALLOWED, SIGHTING_REFUSED, SIGHTING_FOREIGN, SIGHTING_LACKS_ARGUMENTS } Ruling;

/* A refusal makes the result violated. */
Ruling history_add(History *history, const Sighting *sighting);

void history_add_result(History *history, const char *function, uint64_t result);

json_t *history_finish(History *history);
