#include "automata/learn/lstar.h"

/* A word, as a node of the tree that caches answers. Node n + 1 is the nth (parent, label) to be interned. */
typedef uint32_t Word;
enum { EMPTY_WORD };

struct Learner {
  Teacher teacher;
  Alphabet *alphabet;
  Effort *effort;
  LearnerCounts counts;
  bool failed;

  Interner *tree;
  GByteArray *replies; /* for each word */
  Trace spelling;

  /* The observation table. A row is named by interning its cells one after another, so that a new suffix
   * costs each row one cell. Rows of refused words are left out: they are all one sink. */
  Interner *suffixes, *rows;
  Numbers access;        /* for each state, its word */
  Numbers row, row_size; /* for each word that heads a row, the row's name and number of cells so far */
  Lts *conjecture;
};

static void note_new_word(Learner *learner) {
  g_byte_array_append(learner->replies, &(const guint8){REPLY_UNKNOWN}, 1);
  numbers_add(&learner->row, UINT32_MAX);
  numbers_add(&learner->row_size, 0);
}

Learner *learner_new(const Teacher *teacher, const Alphabet *alphabet, Effort *effort) {
  Learner *learner = g_new(Learner, 1);
  *learner = (Learner){.teacher = *teacher,
                       .alphabet = alphabet_copy(alphabet),
                       .effort = effort,
                       .tree = interner_new(),
                       .replies = g_byte_array_new(),
                       .suffixes = interner_new(),
                       .rows = interner_new()};
  note_new_word(learner);
  numbers_add(&learner->access, EMPTY_WORD);
  return learner;
}

void learner_free(Learner *learner) {
  alphabet_free(learner->alphabet);
  interner_free(learner->tree);
  g_byte_array_unref(learner->replies);
  numbers_clear(&learner->spelling);
  interner_free(learner->suffixes);
  interner_free(learner->rows);
  numbers_clear(&learner->access);
  numbers_clear(&learner->row);
  numbers_clear(&learner->row_size);
  lts_unref(learner->conjecture);
  g_free(learner);
}

static Word extend(Learner *learner, Word word, Label label) {
  const Word longer = interner_add_pair(learner->tree, word, label) + 1;
  if (longer == learner->replies->len) note_new_word(learner);
  return longer;
}

static Reply ask_teacher(Learner *learner, Word word) {
  learner->spelling.count = 0;
  for (Word at = word; at != EMPTY_WORD; at = interner_get(learner->tree, at - 1).items[0])
    numbers_add(&learner->spelling, interner_get(learner->tree, at - 1).items[1]);
  numbers_reverse(&learner->spelling);
  learner->counts.queries++;
  const Reply reply = learner->teacher.member(learner->teacher.context, &learner->spelling);
  learner->replies->data[word] = reply;
  while (reply == REPLY_YES && word != EMPTY_WORD) {
    word = interner_get(learner->tree, word - 1).items[0];
    learner->replies->data[word] = REPLY_YES;
  }
  return reply;
}

/* Is `word` followed by `suffix` in the language? The answer means nothing once the learner has failed. */
static bool accepts(Learner *learner, Word word, const Label *suffix, size_t length) {
  learner->failed |= !effort_spend(learner->effort, 2 + 2 * length);
  if (learner->failed) return false;
  for (size_t i = 0; i < length && learner->replies->data[word] != REPLY_NO; i++)
    word = extend(learner, word, suffix[i]);
  Reply reply = learner->replies->data[word];
  if (reply == REPLY_UNKNOWN)
    reply = ask_teacher(learner, word);
  else
    learner->counts.cached++;
  learner->failed |= reply == REPLY_UNKNOWN;
  return reply == REPLY_YES;
}

static uint32_t row_of(Learner *learner, Word word) {
  while (learner->row_size.items[word] < interner_count(learner->suffixes)) {
    const Numbers suffix = interner_get(learner->suffixes, learner->row_size.items[word]++);
    const bool cell = accepts(learner, word, suffix.items, suffix.count);
    learner->row.items[word] = interner_add_pair(learner->rows, learner->row.items[word], cell);
  }
  return learner->row.items[word];
}

/* Closes the table and reads the automaton from it. */
static bool close_table(Learner *learner) {
  g_auto(LtsBuilder) builder = {0};
  const bool inhabited = accepts(learner, EMPTY_WORD, NULL, 0);
  g_autoptr(Interner) states = interner_new();
  for (LtsState state = 0; inhabited && state < learner->access.count; state++)
    interner_add_pair(states, row_of(learner, learner->access.items[state]), 0);
  for (LtsState state = 0; inhabited && state < learner->access.count && !learner->failed; state++)
    FOR_EACH_LABEL (label, learner->alphabet) {
      const Word word = extend(learner, learner->access.items[state], label);
      if (learner->replies->data[word] == REPLY_UNKNOWN) accepts(learner, word, NULL, 0);
      if (learner->replies->data[word] != REPLY_YES) continue;
      const LtsState target = interner_add_pair(states, row_of(learner, word), 0);
      if (target == learner->access.count) numbers_add(&learner->access, word);
      lts_add_edge(&builder, state, label, target);
    }
  learner->failed |= !effort_spend(learner->effort, learner->access.count * alphabet_size(learner->alphabet));
  lts_replace(&learner->conjecture, lts_build(&builder, inhabited ? 0 : STATE_ERROR, learner->alphabet));
  return !learner->failed;
}

static Lts *learner_conjecture(Learner *learner) {
  if (!close_table(learner)) return NULL;
  learner->counts.conjectures++;
  return lts_ref(learner->conjecture);
}

/* The answer about the word, once its first `split` labels give way to the word of the state that they reach.
 */
static bool accepts_from(Learner *learner, const Trace *word, size_t split) {
  LtsState state = learner->conjecture->initial;
  for (size_t i = 0; i < split; i++) state = lts_step(learner->conjecture, state, word->items[i]);
  return state < learner->conjecture->states &&
         accepts(learner, learner->access.items[state], word->items + split, word->count - split);
}

bool learner_refine(Learner *learner, const Trace *counterexample) {
  const bool truth = accepts(learner, EMPTY_WORD, counterexample->items, counterexample->count);
  bool refined = false;
  while (accepts_from(learner, counterexample, counterexample->count) != truth && !learner->failed) {
    size_t agrees = 0, differs = counterexample->count;
    while (agrees + 1 < differs) {
      const size_t middle = (agrees + differs) / 2;
      *(accepts_from(learner, counterexample, middle) == truth ? &agrees : &differs) = middle;
    }
    interner_add(learner->suffixes, counterexample->items + differs, counterexample->count - differs);
    const size_t states = learner->access.count;
    /* Only a teacher who contradicts itself leaves the table as it was. */
    refined = close_table(learner) && learner->access.count > states;
    learner->failed |= !refined;
  }
  return refined && !learner->failed;
}

Lts *learner_run(Learner *learner) {
  for (;;) {
    g_autoptr(Lts) conjecture = learner_conjecture(learner);
    if (!conjecture) return NULL;
    g_auto(Trace) counterexample = {0};
    const Reply reply = learner->teacher.review(learner->teacher.context, conjecture, &counterexample);
    if (reply == REPLY_YES) return g_steal_pointer(&conjecture);
    if (reply == REPLY_UNKNOWN || !learner_refine(learner, &counterexample)) return NULL;
  }
}

LearnerCounts learner_counts(const Learner *learner) { return learner->counts; }

void learner_counts_report(LearnerCounts counts, json_t *result) {
  json_object_update_new(
      result, json_pack("{s:I, s:I, s:I}", "membership_queries", (json_int_t)counts.queries, "cached_queries",
                        (json_int_t)counts.cached, "conjectures", (json_int_t)counts.conjectures));
}
