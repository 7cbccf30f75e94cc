/* Addresses within two binaries mean nothing to each other: equal ones may lead to different things, and
 * different ones to the same. So constant strings are compared by their text, and the rest is a blind spot.
 */
#include "analysis/compare/survey_private.h"

/* Lower numbers are far more often masks than addresses. */
enum { MOST_STRINGS = 256, LONGEST_STRING = 4096, LEAST_ADDRESS = 0x10000, MOST_ENTRIES = 1024 };
enum { MOST_BETWEEN = 32 }; /* touches, from the first part of a word to the last */

bool read_constant_string(const Machine *machine, uint64_t address, GString *text) {
  for (char byte = 1; byte; address++) {
    if (text->len == LONGEST_STRING || memory_allows(machine->memory, address, 1, MAY_WRITE) ||
        !memory_read(machine->memory, address, &byte, 1))
      return false;
    g_string_append_c(text, byte);
  }
  return true;
}

/* A pointer to unsigned bytes leads to data, in which a zero ends nothing. */
bool is_text(const Type *type) {
  return type && type->kind == TYPE_POINTER && type->target->size == 1 &&
         g_regex_match_simple("^(const )?g?char( const)?$", type->target->spelling, 0, 0);
}

typedef struct {
  const World *world;
  bool is_found;
} Sighting;

/* A table of addresses may also hold small negative numbers, as markers. */
static uint64_t greatest_unmarked(const World *world, Term term) {
  Terms *terms = world->terms;
  const uint64_t most = term_interval(terms, term).most, first_marker = word_mask(world->width) - PAGE_BYTES;
  if (most < first_marker || term_operation(terms, term) != OP_TABLE) return most;
  const Term index = term_operand(terms, term, 0);
  uint64_t greatest = 0, entry;
  for (uint64_t i = 0; i <= MIN(term_interval(terms, index).most, MOST_ENTRIES); i++)
    if (term_is_constant(terms,
                         term_replace(terms, term, index, term_constant(terms, term_width(terms, index), i)),
                         &entry) &&
        entry < first_marker)
      greatest = MAX(greatest, entry);
  return greatest;
}

static bool look_for_address(void *context, Term term) {
  Sighting *sighting = context;
  const World *world = sighting->world;
  const unsigned width = term_width(world->terms, term);
  if (width == 1 || term_operation(world->terms, term) == OP_READ) return false;
  const uint64_t most = width == world->width ? greatest_unmarked(world, term) : 0;
  sighting->is_found |= most >= LEAST_ADDRESS && extents_find(world->reserved, most);
  return !sighting->is_found;
}

bool is_made_from_own_address(const Behaviour *behaviour, Term value) {
  Sighting sighting = {behaviour->call->world, false};
  if (term_width(sighting.world->terms, value) == sighting.world->width)
    term_visit(sighting.world->terms, value, look_for_address, &sighting);
  return sighting.is_found;
}

/* The value of a write, with those of the next few where they complete its word, as when a copy goes byte by
 * byte. */
static Term joined_value(const Behaviour *behaviour, const Touch *first) {
  const World *world = behaviour->call->world;
  Terms *terms = world->terms;
  const GArray *touches = behaviour->found->touches;
  const Touch *end = MIN((const Touch *)touches->data + touches->len - first, MOST_BETWEEN) + first;
  Term value = first->value;
  uint64_t offset;
  term_split_offset(terms, first->address, &offset);
  if (offset % (world->width / 8)) return value;
  for (const Touch *next = first + 1; next < end && term_width(terms, value) < world->width; next++)
    if (next->is_write && next->value.id &&
        term_same(next->address, term_with(terms, OP_ADD, first->address, term_width(terms, value) / 8)))
      value = term_concat(terms, next->value, value);
  return value;
}

void add_pointer_writes(const Behaviour *behaviour, TouchKind kind, GArray *addresses) {
  const World *world = behaviour->call->world;
  FOR_EACH (const Touch, touch, behaviour->found->touches) {
    if (!touch->is_write || !touch->value.id || touch->kind != kind) continue;
    const Term value = joined_value(behaviour, touch);
    for (unsigned bit = 0; bit + world->width <= term_width(world->terms, value); bit += world->width)
      if (is_made_from_own_address(behaviour, term_extract(world->terms, value, bit, world->width)))
        g_array_append_vals(addresses, (Term[]){term_with(world->terms, OP_ADD, touch->address, bit / 8)}, 1);
  }
}

/* A number that stands for the text, where the pointer is one of a few constant strings; 0 elsewhere. */
static Term string_identity(const Behaviour *behaviour, Term pointer, Term is_own) {
  const World *world = behaviour->call->world;
  Terms *terms = world->terms;
  uint64_t addresses[MOST_STRINGS];
  size_t count;
  Term identity = term_constant(terms, 32, 0);
  const Path *path =
      path_and(world->solver, behaviour->call->start->path, term_and(terms, behaviour->returns, is_own));
  if (solver_values(world->solver, path, pointer, addresses, MOST_STRINGS, &count) != ANSWER_YES)
    return identity;
  for (size_t i = 0; i < count; i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (read_constant_string(behaviour->call->start->machine, addresses[i], text))
      identity = term_ite(terms, term_with(terms, OP_EQ, pointer, addresses[i]),
                          term_constant(terms, 32, g_quark_from_string(text->str)), identity);
  }
  return identity;
}

Term both_own(const Survey *survey, Term a, Term b) {
  return term_and(survey->terms, world_reserves(survey->pair->reference->call->world, a),
                  carried(survey, world_reserves(survey->pair->other->call->world, b)));
}

Term pointers_differ(Survey *survey, const Type *type, Term a, Term b) {
  const Behaviour *reference = survey->pair->reference, *other = survey->pair->other;
  Terms *terms = survey->terms;
  const Term are_own = both_own(survey, a, b), none = term_constant(terms, 32, 0);
  const Term text_a =
      is_text(type) ? string_identity(reference, a, world_reserves(reference->call->world, a)) : none;
  const Term text_b = is_text(type)
                          ? carried(survey, string_identity(other, b, world_reserves(other->call->world, b)))
                          : none;
  const Term are_texts = term_and(terms, unequal(terms, text_a, none), unequal(terms, text_b, none));
  const Term is_unseen =
      term_and(terms, term_and(terms, survey->both_return, are_own), term_not(terms, are_texts));
  if (!survey->seen.blind_spot &&
      solver_may_hold(reference->call->world->solver, survey->pair->domain, is_unseen, NULL) != ANSWER_NO)
    note_blind_spot(survey, "both give out pointers into their own memory, whose contents are not compared");
  return term_ite(terms, are_own, term_and(terms, are_texts, unequal(terms, text_a, text_b)),
                  unequal(terms, a, carried(survey, b)));
}
