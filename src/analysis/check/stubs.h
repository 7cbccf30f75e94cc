/* Contracts in place of code. */
#pragma once
#include "analysis/check/subject.h"

/* A function of this type that keeps the contract. With none, or one without clauses, it returns any value
 * and may write to what its arguments point to. It lives as long as the arena, which `name` must outlive. */
StandIn stub_new(Subject *subject, Arena *arena, const char *name, const Type *type,
                 const Contract *contract);
