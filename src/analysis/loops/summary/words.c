#include "analysis/loops/summary/words.h"

/* The functions of <string.h> cannot be given NUL as a member of a set. */
static ByteSet without_nul(const CharacterSet *set) {
  ByteSet bytes = set->bytes;
  bytes.has[0] = !set->size;
  return bytes;
}

/* How many bytes lie between the cursor and the bound. */
static Term room(Terms *terms, const Cursor *cursor, const Instruction *instruction) {
  const Bound *bound = instruction->bound;
  const bool is_backward = instruction_is_backward(instruction);
  const Term from = is_backward ? bound->address : cursor->at, to = is_backward ? cursor->at : bound->address;
  const Term distance = term_sub(terms, to, from),
             none = term_constant(terms, term_width(terms, distance), 0);
  if (!instruction->may_be_past) return distance;
  const Term is_past = bound->base.id ? term_binary(terms, OP_ULT, term_sub(terms, to, bound->base),
                                                    term_sub(terms, from, bound->base))
                                      : term_binary(terms, OP_SLT, distance, none);
  return term_ite(terms, is_past, none, distance);
}

static Term span(const Strings *strings, const Cursor *cursor, const Instruction *instruction) {
  Terms *terms = strings->terms;
  const bool is_backward = instruction_is_backward(instruction);
  ByteSet bytes = instruction->set->bytes;
  if (instruction->set->precondition.id)
    bytes.symbolic[0] =
        term_ite(terms, instruction->set->precondition, bytes.symbolic[0], term_constant(terms, 8, 0));
  const Scan scan = {.start = cursor->at,
                     .count = instruction->bound ? room(terms, cursor, instruction) : NO_TERM,
                     .set = &bytes,
                     .passes_members = instruction->word == &words[WORD_STRSPN],
                     .stops_at_nul = instruction_is_in_libc(instruction),
                     .is_backward = is_backward};
  return term_binary(terms, is_backward ? OP_SUB : OP_ADD, cursor->at, scan_length(strings, scan));
}

static Term find_member(const Strings *strings, const Cursor *cursor, const Instruction *instruction) {
  const ByteSet set = without_nul(instruction->set);
  if (instruction->bound)
    return (instruction_is_backward(instruction) ? memory_find_before : memory_find)(
        strings, cursor->at, &set, room(strings->terms, cursor, instruction));
  return (instruction->word == &words[WORD_STRRCHR] ? string_find_last : string_find)(strings, cursor->at,
                                                                                      &set);
}

static Term find(const Strings *strings, const Cursor *cursor, const Instruction *instruction) {
  Terms *terms = strings->terms;
  const Term found = find_member(strings, cursor, instruction), precondition = instruction->set->precondition;
  return precondition.id
             ? term_ite(terms, precondition, found, term_constant(terms, term_width(terms, found), 0))
             : found;
}

static Term move(const Strings *strings, const Cursor *cursor, const Instruction *instruction) {
  Terms *terms = strings->terms;
  switch (instruction->word - words) {
  case WORD_INCREMENT: return term_with(terms, OP_ADD, cursor->at, 1);
  case WORD_DECREMENT: return term_with(terms, OP_SUB, cursor->at, 1);
  case WORD_SET_TO_START: return cursor->start;
  case WORD_SET_TO_END:
    return cursor->end.id ? cursor->end
                          : term_add(terms, cursor->origin, string_length(strings, cursor->origin));
  default: return term_constant(terms, term_width(terms, cursor->at), 0);
  }
}

static Term test(const Strings *strings, const Cursor *cursor, const Instruction *instruction) {
  Terms *terms = strings->terms;
  switch (instruction->modifier - words) {
  case WORD_IS_NULL: return term_with(terms, OP_EQ, cursor->at, 0);
  case WORD_NOT_NULL: return term_not(terms, term_with(terms, OP_EQ, cursor->at, 0));
  case WORD_IS_START: return term_equal(terms, cursor->at, cursor->start);
  default:
    return term_not(terms, cursor->end.id
                               ? term_equal(terms, cursor->at, cursor->end)
                               : term_with(terms, OP_EQ, strings->byte_at(strings->context, cursor->at), 0));
  }
}

const Word words[WORD_COUNT] = {
    [WORD_STRSPN] = {"strspn", WORD_SCAN, 10, span, "strspn$($a, $o)", true, TAKES_SET, BOUND_OPTIONAL,
                     false},
    [WORD_STRCSPN] = {"strcspn", WORD_SCAN, 10, span, "strcspn$($a, $o)", true, TAKES_SET, BOUND_OPTIONAL,
                      false},
    [WORD_STRCHR] = {"strchr", WORD_SCAN, 9, find, "strchr$($a, $o)", false, TAKES_CHARACTER, BOUND_NEVER,
                     true},
    [WORD_STRRCHR] = {"strrchr", WORD_SCAN, 11, find, "strrchr$($a, $o)", false, TAKES_CHARACTER, BOUND_NEVER,
                      true},
    [WORD_STRPBRK] = {"strpbrk", WORD_SCAN, 11, find, "strpbrk$($a, $o)", false, TAKES_SET, BOUND_NEVER,
                      true},
    [WORD_MEMCHR] = {"memchr", WORD_SCAN, 12, find, "memchr$($p, $o, $n)", false, TAKES_CHARACTER,
                     BOUND_ALWAYS, true},
    [WORD_INCREMENT] = {"increment", WORD_MOVE, 1, move, "1", true, TAKES_NOTHING, BOUND_NEVER, false},
    [WORD_DECREMENT] = {"decrement", WORD_MOVE, 2, move, "-1", true, TAKES_NOTHING, BOUND_NEVER, false},
    [WORD_SET_TO_START] = {"set-to-start", WORD_MOVE, 1, move, "$s", false, TAKES_NOTHING, BOUND_NEVER,
                           false},
    [WORD_SET_TO_END] = {"set-to-end", WORD_MOVE, 7, move, "$e", false, TAKES_NOTHING, BOUND_NEVER, false},
    [WORD_SET_TO_NULL] = {"set-to-null", WORD_MOVE, 2, move, "NULL", false, TAKES_NOTHING, BOUND_NEVER, true},
    [WORD_IS_NULL] = {"is-null", WORD_CONDITION, 2, test, "!$p", false, TAKES_NOTHING, BOUND_NEVER, true},
    [WORD_NOT_NULL] = {"not-null", WORD_CONDITION, 2, test, "$p", false, TAKES_NOTHING, BOUND_NEVER, true},
    [WORD_IS_START] = {"is-start", WORD_CONDITION, 3, test, "$p == $s", false, TAKES_NOTHING, BOUND_NEVER,
                       false},
    [WORD_NOT_END] = {"not-end", WORD_CONDITION, 2, test, "$c", false, TAKES_NOTHING, BOUND_NEVER, false},
    [WORD_BACKWARD_TRAVERSAL] = {"backward", WORD_BACKWARD, 2, NULL, NULL, false, TAKES_NOTHING, BOUND_NEVER,
                                 false},
    [WORD_RETURN_CURSOR] = {"return", WORD_RETURN, 0, NULL, NULL, false, TAKES_NOTHING, BOUND_NEVER, false},
};

bool vocabulary_parse(const char *list, Vocabulary *vocabulary, GError **error) {
  const char *names[WORD_COUNT];
  for (size_t i = 0; i < WORD_COUNT; i++) names[i] = words[i].name;
  g_auto(GStrv) given = g_strsplit(list, ",", -1);
  *vocabulary = word_bit(&words[WORD_RETURN_CURSOR]);
  for (char **name = given; *name; name++) {
    size_t i = 0;
    while (i < WORD_COUNT && !g_str_equal(g_strstrip(*name), names[i])) i++;
    if (i == WORD_COUNT) {
      g_autofree char *suggestion = error_suggestion(*name, names, WORD_COUNT);
      return error_set(error, "--vocabulary: `%s` is not a word%s", *name, suggestion);
    }
    *vocabulary |= word_bit(&words[i]);
  }
  return true;
}

char *vocabulary_format(Vocabulary vocabulary) {
  GString *list = g_string_new(NULL);
  for (const Word *word = words; word < words + WORD_COUNT; word++)
    if (vocabulary & word_bit(word)) g_string_append_printf(list, "%s%s", list->len ? "," : "", word->name);
  return g_string_free(list, false);
}

bool instruction_is_backward(const Instruction *instruction) {
  return instruction->modifier && instruction->modifier->kind == WORD_BACKWARD;
}
bool instruction_is_conditional(const Instruction *instruction) {
  return instruction->modifier && instruction->modifier->kind == WORD_CONDITION;
}

bool instruction_is_in_libc(const Instruction *instruction) {
  return !instruction_is_backward(instruction) &&
         !(instruction->bound && instruction->word->bound == BOUND_OPTIONAL);
}

Cursor instruction_apply(const Strings *strings, Cursor cursor, const Instruction *instruction) {
  const bool is_conditional = instruction_is_conditional(instruction);
  if (!is_conditional &&
      (instruction->word->kind == WORD_SCAN || instruction->word == &words[WORD_SET_TO_END])) {
    cursor.origin = cursor.at;
    cursor.end = instruction->bound ? instruction->bound->address : NO_TERM;
  }
  const Term moved = instruction->word->meaning(strings, &cursor, instruction);
  cursor.at = is_conditional
                  ? term_ite(strings->terms, instruction->modifier->meaning(strings, &cursor, instruction),
                             moved, cursor.at)
                  : moved;
  return cursor;
}
