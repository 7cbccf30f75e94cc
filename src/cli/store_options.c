#include "cli/store_options.h"

enum { MOST_SHARDS = 1000000 };

const Option option_shard = {.name = "shard",
                             .kind = OPTION_TEXT,
                             .argument = "K/N",
                             .help = "do only the Kth of N shares of the work, counting from 1"};
const Option option_results = {.name = "results",
                               .kind = OPTION_TEXT,
                               .argument = "DIR",
                               .help =
                                   "keep each result there as it comes, and resume from those already there"};

void option_repeat(const Invocation *invocation, const Option *option, GStrvBuilder *words) {
  if (!option_given(invocation, option)) return;
  g_autofree char *name =
      option->name ? g_strconcat("--", option->name, NULL) : g_strdup_printf("-%c", option->letter);
  if (option->kind == OPTION_FLAG) {
    g_strv_builder_add(words, name);
    return;
  }
  for (const char *const *value = option_list(invocation, option); *value; value++)
    g_strv_builder_add_many(words, name, *value, NULL);
}

static bool read_shard(const char *text, Store *store) {
  g_auto(GStrv) parts = g_strsplit(text, "/", -1);
  guint64 shard, shards;
  if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &shards, NULL) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 1, shards, &shard, NULL))
    return false;
  store->shard = shard;
  store->shards = shards;
  return true;
}

bool invocation_store(const Invocation *invocation, Arena *arena, Store *store, GError **error) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, invocation->command->name);
  for (const Option *const *option = invocation->command->options; *option; option++)
    if (*option != &option_shard && *option != &option_results) option_repeat(invocation, *option, words);
  option_repeat(invocation, &option_timeout, words);
  option_repeat(invocation, &option_budget, words);
  g_strv_builder_add(words, "--");
  g_strv_builder_addv(words, (const char **)invocation->operands);
  *store = (Store){.folder = option_text(invocation, &option_results),
                   .words = arena_adopt(arena, g_strv_builder_end(words), (GDestroyNotify)g_strfreev)};

  const char *shard = option_text(invocation, &option_shard);
  if (shard && !read_shard(shard, store))
    return error_set(error, "--shard %s: expected K/N with K from 1 to N, such as 3/8", shard);
  return !shard || store->folder ||
         error_set(error, "--shard needs --results DIR, where the shards' results meet");
}
