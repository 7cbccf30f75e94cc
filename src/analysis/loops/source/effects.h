/* What C code reads and writes, as far as its syntax tells. */
#pragma once
#include "analysis/loops/source/syntax.h"

typedef enum { USE_READ, USE_ASSIGN, USE_UPDATE, USE_ADDRESS, USE_OTHER } UseKind;

/* What becomes of an lvalue. Using an array as a pointer is USE_READ. */
UseKind use_kind(const Syntax *lvalue);
bool use_writes(const Syntax *lvalue);

bool type_is_byte(CXType type);
bool type_is_integer(CXType type);
bool type_is_array(CXType type);

/* What a pointer or an array holds; of kind CXType_Invalid for other types. */
CXType type_element(CXType type);

bool names_variable(const Syntax *node);

/* Whether it names a variable, function, enumerator or type. */
bool is_reference(const Syntax *node);
bool is_volatile(const Syntax *node);
bool variable_is_automatic(const Syntax *declaration);

/* For `*p`, `p[i]` and `p->m`, the `p`; otherwise NULL. */
const Syntax *accessed_pointer(const Syntax *node);

/* A call of strlen, strchr or the like, which only reads. */
bool calls_string_scan(const Source *source, const Syntax *call);

/* The initial value of a variable, or NULL. */
const Syntax *variable_initialiser(const Syntax *variable);

/* Whether other code may see or change it: it outlives the call, or its address is taken. */
bool variable_escapes(const Syntax *variable);

/* Whether its name stands where the compiler did not look, and another build will: under `#if`, or in
 * `assert`. */
bool variable_has_hidden_use(const Source *source, const Syntax *variable);

/* Whether it is a table or a number that has the same value in every run. */
bool variable_is_constant(const Source *source, const Syntax *variable);

/* Whether it writes any memory other than a variable that it names, or calls what may. */
bool may_write_memory(const Source *source, const Syntax *root);

/* Whether it writes nothing at all. */
bool is_pure(const Source *source, const Syntax *root);

/* Whether the value that the loop leaves in the variable may be read. */
bool variable_is_live_after(const Source *source, const Syntax *variable, const Syntax *loop);
