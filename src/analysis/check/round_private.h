#pragma once
#include "analysis/check/check_private.h"

/* The part of the budget for what makes a result easier to read, and not for its verdict. */
static const double DETAIL_SHARE = 0.1;

typedef struct {
  Call *call;
  const CheckRequest *request;
  Budget *budget;
} Checker;

/* One exploration, and what it shows. */
typedef struct {
  Exploration *found;
  json_t *result;
  bool is_single;     /* its paths were followed singly */
  bool is_deepenable; /* a larger bound would explore more */
  bool lacks_budget;
  bool has_stopped_early; /* a wary round, which might succeed with its whole budget */
  bool is_stuck;          /* on some input, so that no smaller search can give a verdict */
} Round;

/* round.c */
Round round_run(const Checker *checker, Bounds bounds);
GArray *round_failures(const Checker *checker, const Exploration *found);

/* describe.c */
void describe_round(const Checker *checker, const Round *round);
void describe_contract(json_t *result, const Call *call);

/* Takes the program, writes it to the folder, and names its file in the result. */
void describe_program(const Checker *checker, json_t *result, const char *member, const char *folder,
                      const char *prefix, char *program);
