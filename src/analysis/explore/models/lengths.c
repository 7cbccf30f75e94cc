/* The functions that tell a program how long its data is. They matter only in a trace that measures it. */
#include "analysis/explore/models/models_private.h"
#include <string.h>

static Span data_of(const Tracer *tracer) {
  return sample_part(tracer->sample, tracer->sample->form->string_count);
}

/* What a count that reaches the end of the data would be, for any length. */
static Term count_for(const LibraryCall *call, uint64_t count) {
  return term_with(call->machine->terms, OP_SUB, call->tracer->length, data_of(call->tracer).length - count);
}

static bool holds_last_bytes(const LibraryCall *call, uint64_t buffer, uint64_t count) {
  const Span data = data_of(call->tracer);
  if (!count || count > data.length || !memory_allows(call->machine->memory, buffer, count, MAY_READ))
    return false;
  g_autofree uint8_t *bytes = g_malloc(count);
  memory_read(call->machine->memory, buffer, bytes, count);
  return !memcmp(bytes, call->tracer->sample->bytes->data + data.start + data.length - count, count);
}

void summarise_read(LibraryCall *call) {
  Terms *terms = call->machine->terms;
  const bool is_stream = call_has(call, FROM_FILE);
  const uint64_t count = call->result.word, room = call->arguments[2].word;
  if (!call->tracer->length.id || (is_stream && call->arguments[1].word != 1) || count >= room ||
      !holds_last_bytes(call, call->arguments[!is_stream].word, count))
    return;
  tracer_assume(call->tracer, term_with(terms, OP_ULE, count_for(call, count), room));
  call_give(call, count_for(call, count));
}

void summarise_position(LibraryCall *call) {
  if (call->tracer->length.id && call->result.word && call->result.word == data_of(call->tracer).length)
    call_give(call, call->tracer->length);
}

/* `st_size` is 8 bytes at offset 48, except in ARM's old structure, where it is 4 at 44. */
void summarise_status(LibraryCall *call) {
  const Machine *machine = call->machine;
  const uint64_t length =
      call->tracer->length.id && !(uint32_t)call->result.word ? data_of(call->tracer).length : 0;
  for (uint64_t offset = machine->arch->word_size == 4 ? 44 : 48; length && offset <= 48; offset += 4) {
    const uint64_t address = call->arguments[call->model->detail].word + offset;
    Value size;
    if (memory_allows(machine->memory, address, 4, MAY_WRITE) &&
        memory_load(machine->memory, address, 4, &size) && size.word == length)
      memory_store(machine->memory, address, 4,
                   (Value){length, term_resize(machine->terms, call->tracer->length, 32, false)});
  }
}
