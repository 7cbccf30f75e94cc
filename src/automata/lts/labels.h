/* The names of actions. Automata that are used together share one table. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Label;
enum { LABEL_TAU }; /* the silent step, named "tau"; it is in no alphabet */
#define LABEL_NONE UINT32_MAX

typedef struct Labels Labels;

Labels *labels_new(void);
void labels_free(Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labels, labels_free)

/* Names are dotted, as in LTSA's traces: FSP's phil[0].sit is "phil.0.sit". */
Label labels_intern(Labels *labels, const char *name);

/* A new label that shows as `name`, but that no name refers to. It stands for a hidden action. */
Label labels_add_internal(Labels *labels, const char *name);

/* True of tau as well. */
bool labels_is_internal(const Labels *labels, Label label);

const char *labels_name(const Labels *labels, Label label);
uint32_t labels_count(const Labels *labels);

/* The length of the next shorter dotted prefix of the first `length` bytes of `name`, or 0. */
size_t name_shorter_prefix(const char *name, size_t length);
