/* Stand-ins for the C library's scanning functions. Each gives the exact result as one term, or else
 * declines. */
#include "binary/paths/paths_private.h"
#include "binary/paths/string_terms.h"

enum { MOST_ARGUMENTS = 3, LONGEST_LITERAL = 256 };

typedef enum { SEEKS_NUL, SEEKS_CHARACTER, SEEKS_SET } Seeks;
typedef enum { GIVES_LENGTH, GIVES_STOP, GIVES_MATCH, GIVES_LAST_MATCH } Gives;

typedef struct {
  const char *name;
  Seeks seeks;
  Gives gives;
  bool passes_members, passes_nul, is_counted;
} StringFunction;

static const StringFunction functions[] = {
    {.name = "strlen", .seeks = SEEKS_NUL, .gives = GIVES_LENGTH},
    {.name = "strnlen", .seeks = SEEKS_NUL, .gives = GIVES_LENGTH, .is_counted = true},
    {.name = "strspn", .seeks = SEEKS_SET, .gives = GIVES_LENGTH, .passes_members = true},
    {.name = "strcspn", .seeks = SEEKS_SET, .gives = GIVES_LENGTH},
    {.name = "strpbrk", .seeks = SEEKS_SET, .gives = GIVES_MATCH},
    {.name = "strchr", .seeks = SEEKS_CHARACTER, .gives = GIVES_MATCH},
    {.name = "strchrnul", .seeks = SEEKS_CHARACTER, .gives = GIVES_STOP},
    {.name = "strrchr", .seeks = SEEKS_CHARACTER, .gives = GIVES_LAST_MATCH},
    {.name = "memchr",
     .seeks = SEEKS_CHARACTER,
     .gives = GIVES_MATCH,
     .passes_nul = true,
     .is_counted = true},
    {.name = "rawmemchr", .seeks = SEEKS_CHARACTER, .gives = GIVES_STOP, .passes_nul = true},
};

static Term callers_byte(const void *context, Term address) {
  const State *state = context;
  return log_read(state, state->writes, address, 1, NO_REGION);
}

/* NO_TERM unless the byte is on the stack or in read-only memory, where a read has no effect to record. */
static Term private_byte(const State *state, uint64_t address) {
  const Area area = area_at(state, address);
  const bool is_private =
      area.kind == AREA_STACK ||
      (area.kind == AREA_IMAGE && (area.permissions & (MAY_READ | MAY_WRITE)) == MAY_READ);
  Value byte;
  return is_private && memory_load(state->machine->memory, address, 1, &byte)
             ? value_term(state->world->terms, byte, 8)
             : NO_TERM;
}

static bool read_set(const State *state, Term string, ByteSet *set) {
  Terms *terms = state->world->terms;
  uint64_t address, value;
  if (!term_is_constant(terms, string, &address)) return false;
  for (Term has_ended = term_truth(terms, false);; address++) {
    Term byte = private_byte(state, address);
    if (!byte.id) return false;
    if (term_is_false(terms, byte)) return true;
    const Term is_nul = term_with(terms, OP_EQ, byte, 0);
    byte = term_ite(terms, has_ended, term_constant(terms, 8, 0), byte);
    has_ended = term_or(terms, has_ended, is_nul);
    if (term_is_constant(terms, byte, &value))
      set->has[value] = true;
    else if (set->symbolic_count < MOST_SYMBOLIC_MEMBERS)
      set->symbolic[set->symbolic_count++] = byte;
    else
      return false;
  }
}

/* As in strchr(" \t", c): the string is known, and the character is not. NO_TERM if it is otherwise. */
static Term find_in_literal(const State *state, const StringFunction *function, Scan scan) {
  Terms *terms = state->world->terms;
  uint64_t start, count = LONGEST_LITERAL;
  if (function->gives != GIVES_MATCH || function->seeks != SEEKS_CHARACTER ||
      !term_is_constant(terms, scan.start, &start) ||
      (scan.count.id && (!term_is_constant(terms, scan.count, &count) || count >= LONGEST_LITERAL)))
    return NO_TERM;
  Term bytes[LONGEST_LITERAL], found = world_address(state->world, 0);
  for (uint64_t i = 0; i < count; i++) {
    if (!(bytes[i] = private_byte(state, start + i)).id || !term_is_constant(terms, bytes[i], NULL))
      return NO_TERM;
    if (scan.stops_at_nul && term_is_false(terms, bytes[i])) count = i + 1;
  }
  if (count == LONGEST_LITERAL) return NO_TERM;
  while (count--)
    found = term_ite(terms, byte_set_holds(terms, scan.set, bytes[count]),
                     world_address(state->world, start + count), found);
  return found;
}

static Term result_of(const Strings *strings, const StringFunction *function, Scan scan) {
  Terms *terms = strings->terms;
  const Term length = scan_length(strings, scan), stop = term_add(terms, scan.start, length);
  switch (function->gives) {
  case GIVES_LENGTH: return length;
  case GIVES_STOP: return stop;
  case GIVES_LAST_MATCH: return string_find_last(strings, scan.start, scan.set);
  case GIVES_MATCH: break;
  }
  if (scan.count.id) return memory_find(strings, scan.start, scan.set, scan.count);
  const Term found = string_find(strings, scan.start, scan.set);
  if (function->seeks == SEEKS_CHARACTER) return found;
  return term_ite(terms, term_with(terms, OP_EQ, strings->byte_at(strings->context, stop), 0),
                  term_constant(terms, term_width(terms, stop), 0), found);
}

/* False if the scan may read what is not the caller's, or not valid: the real code then says what happens. */
static bool find_reads(const Search *search, const State *state, Scan scan, Touch *touch) {
  const World *world = state->world;
  Terms *terms = world->terms;
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  if (!address_anchors(state, scan.start, anchors) || anchors->len) return false;
  const Term length =
      scan_length(&(Strings){.terms = terms, .byte_at = callers_byte, .context = state}, scan);
  Term size = term_with(terms, OP_ADD, length, 1);
  if (scan.count.id) size = term_ite(terms, term_equal(terms, length, scan.count), length, size);
  *touch = (Touch){.kind = TOUCH_CALLER, .address = scan.start, .size = size, .region = NO_REGION};
  /* Without a count, a size of 0 is one that has wrapped. */
  const Term is_empty = term_with(terms, OP_EQ, size, 0),
             is_held = world_regions_hold(world, scan.start, size, false);
  const Term is_valid =
      scan.count.id ? term_or(terms, is_empty, is_held) : term_and(terms, term_not(terms, is_empty), is_held);
  return world->trusts_pointers || !search_may_hold(search, state, term_not(terms, is_valid));
}

static Scan to_terminator(Term string) {
  static const ByteSet none = {0};
  return (Scan){.start = string, .set = &none, .stops_at_nul = true};
}

/* NO_TERM unless all that it reads is the caller's. */
static Term scan_callers_memory(Search *search, State *state, const StringFunction *function, Scan scan) {
  Terms *terms = state->world->terms;
  Touch text, members;
  if ((scan.set->string.id && !find_reads(search, state, to_terminator(scan.set->string), &members)) ||
      !find_reads(search, state, function->gives == GIVES_LAST_MATCH ? to_terminator(scan.start) : scan,
                  &text))
    return NO_TERM;
  if (scan.set->string.id) search_touch(search, state, term_truth(terms, true), members);
  search_touch(search, state, term_truth(terms, true), text);
  return result_of(&(Strings){.terms = terms, .byte_at = callers_byte, .context = state}, function, scan);
}

static StandInEnd run(void *context, Search *search, State *state) {
  const StringFunction *function = context;
  if (!search->options.summaries || search->options.model) return STAND_IN_DECLINED;
  const World *world = state->world;
  const unsigned size = world->width / 8;
  const Shape word = {.size = size, .alignment = size, .scalars = &(Scalar){.size = size}, .scalar_count = 1};
  const Signature signature = {.parameters = (Shape[MOST_ARGUMENTS]){word, word, word},
                               .count = 1 + (function->seeks != SEEKS_NUL) + function->is_counted,
                               .result = word};
  Term arguments[MOST_ARGUMENTS];
  ByteSet set = {0};
  if (!state_arguments(state, &signature, arguments)) return STAND_IN_DECLINED;
  if (function->seeks == SEEKS_SET && !read_set(state, arguments[1], &set))
    set = (ByteSet){.string = arguments[1]};
  if (function->seeks == SEEKS_CHARACTER)
    set.symbolic[set.symbolic_count++] = term_extract(world->terms, arguments[1], 0, 8);
  const Scan scan = {.start = arguments[0],
                     .count = function->is_counted ? arguments[signature.count - 1] : NO_TERM,
                     .set = &set,
                     .passes_members = function->passes_members,
                     .stops_at_nul = !function->passes_nul};
  Term result = find_in_literal(state, function, scan);
  if (!result.id) result = scan_callers_memory(search, state, function, scan);
  if (!result.id) return STAND_IN_DECLINED;
  g_autofree char *sentence = g_strdup_printf("the C library's %s keeps to the standard", function->name);
  search_note_assumption(search, sentence);
  search->found->skipped_code = search->found->summarised = true;
  return state_return(search, state, &signature, result) ? STAND_IN_RETURNED : STAND_IN_ENDED;
}

void strings_stand_in(World *world) {
  g_autoptr(GArray) imports = process_list(world->process, LIST_IMPORTS);
  uint64_t address;
  for (const StringFunction *function = functions; function < functions + G_N_ELEMENTS(functions); function++)
    if (world_imports_from_libc(world, imports, function->name, &address))
      world_stand_in(world, address, (StandIn){run, (void *)function});
}
