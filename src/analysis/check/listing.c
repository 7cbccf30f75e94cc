#include "analysis/check/listing.h"
#include "base/result.h"

/* Instructions differ in length, so those before the culprit are found by reading on from its function's
 * start. */
enum { LINES_BEFORE = 10, LINES_AFTER = 4, LINES_FROM_START = 24, FARTHEST_START = 1 << 14 };

static json_t *describe_line(const Call *call, uint64_t address, size_t *length) {
  g_autofree char *place = process_describe(call->subject->process, address);
  g_autofree char *text = machine_disassemble(call->start->machine, address, length);
  return json_pack("{s:o, s:o}", "place", result_text("%s", place), "text", result_text("%s", text));
}

json_t *listing_describe(const Call *call, uint64_t culprit) {
  Symbol function = call->function.symbol;
  if (culprit && (!process_symbol_at(call->subject->process, culprit, &function) ||
                  culprit - function.address > FARTHEST_START))
    function = (Symbol){.address = culprit};
  json_t *lines = json_array();
  size_t length = 1;
  uint64_t address = function.address;
  for (; address < culprit && length; address += length) {
    json_array_append_new(lines, describe_line(call, address, &length));
    if (json_array_size(lines) > LINES_BEFORE) json_array_remove(lines, 0);
  }
  if (culprit && address != culprit) json_array_clear(lines);
  address = culprit ? culprit : address;
  for (int left = culprit ? 1 + LINES_AFTER : LINES_FROM_START; left--; address += length) {
    json_t *line = describe_line(call, address, &length);
    if (address == culprit) json_object_set_new(line, "culprit", json_true());
    json_array_append_new(lines, line);
    if (!length || (function.size && address + length >= function.address + function.size)) break;
  }
  return lines;
}
