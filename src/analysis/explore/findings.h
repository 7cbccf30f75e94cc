/* Crashes and hangs: their names, their smallest inputs, and what is said of them. */
#pragma once
#include "analysis/explore/runner.h"

/* The same for all runs that end for one cause at one place. */
char *finding_name(const Runner *runner, const RunResult *result);

/* Shortens the sample for as long as the run ends in the same way, within a bounded effort. */
void finding_minimise(Runner *runner, Sample *sample, RunResult *result, uint64_t instructions);

/* `cause`, `place`, `message`, `signal`, `backtrace`, `network`, and the source line where DWARF has it. */
json_t *finding_describe(const Runner *runner, const RunResult *result);

/* Enters a described one among the `findings` that every command has. */
void finding_add_to(json_t *result, const json_t *finding);

/* Adds `command`, which would run the sample natively in bash, to a finding that has its paths. */
void finding_add_command(json_t *finding, const ProgramUnderTest *subject, const Arch *arch,
                         const Sample *sample);
