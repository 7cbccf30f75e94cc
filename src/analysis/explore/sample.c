#include "analysis/explore/sample.h"
#include <string.h>

SampleForm sample_form(const ProgramUnderTest *subject) {
  SampleForm form = {
      .string_bytes = subject->string_bytes, .data_bytes = subject->data_bytes, .has_gestures = subject->gui};
  for (const char *const *word = subject->command + 1; *word; word++) {
    form.argument_count += g_str_equal(*word, ARGUMENT_MARK);
    form.has_file |= strstr(*word, FILE_MARK) != NULL;
  }
  form.string_count = form.argument_count;
  for (const char *const *variable = subject->environment; *variable; variable++)
    form.string_count += !strchr(*variable, '=');
  form.data_start = (size_t)form.string_count * form.string_bytes;
  form.has_data =
      form.has_file || subject->standard_input || subject->network || !(form.string_count || subject->gui);
  return form;
}

Sample *sample_new(const SampleForm *form) {
  GByteArray *bytes = g_byte_array_new_take(g_malloc0(form->data_start + 1), form->data_start);
  return g_memdup2(&(Sample){form, bytes, g_array_new(false, false, sizeof(Gesture))}, sizeof(Sample));
}

Sample *sample_copy(const Sample *sample) {
  GByteArray *bytes = g_byte_array_append(g_byte_array_sized_new(sample->bytes->len + 1), sample->bytes->data,
                                          sample->bytes->len);
  return g_memdup2(&(Sample){sample->form, bytes, g_array_copy(sample->gestures)}, sizeof(Sample));
}

void sample_free(Sample *sample) {
  if (!sample) return;
  g_byte_array_unref(sample->bytes);
  g_array_unref(sample->gestures);
  g_free(sample);
}

Span sample_part(const Sample *sample, unsigned position) {
  const SampleForm *form = sample->form;
  const size_t start = (size_t)position * form->string_bytes;
  if (position == form->string_count) return (Span){start, sample->bytes->len - start};
  return (Span){start, strnlen((const char *)sample->bytes->data + start, form->string_bytes)};
}

void sample_splice(Sample *sample, Span span, const void *bytes, size_t size) {
  const SampleForm *form = sample->form;
  const bool in_data = span.start >= form->data_start;
  const size_t before = sample->bytes->len;
  const size_t end = in_data ? before : (span.start / form->string_bytes + 1) * form->string_bytes;
  if (span.start > end || (in_data && !form->has_data)) return;
  const size_t kept = MIN(span.start + span.length, end);
  g_autoptr(GByteArray) tail = g_byte_array_append(g_byte_array_sized_new(1), bytes, (guint)size);
  g_byte_array_append(tail, sample->bytes->data + kept, (guint)(end - kept));
  const size_t room = (in_data ? MAX(before, form->data_start + form->data_bytes) : end) - span.start;
  if (in_data)
    g_byte_array_set_size(sample->bytes, (guint)(span.start + MIN(room, tail->len)));
  else
    memset(sample->bytes->data + span.start, 0, room);
  memcpy(sample->bytes->data + span.start, tail->data, MIN(room, tail->len));
}

void sample_tidy(Sample *sample) {
  for (unsigned i = 0; i < sample->form->string_count; i++) {
    const Span text = sample_part(sample, i);
    memset(sample->bytes->data + text.start + text.length, 0, sample->form->string_bytes - text.length);
  }
}

GBytes *sample_strings(const Sample *sample, unsigned first, unsigned end) {
  GString *strings = g_string_new(NULL);
  for (unsigned i = first; i < end; i++) {
    const Span text = sample_part(sample, i);
    g_string_append_c(
        g_string_append_len(strings, (const char *)sample->bytes->data + text.start, (gssize)text.length), 0);
  }
  return g_string_free_to_bytes(strings);
}

void sample_set_strings(Sample *sample, unsigned first, unsigned end, GBytes *strings) {
  gsize size;
  const char *data = g_bytes_get_data(strings, &size);
  for (size_t at = 0; first < end && at < size; first++) {
    const size_t length = strnlen(data + at, size - at);
    sample_splice(sample, sample_part(sample, first), data + at, length);
    at += length + 1;
  }
}

GBytes *sample_raw(const Sample *sample) {
  if (!sample->form->has_data) return sample_strings(sample, 0, sample->form->string_count);
  const Span data = sample_part(sample, sample->form->string_count);
  return g_bytes_new(sample->bytes->data + data.start, data.length);
}

void sample_set_raw(Sample *sample, GBytes *raw) {
  if (!sample->form->has_data) {
    sample_set_strings(sample, 0, sample->form->string_count, raw);
    return;
  }
  g_byte_array_set_size(sample->bytes, (guint)sample->form->data_start);
  g_byte_array_append(sample->bytes, g_bytes_get_data(raw, NULL),
                      (guint)MIN(g_bytes_get_size(raw), INPUT_LIMIT));
}
