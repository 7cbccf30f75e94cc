/* The part of a guard that compares an argument with an argument or the result of the latest call of some
 * function: "id == lock.id", "fd != open()". Before any such call, that value is 0. */
#pragma once
#include "contract/contract.h"

#define RECALL_RESULT SIZE_MAX

typedef struct {
  const Contract *earlier; /* NULL where a guard recalls nothing */
  size_t source;           /* a parameter of it, or RECALL_RESULT */
  size_t parameter;        /* of the guarded function */
  bool is_equal;
} Recall;

const Type *recall_type(const Recall *recall);

/* Whether the two values are integers of one type. */
bool recall_fits(const Recall *recall, const Contract *guarded);

/* Whether it recalls something of this function. */
bool recall_is_of(const Recall *recall, const char *function);

/* "RECALL", or with more of a guard "RECALL && (REST)". */
char *recall_write(const Recall *recall, const Contract *guarded, const char *rest);

/* Reads that form. Returns the rest of the guard, which may be NULL, or all of it if it recalls nothing. */
char *recall_read(ContractFile *header, const char *function, const char *guard, Recall *recall);
