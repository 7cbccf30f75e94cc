/* Our own meanings for the string predicates of Frama-C's headers, which define them by axioms. */
#include "contract/lower/private.h"
#include <string.h>

typedef struct {
  const Value *pointer;
  bool is_after;
} Text;

/* The arguments of a call, by their roles. */
typedef struct {
  Lowering *lowering;
  Terms *terms;
  const Type *element;
  Text texts[2];
  Term character;
  const Integer *count; /* the largest address, if the call has none */
  Term limit;           /* the same, as an address */
  Term index;           /* the variable to search with */
} Call;

static Term element_at(const Call *call, size_t text, Term index) {
  const Term offset = term_with(call->terms, OP_MUL, index, call->element->size);
  return read_memory(call->lowering, call->texts[text].is_after,
                     term_add(call->terms, call->texts[text].pointer->pointer, offset), call->element->size);
}

static Term ends_at(const Call *call, Term index) {
  return term_with(call->terms, OP_EQ, element_at(call, 0, index), 0);
}
static Term matches_at(const Call *call, Term index) {
  return term_equal(call->terms, element_at(call, 0, index), call->character);
}
static Term search(const Call *call, Term stops) {
  return term_first(call->terms, call->index, call->limit, stops);
}
static Term is_exhausted(const Call *call, Term found) { return term_equal(call->terms, found, call->limit); }
static const Integer *position(const Call *call, Term found) {
  return integer_of_bits(call->lowering, found, false);
}
static const Value *predicate(const Call *call, Term holds) {
  return truth_value(call->lowering, truth_of(holds));
}

static const Value *length(const Call *call) {
  return integer_value(call->lowering, position(call, search(call, ends_at(call, call->index))));
}

static const Value *is_valid_string(const Call *call, ValidityKind kind) {
  const Integer *count = integer_plus(call->lowering, length(call)->integer, 1);
  return truth_value(call->lowering,
                     valid_elements(call->lowering, kind, call->texts[0].pointer, count, true));
}

static const Value *is_writable_string(const Call *call) { return is_valid_string(call, VALID_WRITE); }
static const Value *is_readable_string(const Call *call) { return is_valid_string(call, VALID_READ); }

static const Value *is_string_or_null(const Call *call) {
  const Truth is_null = truth_of(term_with(call->terms, OP_EQ, call->texts[0].pointer->pointer, 0));
  return truth_value(call->lowering, truth_or(call->lowering, is_null, is_writable_string(call)->truth));
}

/* Readable up to its terminator or for `count` elements, whichever comes first. */
static const Value *is_readable_prefix(const Call *call) {
  const Term end = search(call, ends_at(call, call->index));
  const Term count =
      term_ite(call->terms, is_exhausted(call, end), end, term_with(call->terms, OP_ADD, end, 1));
  return truth_value(call->lowering, valid_elements(call->lowering, VALID_READ, call->texts[0].pointer,
                                                    position(call, count), true));
}

static const Value *are_writable_bytes(const Call *call) {
  return truth_value(call->lowering,
                     valid_elements(call->lowering, VALID_WRITE, call->texts[0].pointer, call->count, false));
}
static const Value *are_readable_bytes(const Call *call) {
  return truth_value(call->lowering,
                     valid_elements(call->lowering, VALID_READ, call->texts[0].pointer, call->count, false));
}
static const Value *always(const Call *call) { return predicate(call, term_truth(call->terms, true)); }

static const Value *is_filled(const Call *call) {
  return predicate(call,
                   is_exhausted(call, search(call, term_not(call->terms, matches_at(call, call->index)))));
}
static const Value *occurs(const Call *call) {
  return predicate(call,
                   term_not(call->terms, is_exhausted(call, search(call, matches_at(call, call->index)))));
}

/* Where the character is, or else the last place that a search looks at. */
static const Value *last_searched(const Call *call) {
  const Term found = search(call, matches_at(call, call->index));
  return integer_value(call->lowering,
                       integer_choose(call->lowering, is_exhausted(call, found),
                                      integer_plus(call->lowering, call->count, -1), position(call, found)));
}

static const Value *occurs_in_string(const Call *call) {
  return predicate(call, matches_at(call, search(call, term_or(call->terms, matches_at(call, call->index),
                                                               ends_at(call, call->index)))));
}

static const Value *compare(const Call *call, Term also_stops) {
  Terms *terms = call->terms;
  const Term agree = term_equal(terms, element_at(call, 0, call->index), element_at(call, 1, call->index));
  const Term found = search(call, term_or(terms, term_not(terms, agree), also_stops)),
             a = element_at(call, 0, found), b = element_at(call, 1, found);
  const Term is_equal = term_or(terms, is_exhausted(call, found), term_equal(terms, a, b));
  const Term is_less =
      term_binary(terms, call->element->size > 1 && call->element->is_signed ? OP_SLT : OP_ULT, a, b);
  const Integer *unequal = integer_choose(call->lowering, is_less, integer_small(call->lowering, -1),
                                          integer_small(call->lowering, 1));
  Value *order = integer_value(
      call->lowering, integer_choose(call->lowering, is_equal, integer_small(call->lowering, 0), unequal));
  order->is_sign = true;
  return order;
}

static const Value *compare_bytes(const Call *call) { return compare(call, term_truth(call->terms, false)); }
static const Value *compare_strings(const Call *call) { return compare(call, ends_at(call, call->index)); }

static const struct {
  const char *name, *wide_name;
  const char *roles; /* of the arguments: s for a pointer, c for a character, n for a count */
  const Value *(*meaning)(const Call *call);
} FUNCTIONS[] = {{"strlen", "wcslen", "s", length},
                 {"valid_string", "valid_wstring", "s", is_writable_string},
                 {"valid_read_string", "valid_read_wstring", "s", is_readable_string},
                 {"valid_string_or_null", "valid_wstring_or_null", "s", is_string_or_null},
                 {"valid_read_nstring", "valid_read_nwstring", "sn", is_readable_prefix},
                 {"valid_or_empty", "", "sn", are_writable_bytes},
                 {"valid_read_or_empty", "", "sn", are_readable_bytes},
                 {"non_escaping", "", "sn", always},
                 {"memset", "", "scn", is_filled},
                 {"memchr", "wmemchr", "scn", occurs},
                 {"memchr_off", "wmemchr_off", "scn", last_searched},
                 {"strchr", "wcschr", "sc", occurs_in_string},
                 {"memcmp", "", "ssn", compare_bytes},
                 {"strcmp", "wcscmp", "ss", compare_strings},
                 {"strncmp", "wcsncmp", "ssn", compare_strings}};

static Call read_arguments(Lowering *lowering, const Node *node, const char *roles, const Type *element) {
  const Integer *largest = integer_limit(lowering, lowering->pointer_width, false, true);
  const LogicType pointer = {SORT_C, pointer_to(lowering->declarations, element), NULL};
  Call call = {.lowering = lowering, .terms = lowering->terms, .element = element, .count = largest};
  for (size_t i = 0; i < node->count; i++) {
    const Value *value = lower_expression(lowering, node->operands[i]);
    if (roles[i] == 's') {
      const bool is_after = call_state(lowering, node, node->labels && node->labels[1] ? i : 0);
      require_same_state(lowering, value, is_after);
      call.texts[i] = (Text){value_convert(lowering, value, pointer), is_after};
    }
    if (roles[i] == 'c')
      call.character = integer_bits(lowering, as_integer(lowering, value), type_width(element));
    if (roles[i] == 'n')
      call.count = integer_extreme(lowering, as_integer(lowering, value), integer_small(lowering, 0), true);
  }
  call.limit =
      integer_bits(lowering, integer_extreme(lowering, call.count, largest, false), lowering->pointer_width);
  call.index = term_variable(lowering->terms, lowering->pointer_width, "i");
  return call;
}

const Value *lower_string_function(Lowering *lowering, const Node *node) {
  for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
    const bool is_wide = g_str_equal(node->text, FUNCTIONS[i].wide_name);
    if (!is_wide && !g_str_equal(node->text, FUNCTIONS[i].name)) continue;
    const size_t count = strlen(FUNCTIONS[i].roles);
    if (node->count != count && g_hash_table_contains(lowering->declarations->definitions, node->text))
      return NULL;
    if (node->count != count)
      lower_fail(lowering, "%s takes %zu argument%s, not %zu", node->text, count, count == 1 ? "" : "s",
                 node->count);
    const Type *element = is_wide ? g_hash_table_lookup(lowering->declarations->types, "wchar_t")
                                  : plain_char(lowering->declarations);
    if (!element || !type_is_integral(element))
      lower_fail(lowering, "%s needs wchar_t to be declared", node->text);
    note_once(lowering->built_ins, node->text);
    const Call call = read_arguments(lowering, node, FUNCTIONS[i].roles, element);
    const bool outer = lowering->scope.is_after;
    lowering->scope.is_after = call.texts[0].is_after;
    const Value *value = FUNCTIONS[i].meaning(&call);
    lowering->scope.is_after = outer;
    return value;
  }
  return NULL;
}
