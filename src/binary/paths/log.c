/* Reads the caller's memory through the log of writes to it. */
#include "binary/paths/paths_private.h"

const Write *log_add(World *world, const Write *older, Write write) {
  write.older = older;
  write.length = 1 + MAX(older ? older->length : 0, write.otherwise ? write.otherwise->length : 0);
  return arena_copy(world->arena, &write, sizeof write);
}

typedef struct {
  const State *state;
  Terms *terms;
  Term address;
  unsigned size;
  int region;
  GHashTable *answers; /* by Write, since merged logs share their tails */
} Reading;

static Term initial_value(const Reading *reading) {
  Terms *terms = reading->terms;
  Term value = NO_TERM;
  for (unsigned i = 0; i < reading->size; i++) {
    const Term byte =
        term_read(terms, reading->state->world->memory, term_with(terms, OP_ADD, reading->address, i));
    value = i ? term_concat(terms, byte, value) : byte;
  }
  return value;
}

static Term written_size(const World *world, const Write *write) {
  return write->kind == WRITE_RANGE ? write->size
                                    : world_address(world, term_width(world->terms, write->value) / 8);
}

static Term written_byte(Terms *terms, const Write *write, Term offset) {
  if (write->kind == WRITE_RANGE) {
    g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
    substitution_add(substitution, write->offset, offset);
    return substitution_apply(substitution, write->value);
  }
  Term byte = term_extract(terms, write->value, 0, 8);
  for (unsigned i = 1; i < term_width(terms, write->value) / 8; i++)
    byte = term_ite(terms, term_with(terms, OP_EQ, offset, i), term_extract(terms, write->value, i * 8, 8),
                    byte);
  return byte;
}

static Term overlay(const Reading *reading, const Write *write, Term older) {
  Terms *terms = reading->terms;
  const Term distance = term_sub(terms, reading->address, write->address),
             size = written_size(reading->state->world, write);
  Term value = NO_TERM;
  for (unsigned i = 0; i < reading->size; i++) {
    const Term offset = term_with(terms, OP_ADD, distance, i);
    const Term hit = term_and(terms, write->guard, term_binary(terms, OP_ULT, offset, size));
    Term byte = term_extract(terms, older, i * 8, 8);
    if (!term_is_false(terms, hit)) byte = term_ite(terms, hit, written_byte(terms, write, offset), byte);
    value = i ? term_concat(terms, byte, value) : byte;
  }
  return value;
}

typedef enum { MISSES, MAY_OVERLAP, CONTAINS } Relation;

static Relation relate(const Reading *reading, const Write *write, uint64_t *offset) {
  if (write->kind == WRITE_CHOICE) return MAY_OVERLAP;
  if (regions_are_separate(reading->state, reading->region, write->region)) return MISSES;
  Terms *terms = reading->terms;
  uint64_t ours, theirs;
  if (write->kind == WRITE_RANGE || !term_same(term_split_offset(terms, reading->address, &ours),
                                               term_split_offset(terms, write->address, &theirs)))
    return MAY_OVERLAP;
  const int64_t distance = word_signed(ours - theirs, reading->state->world->width),
                size = term_width(terms, write->value) / 8;
  if (distance >= size || distance <= -(int64_t)reading->size) return MISSES;
  *offset = (uint64_t)distance;
  return distance >= 0 && distance + reading->size <= size ? CONTAINS : MAY_OVERLAP;
}

static Term read_through(Reading *reading, const Write *write) {
  uint64_t offset = 0;
  Relation relation = MISSES;
  while (write && (relation = relate(reading, write, &offset)) == MISSES) write = write->older;
  if (!write) return initial_value(reading);
  Terms *terms = reading->terms;
  const Term contained =
      relation == CONTAINS ? term_extract(terms, write->value, offset * 8, reading->size * 8) : NO_TERM;
  if (contained.id && term_is_true(terms, write->guard)) return contained;

  if (!reading->answers) reading->answers = g_hash_table_new(NULL, NULL);
  Term value = {GPOINTER_TO_UINT(g_hash_table_lookup(reading->answers, write))};
  if (value.id) return value;
  const Term older = read_through(reading, write->older);
  value = write->kind == WRITE_CHOICE
              ? term_ite(terms, write->guard, older, read_through(reading, write->otherwise))
          : contained.id ? term_ite(terms, write->guard, contained, older)
                         : overlay(reading, write, older);
  g_hash_table_insert(reading->answers, (void *)write, GUINT_TO_POINTER(value.id));
  return value;
}

Term log_read(const State *state, const Write *log, Term address, unsigned size, int region) {
  Reading reading = {state, state->world->terms, address, size, region, NULL};
  const Term value = read_through(&reading, log);
  if (reading.answers) g_hash_table_unref(reading.answers);
  return value;
}
