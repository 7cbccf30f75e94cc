#include "analysis/system/private.h"
#include "base/progress.h"

enum { MOST_SEARCHED = 32, MOST_ADVISED = 4 };

static void diagnose(Argument *argument, const char *path) {
  Session *session = argument->session;
  size_t searched = 0, advised = 0;
  for (size_t i = 0; i < argument->obligations->len; i++) {
    Obligation *obligation = argument->obligations->pdata[i];
    if (!(obligation->is_open || rests_on_shared_state(session->terms, obligation)) ||
        searched++ >= MOST_SEARCHED)
      continue;
    progress_show("searching the binaries: %s", obligation_name(obligation));
    search_failure(session, obligation);
  }
  for (size_t i = 0; i < argument->obligations->len && session->options->recommends; i++) {
    Obligation *obligation = argument->obligations->pdata[i];
    const bool is_misfit =
        obligation->kind == OBLIGATION_CONTRACT && result_verdict(obligation->result) == VERDICT_VIOLATED;
    if (!(obligation->is_open || is_misfit) || advised++ >= MOST_ADVISED) continue;
    progress_show("looking for advice: %s", obligation_name(obligation));
    advise(argument, path, obligation);
  }
}

bool system_verify(const char *path, const SystemOptions *options, json_t *results, GError **error) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  g_autoptr(Arena) arena = arena_new();
  Session session = {arena,
                     terms,
                     solver,
                     options,
                     arena_table(arena),
                     arena_table(arena),
                     arena_table(arena),
                     arena_table(arena)};
  Argument *argument = argue(&session, path, arena_table(arena), error);
  if (!argument) return false;
  diagnose(argument, path);
  describe_argument(argument, results);
  return true;
}
