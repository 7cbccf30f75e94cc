#pragma once
#include "automata/lts/lts.h"

Lts *normalise_failures(const Lts *original, Effort *effort);
