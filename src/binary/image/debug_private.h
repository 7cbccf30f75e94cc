#pragma once
#include "binary/image/debug.h"
#include <dwarf.h>
#include <elfutils/libdw.h>

typedef struct Debug {
  Dwarf *dwarf;            /* NULL if there is none */
  GArray *units;           /* the UnitRanges of all code; made on demand */
  GHashTable *definitions; /* from the names of functions and types to Dwarf_Dies; made on demand */
} Debug;

Debug *debug_of(Image *image);

/* Damaged DWARF can make a type contain itself. */
enum { PARTS_LIMIT = 4096 };

/* What die_declare writes for the members of a type that has no name. */
#define UNNAMED_BODY "{...}"

const char *die_name(Dwarf_Die *die);

/* NULL for void. */
Dwarf_Die *die_type(Dwarf_Die *die, Dwarf_Die *type);
bool die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number);

/* "struct ", "const " and their like, or "". */
const char *tag_keyword(int tag);

/* Of a function, an external variable, a typedef, or a tag with its keyword; NULL if there is none. */
Dwarf_Die *debug_definition(Image *image, const char *name);

/* Wraps the declarator in the type, from the outermost derivation inward. It overwrites *type. */
void die_declare(GString *declarator, Dwarf_Die *type, unsigned *parts);
