/* Clang's types and declarations, as ours. */
#include "contract/header/private.h"

typedef struct {
  Field *field;
  CXType type;
} PendingField;

struct TypeReader {
  Declarations *declarations;
  Arena *arena;
  GHashTable *types; /* clang's identity of a type, with its sugar, to Type */
  /* The same for a struct or union without sugar, to its fields, which may be unfinished. */
  GHashTable *records;
  /* The fields whose types are yet to be read. Structs can point to each other in chains too long for
   * recursion. */
  GArray *pending;
  bool is_reading;
};

TypeReader *type_reader_new(Arena *scratch, Declarations *declarations) {
  TypeReader *reader = ARENA_NEW(scratch, TypeReader, 1);
  *reader = (TypeReader){declarations,
                         declarations->arena,
                         arena_pointer_table(scratch),
                         arena_pointer_table(scratch),
                         arena_array(scratch, sizeof(PendingField)),
                         false};
  return reader;
}

static const Type *read_type(TypeReader *reader, CXType sugared);

static const char *cursor_name(Arena *arena, CXCursor cursor) {
  return libclang_string(arena, CLANG(getCursorSpelling)(cursor));
}

static enum CXVisitorResult add_field(CXCursor field, CXClientData cursors) {
  g_array_append_val(cursors, field);
  return CXVisit_Continue;
}

static bool states_alignment(CXCursor declaration) {
  if (!CLANG(Cursor_hasAttrs)(declaration)) return false;
  g_autoptr(GArray) children = libclang_children(declaration);
  for (size_t i = 0; i < children->len; i++)
    if (g_array_index(children, CXCursor, i).kind == CXCursor_AlignedAttr) return true;
  return false;
}

static void read_record(TypeReader *reader, CXType record, Type *type) {
  const CXCursor declaration = CLANG(getTypeDeclaration)(record);
  type->kind = declaration.kind == CXCursor_UnionDecl ? TYPE_UNION : TYPE_STRUCT;
  type->states_alignment = states_alignment(declaration);
  type->is_foreign |= CLANG(Type_getSizeOf)(record) < 0;
  void *identity = CLANG(getCursorType)(declaration).data[0];
  const Type *first = g_hash_table_lookup(reader->records, identity);
  if (first) {
    type->fields = first->fields;
    type->count = first->count;
    return;
  }
  g_autoptr(GArray) cursors = g_array_new(false, false, sizeof(CXCursor));
  CLANG(Type_visitFields)(record, add_field, cursors);
  /* Even an incomplete type gets fields of its own, since their address is its identity. */
  Field *fields = ARENA_NEW(reader->arena, Field, cursors->len + 1);
  type->fields = fields;
  type->count = cursors->len;
  g_hash_table_insert(reader->records, identity, type);
  for (size_t i = 0; i < cursors->len; i++) {
    const CXCursor cursor = g_array_index(cursors, CXCursor, i);
    const int bits = CLANG(getFieldDeclBitWidth)(cursor);
    fields[i] = (Field){cursor_name(reader->arena, cursor), type_void(),
                        (uint64_t)CLANG(Cursor_getOffsetOfField)(cursor), (unsigned)MAX(bits, 0)};
    if (bits)
      g_array_append_vals(reader->pending, &(PendingField){&fields[i], CLANG(getCursorType)(cursor)}, 1);
  }
}

static Convention convention_of(const TypeReader *reader, CXType function) {
  switch (CLANG(getFunctionTypeCallingConv)(function)) {
  case CXCallingConv_C: return CONVENTION_USUAL;
  case CXCallingConv_AAPCS: return CONVENTION_SOFT_FLOAT;
  case CXCallingConv_AAPCS_VFP:
    return g_hash_table_contains(reader->declarations->macros, "__ARM_PCS_VFP") ? CONVENTION_USUAL
                                                                                : CONVENTION_FOREIGN;
  default: return CONVENTION_FOREIGN;
  }
}

static const Type *as_parameter(const TypeReader *reader, const Type *written) {
  if (written->kind == TYPE_FUNCTION) return pointer_to(reader->declarations, written);
  if (written->kind != TYPE_ARRAY) return written;
  const Type *pointer = pointer_to(reader->declarations, written->target);
  if (!strstr(written->target->spelling, "__va_list_tag")) return pointer;
  /* No program can name that struct. */
  Type *list = arena_copy(reader->arena, pointer, sizeof *pointer);
  list->spelling = "__builtin_va_list";
  return list;
}

static void read_function(TypeReader *reader, CXType function, Type *type) {
  type->kind = TYPE_FUNCTION;
  type->size = 0;
  type->convention = convention_of(reader, function);
  type->is_variadic = function.kind == CXType_FunctionProto && CLANG(isFunctionTypeVariadic)(function);
  type->target = read_type(reader, CLANG(getResultType)(function));
  const size_t count = (size_t)MAX(CLANG(getNumArgTypes)(function), 0);
  Field *fields = ARENA_NEW(reader->arena, Field, count);
  for (unsigned i = 0; i < count; i++)
    fields[i] =
        (Field){.name = "", .type = as_parameter(reader, read_type(reader, CLANG(getArgType)(function, i)))};
  type->fields = fields;
  type->count = count;
}

/* Takes off the outer typedefs only, so that what the type is made of keeps its spelling. */
static CXType strip_sugar(const TypeReader *reader, CXType sugared, Type *type) {
  while (sugared.kind == CXType_Typedef || sugared.kind == CXType_Elaborated) {
    if (sugared.kind == CXType_Elaborated) {
      sugared = CLANG(Type_getNamedType)(sugared);
      continue;
    }
    const CXCursor declaration = CLANG(getTypeDeclaration)(sugared);
    const char *name = cursor_name(reader->arena, declaration);
    if (!type->callback && g_hash_table_contains(reader->declarations->callbacks, name))
      type->callback = name;
    sugared = CLANG(getTypedefDeclUnderlyingType)(declaration);
  }
  if (sugared.kind == CXType_Unexposed) sugared = CLANG(getCanonicalType)(sugared);
  if (sugared.kind == CXType_Atomic) {
    const CXType value = strip_sugar(reader, CLANG(Type_getValueType)(sugared), type);
    type->is_foreign = value.kind == CXType_Record || value.kind == CXType_Complex;
    return value;
  }
  return sugared.kind == CXType_Enum
             ? CLANG(getCanonicalType)(CLANG(getEnumDeclIntegerType)(CLANG(getTypeDeclaration)(sugared)))
             : sugared;
}

static void read_array(TypeReader *reader, CXType array, Type *type) {
  type->kind = TYPE_ARRAY;
  type->count = (size_t)MAX(CLANG(getArraySize)(array), 0);
  type->target = read_type(reader, CLANG(getArrayElementType)(array));
  type->is_const |= type->target->is_const;
  type->is_volatile |= type->target->is_volatile;
}

static void read_complex(TypeReader *reader, CXType complex, Type *type) {
  const Type *part = read_type(reader, CLANG(getElementType)(complex));
  const Field fields[] = {{"re", part, 0, 0}, {"im", part, type_width(part), 0}};
  type->kind = TYPE_STRUCT;
  type->is_complex = true;
  type->fields = arena_copy(reader->arena, fields, sizeof fields);
  type->count = G_N_ELEMENTS(fields);
}

/* A vector, or any other type that clauses cannot compute with, is a struct of its bytes. */
static void read_foreign(TypeReader *reader, CXType bare, Type *type) {
  type->kind = TYPE_STRUCT;
  type->is_foreign = true;
  if (!type->size) return;
  type->count = 1;
  void *identity = CLANG(getCanonicalType)(bare).data[0];
  const Type *first = g_hash_table_lookup(reader->records, identity);
  if (first) {
    type->fields = first->fields;
    return;
  }
  const Type bytes = {.kind = TYPE_ARRAY,
                      .spelling =
                          arena_printf(reader->arena, "unsigned char[%" G_GUINT64_FORMAT "]", type->size),
                      .size = type->size,
                      .alignment = 1,
                      .target = type_integer(1, false),
                      .count = type->size};
  const Field field = {.name = "bytes", .type = arena_copy(reader->arena, &bytes, sizeof bytes)};
  type->fields = arena_copy(reader->arena, &field, sizeof field);
  g_hash_table_insert(reader->records, identity, type);
}

static void read_shape(TypeReader *reader, CXType bare, Type *type) {
  if (bare.kind >= CXType_Char_U && bare.kind <= CXType_Int128) {
    type->kind = TYPE_INTEGER;
    type->is_signed = bare.kind >= CXType_Char_S;
    return;
  }
  switch (bare.kind) {
  case CXType_Bool: type->kind = TYPE_BOOL; break;
  case CXType_Half:
  case CXType_Float16:
  case CXType_Float:
  case CXType_Double:
  case CXType_LongDouble:
  case CXType_Float128:
    type->kind = TYPE_FLOAT;
    type->is_signed = true;
    type->is_extended = bare.kind == CXType_LongDouble && type->size > sizeof(double);
    break;
  case CXType_Complex: read_complex(reader, bare, type); break;
  case CXType_Pointer:
    type->kind = TYPE_POINTER;
    type->target = read_type(reader, CLANG(getPointeeType)(bare));
    if (!type->callback && type->target->kind == TYPE_FUNCTION) type->callback = type->target->callback;
    break;
  case CXType_ConstantArray:
  case CXType_IncompleteArray:
  case CXType_VariableArray: read_array(reader, bare, type); break;
  case CXType_Record: read_record(reader, bare, type); break;
  case CXType_FunctionProto:
  case CXType_FunctionNoProto: read_function(reader, bare, type); break;
  case CXType_Void: type->kind = TYPE_VOID; break;
  default: read_foreign(reader, bare, type);
  }
}

static void finish_fields(TypeReader *reader) {
  for (guint i = 0; i < reader->pending->len; i++) {
    const PendingField next = g_array_index(reader->pending, PendingField, i);
    next.field->type = read_type(reader, next.type);
  }
  g_array_set_size(reader->pending, 0);
  reader->is_reading = false;
}

static const Type *read_type(TypeReader *reader, CXType sugared) {
  Type *type = g_hash_table_lookup(reader->types, sugared.data[0]);
  if (type) return type;
  type = ARENA_NEW(reader->arena, Type, 1);
  g_hash_table_insert(reader->types, sugared.data[0], type);
  const CXType canonical = CLANG(getCanonicalType)(sugared);
  const long long size = CLANG(Type_getSizeOf)(sugared), alignment = CLANG(Type_getAlignOf)(sugared);
  *type = (Type){.spelling = libclang_string(reader->arena, CLANG(getTypeSpelling)(sugared)),
                 .size = canonical.kind == CXType_VariableArray ? 0 : (uint64_t)MAX(size, 0),
                 .alignment = (unsigned)MAX(alignment, 1),
                 .passing_alignment = (unsigned)MAX(CLANG(Type_getAlignOf)(canonical), 0),
                 .is_const = CLANG(isConstQualifiedType)(canonical),
                 .is_volatile = CLANG(isVolatileQualifiedType)(canonical)};
  const bool is_outermost = !reader->is_reading;
  reader->is_reading = true;
  read_shape(reader, strip_sugar(reader, sugared, type), type);
  if (is_outermost) finish_fields(reader);
  return type;
}

const Type *read_prototype(TypeReader *reader, CXCursor declaration) {
  const Type *declared = read_type(reader, CLANG(getCursorType)(declaration));
  if (declared->kind == TYPE_POINTER) declared = declared->target;
  if (declared->kind != TYPE_FUNCTION) return NULL;
  Type *prototype = arena_copy(reader->arena, declared, sizeof *declared);
  Field *fields = arena_copy(reader->arena, declared->fields, declared->count * sizeof *fields);
  prototype->fields = fields;
  /* The parameters of a function pointer that is returned come first. */
  g_autoptr(GArray) children = libclang_children(declaration);
  size_t unnamed = declared->count;
  for (size_t i = children->len; i-- && unnamed;)
    if (g_array_index(children, CXCursor, i).kind == CXCursor_ParmDecl)
      fields[--unnamed].name = cursor_name(reader->arena, g_array_index(children, CXCursor, i));
  for (size_t i = 0; i < declared->count; i++)
    if (!*fields[i].name) fields[i].name = arena_printf(reader->arena, "arg%zu", i + 1);
  return prototype;
}

/* NULL, or the symbol that an asm label gives the declaration. */
static const char *label_of(Arena *arena, CXCursor declaration) {
  g_autoptr(GArray) children = libclang_children(declaration);
  for (size_t i = 0; i < children->len; i++)
    if (g_array_index(children, CXCursor, i).kind == CXCursor_AsmLabelAttr)
      return cursor_name(arena, g_array_index(children, CXCursor, i));
  return NULL;
}

static void declare_function(Declarations *declarations, TypeReader *reader, CXCursor cursor, Place place,
                             bool is_own) {
  const char *name = cursor_name(declarations->arena, cursor);
  Function *function = g_hash_table_lookup(declarations->functions, name);
  if (!function)
    g_hash_table_insert(declarations->functions, (char *)name,
                        function = function_new(declarations, name, place));
  if (!function->type || is_own) {
    function->type = read_prototype(reader, cursor);
    function->place = place;
  }
  if (is_own && !function->is_own) g_ptr_array_add(declarations->function_order, function);
  function->is_own |= is_own;
  function->is_defined |= CLANG(isCursorDefinition)(cursor) != 0;
  const char *label = label_of(declarations->arena, cursor);
  if (label) function->symbol = label;
}

static void declare_constant(Declarations *declarations, const char *name, bool is_signed,
                             unsigned long long value) {
  char *digits = is_signed ? arena_printf(declarations->arena, "%lld", (long long)value)
                           : arena_printf(declarations->arena, "%llu", value);
  g_hash_table_insert(declarations->constants, (char *)name, digits);
}

/* A global goes by the name of its symbol, and its name in C is another for the same. */
static void declare_labelled(Declarations *declarations, const char *name, const char *label,
                             const Type *type) {
  declare_global(declarations, label, type);
  g_hash_table_insert(declarations->globals, (char *)name, g_hash_table_lookup(declarations->globals, label));
}

/* A static integer constant has a value, and no symbol in any binary. */
static void declare_variable(Declarations *declarations, TypeReader *reader, CXCursor cursor) {
  const char *name = cursor_name(declarations->arena, cursor);
  const char *label = label_of(declarations->arena, cursor);
  const Type *type = read_type(reader, CLANG(getCursorType)(cursor));
  const bool is_constant =
      type->is_const && type_is_integral(type) && CLANG(Cursor_getStorageClass)(cursor) == CX_SC_Static;
  CXEvalResult value = is_constant ? CLANG(Cursor_Evaluate)(cursor) : NULL;
  if (value && CLANG(EvalResult_getKind)(value) == CXEval_Int)
    declare_constant(declarations, name, type->is_signed, CLANG(EvalResult_getAsUnsigned)(value));
  else if (label)
    declare_labelled(declarations, name, label, type);
  else
    declare_global(declarations, g_str_equal(name, "__fc_errno") ? "errno" : name, type);
  if (value) CLANG(EvalResult_dispose)(value);
}

static void declare_tag(Declarations *declarations, TypeReader *reader, CXCursor cursor) {
  const Type *type = read_type(reader, CLANG(getCursorType)(cursor));
  g_hash_table_insert(declarations->types, (char *)type->spelling, (Type *)type);
  g_autoptr(GArray) children = libclang_children(cursor);
  for (size_t i = 0; i < children->len; i++) {
    const CXCursor child = g_array_index(children, CXCursor, i);
    if (child.kind != CXCursor_EnumConstantDecl)
      declare_cursor(declarations, reader, child, (Place){0}, false);
    else
      declare_constant(declarations, cursor_name(declarations->arena, child), type->is_signed,
                       type->is_signed ? (unsigned long long)CLANG(getEnumConstantDeclValue)(child)
                                       : CLANG(getEnumConstantDeclUnsignedValue)(child));
  }
}

void declare_cursor(Declarations *declarations, TypeReader *reader, CXCursor cursor, Place place,
                    bool is_own) {
  switch (cursor.kind) {
  case CXCursor_FunctionDecl: declare_function(declarations, reader, cursor, place, is_own); break;
  case CXCursor_VarDecl: declare_variable(declarations, reader, cursor); break;
  case CXCursor_StructDecl:
  case CXCursor_UnionDecl:
  case CXCursor_EnumDecl: declare_tag(declarations, reader, cursor); break;
  case CXCursor_TypedefDecl:
    g_hash_table_insert(declarations->types, (char *)cursor_name(declarations->arena, cursor),
                        (Type *)read_type(reader, CLANG(getCursorType)(cursor)));
    break;
  case CXCursor_MacroDefinition:
    g_hash_table_add(declarations->macros, (char *)cursor_name(declarations->arena, cursor));
    break;
  default: break;
  }
}
