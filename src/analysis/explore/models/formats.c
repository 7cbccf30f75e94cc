/* Formatted input and output. */
#include "analysis/explore/models/models_private.h"
#include <string.h>

#define SPACES " \t\n\v\f\r"

/* One conversion of scanf's, or with a letter of 0, one ordinary character. */
typedef struct {
  char letter, literal;
  bool is_stored, is_negated;
  size_t width;
  unsigned size; /* of the number that it stores */
  const char *set, *set_end;
} Directive;

static unsigned stored_size(const char *modifiers, char letter, unsigned word) {
  if (strchr("aefgAEFG", letter)) return *modifiers == 'l' ? 8 : *modifiers == 'L' ? 0 : 4;
  if (g_str_has_prefix(modifiers, "hh")) return 1;
  if (g_str_has_prefix(modifiers, "ll") || strchr("jqL", *modifiers)) return 8;
  return *modifiers == 'h' ? 2 : strchr("lzt", *modifiers) ? word : 4;
}

/* Returns what follows it. */
static const char *read_directive(const char *format, unsigned word, Directive *directive) {
  if (*format != '%' || format[1] == '%' || !format[1]) {
    *directive = (Directive){.literal = *format};
    return format + (*format == '%' && format[1] ? 2 : 1);
  }
  *directive = (Directive){.is_stored = *++format != '*'};
  char *modifiers;
  directive->width = g_ascii_strtoull(format + !directive->is_stored, &modifiers, 10);
  format = modifiers + strspn(modifiers, "hljztqLm");
  if (!*format) return format;
  directive->letter = *format++;
  directive->size = stored_size(modifiers, directive->letter, word);
  if (!directive->width) directive->width = directive->letter == 'c' ? 1 : TEXT_LIMIT;
  if (directive->letter != '[') return format;
  directive->is_negated = *format == '^';
  directive->set = format + directive->is_negated;
  directive->set_end = strchrnul(directive->set + (*directive->set != 0), ']');
  return directive->set_end + (*directive->set_end != 0);
}

static bool accepts(const Directive *directive, char character) {
  if (directive->letter != '[') return directive->letter == 'c' || !strchr(SPACES, character);
  bool is_member = false;
  for (const char *at = directive->set; at < directive->set_end; at++)
    is_member |= *at == '-' && at > directive->set && at + 1 < directive->set_end
                     ? at[-1] <= character && character <= at[1]
                     : *at == character;
  return is_member != directive->is_negated;
}

static bool is_textual(const Directive *directive) {
  return directive->letter && strchr("sc[", directive->letter);
}

/* A text that matches the format. */
static GString *example_of(const char *format) {
  GString *text = g_string_new(NULL);
  for (Directive directive; *format;) {
    format = read_directive(format, 0, &directive);
    char character = (char)(is_textual(&directive) ? 'a' : directive.letter ? '1' : directive.literal);
    for (int other = '!'; is_textual(&directive) && !accepts(&directive, character) && other <= '~'; other++)
      character = (char)other;
    if (directive.letter && !is_textual(&directive) && text->len && g_ascii_isalnum(text->str[text->len - 1]))
      g_string_append_c(text, ' ');
    for (size_t i = 0;
         directive.letter != 'n' && i < (directive.letter == 'c' ? MIN(directive.width, TEXT_LIMIT) : 1); i++)
      g_string_append_c(text, character);
  }
  return text;
}

/* Follows the real function's way through the input. */
typedef struct {
  LibraryCall *call;
  const char *bytes; /* the sample's */
  size_t at, end;
  size_t argument; /* the next destination */
} Scanner;

static void skip_spaces(Scanner *scanner) {
  while (scanner->at < scanner->end && scanner->bytes[scanner->at] &&
         strchr(SPACES, scanner->bytes[scanner->at]))
    scanner->at++;
}

static bool scan_number(Scanner *scanner, const Directive *directive, uint64_t destination) {
  const Machine *machine = scanner->call->machine;
  const char letter = directive->letter;
  const NumberSyntax syntax = {.text = {scanner->at, MIN(directive->width, scanner->end - scanner->at)},
                               .base = strchr("xXp", letter) ? 16
                                       : letter == 'o'       ? 8
                                       : letter == 'i'       ? 0
                                                             : 10,
                               .is_real = !strchr("diuoxXp", letter),
                               .is_signed = strchr("di", letter)};
  uint64_t value;
  size_t length;
  Term number = call_parse_number(scanner->call, &syntax, &value, &length);
  scanner->at += length;
  Value stored;
  if (!length || !number.id || !destination || !directive->size ||
      !memory_load(machine->memory, destination, directive->size, &stored))
    return length;
  const unsigned width = directive->size * 8;
  if (syntax.is_real && width == 32) {
    number = term_float(machine->terms, OP_FCONVERT, ROUND_NEAREST_EVEN, width, number, NO_TERM, NO_TERM);
  } else {
    if ((value ^ stored.word) & word_mask(width)) return true;
    number = call_narrow_number(scanner->call, (Value){value, number}, width, syntax.is_signed);
  }
  memory_store(machine->memory, destination, directive->size, (Value){stored.word, number});
  return true;
}

/* The NUL that ends a stored word is a constant, so no solver can move it. */
static void suggest_lengths(const Scanner *scanner, Span word, size_t width) {
  enum { USUAL_LENGTH = 12 };
  char text[TEXT_LIMIT];
  for (size_t i = 0; i < sizeof text; i++) text[i] = scanner->bytes[word.start + MIN(i, word.length - 1)];
  for (size_t length = 1; length <= MIN(width, sizeof text);
       length = length < USUAL_LENGTH ? length + 1 : 4 * length)
    if (length != word.length) tracer_suggest(scanner->call->tracer, scanner->call->site, word, text, length);
  /* A word that only its width ends would swallow what follows, once it is shorter. */
  if (word.length == width)
    tracer_suggest(scanner->call->tracer, scanner->call->site, (Span){word.start + width, 0}, " ", 1);
}

/* Returns whether the input matches. The real function has carried the terms of strings over. */
static bool scan(Scanner *scanner, const Directive *directive) {
  const char letter = directive->letter;
  const bool has_destination = letter && directive->is_stored && scanner->argument++ < MACHINE_ARGUMENTS;
  const bool is_space = !letter && directive->literal && strchr(SPACES, directive->literal);
  if (is_space || (letter && !strchr("c[n", letter))) skip_spaces(scanner);
  if (is_space || letter == 'n') return true;
  if (!letter) return scanner->at < scanner->end && scanner->bytes[scanner->at++] == directive->literal;
  if (!is_textual(directive))
    return scan_number(scanner, directive,
                       has_destination ? scanner->call->arguments[scanner->argument - 1].word : 0);
  const size_t start = scanner->at;
  while (scanner->at < MIN(scanner->end, start + directive->width) &&
         accepts(directive, scanner->bytes[scanner->at]))
    scanner->at++;
  if (letter != 'c' && scanner->at > start)
    suggest_lengths(scanner, (Span){start, scanner->at - start}, directive->width);
  return scanner->at > start;
}

/* A stream's text starts with the first byte that the real function looked at. */
static bool find_text(const LibraryCall *call, Span *text) {
  const Sample *sample = call->tracer->sample;
  if (!call_has(call, FROM_STREAM))
    return call_input_span(call, call->arguments[0].word, SYMBOLIC_BYTES, true, text);
  const size_t start = MIN(call->tracer->first_seen, sample->bytes->len);
  *text = (Span){start, sample->bytes->len - start};
  return start >= sample->form->data_start;
}

void summarise_scan(LibraryCall *call) {
  g_autofree char *format = call_constant_text(call, call->arguments[call->model->detail].word);
  Span text;
  if (!format || !find_text(call, &text)) return;
  Scanner scanner = {call, (const char *)call->tracer->sample->bytes->data, text.start,
                     text.start + text.length, call->model->detail + 1};
  const char *unmatched = format;
  size_t matched = scanner.at;
  for (const char *next = format; *next;) {
    Directive directive;
    next = read_directive(next, call->machine->arch->word_size, &directive);
    if (!scan(&scanner, &directive)) {
      const char *line_end = memchr(scanner.bytes + matched, '\n', scanner.end - matched);
      g_autoptr(GString) example = example_of(unmatched);
      if (matched > text.start && *unmatched == '%' && !strchr("c[", directive.letter))
        g_string_prepend_c(example, ' ');
      if (!line_end && call_has(call, FROM_STREAM)) g_string_append_c(example, '\n');
      tracer_suggest(call->tracer, call->site,
                     (Span){matched, (line_end ? (size_t)(line_end - scanner.bytes) : scanner.end) - matched},
                     example->str, example->len);
      return;
    }
    if (!directive.letter && g_ascii_isspace(directive.literal)) continue;
    unmatched = next;
    matched = scanner.at;
  }
}

/* Only the format matters: where the input supplies it, these conversions are likely to fault. */
void summarise_print(LibraryCall *call) {
  static const char hostile[] = "%s%s%s%s%s%s%n";
  Span format;
  if (call_input_span(call, call->arguments[call->model->detail].word, strlen(hostile), true, &format))
    tracer_suggest(call->tracer, call->site, format, hostile, strlen(hostile));
}
