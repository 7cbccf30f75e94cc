/* Statements that rebuild a witness's inputs at other addresses, and compare what the call then does. */
#include "analysis/check/check_private.h"
#include "analysis/check/harness/private.h"
#include "base/containers.h"

enum { STATIC_ALIGNMENT = 64, BYTES_PER_LINE = 24, LARGEST_BUFFER = 1 << 20 };

static const Call *call_of(const Scene *scene) { return scene->source->call; }

const char *scene_address(const Scene *scene, uint64_t address) {
  for (size_t i = 0; i < scene->clusters->len; i++) {
    const Cluster *cluster = &g_array_index(scene->clusters, Cluster, i);
    if (address < cluster->extent.start || address > cluster->extent.end) continue;
    const uint64_t offset = address - cluster->extent.start;
    return offset ? arena_printf(scene->source->arena, "%s + %" G_GUINT64_FORMAT, cluster->name, offset)
                  : cluster->name;
  }
  return NULL;
}

static void find_buffers(Scene *scene) {
  const World *world = call_of(scene)->world;
  for (size_t i = 0; i < world->regions->len; i++) {
    const Region *region = &g_array_index(world->regions, Region, i);
    const uint64_t base = model_word(scene->model, region->base),
                   size = model_word(scene->model, region->size);
    if (size && model_word(scene->model, region->active))
      g_array_append_vals(scene->buffers, (&(Extent){base, base + MIN(size, LARGEST_BUFFER)}), 1);
  }
  const Contract *contract = call_of(scene)->function.contract;
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++) {
    const Extent *extent =
        extents_find(world->shared, model_word(scene->model, call_before(call_of(scene), global->address)));
    if (!extent) continue;
    g_array_append_vals(scene->clusters, (&(Cluster){*extent, source_variable(scene->source, global->name)}),
                        1);
    g_array_append_val(scene->buffers, *extent);
  }
  g_array_sort(scene->buffers, extents_order);
}

static void allocate_buffers(Scene *scene, bool on_pages) {
  Source *source = scene->source;
  const uint64_t unit = on_pages ? PAGE_BYTES : STATIC_ALIGNMENT;
  const Extent *buffers = (const Extent *)scene->buffers->data;
  for (size_t i = 0; i < scene->buffers->len; i++) {
    if (extents_find(call_of(scene)->world->shared, buffers[i].start)) continue;
    Extent extent = {buffers[i].start & -unit, 0};
    for (;; i++) {
      extent.end = MAX(extent.end, align_up(buffers[i].end, unit));
      if (i + 1 == scene->buffers->len || buffers[i + 1].start > extent.end) break;
    }
    const char *name = arena_printf(source->arena, "memory%u", source->names++);
    if (on_pages)
      g_string_append_printf(source->body, "  unsigned char *%s = pages(%" G_GUINT64_FORMAT ");\n", name,
                             extent.end - extent.start);
    else
      g_string_append_printf(source->body, "  static _Alignas(%d) unsigned char %s[%" G_GUINT64_FORMAT "];\n",
                             STATIC_ALIGNMENT, name, extent.end - extent.start);
    g_array_append_vals(scene->clusters, (&(Cluster){extent, name}), 1);
  }
}

static const char *bytes_literal(const Scene *scene, const uint8_t *bytes, size_t size) {
  g_autoptr(GString) text = g_string_new("\"");
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(text, "%s\\x%02x", i && i % BYTES_PER_LINE == 0 ? "\"\n    \"" : "", bytes[i]);
  return arena_printf(scene->source->arena, "%s\"", text->str);
}

static const uint8_t *bytes_of(const Scene *scene, Term value) {
  Terms *terms = call_of(scene)->subject->terms;
  uint8_t *bytes = arena_allocate(scene->source->arena, term_width(terms, value) / 8);
  for (unsigned i = 0; i < term_width(terms, value) / 8; i++)
    bytes[i] = model_word(scene->model, term_extract(terms, value, i * 8, 8));
  return bytes;
}

static const uint8_t *bytes_in(const Scene *scene, const State *state, Extent extent) {
  uint8_t *bytes = arena_allocate(scene->source->arena, extent.end - extent.start);
  for (uint64_t at = extent.start; at < extent.end; at++)
    bytes[at - extent.start] = model_word(scene->model, state_peek(state, world_address(state->world, at)));
  return bytes;
}

/* A function that returns what the callback did in the replay, in order. */
static const char *script_callback(const Scene *scene, const Validity *validity) {
  Source *source = scene->source;
  const Type *result = validity->pointee->target;
  const char *name = arena_printf(source->arena, "callback%u", source->names++);
  g_autoptr(GString) answers = g_string_new(NULL);
  for (size_t i = 0; i < scene->replay->touches->len; i++) {
    const Touch *touch = &g_array_index(scene->replay->touches, Touch, i);
    if (touch->kind == TOUCH_CALL && touch->value.id && g_str_equal(touch->callee, validity->text))
      g_string_append_len(answers, (const char *)bytes_of(scene, touch->value), (gssize)result->size);
  }
  const char *head = source_declare(source, validity->pointee, name),
             *answer = source_declare(source, result, "answer");
  g_string_append_printf(source->declarations, "static %s {\n", head);
  for (size_t i = 0; i < validity->pointee->count; i++)
    g_string_append_printf(source->declarations, "  (void)argument%zu;\n", i + 1);
  if (result->kind != TYPE_VOID)
    g_string_append_printf(
        source->declarations,
        "  static const char answers[] = %s;\n  static size_t used;\n  %s = {0};\n"
        "  if (used + sizeof answer < sizeof answers) memcpy(&answer, answers + used, sizeof answer);\n"
        "  used += sizeof answer;\n  return answer;\n",
        bytes_literal(scene, (const uint8_t *)answers->str, answers->len), answer);
  g_string_append(source->declarations, "}\n");
  return arena_printf(source->arena, "(void *)%s", name);
}

/* What stands for a pointer in the program, or NULL if it is a plain number. */
static const char *relocate(const Scene *scene, uint64_t address) {
  const Call *call = call_of(scene);
  const Contract *contract = call->function.contract;
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++)
    if (validity->is_granted && validity->kind == VALID_FUNCTION && address &&
        model_word(scene->model, call_before(call, validity->span.base)) == address)
      return script_callback(scene, validity);
  return scene_address(scene, address);
}

/* Any aligned word that holds the address of a buffer is taken for a pointer. */
static void fill(const Scene *scene, const char *target, uint64_t address, const uint8_t *bytes,
                 size_t size) {
  GString *body = scene->source->body;
  const unsigned word_size = call_of(scene)->world->width / 8;
  g_string_append_printf(body, "  memcpy(%s, %s, %zu);\n", target, bytes_literal(scene, bytes, size), size);
  for (size_t at = -address % word_size; at + word_size <= size; at += word_size) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, word_size);
    const char *pointer = relocate(scene, word);
    if (pointer)
      g_string_append_printf(body, "  memcpy((char *)(%s) + %zu, &(void *){%s}, %u);\n", target, at, pointer,
                             word_size);
  }
}

/* An expression, after any statements that it needs. */
static const char *value_in_c(const Scene *scene, const Type *type, Term value) {
  Source *source = scene->source;
  if (type->size <= sizeof(uint64_t) &&
      (type->kind == TYPE_POINTER || type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL)) {
    const uint64_t word = model_word(scene->model, value);
    const int64_t number = word_signed(word, type->size * 8);
    const char *pointer = type->kind == TYPE_POINTER ? relocate(scene, word) : NULL;
    if (type->kind == TYPE_POINTER)
      return pointer ? pointer : arena_printf(source->arena, "(void *)0x%" G_GINT64_MODIFIER "xu", word);
    if (!type->is_signed) return arena_printf(source->arena, "%" G_GUINT64_FORMAT "u", word);
    return number == INT64_MIN ? "INT64_MIN" : arena_printf(source->arena, "%" G_GINT64_FORMAT, number);
  }
  const char *name = arena_printf(source->arena, "value%u", source->names++);
  g_string_append_printf(source->body, "  %s;\n", source_declare(source, type, name));
  fill(scene, arena_printf(source->arena, "&%s", name), 0, bytes_of(scene, value), type->size);
  return name;
}

Scene scene_prepare(Source *source, const Model *model, const Exploration *replay, bool on_pages) {
  const Call *call = source->call;
  Scene scene = {source,
                 model,
                 replay,
                 arena_array(source->arena, sizeof(Extent)),
                 arena_array(source->arena, sizeof(Cluster)),
                 NULL};
  find_buffers(&scene);
  allocate_buffers(&scene, on_pages);
  if (call->subject->setup) g_string_append(source->body, "  extern void setup(void);\n  setup();\n");
  for (size_t i = 0; i < scene.buffers->len; i++) {
    const Extent buffer = g_array_index(scene.buffers, Extent, i);
    const char *target = scene_address(&scene, buffer.start);
    if (target)
      fill(&scene, target, buffer.start, bytes_in(&scene, call->start, buffer), buffer.end - buffer.start);
  }
  const Contract *contract = call->function.contract;
  g_autoptr(GString) arguments = g_string_new(NULL);
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const Global *handle = setup_handle(call->subject, contract->parameters[i].type, NULL);
    g_string_append_printf(
        arguments, "%s%s", i ? ", " : "",
        handle ? arena_printf(source->arena, "*(void **)%s", source_variable(source, handle->name))
               : value_in_c(&scene, contract->parameters[i].type, call->arguments[i]));
  }
  scene.call = arena_printf(source->arena, "%s(%s)", source_function(source), arguments->str);
  return scene;
}

/* Padding is left out, and so are pointers to places that the program cannot name. */
static void compare(const Scene *scene, GString *same, const char *at, const Type *type, const uint8_t *bytes,
                    uint64_t offset) {
  if (type->kind == TYPE_STRUCT) {
    for (const Field *field = type->fields; field < type->fields + type->count; field++)
      if (!field->bit_width) compare(scene, same, at, field->type, bytes, offset + field->bit_offset / 8);
    return;
  }
  uint64_t word = 0;
  if (type->kind == TYPE_POINTER) memcpy(&word, bytes + offset, type->size);
  const char *pointer = word ? scene_address(scene, word) : NULL;
  if (word && !pointer) return;
  const bool is_x87 =
      type->is_extended && scene->source->call->start->machine->arch->processor == PROCESSOR_X86_64;
  const uint64_t size = is_x87 ? 10 : type->size;
  const char *expected = pointer ? arena_printf(scene->source->arena, "&(void *){%s}", pointer)
                                 : bytes_literal(scene, bytes + offset, size);
  g_string_append_printf(same, "%s!memcmp((char *)(%s) + %" G_GUINT64_FORMAT ", %s, %" G_GUINT64_FORMAT ")",
                         same->len ? " &&\n      " : "", at, offset, expected, size);
}

static void compare_buffer(const Scene *scene, GString *same, const State *after, Extent buffer) {
  const unsigned word_size = after->world->width / 8;
  const uint8_t *bytes = bytes_in(scene, after, buffer);
  const char *at = scene_address(scene, buffer.start);
  uint64_t plain_from = 0;
  for (uint64_t offset = -buffer.start % word_size; at && offset + word_size <= buffer.end - buffer.start;
       offset += word_size) {
    uint64_t word = 0;
    memcpy(&word, bytes + offset, word_size);
    if (!scene_address(scene, word) && (word < PAGE_BYTES || !extents_find(after->world->reserved, word)))
      continue;
    if (offset > plain_from)
      compare(scene, same, at, &(Type){.kind = TYPE_ARRAY, .size = offset - plain_from}, bytes, plain_from);
    compare(scene, same, at, &(Type){.kind = TYPE_POINTER, .size = word_size}, bytes, offset);
    plain_from = offset + word_size;
  }
  const uint64_t rest = buffer.end - buffer.start - plain_from;
  if (at && rest) compare(scene, same, at, &(Type){.kind = TYPE_ARRAY, .size = rest}, bytes, plain_from);
}

const char *scene_run(const Scene *scene) {
  Source *source = scene->source;
  const Type *type = source->call->function.contract->type->target;
  const Fate *fate = &g_array_index(scene->replay->fates, Fate, scene->replay->fates->len - 1);
  g_autoptr(GString) same = g_string_new(NULL);
  if (!fate->result.id) {
    g_string_append_printf(source->body, "  %s;\n", scene->call);
  } else {
    g_string_append_printf(source->body, "  %s = %s;\n", source_declare(source, type, "result"), scene->call);
    if (type->kind == TYPE_INTEGER && type->size <= sizeof(uint64_t))
      g_string_append_printf(same, "result == %s", value_in_c(scene, type, fate->result));
    else
      compare(scene, same, "&result", type, bytes_of(scene, fate->result), 0);
    if (!same->len) g_string_append(source->body, "  (void)result;\n");
  }
  for (size_t i = 0; fate->kind == FATE_RETURNED && i < scene->buffers->len; i++)
    compare_buffer(scene, same, fate->state, g_array_index(scene->buffers, Extent, i));
  return arena_string(source->arena, same->len ? same->str : "1");
}
