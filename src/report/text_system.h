#pragma once
#include "report/text.h"

/* The system's verdict, and the obligations that are not plainly proved; all of them if it is verbose. */
TextWriter text_system;
