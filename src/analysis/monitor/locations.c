/* Sets of locations: \valid, \separated and `assigns`. */
#include "analysis/monitor/translate_private.h"

/* The bytes that a pointer, or a pointer plus a range, stands for. */
typedef struct {
  Expression pointer;
  const char *first, *last; /* indices */
} Locations;

static Locations locations_of(Translator *translator, const Node *node) {
  const bool is_indexed = node_is(node, NODE_UNARY, "&") && node->operands[0]->kind == NODE_INDEX;
  const Node *pair = is_indexed ? node->operands[0] : node;
  const Node *range = (is_indexed || node_is(node, NODE_BINARY, "+")) && pair->operands[1]->kind == NODE_RANGE
                          ? pair->operands[1]
                          : NULL;
  Locations locations = {translate(translator, range ? pair->operands[0] : node), "0", "0"};
  if (!expression_is_pointer(locations.pointer) || (range && (!range->operands[0] || !range->operands[1]))) {
    translator_refuse(translator, "it names a set of locations that has no simple bounds");
  } else if (range) {
    locations.first = integer_code(translator, translate(translator, range->operands[0]));
    locations.last = integer_code(translator, translate(translator, range->operands[1]));
  }
  return locations;
}

Expression translate_valid(Translator *translator, const Node *node) {
  const Locations locations = locations_of(translator, node->operands[0]);
  translator->outcome.gap = "a pointer that is not null is taken to be valid";
  if (g_str_equal(locations.first, locations.last))
    return translator_make(translator, SORT_BOOLEAN, NULL, "(%s != 0)",
                           pointer_code(translator, locations.pointer));
  return translator_make(translator, SORT_BOOLEAN, NULL, "(%s > %s || %s != 0)", locations.first,
                         locations.last, pointer_code(translator, locations.pointer));
}

static const char *span_of(Translator *translator, Locations locations) {
  const unsigned size = translator->outcome.obstacle ? 1 : MAX(locations.pointer.type->target->size, 1);
  const char *unit =
      size > 1 ? translator_make(translator, SORT_INTEGER, NULL, "sizeof *%s", locations.pointer.code).code
               : "1";
  return translator_make(translator, SORT_OTHER, NULL, "proviso_span(%s, %s, %s, %s)",
                         pointer_code(translator, locations.pointer), locations.first, locations.last, unit)
      .code;
}

Expression translate_separated(Translator *translator, const Node *node) {
  Expression all = {"1", SORT_BOOLEAN, NULL, 0};
  for (size_t i = 0; i < node->count && !translator->outcome.obstacle; i++)
    for (size_t j = 0; j < i; j++)
      all = translator_make(translator, SORT_BOOLEAN, NULL, "(%s && proviso_apart(%s, %s))", all.code,
                            span_of(translator, locations_of(translator, node->operands[j])),
                            span_of(translator, locations_of(translator, node->operands[i])));
  return all;
}

static bool is_bit_field(const Type *record, const char *name) {
  bool found = false;
  for (size_t i = 0; record && type_is_record(record) && i < record->count; i++)
    found |= *record->fields[i].name
                 ? record->fields[i].bit_width && g_str_equal(record->fields[i].name, name)
                 : is_bit_field(record->fields[i].type, name);
  return found;
}

/* What an item of `assigns` names. */
static Locations assigned_locations(Translator *translator, const Node *item) {
  if (node_is(item, NODE_UNARY, "*")) return locations_of(translator, item->operands[0]);
  if (item->kind == NODE_MEMBER && is_bit_field(translate(translator, item->operands[0]).type, item->text))
    translator_refuse(translator, "a bit-field has no address");
  return locations_of(translator, &(Node){.kind = NODE_UNARY, .text = "&", .operands = &item, .count = 1});
}

/* Whether its bytes can be read, to no effect, before the call and after it. */
static bool can_be_watched(const Type *type) {
  bool can = type->size && !type->is_volatile && type->kind != TYPE_FUNCTION;
  for (size_t i = 0; type_is_record(type) && i < type->count; i++)
    can &= can_be_watched(type->fields[i].type) || !type->fields[i].type->size;
  return can && (type->kind != TYPE_ARRAY || can_be_watched(type->target));
}

typedef struct {
  Translator *translator;
  const char *spans; /* an array in the wrapper */
  unsigned count;
} Frame;

static void add_span(Frame *frame, const char *span) {
  translator_line(frame->translator, "%s[%u] = %s;", frame->spans, frame->count++, span);
}

/* Adds what the precondition makes valid whatever the arguments are. */
static void watch_valid(Frame *frame, const Node *node) {
  for (size_t i = 0; node_is(node, NODE_BINARY, "&&") && i < node->count; i++)
    watch_valid(frame, node->operands[i]);
  if (!node_is(node, NODE_CALL, "\\valid") && !node_is(node, NODE_CALL, "\\valid_read")) return;
  Translator trial = *frame->translator;
  g_autoptr(GString) code = trial.code = g_string_new(NULL);
  const Locations locations = locations_of(&trial, node->operands[0]);
  if (trial.outcome.obstacle || !can_be_watched(locations.pointer.type->target)) return;
  g_string_append(frame->translator->code, code->str);
  frame->translator->is_exited |= trial.is_exited;
  add_span(frame, span_of(frame->translator, locations));
}

static void watch_globals(Frame *frame) {
  const Wrapper *wrapper = frame->translator->wrapper;
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_add(taken, (char *)"errno");
  for (size_t i = 0; i < wrapper->contract->parameter_count; i++)
    g_hash_table_add(taken, (char *)wrapper->contract->parameters[i].name);
  for (const char *const *name = contract_file_functions(wrapper->header, true); *name; name++) {
    const Contract *contract = contract_file_lower(wrapper->header, *name, NULL);
    for (size_t i = 0; contract && i < contract->global_count; i++) {
      const Global *global = &contract->globals[i];
      if (can_be_watched(global->type) && !global->type->is_const &&
          g_hash_table_add(taken, (char *)global->name))
        add_span(frame, arena_printf(wrapper->arena, "proviso_span((uintptr_t)&%s, 0, 0, sizeof %s)",
                                     global->name, global->name));
    }
  }
}

static void add_assigned(Frame *frame, const GPtrArray *items) {
  for (size_t i = 0; i < items->len; i++) {
    const Node *item = items->pdata[i];
    if (!node_is(item, NODE_NAME, "\\nothing") && !node_is(item, NODE_NAME, "\\result"))
      add_span(frame, span_of(frame->translator, assigned_locations(frame->translator, item)));
  }
}

Translation translate_assigns(Wrapper *wrapper, const Test *test, const GPtrArray *clauses,
                              const char *behavior, GString *after) {
  g_autoptr(GString) code = g_string_new(NULL);
  Translator translator = translator_new(wrapper, test, code);
  Test part = *test;
  translator.test = &part;
  Frame frame = {&translator, translator_name(&translator, "frame"), 0};
  unsigned assigned = 0;
  for (int pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < clauses->len; i++) {
      const ClauseSyntax *clause = clauses->pdata[i];
      const bool is_ours = !g_strcmp0(clause->behavior, behavior) && clause->prototype == test->prototype;
      part.prototype = clause->prototype;
      if (g_str_equal(clause->keyword, "frees"))
        translator_refuse(&translator, "the function may free the memory that would be compared");
      if (!pass && is_ours && g_str_equal(clause->keyword, "assigns")) add_assigned(&frame, clause->items);
      if (pass && (is_ours || !clause->behavior) && g_str_equal(clause->keyword, "requires"))
        watch_valid(&frame, clause->items->pdata[0]);
    }
    if (!pass) assigned = frame.count;
  }
  watch_globals(&frame);
  if (frame.count == assigned)
    translator_refuse(&translator, "no \\valid or named global says which memory could be compared");
  if (translator.outcome.obstacle) return translator.outcome;
  const char *name = frame.spans, *digest = arena_printf(wrapper->arena, "proviso_digest(%s, %u, %u)", name,
                                                         assigned, frame.count);
  g_string_append_printf(
      wrapper->before,
      "  struct proviso_span %s[%u] = {{0, 0}};\n  uint64_t %s_digest = 0;\n  int %s_is_known = 0;\n", name,
      frame.count, name, name);
  translator_line(&translator, "if (!proviso_lost) %s_digest = %s, %s_is_known = 1;", name, digest, name);
  translator_add_block(&translator, wrapper->before);
  g_string_append_printf(after, "  if (%s_is_known && %s_digest != %s) %s\n", name, name, digest, test->then);
  return (Translation){
      .gap = "it sees changes to what the precondition makes valid, and to globals that contracts name"};
}
