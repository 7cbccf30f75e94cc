#include "binary/paths/string_terms.h"

Term byte_set_holds(Terms *terms, const ByteSet *set, Term byte) {
  Term holds = term_truth(terms, false);
  for (unsigned low = 0, high; low <= UCHAR_MAX; low = high + 1) {
    for (high = low; high < UCHAR_MAX && set->has[high + 1] == set->has[low];) high++;
    if (set->has[low])
      holds =
          term_or(terms, holds, term_with(terms, OP_ULE, term_with(terms, OP_SUB, byte, low), high - low));
  }
  for (size_t i = 0; i < set->symbolic_count; i++)
    holds = term_or(terms, holds, term_equal(terms, byte, set->symbolic[i]));
  return holds;
}

static Term within_horizon(const Strings *strings, Term count) {
  Terms *terms = strings->terms;
  if (!strings->horizon.id) return count;
  const Term is_cut = term_and(terms, term_not(terms, term_with(terms, OP_EQ, strings->horizon, 0)),
                               term_binary(terms, OP_ULT, strings->horizon, count));
  return term_ite(terms, is_cut, strings->horizon, count);
}

static Term is_member(const Strings *strings, const ByteSet *set, Term byte) {
  Terms *terms = strings->terms;
  if (!set->string.id) return byte_set_holds(terms, set, byte);
  const Term found = string_find(strings, set->string, &(ByteSet){.symbolic = {byte}, .symbolic_count = 1});
  return term_and(terms, term_not(terms, term_with(terms, OP_EQ, byte, 0)),
                  term_not(terms, term_with(terms, OP_EQ, found, 0)));
}

Term scan_length(const Strings *strings, Scan scan) {
  Terms *terms = strings->terms;
  const unsigned width = term_width(terms, scan.start);
  const Term index = term_variable(terms, width, "index");
  const Term address = scan.is_backward ? term_sub(terms, term_with(terms, OP_SUB, scan.start, 1), index)
                                        : term_add(terms, scan.start, index);
  const Term byte = strings->byte_at(strings->context, address);
  Term stops = is_member(strings, scan.set, byte);
  if (scan.passes_members) stops = term_not(terms, stops);
  if (scan.stops_at_nul) stops = term_or(terms, stops, term_with(terms, OP_EQ, byte, 0));
  return term_first(
      terms, index,
      within_horizon(strings, scan.count.id ? scan.count : term_constant(terms, width, longest_scan(width))),
      stops);
}

static Term string_span(const Strings *strings, Term string, const ByteSet *set, bool passes_members) {
  return scan_length(
      strings, (Scan){.start = string, .set = set, .passes_members = passes_members, .stops_at_nul = true});
}

Term string_length(const Strings *strings, Term string) {
  return string_span(strings, string, &(ByteSet){0}, false);
}

static Term address_if(Terms *terms, Term is_found, Term address) {
  return term_ite(terms, is_found, address, term_constant(terms, term_width(terms, address), 0));
}

Term string_find(const Strings *strings, Term string, const ByteSet *set) {
  Terms *terms = strings->terms;
  const Term stop = term_add(terms, string, string_span(strings, string, set, false));
  return address_if(terms, is_member(strings, set, strings->byte_at(strings->context, stop)), stop);
}

Term string_find_last(const Strings *strings, Term string, const ByteSet *set) {
  Terms *terms = strings->terms;
  const Term seeks_nul = term_resize(terms, byte_set_holds(terms, set, term_constant(terms, 8, 0)),
                                     term_width(terms, string), false);
  const Term size = term_add(terms, string_length(strings, string), seeks_nul);
  return memory_find_before(strings, term_add(terms, string, size), set, size);
}

Term memory_find_before(const Strings *strings, Term end, const ByteSet *set, Term size) {
  Terms *terms = strings->terms;
  const Term passed =
      scan_length(strings, (Scan){.start = end, .count = size, .set = set, .is_backward = true});
  return address_if(terms, term_binary(terms, OP_ULT, passed, size),
                    term_with(terms, OP_SUB, term_sub(terms, end, passed), 1));
}

Term memory_find(const Strings *strings, Term start, const ByteSet *set, Term count) {
  Terms *terms = strings->terms;
  const Term passed = scan_length(strings, (Scan){.start = start, .count = count, .set = set});
  return address_if(terms, term_binary(terms, OP_ULT, passed, count), term_add(terms, start, passed));
}
