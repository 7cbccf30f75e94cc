/* Traversals. Terms can be far deeper than the C stack, so none of them recurses. */
#include "logic/term/node.h"

typedef struct {
  Term term;
  unsigned next_operand;
} Frame;

void term_walk(const Terms *terms, Term term, bool (*enter)(void *context, Term subterm),
               void (*leave)(void *context, Term subterm), void *context) {
  if (!enter(context, term)) return;
  size_t capacity = 32, depth = 1;
  g_autofree Frame *frames = g_new(Frame, capacity);
  frames[0] = (Frame){term, 0};
  while (depth) {
    Frame *top = &frames[depth - 1];
    const Node *node = node_of(terms, top->term);
    if (top->next_operand == node->arity) {
      if (leave) leave(context, top->term);
      depth--;
      continue;
    }
    const Term operand = node->operands[top->next_operand++];
    if (!enter(context, operand)) continue;
    if (depth == capacity) {
      capacity *= 2;
      frames = g_renew(Frame, frames, capacity);
    }
    frames[depth++] = (Frame){operand, 0};
  }
}

typedef struct {
  IdMap seen;
  bool (*visit)(void *context, Term subterm);
  void *context;
} Visit;

static bool visit_once(void *context, Term term) {
  Visit *visit = context;
  return id_map_put(&visit->seen, term.id, 0) && visit->visit(visit->context, term);
}

void term_visit(const Terms *terms, Term term, bool (*visit)(void *context, Term subterm), void *context) {
  Visit state = {.visit = visit, .context = context};
  term_walk(terms, term, visit_once, NULL, &state);
  id_map_clear(&state.seen);
}

typedef struct {
  const Terms *terms;
  TermTest *test;
  const void *context;
  bool found;
} Testing;

static bool test_subterm(void *context, Term term) {
  Testing *testing = context;
  testing->found |= testing->test(testing->terms, term, testing->context);
  return !testing->found;
}

bool term_any(const Terms *terms, Term term, TermTest *test, const void *context) {
  Testing testing = {terms, test, context, false};
  term_visit(terms, term, test_subterm, &testing);
  return testing.found;
}

static bool is_read(const Terms *terms, Term term, G_GNUC_UNUSED const void *context) {
  return term_operation(terms, term) == OP_READ;
}

bool term_reads_memory(const Terms *terms, Term term) { return term_any(terms, term, is_read, NULL); }

typedef struct {
  const Terms *terms;
  Term wanted;
  bool found;
} Search;

static bool may_contain(void *context, Term term) {
  Search *search = context;
  search->found |= term_same(term, search->wanted);
  const uint64_t needed = node_of(search->terms, search->wanted)->support;
  return !search->found && term.id > search->wanted.id && !(needed & ~node_of(search->terms, term)->support);
}

bool term_depends_on(const Terms *terms, Term term, Term variable) {
  Search search = {terms, variable, false};
  term_visit(terms, term, may_contain, &search);
  return search.found;
}
