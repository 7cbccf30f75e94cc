/* Strings and memory. A result is a chain of choices over the bytes that the function might have read. */
#include "analysis/explore/models/models_private.h"
#include <string.h>

typedef struct {
  Term bytes[TEXT_LIMIT];
  size_t length;
  bool is_symbolic, is_whole; /* whole: it ends at its count, or with a NUL that no input changes */
} Text;

/* Gives the bytes that any input might make the function read. */
static void read_text(const LibraryCall *call, uint64_t address, uint64_t count, Text *text) {
  *text = (Text){.is_whole = !count};
  Value byte;
  while (!text->is_whole && text->length < TEXT_LIMIT && call_byte(call, address + text->length, &byte)) {
    text->bytes[text->length++] = value_term(call->machine->terms, byte, 8);
    text->is_symbolic |= value_is_symbolic(byte);
    text->is_whole =
        text->length == count || (!call_has(call, PAST_NUL) && !value_is_symbolic(byte) && !byte.word);
  }
  if (text->is_symbolic) call->tracer->spelt_bytes += text->length;
}

static uint64_t count_argument(const LibraryCall *call, size_t position) {
  if (!call_has(call, COUNTED)) return UINT64_MAX;
  tracer_pin(call->tracer, call->site, call->arguments[position]);
  return call->arguments[position].word;
}

bool call_input_span(const LibraryCall *call, uint64_t address, size_t limit, bool is_string, Span *span) {
  Value byte;
  *span = (Span){0};
  if (!call_byte(call, address, &byte) || !tracer_offset(call->tracer, byte.term, &span->start)) return false;
  for (size_t offset; span->length < limit && call_byte(call, address + span->length, &byte); span->length++)
    if ((is_string && !byte.word) || !tracer_offset(call->tracer, byte.term, &offset) ||
        offset != span->start + span->length)
      break;
  return true;
}

char *call_constant_text(const LibraryCall *call, uint64_t address) {
  GString *text = g_string_new(NULL);
  Value byte = value_word(1);
  while (text->len < TEXT_LIMIT && call_byte(call, address + text->len, &byte) && !value_is_symbolic(byte) &&
         byte.word)
    g_string_append_c(text, (char)byte.word);
  return g_string_free(text, byte.word || value_is_symbolic(byte));
}

void call_give(LibraryCall *call, Term term) {
  Terms *terms = call->machine->terms;
  call->result.term = value_of(terms, term_resize(terms, term, machine_width(call->machine), false)).term;
}

static Term word(const LibraryCall *call, uint64_t value) {
  return term_constant(call->machine->terms, machine_width(call->machine), value);
}
static Term is_nul(Terms *terms, Term byte) { return term_with(terms, OP_EQ, byte, 0); }

void summarise_length(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  Text text;
  read_text(call, call->arguments[0].word, count_argument(call, 1), &text);
  if (!text.is_symbolic) return;
  Term length = word(call, MAX(text.length, text.is_whole ? 0 : call->result.word));
  for (size_t i = text.length; i--;)
    length = term_ite(terms, is_nul(terms, text.bytes[i]), word(call, i), length);
  call_give(call, length);
}

static Term comparable(const LibraryCall *call, Term byte) {
  Terms *terms = call->machine->terms;
  if (call_has(call, FOLD_CASE))
    byte = term_ite(terms, term_with(terms, OP_ULE, term_with(terms, OP_SUB, byte, 'A'), 'Z' - 'A'),
                    term_with(terms, OP_ADD, byte, 'a' - 'A'), byte);
  return byte;
}

static void note_match(const LibraryCall *call, uint64_t constant) {
  call->tracer->matches |= 1U << key_mix(call->site, constant) % 31;
}

/* A token of the input can take a constant's length only by moving what follows it, which no solver sees. */
static void suggest_equality(LibraryCall *call, uint64_t input, uint64_t constant, uint64_t count) {
  const bool is_string = !call_has(call, PAST_NUL);
  Value byte, other;
  for (; count && call_byte(call, input, &byte) && call_byte(call, constant, &other) &&
         !value_is_symbolic(byte);
       count--, input++, constant++)
    if (byte.word != other.word || !byte.word) return;
  uint8_t bytes[TEXT_LIMIT];
  size_t size = 0;
  for (;
       size < MIN(count, TEXT_LIMIT) && call_byte(call, constant + size, &byte) && (byte.word || !is_string);
       size++)
    bytes[size] = (uint8_t)byte.word;
  Span span;
  if (memory_is_concrete(call->machine->memory, constant, size) &&
      call_input_span(call, input, count, is_string, &span))
    tracer_suggest_word(call->tracer, call->site, span, bytes, size);
}

void summarise_comparison(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  const uint64_t left = call->arguments[0].word, right = call->arguments[1].word,
                 count = count_argument(call, 2);
  Text a, b;
  read_text(call, left, count, &a);
  read_text(call, right, count, &b);
  if (!a.is_symbolic && !b.is_symbolic) return;
  const size_t length = MIN(a.length, b.length);
  const bool is_whole = (a.is_whole && a.length == length) || (b.is_whole && b.length == length);
  const Term equal = term_constant(terms, 32, 0);
  Term order = is_whole ? equal : term_constant(terms, 32, call->result.word);
  for (size_t i = length; i--;) {
    const Term x = comparable(call, a.bytes[i]), y = comparable(call, b.bytes[i]);
    if (!call_has(call, PAST_NUL))
      order = term_ite(terms, term_and(terms, is_nul(terms, x), is_nul(terms, y)), equal, order);
    const Term sign = term_ite(terms, term_binary(terms, OP_ULT, x, y), term_constant(terms, 32, UINT32_MAX),
                               term_constant(terms, 32, 1));
    order = term_ite(terms, term_equal(terms, x, y), order, sign);
  }
  call_give(call, order);
  if (!(uint32_t)call->result.word) {
    note_match(call, a.is_symbolic ? right : left);
    return;
  }
  suggest_equality(call, left, right, count);
  suggest_equality(call, right, left, count);
}

void summarise_search(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  const uint64_t start = call->arguments[0].word;
  Text text;
  read_text(call, start, count_argument(call, 2), &text);
  if (!text.is_symbolic && !value_is_symbolic(call->arguments[1])) return;
  const Term wanted =
      term_resize(terms, value_term(terms, call->arguments[1], machine_width(call->machine)), 8, false);
  const bool lies_beyond = !text.is_whole && call->result.word >= start + text.length;
  Term found = word(call, lies_beyond ? call->result.word : 0);
  for (size_t i = text.length; i--;) {
    const Term here = word(call, start + i), matches = term_equal(terms, text.bytes[i], wanted);
    if (!call_has(call, PAST_NUL))
      found =
          term_ite(terms, is_nul(terms, text.bytes[i]), call_has(call, OR_END) ? here : word(call, 0), found);
    found =
        term_ite(terms, call_has(call, FROM_END) ? term_and(terms, matches, is_nul(terms, found)) : matches,
                 here, found);
  }
  call_give(call, found);
}

void summarise_span(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  const uint64_t start = call->arguments[0].word;
  const bool gives_pointer = call_has(call, GIVES_POINTER);
  g_autofree char *set = call_constant_text(call, call->arguments[1].word);
  Text text;
  /* A tokeniser calls this for each word, so only a little is spelt out past where this one ended. */
  enum { LOOKAHEAD = 16 };
  const uint64_t reached = !gives_pointer      ? call->result.word
                           : call->result.word ? call->result.word - start
                                               : TEXT_LIMIT;
  read_text(call, start, reached + LOOKAHEAD, &text);
  if (!set || !text.is_symbolic) return;
  uint64_t stops[UINT8_MAX + 1] = {0};
  for (int byte = 1; byte <= UINT8_MAX; byte++)
    stops[byte] = (strchr(set, byte) != NULL) == call_has(call, REJECTING);
  Term end = word(call, call->result.word);
  for (size_t i = text.length; i--;) {
    end = term_ite(terms, term_table(terms, stops, G_N_ELEMENTS(stops), 1, text.bytes[i]),
                   word(call, gives_pointer ? start + i : i), end);
    end = term_ite(terms, is_nul(terms, text.bytes[i]), word(call, gives_pointer ? 0 : i), end);
  }
  call_give(call, end);
}

void summarise_substring(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  const uint64_t start = call->arguments[0].word;
  const bool is_string = !call_has(call, PAST_NUL);
  Text text, needle;
  read_text(call, start, count_argument(call, 1), &text);
  read_text(call, call->arguments[is_string ? 1 : 2].word, count_argument(call, 3), &needle);
  if (needle.is_symbolic || !needle.is_whole || needle.length == is_string || !text.is_symbolic) return;
  const size_t length = needle.length - is_string, places = text.length - MIN(text.length, length - 1);
  Term found = word(call, call->result.word >= start + places ? call->result.word : 0);
  for (size_t i = places; i--;) {
    Term matches = term_truth(terms, true);
    for (size_t j = 0; j < length; j++)
      matches =
          term_and(terms, matches,
                   term_equal(terms, comparable(call, text.bytes[i + j]), comparable(call, needle.bytes[j])));
    found = term_ite(terms, matches, word(call, start + i), found);
    if (is_string) found = term_ite(terms, is_nul(terms, text.bytes[i]), word(call, 0), found);
  }
  call_give(call, found);
  Span span;
  if (call->result.word) note_match(call, call->arguments[is_string ? 1 : 2].word);
  if (call->result.word || !call_input_span(call, start, TEXT_LIMIT, is_string, &span)) return;
  uint8_t bytes[TEXT_LIMIT];
  memory_read(call->machine->memory, call->arguments[is_string ? 1 : 2].word, bytes, length);
  tracer_suggest_word(call->tracer, call->site, (Span){span.start, 0}, bytes, length);
  /* What the program has found at the start should stay there. */
  tracer_suggest_word(call->tracer, call->site, (Span){span.start + span.length / 2, 0}, bytes, length);
}

/* The real function has carried the terms over. */
void summarise_copy(LibraryCall *call) {
  tracer_pin(call->tracer, call->site, call->arguments[call->model->detail]);
}

/* Each byte of a line was a choice between ending it and not. */
void summarise_line(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  Value line = call->arguments[0], byte;
  const bool is_getline = call_has(call, GIVES_POINTER);
  if (word_signed(call->result.word, machine_width(call->machine)) == -is_getline) return;
  if (is_getline) memory_load(call->machine->memory, line.word, call->machine->arch->word_size, &line);
  for (size_t i = 0; i < TEXT_LIMIT && call_byte(call, line.word + i, &byte) && value_is_symbolic(byte); i++)
    tracer_decide(call->tracer, call->site,
                  (Value){byte.word == '\n', term_with(terms, OP_EQ, byte.term, '\n')});
}
