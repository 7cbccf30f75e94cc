#include "analysis/infer/needs_private.h"
#include "base/containers.h"

enum { FEW_INPUTS = 8, MOST_FIXED_ELEMENTS = 1024, LARGEST_OPAQUE = 1 << 14, OPAQUE_STEP = 8 };

typedef struct {
  const char *location; /* NULL for one of a fixed size, which the need holds */
  const char *premise;  /* NULL, or what else must hold */
  bool is_string;
} BufferShape;

typedef struct {
  const Study *study;
  Need *need;
  Arena *arena;
} Ladder;

static const BufferShape *shape_of(const Need *need) {
  return &g_array_index(need->shapes, BufferShape, need->shape);
}

static bool is_wide(const Type *element) {
  return element->kind == TYPE_INTEGER && strstr(element->spelling, "wchar_t");
}
static bool is_character(const Type *element) {
  return is_wide(element) || (element->kind == TYPE_INTEGER && element->size == 1);
}

static const char *string_validity(const Pointer *pointer, const char *access, Arena *arena) {
  return arena_printf(arena, "valid%s_%sstring(%s)", access, is_wide(pointer->target) ? "w" : "",
                      pointer->text);
}

static const char *length_of(const char *pointer, const Type *element, Arena *arena) {
  return arena_printf(arena, "%s(%s)", is_wide(element) ? "wcslen" : "strlen", pointer);
}

static void add_shape(const Ladder *ladder, BufferShape shape) {
  g_array_append_val(ladder->need->shapes, shape);
}

static const char *up_to(const Ladder *ladder, const char *last) {
  return arena_printf(ladder->arena, "%s + (0 .. %s)", ladder->need->elements, last);
}

/* Not a character of a text, nor one of a large record's members unless the pointer is a member too. */
static bool may_measure(const Ladder *ladder, const Quantity *input) {
  if (input->type->kind != TYPE_INTEGER) return false;
  if (*input->text == '*') return !is_character(input->type);
  return !strstr(input->text, "->") || strstr(ladder->need->pointer.text, "->") ||
         ladder->study->inputs->len <= FEW_INPUTS;
}

/* A contract cannot speak of the arguments that a format's conversions would take. */
static bool is_format(const Ladder *ladder) {
  const Contract *contract = ladder->study->contract;
  const size_t count = contract->parameter_count;
  const bool takes_list = count > 1 && strstr(contract->parameters[count - 1].type->spelling, "va_list");
  return (takes_list || contract->type->is_variadic) && ladder->need->pointer.target->is_const &&
         ladder->need->position + 1 + takes_list == count;
}

static void add_counted_shapes(const Ladder *ladder, bool is_signed) {
  for (size_t i = 0; i < ladder->study->inputs->len; i++) {
    const Quantity *count = study_input(ladder->study, i);
    if (!may_measure(ladder, count) || count->type->is_signed != is_signed) continue;
    const char *location = up_to(ladder, arena_printf(ladder->arena, "%s - 1", count->text));
    add_shape(ladder, (BufferShape){.location = location});
    add_shape(ladder,
              (BufferShape){.location = location,
                            .premise = arena_printf(ladder->arena, "%s >= %d", count->text, !is_signed)});
  }
}

static void add_text_shapes(const Ladder *ladder) {
  Arena *arena = ladder->arena;
  const Pointer *pointer = &ladder->need->pointer;
  const char *own = length_of(pointer->text, pointer->target, arena);
  add_shape(ladder, (BufferShape){.location = up_to(ladder, own), .is_string = true});
  for (size_t i = 0; i < ladder->study->inputs->len && !pointer->target->is_const && !pointer->holder; i++) {
    const Quantity *other = study_input(ladder->study, i);
    if (!quantity_is_pointer(other) || !is_character(other->type->target) ||
        g_str_equal(other->text, pointer->text))
      continue;
    const char *length = length_of(other->text, other->type->target, arena);
    add_shape(ladder, (BufferShape){.location = up_to(ladder, length)});
    add_shape(ladder, (BufferShape){.location = up_to(ladder, arena_printf(arena, "%s + %s", own, length)),
                                    .premise = string_validity(pointer, "_read", arena)});
  }
}

static void add_indexed_shapes(const Ladder *ladder) {
  for (size_t i = 0; i < ladder->study->inputs->len; i++) {
    const Quantity *index = study_input(ladder->study, i);
    if (!may_measure(ladder, index)) continue;
    add_shape(ladder, (BufferShape){.location = arena_printf(ladder->arena, "%s + %s", ladder->need->elements,
                                                             index->text)});
    add_shape(ladder, (BufferShape){.location = up_to(ladder, index->text)});
  }
}

/* A string with room for a count. That holds the element which the count indexes too, so it comes later. */
static void add_roomy_shapes(const Ladder *ladder) {
  Arena *arena = ladder->arena;
  const Pointer *pointer = &ladder->need->pointer;
  const char *own = length_of(pointer->text, pointer->target, arena);
  for (size_t i = 0; i < ladder->study->inputs->len && !pointer->target->is_const && !pointer->holder; i++) {
    const Quantity *count = study_input(ladder->study, i);
    if (may_measure(ladder, count) && !count->type->is_signed)
      add_shape(ladder,
                (BufferShape){.location = up_to(ladder, arena_printf(arena, "%s + %s", own, count->text)),
                              .premise = string_validity(pointer, "_read", arena)});
  }
}

static void add_shapes(const Ladder *ladder) {
  const Need *need = ladder->need;
  if (is_character(need->pointer.target) && is_format(ladder)) {
    const char *text = need->pointer.text;
    add_shape(ladder, (BufferShape){
                          .location = up_to(ladder, length_of(text, need->pointer.target, ladder->arena)),
                          .premise = arena_printf(ladder->arena, "!%s(%s, '%%')",
                                                  is_wide(need->pointer.target) ? "wcschr" : "strchr", text),
                          .is_string = true});
    return;
  }
  const bool may_be_counted = !need->is_opaque && !need->is_function;
  add_shape(ladder, (BufferShape){.location = need->is_function ? need->pointer.text : need->elements});
  if (may_be_counted) add_counted_shapes(ladder, false);
  if (is_character(need->pointer.target)) add_text_shapes(ladder);
  if (may_be_counted) {
    add_counted_shapes(ladder, true);
    add_indexed_shapes(ladder);
  }
  if (is_character(need->pointer.target)) add_roomy_shapes(ladder);
  add_shape(ladder, (BufferShape){.location = NULL});
}

static size_t position_of(const Study *study, const char *text) {
  size_t position = 0;
  while (position < study->inputs->len && !g_str_equal(study_input(study, position)->text, text)) position++;
  return position;
}

Need *need_add(GPtrArray *needs, const Study *study, const Pointer *pointer, Arena *arena) {
  const Type *target = pointer->target;
  Need *need = ARENA_NEW(arena, Need, 1);
  *need = (Need){
      .pointer = {arena_string(arena, pointer->text), target, NO_TERM, pointer->holder, pointer->offset},
      .position = pointer->holder ? SIZE_MAX : position_of(study, pointer->text),
      .fixed_count = 2,
      .is_function = target->kind == TYPE_FUNCTION,
      .is_opaque = pointer->holder || (type_is_record(target) && !target->size),
      .elements = arena_printf(arena, "%s%s", target->size ? "" : "(char *)", pointer->text),
      .shapes = arena_array(arena, sizeof(BufferShape))};
  add_shapes(&(Ladder){study, need, arena});
  guint place = needs->len;
  while (place && ((Need *)needs->pdata[place - 1])->position > need->position) place--;
  g_ptr_array_insert(needs, (gint)place, need);
  return need;
}

bool need_has_fixed_size(const Need *need) { return !shape_of(need)->location; }

void need_enlarge(Need *need, uint64_t offset) {
  const bool is_last = need->is_function || need->shapes->len == 1;
  if (need->is_opaque && (offset >= OPAQUE_STEP / 2 || need_has_fixed_size(need) || need->shapes->len == 2)) {
    need->shape = need->shapes->len - 1;
    need->fixed_count = offset >= need->fixed_count ? (offset / OPAQUE_STEP + 1) * OPAQUE_STEP
                                                    : MAX(2 * need->fixed_count, OPAQUE_STEP);
  } else if (need_has_fixed_size(need)) {
    need->fixed_count *= 2;
  } else {
    need->shape += !is_last;
  }
  need->is_hopeless = is_last || need->fixed_count > (need->is_opaque ? LARGEST_OPAQUE : MOST_FIXED_ELEMENTS);
  if (need->is_hopeless) need->shape = 0;
}

static const char *location_of(const Need *need, Arena *arena) {
  return need_has_fixed_size(need)
             ? arena_printf(arena, "%s + (0 .. %" G_GUINT64_FORMAT ")", need->elements, need->fixed_count - 1)
             : shape_of(need)->location;
}

static const char *validity_of(const Need *need, Arena *arena) {
  const char *read = need->is_written ? "" : "_read";
  const char *valid = need->is_function ? arena_printf(arena, "\\valid_function(%s)", need->pointer.text)
                      : shape_of(need)->is_string
                          ? string_validity(&need->pointer, read, arena)
                          : arena_printf(arena, "\\valid%s(%s)", read, location_of(need, arena));
  if (shape_of(need)->premise) valid = arena_printf(arena, "%s && %s", shape_of(need)->premise, valid);
  return need->may_be_null ? arena_printf(arena, "%s == \\null || %s", need->pointer.text, valid) : valid;
}

static bool holds(const Need *outer, const Need *inner) {
  const char *whole = outer->pointer.text, *part = inner->pointer.text;
  return inner->pointer.holder == outer || (*part == '*' && g_str_equal(part + 1, whole)) ||
         (g_str_has_prefix(part, whole) && g_str_has_prefix(part + strlen(whole), "->"));
}

bool need_holds_pointer(const GPtrArray *needs, const Need *need) {
  for (size_t i = 0; i < needs->len; i++)
    if (holds(need, needs->pdata[i])) return true;
  return false;
}

/* A write must not move the end of a string, or change a pointer or the length that goes with it. */
static bool must_be_apart(const GPtrArray *needs, const Need *written, const Need *other) {
  return written != other && written->is_written &&
         (need_holds_pointer(needs, other) || shape_of(other)->is_string);
}

Buffers needs_describe(const GPtrArray *needs, Arena *arena) {
  const Buffers buffers = {texts_new(arena), texts_new(arena)};
  const Need *const *all = (const Need *const *)needs->pdata;
  for (size_t i = 0; i < needs->len; i++)
    g_ptr_array_add(buffers.requires, (char *)validity_of(all[i], arena));
  for (size_t i = 0; i < needs->len; i++) {
    if (all[i]->is_written && (all[i]->shape || *all[i]->elements == '('))
      g_ptr_array_add(buffers.written, (char *)location_of(all[i], arena));
    for (size_t j = 0; j < needs->len; j++)
      if (must_be_apart(needs, all[i], all[j]) && !(j < i && must_be_apart(needs, all[j], all[i])))
        g_ptr_array_add(buffers.requires,
                        arena_printf(arena, "\\separated(%s, %s)", location_of(all[i], arena),
                                     location_of(all[j], arena)));
  }
  return buffers;
}
