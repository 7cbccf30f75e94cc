/* A difference, in words. */
#include "analysis/check/witness.h"
#include "analysis/compare/survey_private.h"
#include <inttypes.h>

typedef struct {
  const Pair *replays;
  const Model *model;
  Terms *terms;
} Evidence;

static char *typed_value(const Evidence *evidence, const Type *type, Term value) {
  json_auto_t *text = witness_value(evidence->replays->reference->call, evidence->model, type, value);
  return g_strdup(json_string_value(text));
}

static char *shown(const Evidence *evidence, const Behaviour *behaviour, const Type *type, Term value) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (!is_text(type) ||
      !read_constant_string(behaviour->call->start->machine, model_word(evidence->model, value), text))
    return typed_value(evidence, type, value);
  g_autofree char *escaped = g_strescape(text->str, NULL);
  return g_strdup_printf("\"%s\"", escaped);
}

/* What a global or a text's place holds. */
static char *contents(const Evidence *evidence, const Behaviour *behaviour, const Observed *observed,
                      Term value) {
  const size_t size = term_width(evidence->terms, value) / 8;
  const Type character = {.kind = TYPE_INTEGER, .spelling = "char", .size = 1},
             text = {.kind = TYPE_POINTER, .spelling = "char *", .size = size, .target = &character},
             bytes = {.kind = TYPE_ARRAY,
                      .spelling = "",
                      .size = size,
                      .alignment = 1,
                      .target = type_integer(1, false),
                      .count = size};
  const Type *type = observed->kind == OBSERVED_TEXT
                         ? &text
                         : global_type(evidence->replays->reference->call, observed->name, size);
  if (!type) type = type_integer(size, true);
  return shown(evidence, behaviour, type ? type : &bytes, value);
}

/* "byte 3 of dest", from the nearest pointer parameter below it. */
static char *probed_place(const Evidence *evidence) {
  enum { FARTHEST = 1 << 16 };
  const Call *call = evidence->replays->reference->call;
  const Contract *contract = call->function.contract;
  const uint64_t address = model_word(evidence->model, evidence->replays->probe);
  uint64_t least = FARTHEST;
  const char *name = NULL;
  for (size_t i = 0; i < contract->parameter_count; i++) {
    if (contract->parameters[i].type->kind != TYPE_POINTER) continue;
    const uint64_t offset = address - model_word(evidence->model, call->arguments[i]);
    if (offset >= least) continue;
    least = offset;
    name = contract->parameters[i].name;
  }
  return name ? g_strdup_printf("byte %" PRIu64 " of %s", least, name)
              : g_strdup_printf("the byte at 0x%" PRIx64, address);
}

static char *device_access_of(const Evidence *evidence, Term access) {
  const uint64_t kind = model_word(evidence->model, term_extract(evidence->terms, access, 128, 8));
  const uint64_t address = model_word(evidence->model, term_extract(evidence->terms, access, 64, 64));
  const uint64_t value = model_word(evidence->model, term_extract(evidence->terms, access, 0, 64));
  const unsigned size = kind & 0x7f;
  if (!size) return g_strdup("makes no further device access");
  return kind >> 7 ? g_strdup_printf("writes 0x%0*" PRIx64 " to 0x%" PRIx64, 2 * size, value, address)
                   : g_strdup_printf("reads %u bytes at 0x%" PRIx64, size, address);
}

static char *fault_of(const Behaviour *behaviour) {
  for (size_t i = 0; i < behaviour->found->fates->len; i++) {
    const Fate *fate = &g_array_index(behaviour->found->fates, Fate, i);
    if (fate->kind != FATE_FAULTED) continue;
    g_autofree char *sentence = fate_describe(behaviour->call, fate);
    return g_strdup(sentence + strlen("it "));
  }
  return g_strdup("follows a null pointer");
}

static char *deed(const Evidence *evidence, const Observed *observed, bool is_other) {
  const Behaviour *behaviour = is_other ? evidence->replays->other : evidence->replays->reference;
  const Term value = is_other ? observed->other : observed->reference;
  g_autofree char *text = NULL;
  switch (observed->kind) {
  case OBSERVED_FAULT: return is_other ? fault_of(behaviour) : g_strdup("succeeds");
  case OBSERVED_RESULT:
    return g_strconcat(
        "returns ",
        text = shown(evidence, behaviour, behaviour->call->function.contract->type->target, value), NULL);
  case OBSERVED_MEMORY:
    return g_strdup_printf("leaves 0x%02x in %s", (unsigned)model_word(evidence->model, value),
                           text = probed_place(evidence));
  case OBSERVED_TEXT:
  case OBSERVED_GLOBAL:
    return g_strdup_printf("leaves %s in %s", text = contents(evidence, behaviour, observed, value),
                           observed->name);
  default: return device_access_of(evidence, value);
  }
}

void difference_describe(json_t *result, const Comparison *comparison, const Pair *replays,
                         const Observed *observed, const Model *model) {
  static const char *const kinds[] = {
      [OBSERVED_FAULT] = "fault", [OBSERVED_RESULT] = "result", [OBSERVED_MEMORY] = "memory",
      [OBSERVED_TEXT] = "memory", [OBSERVED_GLOBAL] = "global", [OBSERVED_DEVICES] = "device"};
  const Call *call = replays->reference->call;
  const Evidence evidence = {replays, model, call->subject->terms};
  json_t *witness = witness_describe(call, model, replays->reference->found);
  g_autofree char *first = deed(&evidence, observed, false);
  g_autofree char *second = deed(&evidence, observed, true);
  g_autofree char *message =
      g_strdup_printf("%s %s in %s, but %s in %s", result_string(witness, "call"), first,
                      comparison->reference.title, second, comparison->other.title);
  json_t *finding = result_add_finding(result, call->function.contract->place, message);
  json_object_update_new(finding, json_pack("{s:s, s:o}", "kind", kinds[observed->kind], "witness", witness));
  if (!json_object_get(result, "witness")) json_object_set(result, "witness", witness);
}
