/* The type of an object that calls share. */
#pragma once
#include "contract/contract.h"

/* Finds what --object names: a typedef or a tag, of the object or of a pointer to it. If `written` is NULL,
 * it is the struct that all of several functions take or make, or else NULL. The list is NULL-terminated, and
 * empty for the header's. */
bool object_find(ContractFile *header, const char *written, const char *const *functions, const Type **object,
                 GError **error);

/* Whether the type is a pointer to the object's, which may be NULL. */
bool object_is_behind(const Type *pointer, const Type *object);
