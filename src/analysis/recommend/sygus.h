/* A user's grammar of preconditions: the `synth-fun` command of a SyGuS file, over bit-vectors. */
#pragma once
#include "analysis/infer/study.h"

typedef struct Sygus Sygus;

Sygus *sygus_read(const char *path, Terms *terms, GError **error);
void sygus_free(Sygus *sygus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sygus, sygus_free)

/* A parameter of the `synth-fun` stands for the function's parameter of that name, or else for the one at its
 * position. The grammar lives as long as the study. */
const Grammar *sygus_grammar(const Sygus *sygus, const Study *study);
