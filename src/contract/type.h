/* C types as the target lays them out, without their typedefs. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INTEGER,
  TYPE_FLOAT,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_STRUCT,
  TYPE_UNION,
  TYPE_FUNCTION
} TypeKind;

/* How a function takes its arguments. */
typedef enum {
  CONVENTION_USUAL,
  CONVENTION_SOFT_FLOAT, /* ARM's base standard, whatever the target's own is */
  CONVENTION_FOREIGN,    /* such as ms_abi */
} Convention;

typedef struct Type Type;
typedef struct Contract Contract;

typedef struct {
  const char *name; /* "" if it has none */
  const Type *type;
  uint64_t bit_offset;
  unsigned bit_width; /* 0 unless it is a bit-field */
} Field;

struct Type {
  TypeKind kind;
  const char *spelling; /* as the header wrote it */
  uint64_t size;        /* bytes; 0 if it is incomplete */
  unsigned alignment;
  unsigned passing_alignment; /* 0, or the alignment without what a typedef adds or takes away */
  bool states_alignment;      /* a struct or union with an `aligned` attribute of its own */
  bool is_foreign;            /* incomplete, or passed by rules of its own, as a vector is */
  Convention convention;
  bool is_signed, is_const, is_volatile, is_variadic;
  bool is_extended;     /* a long double that is wider than a double */
  bool is_complex;      /* a struct of `re` and `im` that C calls _Complex */
  const Type *target;   /* what is pointed to, the element, or a function's result */
  const Field *fields;  /* members, or a function's parameters */
  size_t count;         /* of fields or elements */
  const char *callback; /* NULL, or the typedef whose contract a function of this type obeys */
};

/* C that declares `name` with this type, such as "int (*filter)(int)". */
char *type_declare(const Type *type, const char *name);

/* The integer type of 1, 2, 4 or 8 bytes, spelt alike on every target; NULL for another size. */
const Type *type_integer(uint64_t size, bool is_signed);

/* `float` for 4 bytes and `double` for 8; NULL for another size. */
const Type *type_float(uint64_t size);
const Type *type_bool(void);
const Type *type_void(void);

/* Whether it, or one of its members or elements, is volatile. */
bool type_holds_volatile(const Type *type);

static inline unsigned type_width(const Type *type) { return (unsigned)type->size * 8; }
static inline bool type_is_integral(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL;
}
/* Of two integer types, or two floating ones: whether the first has every value of the second. */
static inline bool type_includes(const Type *wide, const Type *narrow) {
  return wide->is_signed == narrow->is_signed ? wide->size >= narrow->size
                                              : wide->is_signed && wide->size > narrow->size;
}
static inline bool type_is_record(const Type *type) {
  return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* Whether they are one type, apart from typedefs and qualifiers. Numbers of one size and sign count as one.
 */
bool type_same(const Type *a, const Type *b);
