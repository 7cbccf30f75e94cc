/* Numbers and character classes, in the C locale. A solver is slow to invert decimal arithmetic, so a parsed
 * number is a variable of its own, and its text is written from its value. */
#include "analysis/explore/models/models_private.h"
#include <string.h>

/* What fits in `room` characters. */
static Term fits(Terms *terms, const Numeral *numeral, size_t room) {
  uint64_t bound = 1;
  for (size_t i = 0; i < room; i++)
    if (__builtin_mul_overflow(bound, numeral->base, &bound) || bound > INT64_MAX)
      return term_truth(terms, true);
  const uint64_t below = numeral->is_signed ? MAX(bound / numeral->base, 1) - 1 : 0;
  return term_with(terms, OP_ULT, term_with(terms, OP_ADD, numeral->variable, below), bound + below);
}

static Term variable_for(Tracer *tracer, Numeral *numeral, size_t room) {
  for (guint i = 0; i < tracer->numerals->len; i++) {
    const Numeral *known = &g_array_index(tracer->numerals, Numeral, i);
    if (known->text.start == numeral->text.start)
      return known->value == numeral->value ? known->variable : NO_TERM;
  }
  numeral->variable = term_variable(tracer->terms, 64, "number");
  g_array_append_vals(tracer->numerals, numeral, 1);
  if (numeral->kind == NUMERAL_INTEGER) tracer_assume(tracer, fits(tracer->terms, numeral, room));
  return numeral->variable;
}

Term call_parse_number(LibraryCall *call, const NumberSyntax *syntax, uint64_t *value, size_t *length) {
  const Sample *sample = call->tracer->sample;
  const SampleForm *form = sample->form;
  g_autofree char *text =
      g_strndup((const char *)sample->bytes->data + syntax->text.start, MIN(syntax->text.length, TEXT_LIMIT));
  const char *start = text + strspn(text, " \t\n\v\f\r"), *digits = start + (*start == '-' || *start == '+');
  char *end;
  if (syntax->is_real)
    memcpy(value, &(double){g_ascii_strtod(start, &end)}, sizeof *value);
  else
    *value = syntax->is_signed ? (uint64_t)g_ascii_strtoll(start, &end, syntax->base)
                               : g_ascii_strtoull(start, &end, syntax->base);
  *length = end == start ? 0 : (size_t)(end - text);
  const bool is_prefixed = !g_ascii_strncasecmp(digits, "0x", 2) && end > digits + 1;
  Numeral numeral = {.kind = syntax->is_real ? NUMERAL_REAL : NUMERAL_INTEGER,
                     .text = {syntax->text.start + (size_t)(start - text), (size_t)(end - start)},
                     .base = is_prefixed    ? 16
                             : syntax->base ? syntax->base
                                            : 10,
                     .is_signed = syntax->is_signed,
                     .prefix = is_prefixed    ? "0x"
                               : syntax->base ? NULL
                                              : "",
                     .value = *value};
  if (numeral.base != 8 && numeral.base != 10 && numeral.base != 16) return NO_TERM;
  const bool in_string = numeral.text.start < form->data_start;
  const size_t room = in_string ? form->string_bytes - numeral.text.start % form->string_bytes : TEXT_LIMIT;
  return variable_for(call->tracer, &numeral, room);
}

Term call_narrow_number(const LibraryCall *call, Value number, unsigned width, bool is_signed) {
  Terms *terms = call->machine->terms;
  const Term narrow = term_resize(terms, number.term, width, false);
  if (number.word == (is_signed ? (uint64_t)word_signed(number.word, width) : number.word & word_mask(width)))
    tracer_assume(call->tracer, term_equal(terms, term_resize(terms, narrow, 64, is_signed), number.term));
  return narrow;
}

static Term parse_argument(LibraryCall *call, NumberSyntax syntax, uint64_t *value) {
  if (!call_input_span(call, call->arguments[0].word, TEXT_LIMIT, true, &syntax.text)) return NO_TERM;
  size_t length;
  const Term number = call_parse_number(call, &syntax, value, &length);
  /* Programs refuse a text that is not all a number before they look at its value. */
  const char *text = (const char *)call->tracer->sample->bytes->data + syntax.text.start;
  size_t word = 0;
  while (word < syntax.text.length && g_ascii_isalnum(text[word])) word++;
  if (!length || length < word)
    tracer_suggest(call->tracer, call->site, (Span){syntax.text.start, word}, "1", 1);
  return number;
}

/* For a result that need not lie in the first integer register. */
static void give_scalar(const LibraryCall *call, Term value, bool is_float) {
  Machine *machine = call->machine;
  const unsigned size = term_width(machine->terms, value) / 8;
  const Shape shape = {.size = size,
                       .alignment = size,
                       .scalars = &(Scalar){.size = size, .is_float = is_float},
                       .scalar_count = 1};
  g_autoptr(Arena) arena = arena_new();
  CallLayout layout;
  if (!machine->arch->lay_out_call(machine->arch, &shape, NULL, 0, false, arena, &layout)) return;
  for (const Piece *piece = layout.result.pieces; piece < layout.result.pieces + layout.result.piece_count;
       piece++)
    machine->symbols[piece->slot] =
        term_resize(machine->terms, term_extract(machine->terms, value, piece->offset * 8, piece->size * 8),
                    machine_width(machine), false);
}

void summarise_integer(LibraryCall *call) {
  const unsigned base = call_has(call, DECIMAL) ? 10 : (unsigned)call->arguments[2].word;
  if (base == 1 || base > 36) return;
  const unsigned width = call_has(call, GIVES_INT) ? 32 : machine_width(call->machine);
  const bool is_signed = !call_has(call, UNSIGNED);
  uint64_t value;
  const Term number = parse_argument(call, (NumberSyntax){.base = base, .is_signed = is_signed}, &value);
  if (!number.id || (value ^ call->result.word) & word_mask(width)) return;
  if (call_has(call, GIVES_64_BITS) && width < 64)
    give_scalar(call, number, false);
  else
    call_give(call, call_narrow_number(call, (Value){value, number}, width, is_signed));
}

void summarise_real(LibraryCall *call) {
  uint64_t value;
  const Term number = parse_argument(call, (NumberSyntax){.is_real = true}, &value);
  if (number.id)
    give_scalar(call,
                call_has(call, GIVES_FLOAT) ? term_float(call->machine->terms, OP_FCONVERT,
                                                         ROUND_NEAREST_EVEN, 32, number, NO_TERM, NO_TERM)
                                            : number,
                true);
}

void summarise_address(LibraryCall *call) {
  enum { LINUX_AF_INET = 2 };
  static const char example[] = "1.1.1.1", long_example[] = "1::1";
  const Value *arguments = call->arguments + call->model->detail;
  const bool is_returned = call_has(call, GIVES_INT),
             is_long = call->model->detail && (uint32_t)call->arguments[0].word != LINUX_AF_INET;
  Span text;
  if (!call_input_span(call, arguments[0].word, TEXT_LIMIT, true, &text)) return;
  if ((uint32_t)call->result.word == (is_returned ? UINT32_MAX : 0)) {
    tracer_suggest(call->tracer, call->site, text, is_long ? long_example : example,
                   strlen(is_long ? long_example : example));
    return;
  }
  Value address = call->result;
  if (is_long ||
      (!is_returned && !memory_load(call->machine->memory, arguments[1].word, sizeof(uint32_t), &address)))
    return;
  const Term number = variable_for(
      call->tracer, &(Numeral){.kind = NUMERAL_ADDRESS, .text = text, .value = (uint32_t)address.word}, 0);
  if (!number.id) return;
  address.term = term_resize(call->machine->terms, number, 32, false);
  if (is_returned)
    call_give(call, address.term);
  else
    memory_store(call->machine->memory, arguments[1].word, sizeof(uint32_t), address);
}

/* GLib, unlike C, does not count the vertical tab as a space. */
static bool is_in_class(int character, unsigned mask) {
  return character <= INT8_MAX &&
         (g_ascii_table[character] & mask || (character == '\v' && mask == G_ASCII_SPACE));
}

static Term in_class(const LibraryCall *call, Term character) {
  uint64_t members[UINT8_MAX + 1];
  for (int i = 0; i <= UINT8_MAX; i++) members[i] = is_in_class(i, call->model->detail);
  return term_table(call->machine->terms, members, G_N_ELEMENTS(members), 1, character);
}

void summarise_class(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  if (!value_is_symbolic(call->arguments[0])) return;
  const Term truth = term_constant(terms, 32, MAX((uint32_t)call->result.word, 1));
  call_give(call, term_ite(terms, in_class(call, term_resize(terms, call->arguments[0].term, 32, false)),
                           truth, term_constant(terms, 32, 0)));
}

void summarise_case(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  if (!value_is_symbolic(call->arguments[0])) return;
  const Term character = term_resize(terms, call->arguments[0].term, 32, false);
  call_give(call, term_ite(terms, in_class(call, character), term_with(terms, OP_XOR, character, 'a' ^ 'A'),
                           character));
}
