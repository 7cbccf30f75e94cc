/* Pieces of ACSL that stand in a file of another language, and speak of variables that the caller gives. */
#pragma once
#include "contract/contract.h"

typedef struct {
  const char *text;
  Place place;
  const char
      *source; /* the whole file, for quoting; like the place's file, it must outlive the contract file */
} Snippet;

/* As contract_file_read, for text that is not in the file at `path`. */
ContractFile *contract_file_from_text(const char *path, const char *text, Terms *terms,
                                      const ContractOptions *options, GError **error);

/* A contract without clauses whose parameters are these variables. Their values may be any terms. */
const Contract *snippet_scope(ContractFile *file, const Parameter *variables, size_t count);

/* The name of a C type. */
const Type *snippet_type(ContractFile *file, Snippet snippet, GError **error);

/* A predicate that speaks of the scope's parameters alone, as a precondition. */
const Clause *snippet_predicate(ContractFile *file, const Contract *scope, Snippet snippet, GError **error);

/* An expression over the scope's parameters and result, as a value of *type. It is an error if that could
 * change it. If *type is NULL, it receives the expression's own. */
Term snippet_value(ContractFile *file, const Contract *scope, Snippet snippet, const Type **type,
                   GError **error);
