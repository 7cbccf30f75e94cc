/* A model in FSP, the notation of Magee and Kramer's LTSA. Processes are compiled when they are asked for. */
#pragma once
#include "automata/search/question.h"
#include "base/error.h"
#include <jansson.h>

typedef struct FspModel FspModel;

/* Reads FSP, or an .aut file as a model of one process. `labels` must outlive the model. Each of `constants`,
 * a NULL-terminated list or NULL, is "NAME=INTEGER" and replaces a constant's value. */
FspModel *fsp_read(const char *path, Labels *labels, const char *const *constants, GError **error);

void fsp_free(FspModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FspModel, fsp_free)

Labels *fsp_labels(const FspModel *model);

/* The last composite, or else "DEFAULT", which composes all processes. */
const char *fsp_default_target(const FspModel *model);

/* A target is the name of a process or composite, or any body of a composite, such as "(P(3) || a:Q)".
 * If these fail because the effort has stopped, there is nothing wrong with the model. */
Network *fsp_network(FspModel *model, const char *target, Effort *effort, GError **error);
Lts *fsp_process(FspModel *model, const char *target, Effort *effort, GError **error);

/* The labels that text such as "a, b[1..N]" or "{a, b}" stands for. */
Alphabet *fsp_set(FspModel *model, const char *text, GError **error);

/* Arrays of ProgressProperty and of Assertion, whose contents live as long as the model. */
GArray *fsp_progress(FspModel *model, GError **error);
GArray *fsp_assertions(FspModel *model, GError **error);

/* Where a process that has been compiled first names the label, or else just the file. */
Place fsp_label_place(const FspModel *model, Label label);

/* Adds what compiling has warned of so far to a result's `warnings`. */
void fsp_report_warnings(const FspModel *model, json_t *result);
