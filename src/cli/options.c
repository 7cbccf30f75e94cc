/* Reads a command line against a command's options. */
#include "cli/command.h"
#include <getopt.h>
#include <math.h>

enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

static int choice_position(const Option *option, const char *text) {
  g_auto(GStrv) words = g_strsplit(option->argument, "|", -1);
  for (int i = 0; words[i]; i++)
    if (g_str_equal(words[i], text)) return i;
  return -1;
}

static bool validate(const Option *option, const char *text, GError **error) {
  if (option->kind == OPTION_CHOICE && choice_position(option, text) < 0)
    return error_set(error, "--%s takes one of %s, not '%s'", option->name, option->argument, text);
  if (option->kind != OPTION_INTEGER && option->kind != OPTION_REAL) return true;
  char *end;
  const double value = g_ascii_strtod(text, &end);
  const bool whole = option->kind == OPTION_INTEGER;
  if (end != text && !*end && value >= option->least && value <= option->most &&
      (!whole || value == floor(value)))
    return true;
  return error_set(error, "--%s takes a %snumber from %.15g to %.15g, not '%s'", option->name,
                   whole ? "whole " : "", option->least, option->most, text);
}

/* Operands are kept as the values of no option. */
static void record(Invocation *invocation, const Option *option, const char *text) {
  GPtrArray *values = g_hash_table_lookup(invocation->values, option);
  if (!values)
    g_hash_table_insert(invocation->values, (void *)option,
                        values = g_ptr_array_new_null_terminated(1, NULL, true));
  g_ptr_array_add(values, (void *)text);
}

static bool refuse_option(const GPtrArray *options, const char *word, GError **error) {
  if (optopt >= FIRST_LONG_OPTION) return error_set(error, "%s: that option takes no value", word);
  if (optopt) return error_set(error, "unknown option -%c", optopt);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < options->len; i++)
    g_ptr_array_add(names, g_strconcat("--", ((const Option *)options->pdata[i])->name, NULL));
  g_autofree char *suggestion = error_suggestion(word, (const char *const *)names->pdata, names->len);
  return error_set(error, "unknown option %s%s", word, suggestion);
}

static const Option *option_for_code(const GPtrArray *options, int code) {
  for (size_t i = 0; i < options->len; i++) {
    const Option *option = options->pdata[i];
    if (code == option->letter || code == FIRST_LONG_OPTION + (int)i) return option;
  }
  return NULL;
}

static bool read_words(Invocation *invocation, int count, char **words, bool *help, GError **error) {
  g_autoptr(GPtrArray) options = command_options(invocation->command);
  g_autofree struct option *table = g_new0(struct option, options->len + 2);
  g_autoptr(GString) letters = g_string_new("-:h");
  table[options->len] = (struct option){.name = "help", .val = 'h'};
  for (size_t i = 0; i < options->len; i++) {
    const Option *option = options->pdata[i];
    const bool has_value = option->kind != OPTION_FLAG;
    table[i] = (struct option){.name = option->name, .has_arg = has_value, .val = FIRST_LONG_OPTION + (int)i};
    if (option->letter) g_string_append_printf(letters, "%c%s", option->letter, has_value ? ":" : "");
  }
  optind = 0;
  for (int code; (code = getopt_long(count, words, letters->str, table, NULL)) != -1;) {
    if (code == ':') return error_set(error, "%s needs a value", words[optind - 1]);
    if (code == '?') return refuse_option(options, words[optind - 1], error);
    if (code == 'h') return *help = true;
    const Option *option = code == OPERAND ? NULL : option_for_code(options, code);
    if (option && !validate(option, optarg, error)) return false;
    record(invocation, option, optarg ? optarg : "");
  }
  while (optind < count) record(invocation, NULL, words[optind++]);
  return true;
}

bool invocation_parse(Invocation *invocation, int count, char **words, bool *help, GError **error) {
  const Command *command = invocation->command;
  invocation->values = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  if (!read_words(invocation, count, words, help, error)) return false;
  invocation->operands = option_list(invocation, NULL);
  invocation->operand_count = g_strv_length((char **)invocation->operands);
  if (*help) return true;
  if (invocation->operand_count < command->least_operands)
    return error_set(error, "expected %s", command->operands);
  if (invocation->operand_count > command->most_operands)
    return error_set(error, "unexpected operand '%s'; expected %s",
                     invocation->operands[command->most_operands], command->operands);
  return true;
}

void invocation_clear(Invocation *invocation) {
  g_clear_pointer(&invocation->values, g_hash_table_unref);
  json_decref(invocation->results);
}

bool option_given(const Invocation *invocation, const Option *option) {
  return g_hash_table_contains(invocation->values, option);
}

const char *option_text(const Invocation *invocation, const Option *option) {
  const GPtrArray *values = g_hash_table_lookup(invocation->values, option);
  return values ? values->pdata[values->len - 1] : option->initial;
}

double option_real(const Invocation *invocation, const Option *option) {
  const char *text = option_text(invocation, option);
  return !text                           ? 0
         : option->kind == OPTION_CHOICE ? choice_position(option, text)
                                         : g_ascii_strtod(text, NULL);
}

int64_t option_integer(const Invocation *invocation, const Option *option) {
  return (int64_t)option_real(invocation, option);
}

const char *const *option_list(const Invocation *invocation, const Option *option) {
  static const char *const none[] = {NULL};
  const GPtrArray *values = g_hash_table_lookup(invocation->values, option);
  return values ? (const char *const *)values->pdata : none;
}
