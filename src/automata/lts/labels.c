#include "automata/lts/labels.h"
#include <string.h>

struct Labels {
  GPtrArray *names;
  GByteArray *internal;
  GHashTable *by_name;
};

static Label add(Labels *labels, const char *name, guint8 internal) {
  g_ptr_array_add(labels->names, g_strdup(name));
  g_byte_array_append(labels->internal, &internal, 1);
  return labels->names->len - 1;
}

Labels *labels_new(void) {
  Labels *labels = g_new(Labels, 1);
  *labels = (Labels){g_ptr_array_new_with_free_func(g_free), g_byte_array_new(),
                     g_hash_table_new(g_str_hash, g_str_equal)};
  labels_intern(labels, "tau");
  labels->internal->data[LABEL_TAU] = true;
  return labels;
}

void labels_free(Labels *labels) {
  g_hash_table_unref(labels->by_name);
  g_byte_array_unref(labels->internal);
  g_ptr_array_unref(labels->names);
  g_free(labels);
}

Label labels_intern(Labels *labels, const char *name) {
  void *known;
  if (g_hash_table_lookup_extended(labels->by_name, name, NULL, &known)) return GPOINTER_TO_UINT(known);
  const Label label = add(labels, name, false);
  g_hash_table_insert(labels->by_name, labels->names->pdata[label], GUINT_TO_POINTER(label));
  return label;
}

Label labels_add_internal(Labels *labels, const char *name) { return add(labels, name, true); }

bool labels_is_internal(const Labels *labels, Label label) { return labels->internal->data[label]; }

const char *labels_name(const Labels *labels, Label label) { return labels->names->pdata[label]; }

uint32_t labels_count(const Labels *labels) { return labels->names->len; }

size_t name_shorter_prefix(const char *name, size_t length) {
  const char *dot = memrchr(name, '.', length);
  return dot ? (size_t)(dot - name) : 0;
}
