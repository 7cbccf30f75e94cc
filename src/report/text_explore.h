#pragma once
#include "report/text.h"

TextWriter text_explore, text_replay;
