#pragma once
#include "report/report.h"

/* What it takes to repeat a run: {command_line, versions: {NAME: VERSION}, inputs: [{file, sha256}]}. */
json_t *report_audit(const Report *report);
