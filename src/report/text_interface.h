#pragma once
#include "report/text.h"

TextWriter text_interface, text_conform, text_monitor;
