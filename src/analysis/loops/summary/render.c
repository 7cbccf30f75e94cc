/* Writes a program as C statements. Its cursor is the target itself where that can be, and else a new
 * pointer. */
#include "analysis/loops/summary/plan_private.h"
#include <string.h>

typedef struct {
  const Planner *planner;
  const Program *program;
  Plan *plan;
  const Variable *base;
  Variable cursor;
  bool is_new;    /* the cursor has yet to be declared */
  bool is_placed; /* the cursor variable holds the position; until then that is `start` */
  const char *start, *end;
  const Bound *bound; /* NULL, or that of its scan */
} Writer;

static const char *position(const Writer *writer) {
  if (!writer->is_placed) return writer->start;
  return writer->cursor.is_pointer
             ? writer->cursor.name
             : arena_printf(writer->planner->arena, "%s + %s", writer->base->name, writer->cursor.name);
}

static const char *as_argument(const Writer *writer, const char *pointer) {
  const Variable *type = writer->is_placed && writer->cursor.is_pointer ? &writer->cursor : writer->base;
  return g_str_equal(type->element, "char") ? pointer
                                            : arena_printf(writer->planner->arena, "(const char *)%s%s",
                                                           writer->planner->request->gap, pointer);
}

static const char *placeholder(const Writer *writer, const Instruction *instruction, char letter) {
  Arena *arena = writer->planner->arena;
  switch (letter) {
  case '(': return arena_printf(arena, "%s(", writer->planner->request->gap);
  case 'a': return as_argument(writer, position(writer));
  case 'p': return position(writer);
  case 's': return writer->start;
  case 'e': return writer->end;
  case 'n':
    return instruction_is_backward(instruction) || instruction->may_be_past ? instruction->bound->text
                                                                            : instruction->bound->length;
  case 'c':
    if (writer->bound) return arena_printf(arena, "%s != %s", position(writer), writer->bound->text);
    return writer->cursor.is_pointer
               ? arena_printf(arena, "*%s", writer->cursor.name)
               : arena_printf(arena, "%s[%s]", variable_operand(arena, writer->base), writer->cursor.name);
  default:
    return instruction->word->operand == TAKES_SET
               ? character_set_string(arena, instruction->set, !instruction_is_in_libc(instruction))
               : character_set_character(arena, instruction->set);
  }
}

static const char *expand(const Writer *writer, const Instruction *instruction, const char *pattern) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (; *pattern; pattern++) {
    if (*pattern == '$')
      g_string_append(text, placeholder(writer, instruction, *++pattern));
    else
      g_string_append_c(text, *pattern);
  }
  return arena_string(writer->planner->arena, text->str);
}

static bool is_scan_to_end(const Instruction *instruction) {
  return instruction->word == &words[WORD_SET_TO_END] && !instruction->modifier;
}
static bool advances(const Instruction *instruction) {
  return instruction->word->advances || is_scan_to_end(instruction);
}

/* What libc lacks gets a name that says what it is, such as strspn_backward. */
static const char *pattern_of(Arena *arena, const Instruction *instruction) {
  if (is_scan_to_end(instruction)) return "strlen$($a)";
  if (instruction_is_in_libc(instruction)) return instruction->word->text;
  return arena_printf(arena, "%s_%s$($a, $o%s)", instruction->word->name,
                      instruction_is_backward(instruction) ? "backward"
                      : instruction->may_be_past           ? "before"
                                                           : "bounded",
                      instruction->bound ? ", $n" : "");
}

static Statement advance(const Writer *writer, const Instruction *instruction, const char *amount) {
  const Planner *planner = writer->planner;
  const bool goes_back = instruction_is_backward(instruction) || amount[0] == '-';
  amount += amount[0] == '-';
  if (writer->is_placed || (writer->program->store >= STORE_ADD && !writer->cursor.is_pointer))
    return (Statement){
        .operation = goes_back != (writer->program->store == STORE_SUBTRACT && !writer->cursor.is_pointer)
                         ? "-="
                         : "+=",
        .value = amount};
  const size_t index = writer->program->index;
  const char *from = writer->cursor.is_pointer
                         ? arena_printf(planner->arena, "%s%s",
                                        pointer_cast(planner, &writer->cursor, writer->base), writer->start)
                     : index != NO_INDEX ? planner->variables[index].name
                                         : NULL;
  return (Statement){.operation = "=",
                     .value =
                         from ? arena_printf(planner->arena, "%s %c %s", from, goes_back ? '-' : '+', amount)
                              : arena_printf(planner->arena, "%s%s", goes_back ? "-" : "", amount)};
}

/* The variable whose type a place has. A bound may be const where the string is not. */
static const Variable *type_of_place(const Writer *writer, const char *place) {
  return writer->bound && !g_strcmp0(place, writer->bound->text)
             ? &writer->planner->variables[writer->bound->pointer]
             : writer->base;
}

static Statement relocate(const Writer *writer, const Instruction *instruction, const char *place) {
  static const Variable returned = {.element = "char"};
  const bool needs_none =
      instruction->word == &words[WORD_SET_TO_NULL] || instruction->word == &words[WORD_MEMCHR];
  const char *cast =
      needs_none
          ? ""
          : pointer_cast(writer->planner, &writer->cursor,
                         instruction->word->kind == WORD_SCAN ? &returned : type_of_place(writer, place));
  Arena *arena = writer->planner->arena;
  const char *precondition = instruction->set ? instruction->set->precondition_text : NULL;
  return (Statement){.operation = "=",
                     .value = precondition
                                  ? arena_printf(arena, "%s ? %s%s : NULL", precondition, cast, place)
                                  : arena_printf(arena, "%s%s", cast, place)};
}

/* A last step joins the statement before it. */
static bool append_step(const Writer *writer, const Instruction *instruction) {
  if (instruction == writer->program->instructions || instruction->modifier ||
      instruction->word->kind != WORD_MOVE || !instruction->word->advances)
    return false;
  Statement *previous = &writer->plan->summary.statements[writer->plan->summary.count - 1];
  if (previous->condition) return false;
  const bool is_flipped = previous->operation[0] == '-' &&
                          (writer->program->store != STORE_SUBTRACT || writer->cursor.is_pointer);
  previous->value = arena_printf(writer->planner->arena, "%s %c 1", previous->value,
                                 (instruction->word == &words[WORD_INCREMENT]) != is_flipped ? '+' : '-');
  return true;
}

static void write_instruction(Writer *writer, const Instruction *instruction) {
  Arena *arena = writer->planner->arena;
  if (append_step(writer, instruction)) return;
  if (instruction->word->kind == WORD_SCAN) {
    writer->bound = instruction->bound;
    writer->end =
        instruction->bound ? instruction->bound->text : expand(writer, instruction, "$p + strlen$($a)");
  }
  const char *text = expand(writer, instruction, pattern_of(arena, instruction));
  Statement statement =
      advances(instruction) ? advance(writer, instruction, text) : relocate(writer, instruction, text);
  if (instruction_is_conditional(instruction))
    statement.condition = expand(writer, instruction, instruction->modifier->text);
  statement.target = writer->cursor.name;
  statement.type = writer->is_new ? writer->cursor.type : NULL;
  plan_add(writer->plan, statement);
  writer->is_new = false;
  writer->is_placed = true;
}

static bool can_work_in_place(const Planner *planner, const Program *program) {
  const Variable *target = &planner->variables[program->target];
  const Instruction *first = program->instructions;
  if (program->keeps_if_null || (target->is_pointer && !target->element)) return false;
  for (const Instruction *instruction = first; instruction < first + program->count; instruction++) {
    const bool tests_start = instruction->modifier == &words[WORD_IS_START];
    const bool looks_back = tests_start ||
                            (instruction->modifier == &words[WORD_NOT_END] && instruction[-1].bound &&
                             instruction[-1].bound->pointer == program->target) ||
                            (instruction_is_conditional(instruction) && !instruction->word->advances);
    if (target->is_pointer
            ? looks_back && (program->base == program->target || first->word->kind == WORD_MOVE)
            : !advances(instruction) || tests_start)
      return false;
    if (program->store >= STORE_ADD && instruction != first &&
        (instruction->modifier || instruction->word->kind == WORD_SCAN || is_scan_to_end(instruction)))
      return false;
  }
  return true;
}

/* Where the cursor ends up: at a pointer in C, and some steps from it. */
typedef struct {
  const char *pointer; /* NULL for a null pointer */
  int steps;
} Landing;

/* What the target gets, or gains, from a cursor that lands there. */
static const char *stored_text(const Writer *writer, Landing landing, const Variable *type) {
  const Planner *planner = writer->planner;
  const Program *program = writer->program;
  Arena *arena = planner->arena;
  if (!landing.pointer) return "NULL";
  const char *from = program->store == STORE_OFFSET ? writer->base->name : writer->start,
             *ahead = arena_printf(arena, "%s + ", from), *text;
  if (program->store == STORE_POINTER)
    text = arena_printf(arena, "%s%s", pointer_cast(planner, &planner->variables[program->target], type),
                        landing.pointer);
  else if (g_str_equal(landing.pointer, from))
    return arena_printf(arena, "%d", landing.steps);
  else if (g_str_has_prefix(landing.pointer, ahead))
    text = landing.pointer + strlen(ahead);
  else
    text = arena_printf(arena, strchr(from, ' ') ? "%s - (%s)" : "%s - %s", landing.pointer, from);
  return landing.steps
             ? arena_printf(arena, "%s %c %d", text, landing.steps > 0 ? '+' : '-', ABS(landing.steps))
             : text;
}

static const char *without_parentheses(const Planner *planner, const char *text) {
  for (const Variable *variable = planner->variables;
       variable < planner->variables + planner->behaviour->count; variable++)
    if (variable->bare_name && g_str_equal(variable->name, text)) return variable->bare_name;
  return text;
}

/* The instructions from `rest` on follow a scan that may give null, and become one choice between its two
 * cases. */
static void store_cursor(const Writer *writer, const Instruction *rest, bool is_in_place) {
  const Planner *planner = writer->planner;
  const Program *program = writer->program;
  const Variable *target = &planner->variables[program->target];
  const char *cursor = writer->cursor.name;
  const Bound *bound = rest[-1].bound;
  Landing found = {cursor, 0}, missing = {NULL, 0};
  for (; rest < program->instructions + program->count; rest++) {
    const int step = rest->word == &words[WORD_INCREMENT] ? 1 : -1;
    if (rest->word->advances) found.steps += step;
    if (rest->word->advances && !rest->modifier) missing.steps += step;
    if (!rest->word->advances) missing.pointer = expand(writer, rest, rest->word->text);
  }
  Statement statement = {.target = target->name,
                         .type = writer->plan->values[program->target].id ? NULL : target->type,
                         .operation = program->store == STORE_ADD        ? "+="
                                      : program->store == STORE_SUBTRACT ? "-="
                                                                         : "=",
                         .value = stored_text(writer, found, &writer->cursor)};
  const char *otherwise = stored_text(writer, missing, type_of_place(writer, missing.pointer));
  if (is_in_place && !found.steps && !missing.pointer) return;
  if (is_in_place && !found.steps) {
    statement.condition = arena_printf(planner->arena, "!%s", cursor);
    statement.value = otherwise;
  } else if (program->keeps_if_null || (is_in_place && !missing.pointer)) {
    statement.condition = cursor;
  } else if (missing.pointer || found.steps) {
    const bool mixes_signs = !target->is_pointer && missing.pointer &&
                             g_str_equal(missing.pointer, writer->end) && (!bound || bound->is_unsigned);
    if (mixes_signs)
      statement.value =
          arena_printf(planner->arena, "(size_t)%s(%s)", planner->request->gap, statement.value);
    statement.value = arena_printf(planner->arena, "%s ? %s : %s", cursor, statement.value,
                                   without_parentheses(planner, otherwise));
  }
  plan_add(writer->plan, statement);
}

static const char *spare_name(const Planner *planner, const Plan *plan) {
  const char *name = planner->request->spare_pointer;
  for (size_t i = 0; i < plan->summary.count; i++)
    if (!g_strcmp0(plan->summary.statements[i].target, name))
      name = arena_printf(planner->arena, "%s_too", name);
  return name;
}

static const char *start_of(const Planner *planner, const Program *program) {
  const char *base = planner->variables[program->base].name;
  return program->index == NO_INDEX
             ? base
             : arena_printf(planner->arena, "%s + %s", base, planner->variables[program->index].name);
}

const char *program_render_search(const Planner *planner, const Program *program) {
  const Variable *base = &planner->variables[program->base];
  const Instruction *scan = program->instructions;
  const Writer writer = {
      .planner = planner, .program = program, .base = base, .start = start_of(planner, program)};
  const char *call = expand(&writer, scan, scan->word->text), *array = variable_operand(planner->arena, base);
  if (scan->word->may_be_null)
    return scan->set->precondition.id
               ? arena_printf(planner->arena, "%s && %s", scan->set->precondition_text, call)
               : call;
  return program->index == NO_INDEX ? arena_printf(planner->arena, "%s[%s]", array, call)
                                    : arena_printf(planner->arena, "%s[%s + %s]", array,
                                                   planner->variables[program->index].name, call);
}

const char *program_render(const Planner *planner, const Program *program, Plan *plan) {
  const Variable *base = &planner->variables[program->base];
  const bool is_in_place = can_work_in_place(planner, program);
  Writer writer = {.planner = planner,
                   .program = program,
                   .plan = plan,
                   .base = base,
                   .cursor = is_in_place ? planner->variables[program->target] : *base,
                   .is_new = !is_in_place || !plan->values[program->target].id,
                   .start = start_of(planner, program)};
  if (is_in_place)
    writer.is_placed = program->index == NO_INDEX
                           ? program->base == program->target
                           : program->index == program->target && program->store == STORE_OFFSET;
  else
    writer.cursor.name = spare_name(planner, plan);
  const Instruction *instruction = program->instructions;
  /* A first step needs no statement of its own, unless it is the variable's. */
  if (writer.cursor.is_pointer && instruction->word->kind == WORD_MOVE && instruction->word->advances &&
      (!writer.is_placed || (program->count == 2 && instruction[1].word->may_be_null))) {
    writer.is_placed = false;
    const char *start = writer.start;
    writer.start = arena_printf(planner->arena, "%s %c 1", start,
                                instruction->word == &words[WORD_INCREMENT] ? '+' : '-');
    write_instruction(&writer, instruction + 1);
    writer.start = start;
    instruction += 2;
  }
  const Instruction *end = program->instructions;
  while (end < program->instructions + program->count && !end++->word->may_be_null) continue;
  for (; instruction < end; instruction++) write_instruction(&writer, instruction);
  if (!is_in_place || end[-1].word->may_be_null) store_cursor(&writer, end, is_in_place);
  return is_in_place ? NULL : writer.cursor.name;
}
