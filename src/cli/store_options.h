/* The options of commands that work through many functions or files. */
#pragma once
#include "base/arena.h"
#include "base/store.h"
#include "cli/command.h"

extern const Option option_shard, option_results;

#define STORE_OPTIONS &option_shard, &option_results

bool invocation_store(const Invocation *invocation, Arena *arena, Store *store, GError **error);

/* Adds the option as it was given, if it was. */
void option_repeat(const Invocation *invocation, const Option *option, GStrvBuilder *words);
