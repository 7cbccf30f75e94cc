/* getopt and its kin. Their tables name every option, so each is tried in each argument, with no solver. */
#include "analysis/explore/models/models_private.h"
#include <string.h>

enum { MOST_ARGUMENTS = 16, MOST_LONG_OPTIONS = 256 };

static uint64_t word_at(const LibraryCall *call, uint64_t address, unsigned size) {
  uint64_t word = 0;
  if (memory_allows(call->machine->memory, address, size, MAY_READ))
    memory_read(call->machine->memory, address, &word, size);
  return word;
}

static void add_short_options(const LibraryCall *call, GPtrArray *options) {
  g_autofree char *letters = call_constant_text(call, call->arguments[2].word);
  for (const char *letter = letters; letter && *letter; letter++)
    if (g_ascii_isgraph(*letter) && !strchr("+-:;", *letter))
      g_ptr_array_add(options, g_strdup_printf("-%c%s", *letter, letter[1] == ':' ? "1" : ""));
}

/* A `struct option` is four words: the name, whether it takes an argument, and two more. */
static void add_long_options(const LibraryCall *call, GPtrArray *options) {
  const unsigned word = call->machine->arch->word_size;
  uint64_t entry = call->arguments[3].word;
  for (size_t i = 0; entry && i < MOST_LONG_OPTIONS && word_at(call, entry, word);
       i++, entry += (uint64_t)4 * word) {
    g_autofree char *name = call_constant_text(call, word_at(call, entry, word));
    const uint64_t takes = word_at(call, entry + word, sizeof(int32_t));
    if (name && takes != 1) g_ptr_array_add(options, g_strconcat("--", name, NULL));
    if (name && takes) g_ptr_array_add(options, g_strconcat("--", name, "=1", NULL));
  }
}

/* Which option an argument begins with, whatever its value is; 0 if it is none. */
static uint64_t option_key(const char *text, size_t length) {
  if (length < 2 || *text != '-') return 0;
  uint64_t key = 0;
  for (size_t i = 1; i < length && text[i] != '=' && (i == 1 || g_ascii_isalpha(text[i])); i++)
    key = key_mix(key, (uint8_t)text[i]);
  return key;
}

/* An option is worth trying again beside each other one, so that is part of its key. */
static void suggest_options(const LibraryCall *call, const GPtrArray *options, const Span *arguments,
                            size_t count, size_t position) {
  const char *bytes = (const char *)call->tracer->sample->bytes->data;
  const Span argument = arguments[position];
  uint64_t neighbour = 0;
  for (size_t i = 0; i < count && !neighbour; i++)
    if (i != position) neighbour = option_key(bytes + arguments[i].start, arguments[i].length);
  const uint64_t site = key_mix(key_mix(call->site, argument.start), neighbour);
  const bool is_letter =
      argument.length == 2 && bytes[argument.start] == '-' && g_ascii_isalnum(bytes[argument.start + 1]);
  for (guint i = 0; i < options->len; i++) {
    const char *option = options->pdata[i];
    tracer_suggest_word(call->tracer, site, argument, option, strlen(option));
    if (is_letter && !neighbour && option[1] != '-')
      tracer_suggest_word(call->tracer, key_mix(site, (uint8_t)bytes[argument.start + 1]),
                          (Span){argument.start + 2, 0}, option + 1, strlen(option + 1));
  }
}

void summarise_options(LibraryCall *call) {
  if (call->tracer->has_met_options) return;
  call->tracer->has_met_options = true;
  const unsigned word = call->machine->arch->word_size;
  g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
  add_short_options(call, options);
  if (call->model->detail) add_long_options(call, options);
  Span arguments[MOST_ARGUMENTS];
  size_t count = 0;
  for (uint32_t i = 1; i < MIN((uint32_t)call->arguments[0].word, TEXT_LIMIT) && count < MOST_ARGUMENTS; i++)
    count += call_input_span(call, word_at(call, call->arguments[1].word + (uint64_t)i * word, word),
                             STRING_LIMIT, true, &arguments[count]);
  for (size_t i = 0; i < count; i++) suggest_options(call, options, arguments, count, i);
}
