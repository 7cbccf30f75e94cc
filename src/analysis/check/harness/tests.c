/* Tests that take the branches which a proof covered, to run on the target. */
#include "analysis/check/check_private.h"
#include "analysis/check/harness/private.h"

typedef struct {
  Source source;
  GHashTable *covered;
  GString *calls;
  size_t count;
  Budget *budget;
} Suite;

/* A program cannot make a device, or the real code behind a stub, answer as it did in the replay. */
static bool is_repeatable(const Call *call, const Exploration *replay) {
  bool repeatable = replay->fates->len == 1 && g_array_index(replay->fates, Fate, 0).kind == FATE_RETURNED;
  const Contract *contract = call->function.contract;
  for (size_t i = 0; i < replay->touches->len; i++) {
    const Touch *touch = &g_array_index(replay->touches, Touch, i);
    bool is_callback = false;
    for (size_t j = 0; touch->kind == TOUCH_CALL && j < contract->validity_count; j++)
      is_callback |= contract->validities[j].text == touch->callee;
    repeatable &= touch->kind == TOUCH_CALL ? is_callback : touch->kind != TOUCH_DEVICE || touch->is_write;
  }
  return repeatable;
}

static void add_test(Suite *suite, const Path *path) {
  Source *source = &suite->source;
  const Call *call = source->call;
  const Term always = term_truth(call->subject->terms, true);
  const Model *found;
  if (solver_may_hold(call->world->solver, path, always, &found) != ANSWER_YES) return;
  g_autoptr(Model) first = model_copy(found);
  g_autoptr(Model) model =
      witness_simplify(call, &(Failure){.path = path, .condition = always}, first, suite->budget);
  g_autoptr(Exploration) replay = call_replay(call, model, suite->budget);
  if (!is_repeatable(call, replay)) return;
  GHashTableIter blocks;
  g_hash_table_iter_init(&blocks, replay->reached);
  for (void *block; g_hash_table_iter_next(&blocks, &block, NULL);) g_hash_table_add(suite->covered, block);

  g_string_append_printf(source->body, "static int test%zu(void) {\n", ++suite->count);
  const Scene scene = scene_prepare(source, model, replay, false);
  const char *same = scene_run(&scene);
  g_string_append_printf(source->body, "  return %s;\n}\n\n", same);
  g_string_append_printf(suite->calls, "  if (!test%zu()) return %zu;\n", suite->count, suite->count);
}

char *harness_tests(const Call *call, const Exploration *found, Budget *budget) {
  g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
  g_autoptr(GString) calls = g_string_new(NULL);
  g_autoptr(GArray) targets = search_branch_targets(call->start, found, true);
  Suite suite = {source_begin(call), covered, calls, 0, budget};
  size_t missed = 0;
  if (!targets->len) add_test(&suite, call->start->path);
  for (size_t i = 0; i < targets->len; i++) {
    const void *target = GSIZE_TO_POINTER(g_array_index(targets, uint64_t, i));
    if (!g_hash_table_contains(covered, target))
      add_test(&suite, g_hash_table_lookup(found->reached, target));
  }
  for (size_t i = 0; i < targets->len; i++)
    missed += !g_hash_table_contains(covered, GSIZE_TO_POINTER(g_array_index(targets, uint64_t, i)));
  g_string_append_printf(suite.source.body, "int main(void) {\n%s  return 0;\n}\n", calls->str);
  g_autofree char *comment = g_strdup_printf(
      "Tests of %s in %s. They take %zu of the %u branches that the check reached.\n"
      "main returns 0, or the number of the first test that ends otherwise than it did in the engine.",
      call->function.name, call->subject->name, targets->len - missed, targets->len);
  return source_finish(&suite.source, comment,
                       "#include <errno.h>\n#include <stdint.h>\n#include <string.h>\n");
}
