/* A target "1 1/3 2" is state 1 with probability 1/3, and state 2 with the rest. */
#include "automata/lts/aut.h"
#include "automata/probabilistic/plts.h"
#include <string.h>

enum { DIGIT_LIMIT = 2000 };

typedef struct {
  const AutFile *file;
  Plts *plts;
  Interner *numbers; /* of the states that the file mentions */
  mpq_t probability, rest;
  GError **error;
} Reader;

static LtsState state_for(Reader *reader, LtsState number) {
  const LtsState state = interner_add(reader->numbers, &number, 1);
  return state < reader->plts->states ? state : plts_add_state(reader->plts, &number);
}

/* Reads "1/4", "1" or "0.25". */
static bool parse_probability(const char *text, mpq_ptr value) {
  const size_t whole = strspn(text, G_CSET_DIGITS);
  if (!whole || strlen(text) > DIGIT_LIMIT) return false;
  const char *tail = text + whole + (text[whole] != 0);
  if (text[whole] && (!strchr("/.", text[whole]) || !*tail || tail[strspn(tail, G_CSET_DIGITS)]))
    return false;
  g_autoptr(GString) ratio = g_string_new(text);
  if (text[whole] == '.') {
    g_string_append(g_string_erase(ratio, (gssize)whole, 1), "/1");
    for (; *tail; tail++) g_string_append_c(ratio, '0');
  }
  if (mpq_set_str(value, ratio->str, 10) || !mpz_sgn(mpq_denref(value))) return false;
  mpq_canonicalize(value);
  return true;
}

static bool read_distribution(Reader *reader, const AutLine *line, uint32_t *distribution) {
  g_autofree char *text = g_strdup(line->target);
  mpq_set_ui(reader->rest, 1, 1);
  char *position;
  const char *word = strtok_r(text, " \t", &position), *share;
  do {
    LtsState number;
    if (!word)
      return error_at(reader->error, line->place,
                      "a distribution must end with a state, which takes the rest");
    if (!aut_file_state(reader->file, word, line->place, &number, reader->error)) return false;
    share = strtok_r(NULL, " \t", &position);
    if (!share)
      mpq_set(reader->probability, reader->rest);
    else if (!parse_probability(share, reader->probability))
      return error_at(reader->error, line->place, "expected a probability such as 1/3, not '%.40s'", share);
    mpq_sub(reader->rest, reader->rest, reader->probability);
    if (mpq_sgn(reader->rest) < 0) return error_at(reader->error, line->place, "the probabilities exceed 1");
    if (mpq_sgn(reader->probability))
      plts_add_chance(reader->plts, state_for(reader, number),
                      fraction_from(reader->plts->fractions, reader->probability));
    word = strtok_r(NULL, " \t", &position);
  } while (share);
  *distribution = plts_end_distribution(reader->plts);
  return true;
}

static bool read_steps(Reader *reader, const Alphabet *silent) {
  uint32_t initial, target;
  if (!read_distribution(reader, &reader->file->header, &initial)) return false;
  for (const AutLine *line = reader->file->lines; line < reader->file->lines + reader->file->count; line++) {
    const LtsState source = state_for(reader, line->source);
    if (!read_distribution(reader, line, &target)) return false;
    if (line->label != LABEL_TAU)
      plts_add_step(reader->plts, source, line->label, target);
    else
      FOR_EACH_LABEL (label, silent) plts_add_step(reader->plts, source, label, target);
  }
  plts_finish(reader->plts, initial, NULL);
  return true;
}

Plts *plts_read(const char *path, Labels *labels, const Alphabet *silent, Fractions *fractions,
                GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Plts) plts = plts_new(fractions, 1);
  g_autoptr(Interner) numbers = interner_new();
  Reader reader = {aut_file_read(arena, path, labels, error), plts, numbers, .error = error};
  mpq_inits(reader.probability, reader.rest, NULL);
  const bool is_read = reader.file && read_steps(&reader, silent);
  mpq_clears(reader.probability, reader.rest, NULL);
  return is_read ? g_steal_pointer(&plts) : NULL;
}
