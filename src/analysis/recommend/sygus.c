#include "analysis/recommend/sygus.h"
#include "base/containers.h"
#include "base/file.h"
#include "contract/smt/smt.h"
#include <string.h>

enum { MOST_NESTING = 64, MOST_RULES = 512, MOST_CONSTANTS = 12 };

/* A word, or a list in parentheses. */
typedef struct {
  Place place;
  const char *word;
  GPtrArray *items;
} Expression;

typedef struct {
  size_t head;
  Term body; /* NO_TERM for (Constant SORT) */
} Rule;

struct Sygus {
  Arena *arena;
  Terms *terms;
  GArray
      *variables; /* Parameter: those of the `synth-fun`, and then MOST_OPERANDS holes for each nonterminal */
  size_t parameter_count;
  GPtrArray *nonterminals; /* of their names */
  GArray *rules;
};

typedef struct {
  Sygus *sygus;
  const char *at;
  Place place;
  GError **error;
} Reader;

static const Expression *item(const Expression *list, size_t position) {
  return list->items->pdata[position];
}
static size_t length_of(const Expression *expression) {
  return expression->items ? expression->items->len : 0;
}
static bool is_word(const Expression *expression, const char *word) {
  return !g_strcmp0(expression->word, word);
}
static bool opens_with(const Expression *expression, const char *word) {
  return length_of(expression) && is_word(item(expression, 0), word);
}

static void advance(Reader *reader, size_t count) {
  reader->place = place_after(reader->place, reader->at, count);
  reader->at += count;
}

static void skip_blanks(Reader *reader) {
  while (g_ascii_isspace(*reader->at) || *reader->at == ';')
    advance(reader, *reader->at == ';' ? strcspn(reader->at, "\n") : 1);
}

static Expression *read_expression(Reader *reader, unsigned depth) {
  Arena *arena = reader->sygus->arena;
  Expression *expression = ARENA_NEW(arena, Expression, 1);
  expression->place = reader->place;
  if (*reader->at == ')' || depth > MOST_NESTING) {
    if (*reader->at == ')')
      error_at(reader->error, reader->place, "this parenthesis closes nothing");
    else
      error_at(reader->error, reader->place, "terms nest too deeply: the limit is %d", MOST_NESTING);
    return NULL;
  }
  const size_t length = *reader->at == '(' ? 1 : strcspn(reader->at, "(); \t\n\r\f");
  if (*reader->at != '(') expression->word = arena_printf(arena, "%.*s", (int)length, reader->at);
  advance(reader, length);
  if (expression->word) return expression;
  expression->items = arena_list(arena);
  for (skip_blanks(reader); *reader->at != ')'; skip_blanks(reader)) {
    if (!*reader->at) error_at(reader->error, expression->place, "this parenthesis is never closed");
    Expression *inner = *reader->at ? read_expression(reader, depth + 1) : NULL;
    if (!inner) return NULL;
    g_ptr_array_add(expression->items, inner);
  }
  advance(reader, 1);
  return expression;
}

static bool declare(const Reader *reader, const char *name, const Expression *sort) {
  const size_t length = length_of(sort);
  const bool is_truth = is_word(sort, "Bool"), is_vector = length >= 2 && length <= 3 &&
                                                           is_word(item(sort, length - 2), "BitVec") &&
                                                           item(sort, length - 1)->word;
  guint64 width = 1;
  if (!is_truth &&
      !(is_vector && g_ascii_string_to_unsigned(item(sort, length - 1)->word, 10, 1, 64, &width, NULL)))
    return error_at(reader->error, sort->place, "a sort must be Bool, or (_ BitVec N) with N at most 64");
  const Parameter variable = {name, is_truth ? type_bool() : NULL,
                              term_variable(reader->sygus->terms, (unsigned)width, name)};
  g_array_append_val(reader->sygus->variables, variable);
  return true;
}

static const Parameter *hole_of(const Sygus *sygus, size_t nonterminal, size_t use) {
  return &g_array_index(sygus->variables, Parameter,
                        sygus->parameter_count + nonterminal * MOST_OPERANDS + use);
}

/* Each use of a nonterminal becomes a hole of its own. False if there are too many. */
static bool write_term(const Sygus *sygus, const Expression *term, GString *text, size_t *uses,
                       size_t *total) {
  guint nonterminal;
  if (term->word &&
      g_ptr_array_find_with_equal_func(sygus->nonterminals, term->word, g_str_equal, &nonterminal)) {
    if (++*total > MOST_OPERANDS) return false;
    g_string_append_printf(text, " %s", hole_of(sygus, nonterminal, uses[nonterminal]++)->name);
    return true;
  }
  g_string_append_printf(text, " %s", term->word ? term->word : "(");
  for (size_t i = 0; i < length_of(term); i++)
    if (!write_term(sygus, item(term, i), text, uses, total)) return false;
  if (!term->word) g_string_append_c(text, ')');
  return true;
}

static bool read_rule(const Reader *reader, size_t head, const Expression *term) {
  const Sygus *sygus = reader->sygus;
  const unsigned width = term_width(sygus->terms, hole_of(sygus, head, 0)->value);
  const Parameter *variables = (const Parameter *)sygus->variables->data;
  if (sygus->rules->len > MOST_RULES)
    return error_at(reader->error, term->place, "a grammar may have at most %d rules", MOST_RULES);
  if (opens_with(term, "Constant")) g_array_append_vals(sygus->rules, &(Rule){head, NO_TERM}, 1);
  for (size_t i = 0; i < sygus->parameter_count && opens_with(term, "Variable"); i++)
    if (term_width(sygus->terms, variables[i].value) == width)
      g_array_append_vals(sygus->rules, &(Rule){head, variables[i].value}, 1);
  if (opens_with(term, "Constant") || opens_with(term, "Variable")) return true;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree size_t *uses = g_new0(size_t, sygus->nonterminals->len);
  if (!write_term(sygus, term, text, uses, &(size_t){0}))
    return error_at(reader->error, term->place, "a rule may use at most %d nonterminals", MOST_OPERANDS);
  g_autoptr(GError) cause = NULL;
  const Rule rule = {
      head, smt_read_term(sygus->terms, text->str, variables, sygus->variables->len, "rule", &cause)};
  if (!rule.body.id)
    return error_at(reader->error, term->place, "%.*s", (int)strcspn(strchr(cause->message, ' ') + 1, "\n"),
                    strchr(cause->message, ' ') + 1);
  if (term_width(sygus->terms, rule.body) != width)
    return error_at(reader->error, term->place, "this term does not have the sort of %s",
                    (const char *)sygus->nonterminals->pdata[head]);
  g_array_append_val(sygus->rules, rule);
  return true;
}

static bool declare_all(const Reader *reader, const Expression *parameters, const Expression *groups) {
  Sygus *sygus = reader->sygus;
  for (; sygus->parameter_count < length_of(parameters); sygus->parameter_count++) {
    const Expression *parameter = item(parameters, sygus->parameter_count);
    if (length_of(parameter) != 2 || !item(parameter, 0)->word)
      return error_at(reader->error, parameter->place, "expected a parameter: (NAME SORT)");
    if (!declare(reader, item(parameter, 0)->word, item(parameter, 1))) return false;
  }
  for (size_t i = 0; i < length_of(groups); i++) {
    const Expression *group = item(groups, i);
    if (length_of(group) != 3 || !item(group, 0)->word || !length_of(item(group, 2)))
      return error_at(reader->error, group->place,
                      "expected a nonterminal with its rules: (NAME SORT (TERM...))");
    if (i >= MOST_RULES)
      return error_at(reader->error, group->place, "a grammar may have at most %d rules", MOST_RULES);
    if (!i && !is_word(item(group, 1), "Bool"))
      return error_at(reader->error, group->place,
                      "the first nonterminal of a precondition must have the sort Bool");
    g_ptr_array_add(sygus->nonterminals, (char *)item(group, 0)->word);
    for (size_t use = 0; use < MOST_OPERANDS; use++)
      if (!declare(reader, arena_printf(sygus->arena, "hole!%zu!%zu", i, use), item(group, 1))) return false;
  }
  return true;
}

/* SyGuS 2 lists the nonterminals before their rules, and SyGuS 1 does not. */
static bool read_synth_fun(const Reader *reader, const Expression *command) {
  const size_t length = length_of(command);
  const Expression *groups = item(command, length - 1);
  if (length < 5 || length > 6 || !length_of(groups))
    return error_at(reader->error, command->place, "expected (synth-fun NAME (PARAMETER...) Bool GRAMMAR)");
  if (!declare_all(reader, item(command, 2), groups)) return false;
  for (size_t head = 0; head < length_of(groups); head++)
    for (size_t i = 0; i < length_of(item(item(groups, head), 2)); i++)
      if (!read_rule(reader, head, item(item(item(groups, head), 2), i))) return false;
  return true;
}

Sygus *sygus_read(const char *path, Terms *terms, GError **error) {
  g_autofree char *text = file_read_text(path, error);
  if (!text) return NULL;
  g_autoptr(Sygus) sygus = g_new(Sygus, 1);
  *sygus = (Sygus){arena_new(),
                   terms,
                   g_array_new(false, false, sizeof(Parameter)),
                   0,
                   g_ptr_array_new(),
                   g_array_new(false, false, sizeof(Rule))};
  Reader reader = {sygus, text, {path, 1, 1}, error};
  for (skip_blanks(&reader); *reader.at; skip_blanks(&reader)) {
    const Expression *command = read_expression(&reader, 0);
    if (!command) return NULL;
    if (opens_with(command, "synth-fun"))
      return read_synth_fun(&reader, command) ? g_steal_pointer(&sygus) : NULL;
  }
  error_at(error, (Place){.file = path}, "it has no synth-fun command");
  return NULL;
}

void sygus_free(Sygus *sygus) {
  if (!sygus) return;
  g_array_unref(sygus->variables);
  g_ptr_array_unref(sygus->nonterminals);
  g_array_unref(sygus->rules);
  arena_free(sygus->arena);
  g_free(sygus);
}

/* Zero where the function has no such parameter. */
static Term argument_for(const Study *study, const Parameter *variable, size_t position) {
  const Contract *contract = study->contract;
  const Parameter *meant = position < contract->parameter_count ? &contract->parameters[position] : NULL;
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (g_str_equal(contract->parameters[i].name, variable->name)) meant = &contract->parameters[i];
  const unsigned width = term_width(study->terms, variable->value);
  return meant ? term_resize(study->terms, meant->value, width, meant->type->is_signed)
               : term_constant(study->terms, width, 0);
}

static void add_constants(Grammar *grammar, Nonterminal head, unsigned width, const Study *study) {
  for (size_t i = 0; i < 2 + MIN(study->constants->len, MOST_CONSTANTS); i++)
    grammar_add(grammar, head,
                term_constant(study->terms, width,
                              i < 2 ? i : (uint64_t)g_array_index(study->constants, int64_t, i - 2)),
                1, NULL);
}

const Grammar *sygus_grammar(const Sygus *sygus, const Study *study) {
  Grammar *grammar = arena_adopt(study->arena, grammar_new(study->terms), (GDestroyNotify)grammar_free);
  g_autoptr(Substitution) meanings = substitution_new(study->terms, NULL, NULL);
  for (size_t i = 0; i < sygus->parameter_count; i++) {
    const Parameter *variable = &g_array_index(sygus->variables, Parameter, i);
    substitution_add(meanings, variable->value, argument_for(study, variable, i));
  }
  for (size_t i = 0; i < sygus->nonterminals->len; i++) {
    const Nonterminal nonterminal =
        grammar_nonterminal(grammar, term_width(study->terms, hole_of(sygus, i, 0)->value));
    for (size_t use = 0; use < MOST_OPERANDS; use++)
      substitution_add(meanings, hole_of(sygus, i, use)->value, grammar_hole(grammar, nonterminal));
  }
  for (size_t i = 0; i < sygus->rules->len; i++) {
    const Rule *rule = &g_array_index(sygus->rules, Rule, i);
    const Nonterminal head = {(uint32_t)rule->head};
    if (rule->body.id)
      grammar_add(grammar, head, substitution_apply(meanings, rule->body), 1, NULL);
    else
      add_constants(grammar, head, term_width(study->terms, hole_of(sygus, rule->head, 0)->value), study);
  }
  return grammar;
}
