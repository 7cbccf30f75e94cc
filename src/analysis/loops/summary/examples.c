/* Seeded inputs that refute most wrong guesses before the solver is asked. */
#include "analysis/loops/summary/alphabet.h"
#include "logic/synthesis/samples.h"

enum { MOST_RUNS = 5, TRIES_PER_EXAMPLE = 4, MOST_ENDLESS = 6, RARELY = 12 };

typedef struct {
  const Behaviour *behaviour;
  const Alphabet *alphabet;
  GRand *random;
  Model *model;
  int length;
} Drawing;

static int below(const Drawing *drawing, unsigned bound) {
  return g_rand_int_range(drawing->random, 0, (int)bound);
}

/* The string also lies at address 0, so that a scan from a null pointer ends as soon. */
static void set_byte(const Drawing *drawing, int offset, uint8_t byte) {
  const Behaviour *behaviour = drawing->behaviour;
  model_set_byte(drawing->model, behaviour->memory, EXAMPLE_ADDRESS + (uint64_t)offset, byte);
  model_set_byte(drawing->model, behaviour->memory, (uint64_t)(int64_t)offset & word_mask(behaviour->width),
                 byte);
}

/* Every kind of byte lies on both sides of the string, to stop a scan that leaves it. */
static void draw_string(Drawing *drawing, unsigned longest_run) {
  const GByteArray *kinds = drawing->alphabet->representatives;
  drawing->length = 0;
  for (int runs = below(drawing, MOST_RUNS + 1); runs--;) {
    const uint8_t byte = below(drawing, RARELY) ? kinds->data[below(drawing, kinds->len)] : 0;
    for (int count = 1 + below(drawing, longest_run); count--;) set_byte(drawing, drawing->length++, byte);
  }
  const int turn = below(drawing, kinds->len);
  for (int i = 0; i < 2 * (int)kinds->len; i++) {
    set_byte(drawing, drawing->length + 1 + i, kinds->data[(i + turn) % kinds->len]);
    set_byte(drawing, -1 - i, kinds->data[(i + turn) % kinds->len]);
  }
}

static uint64_t draw_input(const Drawing *drawing, size_t position) {
  const Variable *variable = &drawing->behaviour->variables[position];
  if (drawing->alphabet->markers[position]) return drawing->alphabet->markers[position];
  const GByteArray *kinds = drawing->alphabet->representatives;
  if (variable_may_hold_character(variable) && below(drawing, 2))
    return kinds->data[below(drawing, kinds->len)];
  if (!below(drawing, RARELY) && (variable->is_pointer || variable->is_signed))
    return variable->is_pointer ? 0 : word_mask(variable->width);
  if (variable->is_set) return EXAMPLE_ADDRESS + (uint64_t)below(drawing, (unsigned)drawing->length + 1);
  const int choices[] = {0, variable->is_cursor ? 0 : drawing->length, drawing->length,
                         below(drawing, (unsigned)drawing->length + 1)};
  return (uint64_t)choices[below(drawing, G_N_ELEMENTS(choices))] +
         (variable->is_pointer ? EXAMPLE_ADDRESS : 0);
}

static bool scans_end(const Behaviour *behaviour, const Model *example) {
  for (size_t i = 0; i < behaviour->scans->len; i++)
    if (!model_evaluate(example, behaviour_scan(behaviour, i)).id) return false;
  return true;
}

GPtrArray *examples_draw(const Behaviour *behaviour, const Alphabet *alphabet, size_t count,
                         unsigned longest_run) {
  GPtrArray *examples = samples_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t tries = 0, endless = 0;
       examples->len < count && tries < count * TRIES_PER_EXAMPLE && endless < MOST_ENDLESS; tries++) {
    g_autoptr(Model) model = model_new(behaviour->terms);
    Drawing drawing = {behaviour, alphabet, random, model, 0};
    draw_string(&drawing, longest_run);
    for (size_t i = 0; i < behaviour->count; i++)
      model_set(model, behaviour->inputs[i], draw_input(&drawing, i));
    if (!scans_end(behaviour, model))
      endless++;
    else if (model_satisfies(model, behaviour->domain))
      g_ptr_array_add(examples, g_steal_pointer(&model));
  }
  return examples;
}

uint64_t example_reach(const Behaviour *behaviour, const Model *example) {
  uint64_t reach = 0;
  for (size_t i = 0; i < behaviour->scans->len; i++)
    reach = MAX(reach, model_word(example, behaviour_scan(behaviour, i)));
  return reach;
}
