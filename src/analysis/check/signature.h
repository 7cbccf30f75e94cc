#pragma once
#include "binary/paths/state.h"
#include "contract/type.h"

/* What a calling convention needs to know of a function type. */
Signature signature_of(const Type *function, Arena *arena);
