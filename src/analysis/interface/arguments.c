/* What a client passes: free values, buffers, the shared object, and the variables of a set-up. */
#include "analysis/interface/component_private.h"
#include "analysis/interface/object.h"

/* All of this fits in the unused addresses that follow the world's heap. */
enum {
  MARGIN = 4 * PAGE_BYTES,
  LARGEST_OBJECT = 256 << 10,
  MOST_BUFFERS = 16,
  BUFFER_SPACING = 8 * PAGE_BYTES
};

static unsigned word_size(const Component *component) { return component->world->width / 8; }
static uint64_t object_address(const Component *component) { return component->handle + MARGIN; }
static uint64_t buffer_address(const Component *component, unsigned index) {
  return component->buffers.start + BUFFER_SPACING * index + BUFFER_SPACING / 2;
}

static void map(State *state, uint64_t start, uint64_t size, Array contents) {
  memory_map(state->machine->memory,
             &(Mapping){.start = start,
                        .end = start + (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES,
                        .permissions = MAY_READ | MAY_WRITE,
                        .arbitrary = contents});
}

bool arguments_lay_out(Component *component, const Type *object, GError **error) {
  component->handle = component->world->heap.end + MARGIN;
  component->ghost = component->handle + sizeof(uint64_t);
  component->buffers.start = object_address(component) + LARGEST_OBJECT;
  component->buffers.end = component->buffers.start + MOST_BUFFERS * BUFFER_SPACING;
  map(component->snapshot, component->handle, PAGE_BYTES, (Array){0});
  component->object = object;
  if (object && object->size > LARGEST_OBJECT)
    return error_set(error, "the shared %s is larger than the limit of %d bytes", object->spelling,
                     LARGEST_OBJECT);
  if (object && object->size) map(component->snapshot, object_address(component), object->size, (Array){0});
  return true;
}

static bool find_in_setup(const Component *component, const Parameter *parameter, Source *source) {
  size_t count = 0;
  const Global *variables =
      component->subject->setup ? contract_file_globals(component->subject->setup, &count) : NULL;
  Symbol symbol;
  for (size_t i = 0; i < count; i++) {
    const Type *type = variables[i].type;
    if (!g_str_equal(variables[i].name, parameter->name) ||
        !process_symbol(component->subject->process, parameter->name, &symbol))
      continue;
    const bool is_value = type->kind == parameter->type->kind && type->size == parameter->type->size;
    *source = (Source){is_value ? SOURCE_VARIABLE : SOURCE_ADDRESS, symbol.address};
    return is_value || parameter->type->kind == TYPE_POINTER;
  }
  return false;
}

/* Where the set-up keeps its handle of an opaque type, as `check` finds it. */
static bool find_handle(Component *component, const Parameter *parameter, uint64_t *address) {
  const Global *handle = setup_handle(component->subject, parameter->type, address);
  if (handle)
    component_assume(component, "each %s is the set-up's %s", parameter->type->spelling, handle->name);
  return handle;
}

static Source choose_source(Component *component, const Parameter *parameter, unsigned *buffers) {
  const Type *type = parameter->type;
  Source source;
  if (find_in_setup(component, parameter, &source)) {
    component_assume(component, "the argument %s is the set-up's variable of that name", parameter->name);
    return source;
  }
  if (type->kind != TYPE_POINTER) return (Source){SOURCE_FREE, 0};
  if (object_is_behind(type, component->object)) return (Source){SOURCE_OBJECT, component->handle};
  if (object_is_behind(type->target, component->object)) return (Source){SOURCE_HANDLE, component->handle};
  if (find_handle(component, parameter, &source.address)) return (Source){SOURCE_VARIABLE, source.address};
  if (type->target->kind == TYPE_FUNCTION)
    return (Source){SOURCE_CALLBACK, imports_add_callback(component, type->target)};
  component_assume(component,
                   "each data pointer that is passed leads to a buffer of its own, with %d new arbitrary "
                   "bytes at the same address in each call",
                   BUFFER_BYTES);
  return (Source){SOURCE_BUFFER, buffer_address(component, (*buffers)++)};
}

bool arguments_plan(Component *component, Method *method, GError **error) {
  const Contract *contract = method->contract;
  Source *sources = ARENA_NEW(component->arena, Source, contract->parameter_count);
  unsigned buffers = 0;
  method->sources = sources;
  method->makes_object = object_is_behind(contract->type->target, component->object);
  for (size_t i = 0; i < contract->parameter_count; i++) {
    sources[i] = choose_source(component, &contract->parameters[i], &buffers);
    method->makes_object &= sources[i].kind != SOURCE_OBJECT;
  }
  component->buffer_count = MAX(component->buffer_count, buffers);
  return buffers <= MOST_BUFFERS ||
         error_at(error, contract->place, "%s takes more than the limit of %d pointers", method->name,
                  MOST_BUFFERS);
}

static bool takes(const Method *method, SourceKind kind, const Type *target) {
  for (size_t i = 0; i < method->parameter_count; i++)
    if (method->sources[i].kind == kind &&
        (!target || object_is_behind(method->contract->parameters[i].type, target)))
      return true;
  return false;
}

static void warn_of_object(const Component *component, const Method *method) {
  const Type *first = method->parameter_count && method->sources[0].kind == SOURCE_BUFFER
                          ? method->contract->parameters[0].type->target
                          : NULL;
  if (!first || !type_is_record(first) || first->is_const) return;
  size_t users = 0;
  for (size_t i = 0; i < component->methods->len; i++)
    users += takes(component->methods->pdata[i], SOURCE_BUFFER, first);
  if (users > 1)
    result_append(component->notes, "warnings",
                  result_text("each call was given a new %s; if they share one, add --object '%s'",
                              first->spelling, first->spelling));
}

static bool share_setup_handle(Component *component) {
  for (size_t i = 0; i < component->methods->len; i++) {
    const Method *method = component->methods->pdata[i];
    uint64_t address;
    for (size_t j = 0; j < method->parameter_count; j++) {
      if (method->sources[j].kind != SOURCE_OBJECT ||
          !find_handle(component, &method->contract->parameters[j], &address))
        continue;
      Memory *memory = component->snapshot->machine->memory;
      Value handle;
      return memory_load(memory, address, word_size(component), &handle) &&
             memory_store(memory, component->handle, word_size(component), handle);
    }
  }
  return false;
}

/* Warns of a type that looks like a shared object, and points the handle at one that no method makes. */
bool component_settle(Component *component, GError **error) {
  bool is_made = false, is_taken = false;
  for (size_t i = 0; i < component->methods->len; i++) {
    const Method *method = component->methods->pdata[i];
    is_made |= method->makes_object || takes(method, SOURCE_HANDLE, NULL);
    is_taken |= takes(method, SOURCE_OBJECT, NULL);
    warn_of_object(component, method);
  }
  if (!is_taken) return true;
  const char *type = component->object->spelling;
  if (is_made) {
    component_assume(component, "calls share the %s that was made last, and a null pointer before that",
                     type);
    return true;
  }
  if (share_setup_handle(component)) return true;
  component_assume(component, "calls share one %s, which starts as zeros and which only they change", type);
  memory_store(component->snapshot->machine->memory, component->handle, word_size(component),
               value_word(object_address(component)));
  return component->object->size || error_set(error,
                                              "the shared %s is an incomplete type, and no function makes "
                                              "one; give --setup a variable that points to one",
                                              type);
}

void arguments_supply(Component *component, Method *method, unsigned position, State *state,
                      Term *arguments) {
  while (component->buffer_contents->len <= position) {
    const Array contents = array_new(component->terms, component->world->width, "buffer");
    g_array_append_val(component->buffer_contents, contents);
    g_ptr_array_add(component->leftovers, ARENA_NEW(component->arena, Leftovers, 1));
  }
  component->world->leftovers = component->leftovers->pdata[position];
  for (unsigned i = 0; i < component->buffer_count; i++)
    map(state, buffer_address(component, i), BUFFER_BYTES,
        g_array_index(component->buffer_contents, Array, position));
  const Term *inputs = method_inputs(component, method, position);
  for (size_t i = 0; i < method->parameter_count; i++) {
    const Source source = method->sources[i];
    if (source.kind == SOURCE_FREE)
      arguments[i] = inputs[i];
    else if (source.kind == SOURCE_OBJECT || source.kind == SOURCE_VARIABLE)
      arguments[i] = state_peek_value(state, world_address(component->world, source.address),
                                      method->contract->parameters[i].type->size);
    else
      arguments[i] = world_address(component->world, source.address);
  }
}

/* A pointer that comes from a buffer or from a struct, and that we therefore left arbitrary. */
static bool is_arbitrary_pointer(const Terms *terms, Term term, const void *context) {
  const Component *component = context;
  const GArray *contents = component->buffer_contents;
  const Operation operation = term_operation(terms, term);
  for (size_t i = 0; operation == OP_READ && i < contents->len; i++)
    if (term_array(terms, term).id == g_array_index(contents, Array, i).id) return true;
  return operation == OP_VARIABLE && term_width(terms, term) > component->world->width;
}

bool arguments_may_cause(const Component *component, const Method *method, const Fate *fate) {
  if (!fate->address.id) return false;
  if (!method->contract) return !term_is_constant(component->terms, fate->address, NULL);
  if (term_any(component->terms, fate->address, is_arbitrary_pointer, component)) return true;
  if (!component->buffer_count) return false;
  uint64_t base;
  term_split_offset(component->terms, fate->address, &base);
  return base >= component->buffers.start && base < component->buffers.end;
}
