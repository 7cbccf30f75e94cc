#pragma once
#include "report/text.h"

/* The ways out of a violation, where the result has any. */
TextWriter text_recommend;
