/* A contract file that is written from a string. */
#pragma once
#include "base/tool.h"
#include "contract/contract.h"
#include "logic/term/model.h"

typedef struct {
  Terms *terms;
  Scratch *scratch;
  ContractFile *file; /* NULL if it was refused */
  GError *error;
} Sample;

/* Files are given as names and texts, up to a NULL. The first is the contract. */
Sample sample_read(const char *name, const char *text, ...) G_GNUC_NULL_TERMINATED;
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

/* These fail the test on an error or an unsupported construct. */
const Contract *sample_contract(Sample *sample, const char *function);

/* The contract "ensures PREDICATE;" for the function f. */
const Contract *sample_ensuring(Sample *sample, const char *predicate);

/* A word that is often small, or at the edge of a type. */
uint64_t random_word(GRand *random);

void assert_contains(const char *text, const char *part);
