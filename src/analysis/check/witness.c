/* A model's inputs, as C values. */
#include "analysis/check/check_private.h"
#include "contract/print.h"

enum { MOST_ELEMENTS = 64, MOST_BYTES = 1 << 16, LARGEST_ELEMENT = 512, MOST_DEVICE_ACCESSES = 1000 };

json_t *witness_value(const Call *call, const Model *model, const Type *type, Term value) {
  Terms *terms = call->subject->terms;
  const Term constant = model_evaluate(model, value);
  uint64_t address;
  Symbol symbol;
  if (type->kind == TYPE_POINTER && constant.id && term_is_constant(terms, constant, &address) && address &&
      process_symbol_at(call->subject->process, address, &symbol))
    return address == symbol.address
               ? result_text("&%s", symbol.name)
               : result_text("(char *)&%s + %" G_GUINT64_FORMAT, symbol.name, address - symbol.address);
  g_autofree char *text = constant.id ? print_value(terms, type, constant) : NULL;
  return result_text("%s", text ? text : "?");
}

static json_t *hexadecimal(uint64_t number) { return result_text("0x%" G_GINT64_MODIFIER "x", number); }

/* In memory order. */
static json_t *bytes_of(const Call *call, const Model *model, Term value) {
  Terms *terms = call->subject->terms;
  g_autoptr(GString) text = g_string_new(NULL);
  for (unsigned bit = 0; bit < term_width(terms, value); bit += 8)
    g_string_append_printf(text, "%02x", (unsigned)model_word(model, term_extract(terms, value, bit, 8)));
  return json_string(text->str);
}

GArray *witness_buffers(const Call *call, const Model *model) {
  const Contract *contract = call->function.contract;
  GArray *buffers = g_array_new(false, false, sizeof(Buffer));
  for (size_t i = 0; i < contract->validity_count; i++) {
    const Validity *validity = &contract->validities[i];
    if (!validity->is_granted || validity->kind == VALID_FUNCTION ||
        !model_word(model, call_before(call, validity->holds)))
      continue;
    const Buffer buffer = {validity, model_word(model, call_before(call, validity->span.base)),
                           model_word(model, call_before(call, validity->span.size))};
    g_array_append_val(buffers, buffer);
  }
  return buffers;
}

/* Some memory, and how it reads. */
typedef struct {
  const Call *call;
  const Model *model;
  const char *name;
  const Type *element;
  uint64_t address, size;
  bool is_string;
} View;

static uint8_t byte_at(const View *view, const State *state, uint64_t offset) {
  return model_word(view->model, state_peek(state, world_address(state->world, view->address + offset)));
}

static json_t *string_in(const View *view, const State *state) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  for (uint64_t i = 0; i < MIN(view->size, MOST_ELEMENTS); i++)
    g_string_append_c(bytes, (char)byte_at(view, state, i));
  g_autofree char *escaped = g_strescape(bytes->str, NULL);
  return result_text("\"%s\"%s", escaped, view->size > MOST_ELEMENTS + 1 ? "..." : "");
}

static json_t *value_in(const View *view, const State *state) {
  static const Type byte = {.kind = TYPE_INTEGER, .spelling = "unsigned char", .size = 1, .alignment = 1};
  const Type *type = view->element;
  if (view->is_string && type->size <= 1) return string_in(view, state);
  if (!type->size || type->size > LARGEST_ELEMENT || view->size % type->size || type->kind == TYPE_VOID)
    type = &byte;
  const uint64_t count = view->size / type->size;
  g_autoptr(GString) text = g_string_new(NULL);
  for (uint64_t i = 0; i < MIN(count, MOST_ELEMENTS); i++) {
    const Term value =
        state_peek_value(state, world_address(state->world, view->address + i * type->size), type->size);
    json_auto_t *element = witness_value(view->call, view->model, type, value);
    g_string_append_printf(text, "%s%s", i ? ", " : "", json_string_value(element));
  }
  return count == 1 ? result_text("%s", text->str)
                    : result_text("{%s%s}", text->str, count > MOST_ELEMENTS ? ", ..." : "");
}

/* `after` is NULL if the call did not return. */
static json_t *describe_memory(const View *view, const State *after) {
  const State *before = view->call->start;
  g_autoptr(GString) bytes = g_string_new(NULL);
  for (uint64_t i = 0; i < MIN(view->size, MOST_BYTES); i++)
    g_string_append_printf(bytes, "%02x", byte_at(view, before, i));
  json_t *memory = json_pack("{s:o, s:o, s:I, s:o, s:s}", "name", result_text("%s", view->name), "address",
                             hexadecimal(view->address), "size", (json_int_t)view->size, "value",
                             value_in(view, before), "bytes", bytes->str);
  json_auto_t *changed = after ? value_in(view, after) : NULL;
  if (changed && !json_equal(changed, json_object_get(memory, "value")))
    json_object_set(memory, "after", changed);
  return memory;
}

static void describe_buffers(json_t *witness, const Call *call, const Model *model, const State *after) {
  g_autoptr(GArray) buffers = witness_buffers(call, model);
  for (size_t i = 0; i < buffers->len; i++) {
    const Buffer *buffer = &g_array_index(buffers, Buffer, i);
    const Validity *validity = buffer->validity;
    if (!buffer->size || validity->span.is_opaque) continue;
    json_t *memory = describe_memory(&(View){call, model, validity->text, validity->pointee, buffer->address,
                                             buffer->size, validity->is_string},
                                     after);
    json_object_set_new(memory, "writable", json_boolean(validity->kind == VALID_WRITE));
    result_append(witness, "memory", memory);
  }
}

static void describe_globals(json_t *witness, const Call *call, const Model *model, const State *after) {
  const Contract *contract = call->function.contract;
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++) {
    const uint64_t address = model_word(model, call_before(call, global->address));
    const Extent *extent = extents_find(call->world->shared, address);
    const Type *element = global->type->kind == TYPE_ARRAY ? global->type->target : global->type;
    if (extent)
      result_append(
          witness, "globals",
          describe_memory(&(View){call, model, global->name, element, address, extent->end - address, false},
                          after));
  }
}

static void describe_call(json_t *witness, const Call *call, const Model *model, const Touch *touch) {
  json_t *entry = json_pack("{s:o}", "name", result_text("%s", touch->callee));
  const unsigned width = touch->value.id ? term_width(call->subject->terms, touch->value) : 0;
  const Type type = {
      .kind = TYPE_INTEGER, .spelling = "int", .size = width / 8, .is_signed = touch->is_signed};
  if (width) json_object_set_new(entry, "bytes", bytes_of(call, model, touch->value));
  if (width && width <= 64)
    json_object_set_new(entry, "result", witness_value(call, model, &type, touch->value));
  if (!json_object_get(witness, "calls")) json_object_set_new(witness, "calls", json_array());
  json_array_append_new(json_object_get(witness, "calls"), entry);
}

static void describe_events(json_t *witness, const Call *call, const Model *model,
                            const Exploration *replay) {
  json_auto_t *accesses = json_array();
  for (size_t i = 0; i < replay->touches->len && json_array_size(accesses) < MOST_DEVICE_ACCESSES; i++) {
    const Touch *touch = &g_array_index(replay->touches, Touch, i);
    if (touch->kind == TOUCH_CALL) describe_call(witness, call, model, touch);
    if (touch->kind != TOUCH_DEVICE) continue;
    json_array_append_new(accesses,
                          json_pack("{s:s, s:o, s:I, s:o}", "access", touch->is_write ? "write" : "read",
                                    "address", hexadecimal(model_word(model, touch->address)), "size",
                                    (json_int_t)model_word(model, touch->size), "value",
                                    hexadecimal(model_word(model, touch->value))));
  }
  if (json_array_size(accesses)) json_object_set(witness, "devices", accesses);
}

json_t *witness_describe(const Call *call, const Model *model, const Exploration *replay) {
  const Contract *contract = call->function.contract;
  json_t *arguments = json_array();
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const Parameter *parameter = &contract->parameters[i];
    json_t *value = witness_value(call, model, parameter->type, call->arguments[i]);
    g_string_append_printf(text, "%s%s", i ? ", " : "", json_string_value(value));
    json_array_append_new(arguments,
                          json_pack("{s:o, s:o, s:o}", "name", result_text("%s", parameter->name), "value",
                                    value, "bytes", bytes_of(call, model, call->arguments[i])));
  }
  json_t *witness = json_pack("{s:o, s:o}", "call", result_text("%s(%s)", contract->function, text->str),
                              "arguments", arguments);
  const Fate *fate =
      replay && replay->fates->len ? &g_array_index(replay->fates, Fate, replay->fates->len - 1) : NULL;
  describe_buffers(witness, call, model, fate ? fate->state : NULL);
  describe_globals(witness, call, model, fate ? fate->state : NULL);
  if (replay) describe_events(witness, call, model, replay);
  if (fate && fate->result.id) {
    json_object_set_new(witness, "result", witness_value(call, model, contract->type->target, fate->result));
    json_object_set_new(witness, "result_bytes", bytes_of(call, model, fate->result));
  }
  return witness;
}
