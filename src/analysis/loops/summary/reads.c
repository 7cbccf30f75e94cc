/* Which bytes a loop or a summary reads. Their values say nothing of that: `strspn(s, " ") < n` gives the
 * answer of a loop that stops at n, and runs off the end of a buffer that has no terminator. */
#include "analysis/loops/summary/behaviour.h"

static Term touch_covers(const Behaviour *behaviour, const Touch *touch, Term address) {
  Terms *terms = behaviour->terms;
  return term_and(terms, path_since(behaviour->solver, touch->path, NULL),
                  term_binary(terms, OP_ULT, term_sub(terms, address, touch->address), touch->size));
}

static Term may_read(const Behaviour *behaviour, Term address) {
  Term reads = term_truth(behaviour->terms, false);
  for (size_t i = 0; i < behaviour->touches->len; i++) {
    const Touch *touch = &g_array_index(behaviour->touches, Touch, i);
    if (touch->kind == TOUCH_CALLER)
      reads = term_or(behaviour->terms, reads, touch_covers(behaviour, touch, address));
  }
  return reads;
}

/* A touch that stands for many iterations is taken at the one that would be at the address, going forward. */
static Term surely_covers(const Behaviour *behaviour, const Touch *touch, Term address) {
  Terms *terms = behaviour->terms;
  const Term covers = touch_covers(behaviour, touch, address),
             count = behaviour_other_variable(behaviour, touch->address);
  if (!count.id || term_width(terms, count) != behaviour->width) return covers;
  const Term first = term_replace(terms, touch->address, count, term_constant(terms, behaviour->width, 0));
  return term_replace(terms, covers, count, term_sub(terms, address, first));
}

/* What lies between a pointer and a byte that is read through it belongs to the same object. */
static Term leads_up_to(const Behaviour *behaviour, const Touch *touch, Term address) {
  Terms *terms = behaviour->terms;
  const Term happens = touch_covers(behaviour, touch, touch->address);
  Term follows_pointer = term_truth(terms, false);
  if (behaviour_other_variable(behaviour, happens).id) return follows_pointer;
  for (size_t i = 0; i < behaviour->count; i++)
    if (behaviour->variables[i].is_pointer && term_depends_on(terms, touch->address, behaviour->inputs[i]))
      follows_pointer =
          term_or(terms, follows_pointer, term_binary(terms, OP_ULE, behaviour->inputs[i], address));
  return term_and(terms, term_and(terms, happens, follows_pointer),
                  term_binary(terms, OP_ULT, address, touch->address));
}

static Term lies_in_a_set(const Behaviour *behaviour, Term address) {
  Terms *terms = behaviour->terms;
  const Strings strings = behaviour_strings(behaviour);
  Term lies = term_truth(terms, false);
  for (size_t i = 0; i < behaviour->count; i++)
    if (variable_is_fixed_set(&behaviour->variables[i]))
      lies = term_or(terms, lies,
                     term_binary(terms, OP_ULE, term_sub(terms, address, behaviour->before[i]),
                                 string_length(&strings, behaviour->before[i])));
  return lies;
}

Term behaviour_overreads(const Behaviour *loop, const Behaviour *summary, Term address) {
  Terms *terms = loop->terms;
  Term is_valid = lies_in_a_set(loop, address);
  for (size_t i = 0; i < loop->touches->len; i++) {
    const Touch *touch = &g_array_index(loop->touches, Touch, i);
    if (touch->kind == TOUCH_CALLER)
      is_valid =
          term_or(terms, is_valid,
                  term_or(terms, surely_covers(loop, touch, address), leads_up_to(loop, touch, address)));
  }
  return simplify_classes(terms, term_and(terms, may_read(summary, address), term_not(terms, is_valid)));
}
