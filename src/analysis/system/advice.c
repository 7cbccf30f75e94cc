/* Recommendations. Each is a chain of proposals after which the changed files are read and argued afresh. */
#include "analysis/system/private.h"
#include "base/diff.h"
#include <string.h>

enum { LONGEST_CHAIN = 6, MOST_TRIALS = 32 };

static const char *const REMEDY_NAMES[] = {[REMEDY_ASSUME] = "assume",
                                           [REMEDY_ADAPT] = "adapt",
                                           [REMEDY_STRENGTHEN] = "strengthen",
                                           [REMEDY_CLAMP] = "clamp"};

typedef struct {
  Session *session;
  const char *path;
  GHashTable *tolerated; /* the other obligations that failed from the start */
  Budget budget;
  size_t trials;
} Adviser;

/* A guarantee's number changes when another is put before it. */
static const char *identity_of(Arena *arena, const Obligation *obligation) {
  return obligation->kind == OBLIGATION_GUARANTEE
             ? arena_printf(arena, "%s%s", obligation->system->prefix, obligation->conditions->text)
             : obligation_name(obligation);
}

static bool fails(const Obligation *obligation) {
  return result_verdict(obligation->result) > VERDICT_BOUNDED;
}

static int later_first(const void *a, const void *b) {
  const size_t first = ((const Edit *)a)->start, second = ((const Edit *)b)->start;
  return (first < second) - (first > second);
}

static void copy_entry(void *key, void *value, void *table) { g_hash_table_insert(table, key, value); }

static GHashTable *edited(Arena *arena, GHashTable *texts, GArray *edits) {
  GHashTable *changed = arena_table(arena);
  g_hash_table_foreach(texts, copy_entry, changed);
  g_array_sort(edits, later_first);
  for (const Edit *edit = (const Edit *)edits->data; edit < (const Edit *)edits->data + edits->len; edit++) {
    const char *text =
        g_hash_table_contains(changed, edit->path) ? g_hash_table_lookup(changed, edit->path) : edit->source;
    g_hash_table_insert(
        changed, (char *)edit->path,
        arena_printf(arena, "%.*s%s%s", (int)edit->start, text, edit->replacement, text + edit->end));
  }
  return changed;
}

/* The first obligation that must still be settled, or NULL. */
static const Obligation *first_pending(const Adviser *adviser, const Argument *argument) {
  for (size_t i = 0; i < argument->obligations->len; i++) {
    const Obligation *obligation = argument->obligations->pdata[i];
    if (fails(obligation) &&
        !g_hash_table_contains(adviser->tolerated, identity_of(adviser->session->arena, obligation)))
      return obligation;
  }
  return NULL;
}

/* A clamp that needs narrower inputs as well is no help, and a promise that the binary breaks is a wrong
 * guess. */
static bool may_follow(Remedy first, Remedy last, const Obligation *pending, const Proposal *next) {
  return pending->kind != OBLIGATION_CONTRACT && next->remedy != REMEDY_CLAMP &&
         (next->remedy == REMEDY_STRENGTHEN || (first != REMEDY_CLAMP && last != REMEDY_STRENGTHEN));
}

/* The argument that the chain ends in, or NULL. `chain` gains the proposals that lead there. */
static Argument *follow(Adviser *adviser, const Argument *from, Proposal *proposal, GPtrArray *chain) {
  if (chain->len == LONGEST_CHAIN || adviser->trials++ >= MOST_TRIALS || budget_exhausted(&adviser->budget))
    return NULL;
  Argument *argument = argue(adviser->session, adviser->path,
                             edited(adviser->session->arena, from->texts, proposal->edits), NULL);
  if (!argument) return NULL;
  g_ptr_array_add(chain, proposal);
  const Obligation *pending = first_pending(adviser, argument);
  if (!pending) return argument;
  const GPtrArray *next = propose(adviser->session, pending, &adviser->budget);
  for (size_t i = 0; i < next->len; i++) {
    if (!may_follow(((const Proposal *)chain->pdata[0])->remedy, proposal->remedy, pending, next->pdata[i]))
      continue;
    Argument *end = follow(adviser, argument, next->pdata[i], chain);
    if (end) return end;
  }
  g_ptr_array_remove_index(chain, chain->len - 1);
  return NULL;
}

/* With the file's own line ends and byte-order mark, so that the diff holds only the change. */
static GString *as_saved(const char *path, const char *text) {
  static const char MARK[] = "\xef\xbb\xbf";
  g_autofree char *original = NULL;
  GString *saved = g_string_new(text);
  if (!g_file_get_contents(path, &original, NULL, NULL)) return saved;
  if (strstr(original, "\r\n")) g_string_replace(saved, "\n", "\r\n", 0);
  return g_str_has_prefix(original, MARK) ? g_string_prepend(saved, MARK) : saved;
}

static json_t *describe(const Argument *changed, const GPtrArray *chain) {
  g_autoptr(GString) diff = g_string_new("");
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(changed->texts), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next) {
    g_autoptr(GString) text = as_saved(path->data, g_hash_table_lookup(changed->texts, path->data));
    if (!diff_append(diff, path->data, text, NULL)) return NULL;
  }
  Verdict verdict = VERDICT_PROVED;
  for (size_t i = 0; i < changed->obligations->len; i++)
    verdict = verdict_weakest(verdict,
                              result_verdict(((const Obligation *)changed->obligations->pdata[i])->result));
  json_t *recommendation =
      json_pack("{s:s, s:s, s:o}", "kind", REMEDY_NAMES[((const Proposal *)chain->pdata[0])->remedy],
                "verdict", verdict_name(verdict), "diff", result_text("%s", diff->str));
  for (size_t i = 0; i < chain->len; i++) {
    const GPtrArray *sentences = ((const Proposal *)chain->pdata[i])->sentences;
    for (size_t j = 0; j < sentences->len; j++)
      result_append(recommendation, "changes", result_text("%s", (const char *)sentences->pdata[j]));
  }
  return recommendation;
}

void advise(Argument *argument, const char *path, Obligation *obligation) {
  Session *session = argument->session;
  Adviser adviser = {.session = session,
                     .path = path,
                     .tolerated = arena_table(session->arena),
                     .budget = session_budget(session)};
  for (size_t i = 0; i < argument->obligations->len; i++) {
    const Obligation *other = argument->obligations->pdata[i];
    if (other != obligation && fails(other))
      g_hash_table_add(adviser.tolerated, (char *)identity_of(session->arena, other));
  }
  json_t *recommendations = json_array();
  json_object_set_new(obligation->result, "recommendations", recommendations);
  const GPtrArray *proposals = propose(session, obligation, &adviser.budget);
  bool is_offered[REMEDY_COUNT] = {0};
  for (size_t i = 0; i < proposals->len; i++) {
    Proposal *proposal = proposals->pdata[i];
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    const bool is_hopeless =
        proposal->remedy == REMEDY_STRENGTHEN && result_verdict(obligation->result) == VERDICT_VIOLATED;
    const Argument *changed =
        is_offered[proposal->remedy] || is_hopeless ? NULL : follow(&adviser, argument, proposal, chain);
    if (changed)
      is_offered[proposal->remedy] = !json_array_append_new(recommendations, describe(changed, chain));
  }
}
