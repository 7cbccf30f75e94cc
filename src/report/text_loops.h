#pragma once
#include "report/text.h"

TextWriter text_loops;
