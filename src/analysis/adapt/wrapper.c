/* An adaptor as a C file. */
#include "analysis/adapt/adapt_private.h"
#include "base/file.h"
#include <string.h>

typedef struct {
  const Problem *problem;
  const Contract *wanted, *at_hand;
  Arena *arena;
  GString *body;
} Writer;

static const char *declared(const Writer *writer, const Type *type, const char *name) {
  return arena_adopt(writer->arena, type_declare(type, name), g_free);
}

static const char *finished(const Writer *writer, GString *text) {
  return arena_adopt(writer->arena, g_string_free(text, false), g_free);
}

/* An expression for a number, or an initialiser in braces. */
static const char *object_text(const Writer *writer, const Object *object) {
  if (object->passed) return object->passed;
  GString *members = g_string_new(NULL);
  FOR_EACH (const Hole, hole, writer->problem->holes) {
    if (hole->object != object) continue;
    g_string_append_printf(members, "%s%s%s%s", members->len ? ", " : "", hole->leaf->path,
                           *hole->leaf->path ? " = " : "", choice_text(writer->problem, hole));
  }
  if (!members->len) g_string_append_c(members, '0');
  const char *text = finished(writer, members);
  return type_is_record(object->type) || object->type->kind == TYPE_ARRAY
             ? arena_printf(writer->arena, "{%s}", text)
             : text;
}

static bool may_be_macro(const Writer *writer) {
  g_autofree char *header = file_read_text(writer->at_hand->place.file, NULL);
  g_autofree char *pattern = g_strdup_printf("#\\s*define\\s+%s\\(", writer->at_hand->function);
  return !header || g_regex_match_simple(pattern, header, 0, 0);
}

/* Declares the locals that the call needs. Parentheses keep a C library's macro of the same name out. */
static const char *write_call(const Writer *writer) {
  GString *call = g_string_new(NULL);
  g_string_printf(call, may_be_macro(writer) ? "(%s)(" : "%s(", writer->at_hand->function);
  for (size_t i = 0; i < writer->at_hand->parameter_count; i++) {
    const Object *object = writer->problem->objects->pdata[i];
    const bool is_local =
        object->kind == OBJECT_TEMPORARY || (type_is_record(object->type) && !object->passed);
    if (is_local)
      g_string_append_printf(writer->body, "  %s = %s;\n", declared(writer, object->type, object->name),
                             object_text(writer, object));
    g_string_append_printf(call, "%s%s%s", i ? ", " : "", object->kind == OBJECT_TEMPORARY ? "&" : "",
                           is_local ? object->name : object_text(writer, object));
  }
  return finished(writer, g_string_append_c(call, ')'));
}

static void write_outputs(const Writer *writer, GString *text) {
  const Problem *problem = writer->problem;
  FOR_EACH (const Hole, hole, problem->holes)
    if (hole->object->kind == OBJECT_POINTEE && hole->chosen.a != hole->initial)
      g_string_append_printf(text, "  %s = %s;\n",
                             place_text(writer->arena, hole->object->name, true, hole->leaf),
                             choice_text(problem, hole));
  const Type *type = writer->wanted->type->target;
  if (!type->size) return;
  const Object *result = problem->objects->pdata[problem->objects->len - 1];
  g_string_append_printf(
      text, "  return %s%s;\n",
      type_is_record(type) && !result->passed ? arena_printf(writer->arena, "(%s)", type->spelling) : "",
      object_text(writer, result));
}

static unsigned count_uses(const char *text, const char *name) {
  g_auto(GStrv) parts = split_at_name(text, name);
  return g_strv_length(parts) - (*text != '\0');
}

/* The call goes straight into the return statement where that is its only use. */
static void write_body(const Writer *writer) {
  const Problem *problem = writer->problem;
  const char *call = write_call(writer);
  g_autoptr(GString) outputs = g_string_new(NULL);
  write_outputs(writer, outputs);
  const unsigned uses = count_uses(outputs->str, problem->result_name);
  bool has_temporaries = false;
  for (size_t i = 0; i < problem->objects->len; i++)
    has_temporaries |= ((const Object *)problem->objects->pdata[i])->kind == OBJECT_TEMPORARY;
  if (uses == 1 && !has_temporaries && g_str_has_prefix(outputs->str, "  return")) {
    g_auto(GStrv) parts = split_at_name(outputs->str, problem->result_name);
    g_string_append_printf(writer->body, "%s%s%s", parts[0], call, parts[1]);
  } else if (problem->at_hand->result.id) {
    /* GCC would warn of a call that is only cast to void, if the header asks for its result to be used. */
    g_string_append_printf(writer->body, "  %s = %s;\n",
                           declared(writer, writer->at_hand->type->target, problem->result_name), call);
    if (!uses) g_string_append_printf(writer->body, "  (void)%s;\n", problem->result_name);
    g_string_append(writer->body, outputs->str);
  } else {
    g_string_append_printf(writer->body, "  %s;\n%s", call, outputs->str);
  }
}

static const char *prototype(const Writer *writer) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "adapted_%s(%s", writer->wanted->function,
                  writer->wanted->parameter_count ? "" : "void");
  for (size_t i = 0; i < writer->wanted->parameter_count; i++) {
    const Parameter *parameter = &writer->wanted->parameters[i];
    g_string_append_printf(text, "%s%s", i ? ", " : "", declared(writer, parameter->type, parameter->name));
  }
  return declared(writer, writer->wanted->type->target, finished(writer, g_string_append_c(text, ')')));
}

static const char *include(const Writer *writer, const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  return arena_printf(writer->arena, "#include \"%s\"\n", name);
}

char **split_at_name(const char *text, const char *name) {
  g_autofree char *quoted = g_regex_escape_string(name, -1);
  g_autofree char *pattern = g_strdup_printf("(?<![\\w\\\\]|[^.]\\.|->)%s(?!\\w)", quoted);
  return g_regex_split_simple(pattern, text, 0, 0);
}

Wrapper wrapper_write(const Problem *problem) {
  g_autoptr(GString) body = g_string_new(NULL);
  const Writer writer = {problem, problem->wanted->function.contract,
                         problem->at_hand->call->function.contract, problem->arena, body};
  write_body(&writer);
  for (size_t i = writer.wanted->parameter_count; i--;) {
    const char *name = writer.wanted->parameters[i].name;
    if (!count_uses(body->str, name))
      g_string_prepend(body, arena_printf(writer.arena, "  (void)%s;\n", name));
  }
  const char *head = prototype(&writer),
             *function = arena_printf(writer.arena, "%s {\n%s}\n", head, body->str);

  /* Two declarations of one name could clash. */
  const char *first = include(&writer, *contract_file_paths(problem->at_hand->call->subject->contracts));
  const char *second = include(&writer, *contract_file_paths(problem->wanted->contracts));
  if (g_str_equal(first, second) || g_str_equal(writer.wanted->function, writer.at_hand->function))
    second = "";
  return (Wrapper){
      function, arena_printf(writer.arena, "%s%s\n%s;\n\n/* Does what %s does, by way of %s. */\n%s", first,
                             second, head, writer.wanted->function, writer.at_hand->function, function)};
}
