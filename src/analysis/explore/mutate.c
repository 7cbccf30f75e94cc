#include "analysis/explore/mutate.h"
#include <string.h>

enum { PIECE_LIMIT = 256 };

/* One change: `span` is to be replaced with the first `size` bytes. */
typedef struct {
  const Mutator *mutator;
  const uint8_t *part;
  size_t length;
  Span span; /* within the part */
  uint8_t bytes[PIECE_LIMIT];
  size_t size;
} Edit;

static size_t below(const Edit *edit, size_t bound) {
  return (size_t)g_rand_int_range(edit->mutator->random, 0, (int)MAX(bound, 1));
}

/* Mostly short. */
static size_t piece_length(const Edit *edit) { return 1 + below(edit, (size_t)2 << below(edit, 8)); }

static uint64_t present_word(const Edit *edit, size_t size) {
  uint64_t word = 0;
  memcpy(&word, edit->part + edit->span.start, MIN(size, edit->length - edit->span.start));
  return word;
}

static void overwrite(Edit *edit, uint64_t word, size_t size) {
  memcpy(edit->bytes, &word, size);
  edit->span.length = edit->size = size;
}

static void insert_or_overwrite(Edit *edit, const void *bytes, size_t size) {
  edit->size = MIN(size, PIECE_LIMIT);
  if (size) memmove(edit->bytes, bytes, edit->size);
  edit->span.length = below(edit, 2) ? edit->size : 0;
}

static void flip_bit(Edit *edit) { overwrite(edit, present_word(edit, 1) ^ 1U << below(edit, 8), 1); }
static void set_byte(Edit *edit) { overwrite(edit, below(edit, UINT8_MAX + 1), 1); }
static void delete_piece(Edit *edit) { edit->span.length = piece_length(edit); }

static void add_little(Edit *edit) {
  enum { REACH = 35 };
  const size_t size = (size_t)1 << below(edit, 3);
  overwrite(edit, present_word(edit, size) + below(edit, 2 * REACH + 1) - REACH, size);
}

/* A power of two or its neighbour, of either sign and in either byte order. */
static void set_boundary(Edit *edit) {
  const size_t size = (size_t)1 << below(edit, 4), width = 8 * size;
  uint64_t word = (UINT64_C(1) << (below(edit, 2) ? width - 1 : below(edit, width))) + below(edit, 3) - 1;
  if (!below(edit, 3)) word = below(edit, 2) ? -word : -below(edit, 2);
  overwrite(edit, below(edit, 4) ? word : GUINT64_SWAP_LE_BE(word) >> (64 - width), size);
}

static void put_character(Edit *edit) {
  static const char common[] = "\n\n  --0019=,./:\"%\\";
  const char character = (char)(below(edit, 2) ? (size_t)common[below(edit, sizeof common - 1)]
                                               : ' ' + below(edit, '~' - ' ' + 1));
  insert_or_overwrite(edit, &character, 1);
}

static void put_number(Edit *edit) {
  char text[24];
  const int64_t number = (INT64_C(1) << below(edit, 34)) - (int64_t)below(edit, 3);
  insert_or_overwrite(
      edit, text,
      (size_t)g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, below(edit, 4) ? number : -number));
}

static void repeat_byte(Edit *edit) {
  memset(edit->bytes, (int)(below(edit, 2) ? present_word(edit, 1) : below(edit, UINT8_MAX + 1)),
         sizeof edit->bytes);
  insert_or_overwrite(edit, edit->bytes, piece_length(edit));
}

static void copy_from(Edit *edit, const uint8_t *bytes, size_t length) {
  const size_t start = below(edit, length), size = piece_length(edit);
  insert_or_overwrite(edit, bytes + start, MIN(size, length - start));
}

static void copy_piece(Edit *edit) { copy_from(edit, edit->part, edit->length); }

static void take_from_donor(Edit *edit) {
  const Sample *donor = edit->mutator->donor;
  const Span part = sample_part(donor, (unsigned)below(edit, sample_part_count(donor->form)));
  copy_from(edit, donor->bytes->data + part.start, part.length);
}

static void put_word(Edit *edit) {
  const GPtrArray *words = edit->mutator->words;
  GBytes *word = words->len ? words->pdata[below(edit, words->len)] : NULL;
  if (word)
    insert_or_overwrite(edit, g_bytes_get_data(word, NULL), g_bytes_get_size(word));
  else
    put_character(edit);
}

void sample_mutate(Sample *sample, const Mutator *mutator) {
  static void (*const changes[])(Edit *) = {
      flip_bit,   set_byte,     set_byte,     add_little,  set_boundary, put_character,   put_character,
      put_number, delete_piece, delete_piece, repeat_byte, copy_piece,   take_from_donor, put_word};
  Edit edit = {.mutator = mutator};
  for (size_t count = (size_t)1 << below(&edit, 5); count; count--) {
    const Span part = sample_part(sample, (unsigned)below(&edit, sample_part_count(sample->form)));
    edit.part = sample->bytes->data + part.start;
    edit.length = part.length;
    edit.span = (Span){.start = below(&edit, part.length + 1)};
    edit.size = 0;
    changes[below(&edit, G_N_ELEMENTS(changes))](&edit);
    const bool is_past_full_string =
        part.start < sample->form->data_start && edit.span.start == sample->form->string_bytes;
    if (is_past_full_string) continue;
    sample_splice(sample, (Span){part.start + edit.span.start, edit.span.length}, edit.bytes, edit.size);
    sample_tidy(sample);
  }
}
