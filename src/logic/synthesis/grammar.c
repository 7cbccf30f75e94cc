#include "logic/synthesis/grammar.h"

typedef struct {
  Term variable;
  Nonterminal nonterminal;
} Hole;

struct Grammar {
  Terms *terms;
  GArray *widths, *holes, *productions;
};

Grammar *grammar_new(Terms *terms) {
  Grammar *grammar = g_new(Grammar, 1);
  *grammar =
      (Grammar){terms, g_array_new(false, false, sizeof(unsigned)), g_array_new(false, false, sizeof(Hole)),
                g_array_new(false, false, sizeof(Production))};
  return grammar;
}

void grammar_free(Grammar *grammar) {
  if (!grammar) return;
  g_array_unref(grammar->widths);
  g_array_unref(grammar->holes);
  g_array_unref(grammar->productions);
  g_free(grammar);
}

Nonterminal grammar_nonterminal(Grammar *grammar, unsigned width) {
  g_array_append_val(grammar->widths, width);
  return (Nonterminal){grammar->widths->len - 1};
}

Term grammar_hole(Grammar *grammar, Nonterminal nonterminal) {
  const Hole hole = {
      term_variable(grammar->terms, g_array_index(grammar->widths, unsigned, nonterminal.index), "hole"),
      nonterminal};
  g_array_append_val(grammar->holes, hole);
  return hole.variable;
}

bool production_reaches(const Terms *terms, const Production *production, Term term) {
  for (size_t i = 0; i < production->arity; i++)
    if (term_depends_on(terms, term, production->holes[i])) return true;
  return false;
}

typedef struct {
  const Terms *terms;
  const Production *production;
  bool runs_on_words;
} Inspection;

static bool inspect(void *context, Term term) {
  Inspection *inspection = context;
  const Terms *terms = inspection->terms;
  if (!production_reaches(terms, inspection->production, term)) return false;
  const Operation operation = term_operation(terms, term);
  if (term_width(terms, term) > 64 || operation == OP_READ || operation == OP_FIRST)
    inspection->runs_on_words = false;
  return true;
}

bool grammar_add(Grammar *grammar, Nonterminal head, Term body, unsigned cost, const void *label) {
  Production production = {.head = head, .body = body, .cost = cost, .label = label};
  for (size_t i = 0; i < grammar->holes->len; i++) {
    const Hole *hole = &g_array_index(grammar->holes, Hole, i);
    if (!term_depends_on(grammar->terms, body, hole->variable)) continue;
    if (production.arity == MOST_OPERANDS) return false;
    production.holes[production.arity] = hole->variable;
    production.operands[production.arity++] = hole->nonterminal;
  }
  Inspection inspection = {grammar->terms, &production, true};
  term_visit(grammar->terms, body, inspect, &inspection);
  if (inspection.runs_on_words) g_array_append_val(grammar->productions, production);
  return inspection.runs_on_words;
}

Terms *grammar_terms(const Grammar *grammar) { return grammar->terms; }
size_t grammar_nonterminal_count(const Grammar *grammar) { return grammar->widths->len; }

const Production *grammar_productions(const Grammar *grammar, size_t *count) {
  *count = grammar->productions->len;
  return (const Production *)grammar->productions->data;
}
