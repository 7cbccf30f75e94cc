/* What a component's binary really does, as terms. */
#include "analysis/system/private.h"

/* Whether each writable global that its contract names has a value. */
static bool has_its_globals(const Component *component) {
  const Part *part = component->part;
  for (size_t i = 0; part->usages && i < part->usages->len; i++) {
    const Usage *usage = &g_array_index(part->usages, Usage, i);
    const Global *global = global_named(part->contract, usage->global);
    if (global && !global->type->is_const && !cell_holding(component, usage)) return false;
  }
  return part->usages;
}

static bool is_known(const Part *part, const Touch *touch) {
  uint64_t at = touch->extent.start;
  for (uint64_t last = 0; last != at && at < touch->extent.end;) {
    last = at;
    FOR_EACH (const Usage, usage, part->usages)
      if (at - usage->address < usage->size && (usage->is_write || !touch->is_write))
        at = usage->address + usage->size;
  }
  return at >= touch->extent.end;
}

/* With other values in its cells it may use globals for which no cell was made. */
static bool keeps_to_its_usages(const Part *part, const Summary *summary) {
  FOR_EACH (const Touch, touch, summary->found->touches)
    if (touch->kind == TOUCH_GLOBAL &&
        !process_is_linkage(part->unit->subject->process, touch->extent.start) && !is_known(part, touch))
      return false;
  return true;
}

static void open_windows(Session *session, Behaviour *behaviour, const Summary *summary,
                         const GArray *windows) {
  const Call *call = behaviour->call;
  Term *before = ARENA_NEW(session->arena, Term, 2 * (size_t)windows->len), *after = before + windows->len;
  behaviour->before = before;
  behaviour->after = after;
  FOR_EACH (const Window, window, windows) {
    *before++ = call_read_before(call, world_address(call->world, window->address), window->size);
    for (uint64_t at = window->address; at < window->address + window->size; at++) {
      const Term byte = summary_after(
          summary, term_read(session->terms, call->function.contract->after, world_address(call->world, at)));
      *after = after->id ? term_concat(session->terms, byte, *after) : byte;
    }
    after++;
  }
}

static Call *open_call(Session *session, const Component *component, Term *adapted) {
  Function function;
  if (!part_load(session, component->part, &function, adapted)) return NULL;
  GArray *loosened = arena_array(session->arena, sizeof(Extent));
  FOR_EACH (const Window, window, component->windows)
    if (window->kind == WINDOW_CELL && term_operation(session->terms, window->before) != OP_CONSTANT)
      g_array_append_vals(loosened, (&(Extent){window->address, window->address + window->size}), 1);
  Call *call =
      arena_adopt(session->arena,
                  call_new(component->part->unit->subject, &function, &(CallOptions){.loosened = loosened}),
                  (GDestroyNotify)call_free);
  return call->obstacle ? NULL : call;
}

const Behaviour *behaviour_of(Session *session, Component *component, Budget *budget) {
  Behaviour **known = component->windows->len ? &component->behaviour : &component->part->behaviour;
  if (*known) return *known;
  Behaviour *behaviour = *known = ARENA_NEW(session->arena, Behaviour, 1);
  Term adapted;
  Call *call = has_its_globals(component) ? open_call(session, component, &adapted) : NULL;
  if (!call) return behaviour;
  Budget share = budget_share(budget, 0.5);
  g_autoptr(Summary) summary = summary_new(call, &share);
  if (call->options.loosened->len && !keeps_to_its_usages(component->part, summary)) return behaviour;
  *behaviour = (Behaviour){
      .call = call,
      .works =
          term_and(session->terms, path_since(session->solver, call->start->path, NULL), summary->returns),
      .returned = summary->result,
      .result = adapted.id
                    ? term_replace(session->terms, adapted, call->function.contract->result, summary->result)
                    : summary->result,
      .is_complete = !summary->shortfall};
  open_windows(session, behaviour, summary, component->windows);
  return behaviour;
}

Renamer *bind_arguments(Session *session, const Behaviour *behaviour, const Term *arguments) {
  Renamer *renamer = renamer_new(session->arena, session->terms);
  const Contract *contract = behaviour->call->function.contract;
  for (size_t i = 0; i < contract->parameter_count; i++)
    renamer_set(renamer, contract->parameters[i].value, arguments[i]);
  return renamer;
}

Term real_relation(Session *session, Component *component, Budget *budget) {
  const bool is_pure = !component->windows->len && !component->shares_state && !component->keeps_state;
  const Behaviour *behaviour =
      component->result.id && is_pure ? behaviour_of(session, component, budget) : NULL;
  if (!behaviour || !behaviour->call || !behaviour->is_complete) return NO_TERM;
  Renamer *renamer = bind_arguments(session, behaviour, component->arguments);
  return term_and(session->terms, renamer_apply(renamer, behaviour->works),
                  term_equal(session->terms, component->result, renamer_apply(renamer, behaviour->result)));
}
