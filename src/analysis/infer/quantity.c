#include "analysis/infer/quantity.h"
#include <math.h>
#include <string.h>

enum { MOST_QUANTITIES = 24, MOST_ELEMENTS = 4, DOUBLE_DIGITS = 17 };

/* The rewriter looks only so far into the bytes of a large object, so this finds the part itself. */
static Term slice(Terms *terms, Term whole, uint64_t bit_offset, unsigned width) {
  while (whole.id && term_operation(terms, whole) == OP_CONCAT) {
    const unsigned low = term_width(terms, term_operand(terms, whole, 1));
    if (bit_offset < low && bit_offset + width > low) break;
    whole = term_operand(terms, whole, bit_offset < low);
    if (bit_offset >= low) bit_offset -= low;
  }
  return whole.id ? term_extract(terms, whole, (unsigned)bit_offset, width) : NO_TERM;
}

const char *member_text(Arena *arena, const char *whole, const char *member) {
  if (!*member) return whole;
  return *whole == '*' ? arena_printf(arena, "%s->%s", whole + 1, member)
                       : arena_printf(arena, "%s.%s", whole, member);
}

static void add_part(GArray *quantities, Terms *terms, Arena *arena, const Quantity *whole, const char *text,
                     const Field *part) {
  const unsigned width = part->bit_width ? part->bit_width : type_width(part->type);
  if (!width) return;
  quantities_add(quantities, terms, arena,
                 (Quantity){.text = text,
                            .type = part->type,
                            .term = slice(terms, whole->term, part->bit_offset, width),
                            .source = slice(terms, whole->source, part->bit_offset, width),
                            .after = slice(terms, whole->after, part->bit_offset, width)});
}

void quantities_add(GArray *quantities, Terms *terms, Arena *arena, Quantity whole) {
  const Type *type = whole.type;
  whole.width = term_width(terms, whole.term);
  if (type_is_record(type)) {
    for (const Field *field = type->fields;
         field < type->fields + (type->kind == TYPE_UNION ? MIN(type->count, 1) : type->count); field++)
      if (*field->name || !field->bit_width)
        add_part(quantities, terms, arena, &whole, member_text(arena, whole.text, field->name), field);
  } else if (type->kind == TYPE_ARRAY) {
    for (size_t i = 0; i < type->count && type->count <= MOST_ELEMENTS && *whole.text != '*'; i++)
      add_part(quantities, terms, arena, &whole, arena_printf(arena, "%s[%zu]", whole.text, i),
               &(Field){.type = type->target, .bit_offset = i * type_width(type->target)});
  } else if (whole.width <= 64 && quantities->len < MOST_QUANTITIES &&
             (type->kind != TYPE_FLOAT || type_float(type->size))) {
    g_array_append_val(quantities, whole);
  }
}

const char *quantity_old_text(const Quantity *quantity, Arena *arena) {
  const bool changes = quantity->after.id && !term_same(quantity->after, quantity->term);
  return changes ? arena_printf(arena, "\\old(%s)", quantity->text) : quantity->text;
}

static bool is_signed(const Quantity *quantity) {
  return quantity->type->kind == TYPE_INTEGER && quantity->type->is_signed;
}
static uint64_t sign_bit(const Quantity *quantity) { return UINT64_C(1) << (quantity->width - 1); }

Term quantity_widened(Terms *terms, const Quantity *quantity) {
  return term_resize(terms, quantity->term, 64, is_signed(quantity));
}

uint64_t quantity_rank(const Quantity *quantity, uint64_t word) {
  if (quantity_is_float(quantity) && word & sign_bit(quantity)) return ~word & word_mask(quantity->width);
  return quantity_is_float(quantity) || is_signed(quantity) ? word ^ sign_bit(quantity) : word;
}

uint64_t quantity_word(const Quantity *quantity, uint64_t rank) {
  if (quantity_is_float(quantity) && !(rank & sign_bit(quantity))) return ~rank & word_mask(quantity->width);
  return quantity_is_float(quantity) || is_signed(quantity) ? rank ^ sign_bit(quantity) : rank;
}

Interval quantity_limits(const Quantity *quantity) {
  if (!quantity_is_float(quantity))
    return (Interval){0, quantity->type->kind == TYPE_BOOL ? 1 : word_mask(quantity->width)};
  const uint64_t largest = quantity->width == 32 ? UINT64_C(0x7f7fffff) : UINT64_C(0x7fefffffffffffff);
  return (Interval){quantity_rank(quantity, largest | sign_bit(quantity)), quantity_rank(quantity, largest)};
}

bool quantity_rank_of(const Quantity *quantity, int64_t value, uint64_t *rank) {
  const uint64_t word = (uint64_t)value & word_mask(quantity->width);
  *rank = quantity_rank(quantity, word);
  if (!quantity_is_integer(quantity) || *rank > quantity_limits(quantity).most) return false;
  return is_signed(quantity) ? word_signed(word, quantity->width) == value
                             : value >= 0 && word == (uint64_t)value;
}

Term quantity_within(Terms *terms, const Quantity *quantity, Interval ranks) {
  if (!quantity_is_float(quantity)) {
    const Operation order = is_signed(quantity) ? OP_SLE : OP_ULE;
    const Term least = term_constant(terms, quantity->width, quantity_word(quantity, ranks.least));
    return term_and(terms, term_binary(terms, order, least, quantity->term),
                    term_with(terms, order, quantity->term, quantity_word(quantity, ranks.most)));
  }
  const Term is_negative = term_extract(terms, quantity->term, quantity->width - 1, 1);
  const Term rank = term_ite(terms, is_negative, term_not(terms, quantity->term),
                             term_with(terms, OP_XOR, quantity->term, sign_bit(quantity)));
  return term_with(terms, OP_ULE, term_with(terms, OP_SUB, rank, ranks.least), ranks.most - ranks.least);
}

/* ACSL reads a literal as a real number, so one that is no float is cast to the type that rounds it back. */
static const char *float_text(const Quantity *quantity, uint64_t word, Arena *arena) {
  const uint64_t bits =
      quantity->width == 64 ? word : word_apply_float(OP_FCONVERT, ROUND_NEAREST_EVEN, 32, 64, word, 0, 0);
  double value;
  memcpy(&value, &bits, sizeof value);
  if (!isfinite(value)) return isnan(value) ? "NaN" : value < 0 ? "-infinity" : "infinity";
  const double sixteenths = value * 16;
  const bool is_plain = sixteenths > -1e11 && sixteenths < 1e11 && sixteenths == (double)(int64_t)sixteenths;
  const char *text = NULL;
  for (int digits = is_plain ? DOUBLE_DIGITS : 1; digits <= DOUBLE_DIGITS; digits++) {
    text = arena_printf(arena, "%.*g", digits, value == 0 ? 0 : value);
    if (quantity->width == 64 ? strtod(text, NULL) == value : strtof(text, NULL) == value) break;
  }
  return arena_printf(arena, "%s%s%s",
                      is_plain                ? ""
                      : quantity->width == 64 ? "(double)"
                                              : "(float)",
                      text, strpbrk(text, ".e") ? "" : ".0");
}

static bool is_character(const Quantity *quantity) {
  static const char *const names[] = {"c", "ch", "chr", "character", NULL};
  return quantity_is_integer(quantity) &&
         (g_strv_contains(names, quantity->text + strspn(quantity->text, "_")) ||
          g_str_equal(quantity->type->spelling, "char"));
}

static const char *value_text(const Quantity *quantity, uint64_t rank, bool as_character, Arena *arena) {
  const uint64_t word = quantity_word(quantity, rank);
  if (quantity_is_float(quantity)) return float_text(quantity, word, arena);
  if (quantity_is_pointer(quantity))
    return word ? arena_printf(arena, "0x%" G_GINT64_MODIFIER "x", word) : "\\null";
  /* An at sign is a blank to ACSL. */
  if (as_character && word <= '~' && g_ascii_isprint((char)word) && !strchr("@'\\", (char)word))
    return arena_printf(arena, "'%c'", (char)word);
  if (is_signed(quantity))
    return arena_printf(arena, "%" G_GINT64_FORMAT, word_signed(word, quantity->width));
  return arena_printf(arena, "%" G_GUINT64_FORMAT, word);
}

const char *quantity_value_text(const Quantity *quantity, uint64_t rank, Arena *arena) {
  return value_text(quantity, rank, is_character(quantity), arena);
}

static bool is_alphabet(uint64_t first, uint64_t last) {
  return (first == '0' && (last == '7' || last == '9')) ||
         ((first == 'a' || first == 'A') && (last == first + 'f' - 'a' || last == first + 'z' - 'a'));
}

/* "x < 0" and "c > 'z'" say more than "x <= -1" and "c >= 123". */
static const char *bound_text(const Quantity *quantity, uint64_t rank, bool is_lower, Arena *arena) {
  const uint64_t beyond = is_lower ? rank - 1 : rank + 1, word = quantity_word(quantity, beyond);
  const bool is_landmark =
      !word || (is_character(quantity) && word <= 'z' && strchr(is_lower ? "9fFzZ" : "0aA", (char)word));
  return arena_printf(arena, "%s %s%s %s", quantity->text, is_lower ? ">" : "<", is_landmark ? "" : "=",
                      quantity_value_text(quantity, is_landmark ? beyond : rank, arena));
}

const char *quantity_range_text(const Quantity *quantity, Interval ranks, Arena *arena) {
  const Interval limits = quantity_limits(quantity);
  const bool is_float = quantity_is_float(quantity), from_least = ranks.least == limits.least,
             to_most = ranks.most == limits.most;
  if (from_least && to_most) return is_float ? arena_printf(arena, "\\is_finite(%s)", quantity->text) : NULL;
  const uint64_t first = quantity_word(quantity, ranks.least), last = quantity_word(quantity, ranks.most);
  const bool as_characters =
      is_alphabet(first, last) || (is_character(quantity) && first >= ' ' && last <= '~');
  const char *least = value_text(quantity, ranks.least, as_characters, arena),
             *most = value_text(quantity, ranks.most, as_characters, arena);
  if (g_str_equal(least, most)) return arena_printf(arena, "%s == %s", quantity->text, least);
  if (!is_float && (from_least || to_most))
    return bound_text(quantity, to_most ? ranks.least : ranks.most, to_most, arena);
  return arena_printf(arena, "%s <= %s <= %s", least, quantity->text, most);
}
