/* One input for a program. */
#pragma once
#include "analysis/explore/explore.h"

/* The bytes of a sample are its strings, each padded with NULs to the same size, and then its data. The
 * strings are the explored arguments and then the explored variables. */
typedef struct {
  unsigned argument_count, string_count, string_bytes;
  size_t data_start, data_bytes;
  bool has_file, has_data, has_gestures;
} SampleForm;

SampleForm sample_form(const ProgramUnderTest *subject);

typedef enum { GESTURE_CLICK, GESTURE_DRAG, GESTURE_KEY } GestureKind;

/* It starts by moving the pointer to x and y on the screen. */
typedef struct {
  GestureKind kind;
  int x, y, to_x, to_y;
  unsigned detail; /* a button, or a keysym */
} Gesture;

typedef struct {
  const SampleForm *form;
  GByteArray *bytes;
  GArray *gestures;
} Sample;

/* With empty strings, and no data. */
Sample *sample_new(const SampleForm *form);
Sample *sample_copy(const Sample *sample);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

typedef struct {
  size_t start, length;
} Span;

/* A part is one string, without its padding, or at position string_count the data. */
static inline unsigned sample_part_count(const SampleForm *form) {
  return form->string_count + form->has_data;
}
Span sample_part(const Sample *sample, unsigned position);

/* Replaces bytes within one part, and cuts the part off where it grows too long. */
void sample_splice(Sample *sample, Span span, const void *bytes, size_t size);

/* Clears what follows each string's first NUL. */
void sample_tidy(Sample *sample);

/* These strings, each with its NUL. */
GBytes *sample_strings(const Sample *sample, unsigned first, unsigned end);
void sample_set_strings(Sample *sample, unsigned first, unsigned end, GBytes *strings);

/* What another fuzzer would take for the input: the data, or if there is none, the strings. */
GBytes *sample_raw(const Sample *sample);
void sample_set_raw(Sample *sample, GBytes *raw);
