/* A loaded binary with the header or contract that describes it. Every analysis of functions starts here. */
#pragma once
#include "binary/paths/world.h"
#include "contract/contract.h"

#define DEFAULT_UNWIND 256
#define DEFAULT_MAX_BYTES 256
#define DEFAULT_SECONDS 20

/* Lists are NULL-terminated, or NULL. */
typedef struct {
  const char *sysroot, *setup;
  const char *const *links;
  const char *const *flags;    /* -I and -D, each one word */
  const char *const *devices;  /* ADDRESS:SIZE */
  const char *const *replaced; /* functions that their contracts stand in for */
  bool no_summaries;           /* fork on each character in scanning loops and string functions */
  bool are_bounds_fixed;       /* otherwise they grow to fit a precondition that confines the inputs */
  bool certify, list_code;     /* give proofs their `certificate`, and findings their `listing` */
  unsigned unwind;             /* 0 for the default */
  uint64_t max_bytes;          /* of a buffer whose length the precondition leaves open; 0 for the default */
} SubjectOptions;

typedef struct {
  const char *path, *name; /* the binary's, and its last component */
  Terms *terms;
  Solver *solver;
  Process *process;
  ContractFile *contracts;
  ContractFile *setup; /* or NULL */
  GArray *devices;     /* Extent, with the header's volatile globals */
  SubjectOptions options;
  Arena *arena;
} Subject;

/* Subjects that are to be compared share one Terms and Solver, which must outlive them. With a NULL
 * `contract_path`, call subject_read_contracts later. The options' strings are borrowed. */
Subject *subject_open(const char *binary, const char *contract_path, Terms *terms, Solver *solver,
                      const SubjectOptions *options, GError **error);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* Reads a header for the binary's target, and makes it the subject's. Earlier ones stay alive. */
bool subject_read_contracts(Subject *subject, const char *path, GError **error);

/* The same for a file that another subject has read, and that must outlive this one. */
void subject_share_contracts(Subject *subject, ContractFile *file);

typedef struct {
  const char *name; /* as it was selected */
  Symbol symbol;
  const Contract *contract;
} Function;

/* Where the binary keeps the global. False if it has no such symbol. */
bool subject_global(const Subject *subject, const Global *global, Extent *extent);

/* NULL, or the set-up's variable that stands for every parameter of this opaque type. `address` may be NULL.
 */
const Global *setup_handle(const Subject *subject, const Type *type, uint64_t *address);

/* NAME, NAME@VERSION or NAME@0xADDRESS, with its contract. */
bool subject_function(Subject *subject, const char *selector, Function *function, GError **error);
