#include "logic/term/model.h"
#include "logic/term/apply.h"

/* How many times one evaluation may try the body of a binder. */
enum { BINDER_STEPS = 1 << 17 };

/* Values already worked out. Each round of a binder has a scope, for whatever may depend on its variable. */
typedef struct Scope {
  IdMap values; /* a word, or for a wide term an index into `numbers` */
  GArray *numbers;
  Term bound;
  uint64_t index, support;
  struct Scope *outer;
} Scope;

typedef struct {
  uint64_t address;
  uint32_t array;
  uint8_t value;
} Byte;

struct Model {
  Terms *terms;
  IdMap variables; /* a word, or for a wide variable the id of a constant */
  GHashTable *bytes;
  Scope *known;
};

static void scope_clear(Scope *scope) {
  id_map_clear(&scope->values);
  g_clear_pointer(&scope->numbers, g_array_unref);
}

static guint byte_hash(const void *key) {
  const Byte *byte = key;
  return (guint)((byte->address + byte->array) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static gboolean byte_equal(const void *first, const void *second) {
  const Byte *a = first, *b = second;
  return a->address == b->address && a->array == b->array;
}

Model *model_new(Terms *terms) {
  Model *model = g_new(Model, 1);
  *model = (Model){.terms = terms,
                   .bytes = g_hash_table_new_full(byte_hash, byte_equal, g_free, NULL),
                   .known = g_new0(Scope, 1)};
  return model;
}

Model *model_copy(const Model *model) {
  Model *copy = model_new(model->terms);
  copy->variables = id_map_copy(&model->variables);
  GHashTableIter bytes;
  g_hash_table_iter_init(&bytes, model->bytes);
  for (void *byte; g_hash_table_iter_next(&bytes, &byte, NULL);)
    g_hash_table_add(copy->bytes, g_memdup2(byte, sizeof(Byte)));
  return copy;
}

void model_free(Model *model) {
  if (!model) return;
  scope_clear(model->known);
  g_free(model->known);
  id_map_clear(&model->variables);
  g_hash_table_unref(model->bytes);
  g_free(model);
}

void model_set(Model *model, Term variable, uint64_t value) {
  const unsigned width = term_width(model->terms, variable);
  scope_clear(model->known);
  id_map_put(&model->variables, variable.id,
             width > 64 ? term_constant(model->terms, width, value).id : value & word_mask(width));
}

void model_set_constant(Model *model, Term variable, Term constant) {
  const Node *node = node_of(model->terms, constant);
  scope_clear(model->known);
  id_map_put(&model->variables, variable.id, node->width > 64 ? constant.id : node->facts.ones);
}

void model_set_number(Model *model, Term variable, const mpz_t value) {
  const unsigned width = term_width(model->terms, variable);
  if (width <= 64 && mpz_sgn(value) >= 0)
    model_set(model, variable, mpz_get_ui(value));
  else
    model_set_constant(model, variable, term_big_constant(model->terms, width, value));
}

bool model_sets(const Model *model, Term variable) { return id_map_find(&model->variables, variable.id); }

void model_set_byte(Model *model, Array array, uint64_t address, uint8_t value) {
  scope_clear(model->known);
  g_hash_table_add(model->bytes, g_memdup2(&(Byte){address, array.id, value}, sizeof(Byte)));
}

void model_copy_variable(Model *model, const Model *source, Term variable) {
  scope_clear(model->known);
  id_map_put(&model->variables, variable.id, id_map_get(&source->variables, variable.id));
}

void model_copy_array(Model *model, const Model *source, Array array) {
  GHashTableIter bytes;
  g_hash_table_iter_init(&bytes, source->bytes);
  for (void *key; g_hash_table_iter_next(&bytes, &key, NULL);) {
    const Byte *byte = key;
    if (byte->array == array.id) model_set_byte(model, array, byte->address, byte->value);
  }
}

uint8_t model_byte(const Model *model, Array array, uint64_t address) {
  const Byte *byte = g_hash_table_lookup(model->bytes, &(Byte){address, array.id, 0});
  return byte ? byte->value : 0;
}

typedef struct {
  const Model *model;
  const Terms *terms;
  Scope *scope;
  unsigned steps_left;
} Evaluation;

static Scope *scope_of(const Evaluation *evaluation, const Node *node) {
  Scope *scope = evaluation->scope;
  while (scope->outer && !(scope->support & node->support)) scope = scope->outer;
  return scope;
}

/* NULL if it is still to be worked out. */
static const uint64_t *value_of(const Evaluation *evaluation, Term term) {
  const Node *node = node_of(evaluation->terms, term);
  if (node->operation == OP_CONSTANT) return &node->facts.ones;
  return id_map_find(&scope_of(evaluation, node)->values, term.id);
}

static mpz_srcptr number_of(const Evaluation *evaluation, Term term, mpz_t view) {
  const Node *node = node_of(evaluation->terms, term);
  if (node->operation == OP_CONSTANT) return node_number(evaluation->terms, node, view);
  const uint64_t *value = value_of(evaluation, term);
  if (node->width <= 64) return mpz_roinit_n(view, value, 1);
  return g_array_index(scope_of(evaluation, node)->numbers, Number, *value).value;
}

static void record_number(const Evaluation *evaluation, Term term, const mpz_t value) {
  const Node *node = node_of(evaluation->terms, term);
  Scope *scope = scope_of(evaluation, node);
  if (node->width <= 64) {
    id_map_put(&scope->values, term.id, mpz_get_ui(value));
    return;
  }
  if (!scope->numbers) {
    scope->numbers = g_array_new(false, false, sizeof(Number));
    g_array_set_clear_func(scope->numbers, (GDestroyNotify)number_clear);
  }
  Number copy;
  mpz_init_set(copy.value, value);
  id_map_put(&scope->values, term.id, scope->numbers->len);
  g_array_append_val(scope->numbers, copy);
}

static void record_word(const Evaluation *evaluation, Term term, uint64_t value) {
  mpz_t view;
  const Node *node = node_of(evaluation->terms, term);
  if (node->width > 64)
    record_number(evaluation, term, mpz_roinit_n(view, &value, 1));
  else
    id_map_put(&scope_of(evaluation, node)->values, term.id, value);
}

static void record_copy(const Evaluation *evaluation, Term term, Term source) {
  mpz_t view;
  record_number(evaluation, term, number_of(evaluation, source, view));
}

static void evaluate_variable(const Evaluation *evaluation, Term variable) {
  for (const Scope *scope = evaluation->scope; scope; scope = scope->outer)
    if (term_same(scope->bound, variable)) {
      record_word(evaluation, variable, scope->index);
      return;
    }
  const uint64_t value = id_map_get(&evaluation->model->variables, variable.id);
  if (value && term_width(evaluation->terms, variable) > 64)
    record_copy(evaluation, variable, (Term){(uint32_t)value});
  else
    record_word(evaluation, variable, value);
}

static void evaluate_operation(const Evaluation *evaluation, Term term, const Node *node) {
  if (node_is_narrow(evaluation->terms, node)) {
    uint64_t words[3] = {0};
    for (unsigned i = 0; i < node->arity; i++) words[i] = *value_of(evaluation, node->operands[i]);
    record_word(evaluation, term,
                node->operation == OP_READ
                    ? model_byte(evaluation->model, (Array){node->detail}, words[0])
                    : node_apply_words(evaluation->terms, node, words[0], words[1], words[2]));
    return;
  }
  mpz_t views[3];
  mpz_srcptr operands[3];
  for (unsigned i = 0; i < node->arity; i++) operands[i] = number_of(evaluation, node->operands[i], views[i]);
  g_auto(Number) result;
  mpz_init(result.value);
  node_apply_numbers(evaluation->terms, node, result.value, operands);
  record_number(evaluation, term, result.value);
}

static bool evaluate(Evaluation *evaluation, Term term);

static bool evaluate_binder(Evaluation *evaluation, Term term, const Node *node) {
  mpz_t view;
  mpz_srcptr limit = number_of(evaluation, node->operands[1], view);
  const uint64_t count = mpz_fits_ulong_p(limit) ? mpz_get_ui(limit) : UINT64_MAX;
  Scope round = {.bound = node->operands[0],
                 .support = node_operand(evaluation->terms, node, 0)->support,
                 .outer = evaluation->scope};
  evaluation->scope = &round;
  bool succeeded = true;
  for (; round.index < count; round.index++) {
    scope_clear(&round);
    succeeded = evaluation->steps_left && evaluation->steps_left-- && evaluate(evaluation, node->operands[2]);
    if (!succeeded || *value_of(evaluation, node->operands[2])) break;
  }
  scope_clear(&round);
  evaluation->scope = round.outer;
  if (succeeded) record_word(evaluation, term, round.index);
  return succeeded;
}

/* The operand whose value the node takes whatever the others are, if the first one settles that. */
static Term deciding_operand(const Evaluation *evaluation, const Node *node) {
  const Operation operation = node->operation;
  if (operation != OP_ITE && (node->width != 1 || (operation != OP_AND && operation != OP_OR)))
    return NO_TERM;
  const uint64_t *first = value_of(evaluation, node->operands[0]);
  if (!first) return NO_TERM;
  return node->operands[operation == OP_ITE ? 2 - *first : *first == (operation == OP_AND)];
}

static Term missing_operand(const Evaluation *evaluation, const Node *node, Term deciding) {
  if (node->operation == OP_FIRST) deciding = node->operands[1];
  if (deciding.id) return value_of(evaluation, deciding) ? NO_TERM : deciding;
  for (unsigned i = 0; i < node->arity; i++)
    if (!value_of(evaluation, node->operands[i])) return node->operands[i];
  return NO_TERM;
}

/* It recurses only where binders nest. */
static bool evaluate(Evaluation *evaluation, Term term) {
  if (value_of(evaluation, term)) return true;
  size_t capacity = 64, depth = 1;
  g_autofree Term *pending = g_new(Term, capacity);
  for (pending[0] = term; depth;) {
    const Term top = pending[depth - 1];
    const Node *node = node_of(evaluation->terms, top);
    if (node->operation == OP_VARIABLE ||
        (node->operation >= OP_READ && id_map_find(&evaluation->model->variables, top.id))) {
      evaluate_variable(evaluation, pending[--depth]);
      continue;
    }
    const Term deciding = deciding_operand(evaluation, node),
               missing = missing_operand(evaluation, node, deciding);
    if (missing.id) {
      if (depth == capacity) {
        capacity *= 2;
        pending = g_renew(Term, pending, capacity);
      }
      pending[depth++] = missing;
      continue;
    }
    depth--;
    if (deciding.id)
      record_copy(evaluation, top, deciding);
    else if (node->operation != OP_FIRST)
      evaluate_operation(evaluation, top, node);
    else if (!evaluate_binder(evaluation, top, node))
      return false;
  }
  return true;
}

static Evaluation evaluation_start(const Model *model) {
  return (Evaluation){model, model->terms, model->known, BINDER_STEPS};
}

Term model_evaluate(const Model *model, Term term) {
  Evaluation evaluation = evaluation_start(model);
  if (!evaluate(&evaluation, term)) return NO_TERM;
  mpz_t view;
  return term_big_constant(model->terms, term_width(model->terms, term), number_of(&evaluation, term, view));
}

uint64_t model_word(const Model *model, Term term) {
  Evaluation evaluation = evaluation_start(model);
  mpz_t view;
  return evaluate(&evaluation, term) ? mpz_get_ui(number_of(&evaluation, term, view)) : 0;
}

bool model_satisfies(const Model *model, Term formula) { return model_word(model, formula); }

bool model_satisfies_within(const Model *model, Term formula, uint64_t steps) {
  Evaluation evaluation = evaluation_start(model);
  evaluation.steps_left = MIN(steps, BINDER_STEPS);
  return evaluate(&evaluation, formula) && *value_of(&evaluation, formula);
}
