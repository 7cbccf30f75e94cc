/* Which pointer is at fault for a bad access. */
#include "analysis/infer/needs_private.h"
#include "analysis/infer/trials.h"

enum {
  VECTOR_ALIGNMENT = 64, /* to which a routine may round its pointer down */
  NUDGE = 1 << 16,
  TRIALS = 12,
  DEEPEST_HOLDER = 2,
  MOST_NEEDS = 12
};

typedef struct {
  const GPtrArray *needs;
  const Study *study;
  GArray *pointers; /* Pointer: the inputs, and those that were found within their buffers */
  Culprit culprit;
} Blame;

Need *need_for(const GPtrArray *needs, const char *pointer) {
  for (size_t i = 0; i < needs->len; i++)
    if (g_str_equal(((Need *)needs->pdata[i])->pointer.text, pointer)) return needs->pdata[i];
  return NULL;
}

static const Pointer *pointer_at(const Blame *blame, size_t position) {
  return &g_array_index(blame->pointers, Pointer, position);
}

static Term source_within(const Blame *blame, const Need *holder, uint64_t offset) {
  const Study *study = blame->study;
  for (size_t i = 0; i < blame->pointers->len; i++)
    if (g_str_equal(pointer_at(blame, i)->text, holder->pointer.text))
      return study_read(study, term_with(study->terms, OP_ADD, pointer_at(blame, i)->source, offset),
                        study->call->world->width / 8);
  return NO_TERM;
}

static Blame blame_start(const GPtrArray *needs, const Study *study) {
  const Blame blame = {needs, study, study_array(study, sizeof(Pointer)), {.is_write = true}};
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    if (quantity_is_pointer(input))
      g_array_append_vals(blame.pointers,
                          (&(Pointer){input->text, input->type->target, input->source, NULL, 0}), 1);
  }
  for (size_t i = 0; i < needs->len; i++) {
    Pointer pointer = ((const Need *)needs->pdata[i])->pointer;
    if (pointer.holder) pointer.source = source_within(&blame, pointer.holder, pointer.offset);
    if (pointer.source.id) g_array_append_val(blame.pointers, pointer);
  }
  return blame;
}

/* Reads come first, since how much is written can depend on them. */
static void accuse(Blame *blame, Pointer pointer, const Fate *fate, uint64_t offset) {
  const Need *need = need_for(blame->needs, pointer.text);
  const bool is_write =
      g_str_has_prefix(fate->what, "writes") && !g_str_has_prefix(fate->what, "writes out ");
  Culprit *culprit = &blame->culprit;
  if (need ? need->is_hopeless : blame->needs->len >= MOST_NEEDS) return;
  if (!culprit->pointer.text || (culprit->is_write && !is_write))
    *culprit = (Culprit){pointer, is_write, offset};
  else if (g_str_equal(culprit->pointer.text, pointer.text) && is_write == culprit->is_write)
    culprit->offset = MAX(culprit->offset, offset);
}

static bool note_trial(void *context, const Model *inputs, const Failure *failure) {
  Blame *blame = context;
  if (failure->kind != FAILURE_FAULT || !failure->fate->address.id) return false;
  const uint64_t address = model_word(inputs, failure->fate->address);
  for (size_t i = 0; i < blame->pointers->len; i++) {
    const Pointer *pointer = pointer_at(blame, i);
    const uint64_t start = model_word(inputs, pointer->source);
    const Need *need = need_for(blame->needs, pointer->text);
    if ((start >= PAGE_BYTES || (need && need->may_be_null)) &&
        address - start + VECTOR_ALIGNMENT < TRIAL_SURROUNDINGS)
      accuse(blame, *pointer, failure->fate, address > start && !pointer->holder ? address - start : 0);
  }
  return !blame->culprit.is_write;
}

Culprit blame_by_trials(const GPtrArray *needs, const Study *study, Budget *budget) {
  Blame blame = blame_start(needs, study);
  if (blame.pointers->len) trials_run(study, TRIALS, budget, note_trial, &blame);
  return blame.culprit;
}

static bool moves_with(const Study *study, const Model *failing, Term address, Term pointer) {
  g_autoptr(Model) moved = model_copy(failing);
  sample_assign(study->terms, moved, pointer, model_word(failing, pointer) + NUDGE);
  return ((model_word(moved, address) - model_word(failing, address)) &
          word_mask(study->call->world->width)) == NUDGE;
}

typedef struct {
  const Blame *blame;
  const Model *failing;
  const Fate *fate;
  Pointer found;
} Hunt;

static unsigned depth_of(const Need *need) {
  return need->pointer.holder ? 1 + depth_of(need->pointer.holder) : 0;
}

static Pointer undeclared_pointer(const Hunt *hunt, const Need *holder, uint64_t offset, Term source) {
  static const Type code = {.kind = TYPE_FUNCTION},
                    character = {.kind = TYPE_INTEGER, .spelling = "char", .size = 1};
  const Study *study = hunt->blame->study;
  const bool is_code = g_str_has_prefix(hunt->fate->what, "jumps");
  return (Pointer){arena_printf(study->arena, "((%s)%s)[%" G_GUINT64_FORMAT "]",
                                is_code ? "void (**)(void)" : "char **", holder->pointer.text,
                                offset / (study->call->world->width / 8)),
                   is_code ? &code : &character, source, holder, offset};
}

/* Whether the term reads the first byte of a word in some buffer, and that word is the pointer. */
static bool hunt_in_buffers(void *context, Term term) {
  Hunt *hunt = context;
  const Blame *blame = hunt->blame;
  const Study *study = blame->study;
  if (hunt->found.text || term_operation(study->terms, term) != OP_READ) return !hunt->found.text;
  uint64_t offset;
  const Term base = term_split_offset(study->terms, term_operand(study->terms, term, 0), &offset);
  for (size_t i = 0;
       i < blame->pointers->len && offset % (study->call->world->width / 8) == 0 && offset < NUDGE; i++) {
    const Need *holder = need_for(blame->needs, pointer_at(blame, i)->text);
    if (!holder || depth_of(holder) >= DEEPEST_HOLDER ||
        !term_same(base, call_before(study->call, pointer_at(blame, i)->source)))
      continue;
    const Term source = source_within(blame, holder, offset);
    if (moves_with(study, hunt->failing, hunt->fate->address, source))
      hunt->found = undeclared_pointer(hunt, holder, offset, source);
  }
  return false;
}

/* The pointer that takes the address with it when it moves. */
static void note_fate(Blame *blame, const Fate *fate) {
  const Study *study = blame->study;
  Hunt hunt = {.blame = blame, .fate = fate};
  if (fate->kind != FATE_FAULTED || !fate->address.id ||
      solver_may_hold(study->solver, fate->path, term_truth(study->terms, true), &hunt.failing) != ANSWER_YES)
    return;
  for (size_t i = blame->pointers->len; i-- && !hunt.found.text;)
    if (moves_with(study, hunt.failing, fate->address, pointer_at(blame, i)->source))
      hunt.found = *pointer_at(blame, i);
  term_visit(study->terms, fate->address, hunt_in_buffers, &hunt);
  if (!hunt.found.text) return;
  uint64_t offset;
  const Term distance = term_sub(study->terms, fate->address, call_before(study->call, hunt.found.source));
  accuse(blame, hunt.found, fate, term_is_constant(study->terms, distance, &offset) ? offset : 0);
}

/* Whether another fault could change the answer. Only an opaque object grows by the farthest of them. */
static bool is_settled(const Blame *blame) {
  const Need *need = blame->culprit.is_write ? NULL : need_for(blame->needs, blame->culprit.pointer.text);
  return !blame->culprit.is_write && !(need && need->is_opaque);
}

Culprit blame_by_search(const GPtrArray *needs, const Study *study) {
  Blame blame = blame_start(needs, study);
  const GArray *fates = study->summary->found->fates;
  for (size_t i = 0; i < fates->len && !is_settled(&blame); i++)
    note_fate(&blame, &g_array_index(fates, Fate, i));
  return blame.culprit;
}
