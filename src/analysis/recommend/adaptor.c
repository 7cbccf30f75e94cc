/* Adaptors of a result. They see no parameter, so they convert what the function computes and cannot replace
 * it. */
#include "analysis/infer/ranges.h"
#include "analysis/recommend/recommend_private.h"

enum {
  EXAMPLES_PER_CLASS = 20,
  CONSTANT_SOURCES = 3,
  MOST_CONSTANTS = 14,
  MOST_COST = 5,
  SEARCH_UNITS = 40000,
  BETTER_BY = 3
};

typedef enum {
  SHAPE_OPERATION,
  SHAPE_TEST,
  SHAPE_FLAG,
  SHAPE_FLOOR,
  SHAPE_CEILING,
  SHAPE_IF_NEGATIVE,
  SHAPE_SIGN,
  SHAPE_NARROWING
} FormShape;

/* In C, where $ is the operand, # the constant and @ a cast to unsigned. `wrapping` is for when the plain
 * form could overflow. */
typedef struct {
  FormShape shape;
  Operation operation;
  bool is_negated, has_zero; /* the second: its constant is zero */
  const char *plain, *wrapping;
} Form;

static const Form forms[] = {
    {SHAPE_TEST, OP_EQ, true, true, "$ != 0", NULL},
    {SHAPE_TEST, OP_EQ, false, true, "!$", NULL},
    {SHAPE_TEST, OP_SLT, false, true, "$ < 0", NULL},
    {SHAPE_TEST, OP_SLE, true, true, "$ > 0", NULL},
    {SHAPE_TEST, OP_SLT, true, true, "$ >= 0", NULL},
    {SHAPE_OPERATION, OP_NEG, false, true, "-$", "-@$"},
    {SHAPE_SIGN, OP_SLT, false, true, "($ > 0) - ($ < 0)", NULL},
    {SHAPE_OPERATION, OP_ADD, false, false, "$ + #", "@$ + #"},
    {SHAPE_OPERATION, OP_SUB, false, false, "$ - #", "@$ - #"},
    {SHAPE_FLAG, OP_EQ, true, false, "$ ? # : 0", NULL},
    {SHAPE_FLAG, OP_EQ, false, false, "$ ? 0 : #", NULL},
    {SHAPE_OPERATION, OP_MUL, false, false, "$ * #", "@$ * #"},
    {SHAPE_OPERATION, OP_SDIV, false, false, "$ / #", NULL},

    {SHAPE_TEST, OP_EQ, false, false, "$ == #", NULL},
    {SHAPE_TEST, OP_EQ, true, false, "$ != #", NULL},
    {SHAPE_CEILING, OP_SLT, false, false, "$ > # ? # : $", NULL},
    {SHAPE_IF_NEGATIVE, OP_SLT, false, false, "$ < 0 ? # : $", NULL},
    {SHAPE_FLOOR, OP_SLT, false, false, "$ < # ? # : $", NULL},
    {SHAPE_OPERATION, OP_AND, false, false, "$ & #", NULL},
    {SHAPE_OPERATION, OP_XOR, false, false, "$ ^ #", NULL},
    {SHAPE_NARROWING, OP_SEXT, false, true, "(signed char)$", NULL},
    {SHAPE_NARROWING, OP_ZEXT, false, true, "(unsigned char)$", NULL},
};

typedef struct {
  const Study *study;
  Terms *terms;
  Budget *budget;
  Quantity result;     /* with the contract's variable as its term */
  Term seen, conforms; /* what the contract sees in place of the result, and whether it then holds */
  GPtrArray *examples; /* the right ones first */
  size_t right_count, most_mended;
  GArray *demands; /* Term: for each example, `conforms` over `seen` alone */
  Model *trial;
  Adaptor best;
} AdaptorSearch;

static Operation for_type(const AdaptorSearch *search, Operation operation) {
  if (search->result.type->is_signed) return operation;
  return operation == OP_SLT    ? OP_ULT
         : operation == OP_SLE  ? OP_ULE
         : operation == OP_SDIV ? OP_UDIV
                                : operation;
}

static Term form_body(const AdaptorSearch *search, const Form *form, Term a, Term hole) {
  Terms *terms = search->terms;
  const unsigned width = search->result.width;
  const Term zero = term_constant(terms, width, 0), constant = form->has_zero ? zero : hole;
  const Operation operation = for_type(search, form->operation);
  switch (form->shape) {
  case SHAPE_OPERATION:
    return operation == OP_NEG ? term_unary(terms, operation, a) : term_binary(terms, operation, a, constant);
  case SHAPE_TEST:
    return term_resize(terms,
                       term_with(terms, OP_XOR, term_binary(terms, operation, a, constant), form->is_negated),
                       width, false);
  case SHAPE_FLAG:
    return term_ite(terms, term_with(terms, OP_XOR, term_equal(terms, a, zero), form->is_negated), constant,
                    zero);
  case SHAPE_FLOOR: return term_ite(terms, term_binary(terms, operation, a, constant), constant, a);
  case SHAPE_CEILING: return term_ite(terms, term_binary(terms, operation, constant, a), constant, a);
  case SHAPE_IF_NEGATIVE: return term_ite(terms, term_binary(terms, operation, a, zero), constant, a);
  case SHAPE_SIGN:
    return term_sub(terms, term_resize(terms, term_binary(terms, operation, zero, a), width, false),
                    term_resize(terms, term_binary(terms, operation, a, zero), width, false));
  default: return term_resize(terms, term_extract(terms, a, 0, 8), width, operation == OP_SEXT);
  }
}

/* Values that the contract mentions for some wrong results, and what turns the one into the other. */
static GArray *choose_constants(const AdaptorSearch *search) {
  GArray *constants = study_array(search->study, sizeof(int64_t));
  const unsigned width = search->result.width;
  constants_add(constants, 0);
  constants_add(constants, 1);
  constants_add(constants,
                word_signed(quantity_word(&search->result, quantity_limits(&search->result).most), width));
  for (size_t i = search->right_count; i < MIN(search->examples->len, search->right_count + CONSTANT_SOURCES);
       i++) {
    const int64_t actual = word_signed(model_word(search->examples->pdata[i], search->result.term), width);
    uint64_t values[1];
    size_t count;
    const Path *demand = path_and(search->study->solver, NULL, g_array_index(search->demands, Term, i));
    if (solver_values(search->study->solver, demand, search->seen, values, 1, &count) != ANSWER_YES || !count)
      continue;
    const int64_t wanted = word_signed(values[0], width);
    constants_add(constants,
                  (int64_t)word_magnitude((values[0] - (uint64_t)actual) & word_mask(width), width));
    if (actual > 1 && wanted % actual == 0) constants_add(constants, wanted / actual);
    if (wanted > 1) constants_add(constants, actual / wanted);
    constants_add(constants, wanted);
  }
  const Contract *contract = search->study->contract;
  for (size_t i = 0; i < contract->ensures_count; i++)
    constants_collect(search->terms, contract->ensures[i].holds, constants);
  constants_add(constants, -1);
  return constants;
}

static Grammar *adaptor_grammar(const AdaptorSearch *search) {
  Grammar *grammar = grammar_new(search->terms);
  const unsigned width = search->result.width;
  const Nonterminal value = grammar_nonterminal(grammar, width),
                    constant = grammar_nonterminal(grammar, width);
  const Term operand = grammar_hole(grammar, value), hole = grammar_hole(grammar, constant);
  grammar_add(grammar, value, search->result.term, 1, NULL);
  const GArray *constants = choose_constants(search);
  for (size_t i = 0; i < MIN(constants->len, MOST_CONSTANTS); i++)
    grammar_add(grammar, constant,
                term_constant(search->terms, width, (uint64_t)g_array_index(constants, int64_t, i)), 1, NULL);
  for (const Form *form = forms; form < forms + G_N_ELEMENTS(forms); form++)
    grammar_add(grammar, value, form_body(search, form, operand, hole), 1 + form->has_zero, form);
  return grammar;
}

static bool may_overflow(const AdaptorSearch *search, const Candidate *candidate) {
  Terms *terms = search->terms;
  const Form *form = candidate->production->label;
  const unsigned width = search->result.width;
  if (!form->wrapping || !search->result.type->is_signed || width < 32) return false;
  const Term a = term_resize(terms, candidate_term(terms, candidate->operands[0]), 2 * width, true);
  const Term exact =
      form->has_zero
          ? term_unary(terms, form->operation, a)
          : term_binary(terms, form->operation, a,
                        term_resize(terms, candidate->operands[1]->production->body, 2 * width, true));
  const Term fits =
      term_equal(terms, exact, term_resize(terms, term_extract(terms, exact, 0, width), 2 * width, true));
  return !study_proves(
      search->study,
      term_implies(terms, search->study->summary->returns, summary_after(search->study->summary, fits)),
      search->budget);
}

/* `operand` is what its first operand reads as. */
static const char *form_text(const AdaptorSearch *search, const Candidate *candidate, const char *operand) {
  const Form *form = candidate->production->label;
  Arena *arena = search->study->arena;
  GString *text = g_string_new(may_overflow(search, candidate) ? form->wrapping : form->plain);
  g_string_replace(text, "@",
                   arena_printf(arena, "(%s)", type_integer(search->result.type->size, false)->spelling), 0);
  if (!form->has_zero) {
    const uint64_t word = candidate->operands[1]->values[0];
    const char *suffix = !search->result.type->is_signed && word > INT32_MAX ? "u" : "";
    g_string_replace(
        text, "#",
        arena_printf(arena, "%s%s",
                     quantity_value_text(&search->result, quantity_rank(&search->result, word), arena),
                     suffix),
        0);
  }
  g_string_replace(text, "$", operand, 0);
  return arena_adopt(arena, g_string_free(text, false), g_free);
}

/* The call goes straight into a single form that uses it once. Otherwise each step goes through a variable.
 */
static const char *adaptor_code(const AdaptorSearch *search, const Candidate *candidate) {
  const Contract *contract = search->study->contract;
  Arena *arena = search->study->arena;
  g_autoptr(GString) parameters = g_string_new(NULL);
  g_autoptr(GString) arguments = g_string_new(NULL);
  const char *variable = "result";
  for (size_t i = 0; i < contract->parameter_count; i++) {
    g_autofree char *declaration = type_declare(contract->parameters[i].type, contract->parameters[i].name);
    g_string_append_printf(parameters, "%s%s", i ? ", " : "", declaration);
    g_string_append_printf(arguments, "%s%s", i ? ", " : "", contract->parameters[i].name);
    if (g_str_equal(contract->parameters[i].name, "result")) variable = "adapted_result";
  }
  const char *call = arena_printf(arena, "%s(%s)", contract->function, arguments->str),
             *type = search->result.type->spelling, *steps = "";
  const char *plain = ((const Form *)candidate->production->label)->plain;
  const bool is_direct =
      !candidate->operands[0]->production->arity && strchr(plain, '$') == strrchr(plain, '$');
  for (const Candidate *inner = candidate->operands[0]; inner->production->arity; inner = inner->operands[0])
    steps = arena_printf(arena, "%s = %s; %s", variable, form_text(search, inner, variable), steps);
  if (!is_direct) steps = arena_printf(arena, "%s %s = %s; %s", type, variable, call, steps);
  return arena_printf(arena, "%s adapted_%s(%s) { %sreturn %s; }", type, contract->function,
                      parameters->len ? parameters->str : "void", steps,
                      form_text(search, candidate, is_direct ? call : variable));
}

static bool meets_demand(const AdaptorSearch *search, size_t example, uint64_t value) {
  model_set(search->trial, search->seen, value);
  return model_satisfies(search->trial, g_array_index(search->demands, Term, example));
}

/* The solver gives a value to every division, but C does not. */
static bool may_trap(const AdaptorSearch *search, const Candidate *candidate) {
  for (; candidate->production->arity; candidate = candidate->operands[0]) {
    if (((const Form *)candidate->production->label)->operation != OP_SDIV) continue;
    const uint64_t divisor = candidate->operands[1]->values[0];
    if (!divisor || (search->result.type->is_signed && divisor == word_mask(search->result.width)))
      return true;
  }
  return false;
}

static bool consider(void *context, const Candidate *candidate) {
  AdaptorSearch *search = context;
  if (!candidate->production->arity || may_trap(search, candidate)) return false;
  const size_t count = search->examples->len, wrong_count = count - search->right_count;
  const size_t needed =
      search->best.code ? MIN(wrong_count, search->most_mended + BETTER_BY) : (wrong_count + 1) / 2;
  size_t mended = wrong_count;
  bool varies = false;
  for (size_t i = 0; i < count && mended >= needed; i++) {
    const uint64_t value = candidate->values[i];
    varies |= value != candidate->values[0];
    if (i >= search->right_count)
      mended -= !meets_demand(search, i, value);
    else if (value != model_word(search->examples->pdata[i], search->result.term))
      return false;
  }
  if (mended < needed || !varies) return false;
  search->most_mended = mended;
  search->best = (Adaptor){adaptor_code(search, candidate), candidate_term(search->terms, candidate)};
  return mended == wrong_count;
}

static void add_examples(const AdaptorSearch *search, Term formula) {
  const Study *study = search->study;
  g_autoptr(GPtrArray) samples = study_samples_where(study, formula);
  for (size_t i = 0; i < MIN(samples->len, EXAMPLES_PER_CLASS); i++) {
    Model *example = model_copy(samples->pdata[i]);
    const Term demand = sample_residue(study->terms, example, search->conforms, &search->seen, 1);
    model_set(example, search->result.term, model_word(example, study->summary->result));
    g_array_append_val(search->demands, demand);
    g_ptr_array_add(search->examples, example);
  }
}

Adaptor adaptor_find(const Study *study, Budget *budget) {
  Terms *terms = study->terms;
  Quantity result = study_result(study);
  if (!result.text || result.type->kind != TYPE_INTEGER) return (Adaptor){NULL, NO_TERM};
  result.term = study->contract->result;
  g_autoptr(GPtrArray) examples = samples_new();
  g_autoptr(Model) trial = model_new(terms);
  AdaptorSearch search = {.study = study,
                          .terms = terms,
                          .budget = budget,
                          .result = result,
                          .seen = term_variable(terms, result.width, "seen"),
                          .examples = examples,
                          .demands = study_array(study, sizeof(Term)),
                          .trial = trial};
  search.conforms = summary_conforms(study->summary, search.seen);
  const Phrase natural = ranges_natural(study, study->summary->returns, budget, &(bool){false});
  const Term returns =
      natural.text ? term_and(terms, natural.term, study->summary->returns) : study->summary->returns;
  const Term is_right = summary_conforms(study->summary, NO_TERM),
             is_wrong = term_and(terms, returns, term_not(terms, is_right));
  study_sample(study, is_wrong, EXAMPLES_PER_CLASS, budget);
  add_examples(&search, term_and(terms, returns, is_right));
  search.right_count = examples->len;
  add_examples(&search, is_wrong);
  if (examples->len == search.right_count) return search.best;
  g_autoptr(Grammar) grammar = adaptor_grammar(&search);
  Budget share = budget_capped(budget, SEARCH_UNITS);
  grammar_enumerate(&(Enumeration){grammar, examples, MOST_COST, &share, consider, &search});
  return search.best;
}

bool contract_fixes_result(const Study *study, Budget *budget) {
  Terms *terms = study->terms;
  const Contract *contract = study->contract;
  Term allowed = term_truth(terms, true);
  for (size_t i = 0; i < contract->ensures_count; i++)
    allowed = term_and(terms, allowed, call_before(study->call, contract->ensures[i].holds));
  const Term other = term_variable(terms, term_width(terms, contract->result), "other");
  const Term both = term_and(terms, allowed, term_replace(terms, allowed, contract->result, other));
  return study_proves(study, term_implies(terms, both, term_equal(terms, contract->result, other)), budget);
}
