#include "analysis/loops/summary/alphabet.h"
#include "base/containers.h"
#include <string.h>

enum { LARGEST_SET = 128, MOST_SETS = 8, FIRST_MARKER = 0x0f, BYTES = UCHAR_MAX + 1, LONGEST_BOUND = 4096 };

/* Each integer that the loop only reads is given a control character of its own. It is a delimiter if the
 * loop then tells that character from the next. */
static uint8_t marker_of(size_t variable) { return (uint8_t)(FIRST_MARKER + 2 * (variable % 8)); }

static bool may_delimit(const Behaviour *behaviour, Term scan, size_t position) {
  const Variable *variable = &behaviour->variables[position];
  return !variable->is_pointer && !variable->is_written &&
         term_depends_on(behaviour->terms, scan, behaviour->inputs[position]);
}

/* Two bytes are of one kind if the scan's test on them is the same term. */
static void classify(const Behaviour *behaviour, Term scan, Term kinds[BYTES]) {
  Terms *terms = behaviour->terms;
  g_autoptr(Substitution) marking = substitution_new(terms, NULL, NULL);
  for (size_t i = 0; i < behaviour->count; i++)
    if (may_delimit(behaviour, scan, i))
      substitution_add(marking, behaviour->inputs[i],
                       term_constant(terms, term_width(terms, behaviour->inputs[i]), marker_of(i)));
  for (unsigned byte = 0; byte < BYTES; byte++)
    kinds[byte] = substitution_apply(marking, scan_test_on(terms, scan, (uint8_t)byte));
}

static void add_set(const Behaviour *behaviour, Alphabet *alphabet, const Term kinds[BYTES], Term kind,
                    bool is_complement) {
  CharacterSet set = {0};
  for (unsigned byte = 0; byte < BYTES; byte++) {
    set.bytes.has[byte] = term_same(kinds[byte], kind) != is_complement;
    set.size += byte && set.bytes.has[byte];
  }
  for (size_t i = 0; i < behaviour->count && set.bytes.symbolic_count < MOST_DELIMITERS; i++) {
    if (!alphabet->markers[i] || !set.bytes.has[alphabet->markers[i]]) continue;
    set.bytes.has[alphabet->markers[i]] = false;
    set.delimiters[set.bytes.symbolic_count] = behaviour->variables[i].name;
    set.bytes.symbolic[set.bytes.symbolic_count++] =
        term_extract(behaviour->terms, behaviour->before[i], 0, 8);
  }
  if (set.size > LARGEST_SET || (!set.size && !set.bytes.has[0]) || alphabet->sets->len == MOST_SETS) return;
  for (size_t i = 0; i < alphabet->sets->len; i++) {
    const CharacterSet *other = &g_array_index(alphabet->sets, CharacterSet, i);
    if (!memcmp(other->delimiters, set.delimiters, sizeof set.delimiters) &&
        !memcmp(other->bytes.has, set.bytes.has, BYTES))
      return;
  }
  g_array_append_val(alphabet->sets, set);
}

/* The iterations before the scan proper may have been taken singly, so the loop's own bound may be a little
 * larger. */
static void add_bounds(Terms *terms, Alphabet *alphabet, Term scan, Term kind) {
  enum { MOST_PEELED = 2 };
  const Term index = term_operand(terms, scan, 0);
  if (!term_depends_on(terms, kind, index) ||
      !term_is_constant(
          terms, term_replace(terms, kind, index, term_constant(terms, term_width(terms, index), 0)), NULL))
    return;
  g_autoptr(Model) model = model_new(terms);
  const Term other = term_variable(terms, term_width(terms, index), "index");
  const uint64_t bound = model_word(
      model, term_first(terms, other, term_constant(terms, term_width(terms, index), LONGEST_BOUND),
                        term_replace(terms, kind, index, other)));
  for (uint64_t i = bound; bound < LONGEST_BOUND && i <= bound + MOST_PEELED; i++)
    g_array_append_val(alphabet->bounds, i);
}

static void add_scan(const Behaviour *behaviour, Alphabet *alphabet, Term scan, unsigned signatures[BYTES]) {
  Term kinds[BYTES];
  classify(behaviour, scan, kinds);
  bool has_inputs = false;
  for (size_t i = 0; i < behaviour->count; i++) {
    if (!may_delimit(behaviour, scan, i)) continue;
    has_inputs = true;
    if (!term_same(kinds[marker_of(i)], kinds[marker_of(i) + 1])) alphabet->markers[i] = marker_of(i);
  }
  for (unsigned byte = 0; byte < BYTES; byte++) {
    signatures[byte] = signatures[byte] * 31 + kinds[byte].id;
    unsigned first = 0;
    while (!term_same(kinds[first], kinds[byte])) first++;
    if (first != byte) continue;
    add_set(behaviour, alphabet, kinds, kinds[byte], false);
    add_set(behaviour, alphabet, kinds, kinds[byte], true);
    if (!has_inputs && !alphabet->bounds->len) add_bounds(behaviour->terms, alphabet, scan, kinds[byte]);
  }
}

/* Whether the scan tells the byte 0xff from the one below, where the variable has this value. */
static bool finds_high_byte(const Behaviour *behaviour, size_t variable, uint64_t value) {
  Terms *terms = behaviour->terms;
  const Term input = behaviour->inputs[variable],
             constant = term_constant(terms, term_width(terms, input), value);
  for (size_t i = 0; i < behaviour->scans->len; i++) {
    const Term scan = behaviour_scan(behaviour, i);
    if (!term_same(term_replace(terms, scan_test_on(terms, scan, UCHAR_MAX), input, constant),
                   term_replace(terms, scan_test_on(terms, scan, UCHAR_MAX - 1), input, constant)))
      return true;
  }
  return false;
}

/* Adds the forms of a set in which its delimiter is a member only at times. */
static void add_conditional_sets(const Behaviour *behaviour, GArray *sets, CharacterSet set, size_t variable,
                                 const char *gap) {
  Terms *terms = behaviour->terms;
  const Variable *delimiter = &behaviour->variables[variable];
  const char *name = delimiter->name;
  const Term value =
      term_resize(terms, behaviour->before[variable], MAX(delimiter->width, INT_WIDTH), delimiter->is_signed);
  /* A variable of one byte has one sign, and matches no high byte of a string that has the other. */
  const bool finds_negative = finds_high_byte(behaviour, variable, UINT64_MAX),
             is_byte = delimiter->width == CHAR_BIT;
  const bool is_signed = is_byte ? !delimiter->is_signed : finds_negative;
  set.precondition = term_truth(terms, true);
  if (is_byte ? !finds_negative : finds_negative != finds_high_byte(behaviour, variable, UCHAR_MAX)) {
    set.precondition = term_equal(
        terms, value, term_resize(terms, set.bytes.symbolic[0], term_width(terms, value), is_signed));
    set.precondition_text =
        arena_printf(behaviour->arena, "%s == (%schar)%s%s", name, is_signed ? "" : "unsigned ", gap, name);
    g_array_append_val(sets, set);
  }
  set.excludes_nul = true;
  set.precondition = term_and(terms, set.precondition, term_not(terms, term_with(terms, OP_EQ, value, 0)));
  set.precondition_text =
      set.precondition_text ? arena_printf(behaviour->arena, "%s && %s", name, set.precondition_text) : name;
  if (set.size == 1) g_array_append_val(sets, set);
}

static int compare_sets(const void *a, const void *b) {
  return (int)((const CharacterSet *)a)->size - (int)((const CharacterSet *)b)->size;
}

Alphabet alphabet_of(const Behaviour *behaviour, const char *gap) {
  Arena *arena = behaviour->arena;
  Alphabet alphabet = {.sets = arena_array(arena, sizeof(CharacterSet)),
                       .representatives =
                           arena_adopt(arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref),
                       .bounds = arena_array(arena, sizeof(uint64_t))};
  unsigned signatures[BYTES] = {0};
  for (size_t i = 0; i < behaviour->scans->len; i++)
    add_scan(behaviour, &alphabet, behaviour_scan(behaviour, i), signatures);
  for (size_t i = 0; i < behaviour->count; i++) {
    const Variable *variable = &behaviour->variables[i];
    if (variable->is_set && !variable->is_written)
      g_array_append_vals(alphabet.sets,
                          (&(CharacterSet){.bytes.string = behaviour->before[i],
                                           .string = variable->name,
                                           .size = LARGEST_SET}),
                          1);
  }
  g_array_sort(alphabet.sets, compare_sets);
  for (size_t i = 0, plain = alphabet.sets->len; i < plain; i++) {
    const CharacterSet set = g_array_index(alphabet.sets, CharacterSet, i);
    for (size_t j = 0; set.bytes.symbolic_count == 1 && j < behaviour->count; j++)
      if (set.delimiters[0] == behaviour->variables[j].name)
        add_conditional_sets(behaviour, alphabet.sets, set, j, gap);
  }

  /* The least and the greatest of each kind, which differ in sign where the kind is large. */
  for (unsigned byte = 1; byte < BYTES; byte++) {
    unsigned least = 1, greatest = UCHAR_MAX;
    while (signatures[least] != signatures[byte]) least++;
    while (signatures[greatest] != signatures[byte]) greatest--;
    if (byte == least || byte == greatest)
      g_byte_array_append(alphabet.representatives, &(uint8_t){(uint8_t)byte}, 1);
  }
  return alphabet;
}

static void append_character(GString *text, unsigned byte, char quote) {
  static const char controls[] = "abtnvfr";
  if (byte >= '\a' && byte <= '\r')
    g_string_append_printf(text, "\\%c", controls[byte - '\a']);
  else if (byte == '\\' || byte == (unsigned)quote)
    g_string_append_printf(text, "\\%c", (char)byte);
  else if (g_ascii_isprint(byte))
    g_string_append_c(text, (char)byte);
  else
    g_string_append_printf(text, byte ? "\\%03o" : "\\%o", byte);
}

/* As people write sets: blanks, then digits and letters, then the rest. */
static unsigned rank_of(unsigned byte) {
  if (byte == ' ' || (byte >= '\t' && byte <= '\r')) return byte != ' ';
  return g_ascii_isdigit(byte) ? 2 : g_ascii_islower(byte) ? 3 : g_ascii_isupper(byte) ? 4 : byte ? 5 : 6;
}

char *character_set_string(Arena *arena, const CharacterSet *set, bool shows_nul) {
  if (set->string) return arena_string(arena, set->string);
  g_autoptr(GString) text = g_string_new(NULL);
  const bool is_list = set->delimiters[0];
  for (unsigned rank = 0; rank <= rank_of(0); rank++) {
    for (unsigned byte = !shows_nul; byte < BYTES; byte++) {
      if (!set->bytes.has[byte] || rank_of(byte) != rank) continue;
      if (is_list) g_string_append_c(text, '\'');
      append_character(text, byte, is_list ? '\'' : '"');
      if (is_list) g_string_append(text, "', ");
    }
  }
  if (!is_list) return arena_printf(arena, "\"%s\"", text->str);
  /* A delimiter that is NUL would end the set, so the next takes its place. */
  const size_t count = set->bytes.symbolic_count;
  for (size_t i = 0; i < count; i++) {
    if (set->precondition.id)
      g_string_append_printf(text, "%s ? %s : 0, ", set->precondition_text, set->delimiters[i]);
    else if (i + 1 < count && !shows_nul)
      g_string_append_printf(text, "%s ? %s : %s, ", set->delimiters[i], set->delimiters[i],
                             set->delimiters[i + 1]);
    else
      g_string_append_printf(text, "%s, ", set->delimiters[i]);
  }
  return arena_printf(arena, "(const char[]){%s'\\0'}", text->str);
}

char *character_set_character(Arena *arena, const CharacterSet *set) {
  if (set->delimiters[0]) return arena_string(arena, set->delimiters[0]);
  unsigned byte = UCHAR_MAX;
  while (byte && !set->bytes.has[byte]) byte--;
  g_autoptr(GString) text = g_string_new(NULL);
  append_character(text, byte, '\'');
  return arena_printf(arena, "'%s'", text->str);
}
