#include "report/text_adapt.h"

static void write_contract(const Text *text, const json_t *contract) {
  text_line(text, 1, "so %s has this contract (%s):", result_string(contract, "function"),
            result_string(contract, "verdict"));
  text_list(text, contract, "clauses", "  ");
}

static void write_candidates(const Text *text, const json_t *result) {
  const json_t *candidates = json_object_get(result, "candidates");
  g_autoptr(GString) others = g_string_new(NULL);
  for (size_t i = 0; i < json_array_size(candidates); i++) {
    const char *name = json_string_value(json_array_get(candidates, i));
    if (g_strcmp0(name, result_string(result, "at_hand")) != 0)
      g_string_append_printf(others, "%s%s", others->len ? ", " : "", name);
  }
  if (others->len) text_line(text, 1, "other likely candidates, not confirmed: %s", others->str);
}

void text_adapt(const Text *text, const json_t *result) {
  const char *at_hand = result_string(result, "at_hand");
  text_headline(text, result, "%s from %s", result_string(result, "name"),
                at_hand ? at_hand : "another function");
  if (result_string(result, "adaptor")) text_line(text, 1, "%s", result_string(result, "adaptor"));
  if (result_string(result, "output")) text_line(text, 1, "written to %s", result_string(result, "output"));
  if (json_object_get(result, "contract")) write_contract(text, json_object_get(result, "contract"));
  write_candidates(text, result);
  text_caveats(text, result);
}
