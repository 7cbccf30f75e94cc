/* Prototypes and layouts. */
#include "base/containers.h"
#include "binary/image/debug_private.h"

const char *die_name(Dwarf_Die *die) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &attribute));
}

Dwarf_Die *die_type(Dwarf_Die *die, Dwarf_Die *type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

bool die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number) {
  Dwarf_Attribute attribute;
  return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

const char *tag_keyword(int tag) {
  switch (tag) {
  case DW_TAG_structure_type: return "struct ";
  case DW_TAG_union_type: return "union ";
  case DW_TAG_enumeration_type: return "enum ";
  case DW_TAG_const_type: return "const ";
  case DW_TAG_volatile_type: return "volatile ";
  case DW_TAG_restrict_type: return "restrict ";
  case DW_TAG_atomic_type: return "_Atomic ";
  default: return "";
  }
}

static void add_definition(Image *image, Dwarf_Die *die) {
  const char *name = die_name(die);
  if (!name || dwarf_hasattr(die, DW_AT_declaration)) return;
  if (dwarf_tag(die) == DW_TAG_variable && !dwarf_hasattr_integrate(die, DW_AT_external)) return;
  if (dwarf_hasattr(die, DW_AT_abstract_origin)) return;
  char *key = arena_printf(image->arena, "%s%s", tag_keyword(dwarf_tag(die)), name);
  if (!g_hash_table_contains(image->debug->definitions, key) || dwarf_hasattr(die, DW_AT_external))
    g_hash_table_insert(image->debug->definitions, key, arena_copy(image->arena, die, sizeof *die));
}

Dwarf_Die *debug_definition(Image *image, const char *name) {
  Debug *debug = debug_of(image);
  if (!debug->definitions) {
    debug->definitions = arena_table(image->arena);
    Dwarf_Die root, die;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &root, NULL);)
      for (int end = dwarf_child(&root, &die); !end; end = dwarf_siblingof(&die, &die))
        add_definition(image, &die);
  }
  return g_hash_table_lookup(debug->definitions, name);
}

static void append_parameters(GString *text, Dwarf_Die *function, unsigned *parts) {
  const char *separator = "(";
  Dwarf_Die child, type;
  for (int end = dwarf_child(function, &child); !end && *parts < PARTS_LIMIT;
       end = dwarf_siblingof(&child, &child)) {
    const bool is_ellipsis = dwarf_tag(&child) == DW_TAG_unspecified_parameters;
    if (is_ellipsis ? *separator == '(' : dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
    g_autoptr(GString) parameter = g_string_new(is_ellipsis ? "..." : die_name(&child));
    if (!is_ellipsis) die_declare(parameter, die_type(&child, &type), parts);
    g_string_append_printf(text, "%s%s", separator, parameter->str);
    separator = ", ";
  }
  g_string_append(text, *separator == '(' ? "(void)" : ")");
}

static void append_dimensions(GString *text, Dwarf_Die *array) {
  Dwarf_Die range;
  for (int end = dwarf_child(array, &range); !end; end = dwarf_siblingof(&range, &range)) {
    Dwarf_Word count;
    const bool counted = die_number(&range, DW_AT_count, &count);
    if (counted || die_number(&range, DW_AT_upper_bound, &count))
      g_string_append_printf(text, "[%" G_GUINT64_FORMAT "]", count + !counted);
    else
      g_string_append(text, "[]");
  }
}

void die_declare(GString *declarator, Dwarf_Die *type, unsigned *parts) {
  g_autoptr(GString) qualifiers = g_string_new(NULL);
  for (; type && ++*parts < PARTS_LIMIT; type = die_type(type, type)) {
    const int tag = dwarf_tag(type);
    if (tag == DW_TAG_pointer_type) {
      g_string_prepend_c(g_string_prepend(declarator, qualifiers->str), '*');
      g_string_truncate(qualifiers, 0);
    } else if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type) {
      if (declarator->str[0] == '*') g_string_append_c(g_string_prepend_c(declarator, '('), ')');
      if (tag == DW_TAG_array_type)
        append_dimensions(declarator, type);
      else
        append_parameters(declarator, type, parts);
    } else if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
               tag == DW_TAG_atomic_type) {
      g_string_append(qualifiers, tag_keyword(tag));
    } else {
      break;
    }
  }
  const char *name = !type ? "void" : die_name(type) ? die_name(type) : UNNAMED_BODY;
  g_string_append_printf(qualifiers, "%s%s%s", type ? tag_keyword(dwarf_tag(type)) : "", name,
                         declarator->len ? " " : "");
  g_string_prepend(declarator, qualifiers->str);
}

const char *debug_prototype(Image *image, const char *function) {
  Dwarf_Die *die = debug_definition(image, function), result, unit;
  if (!die || dwarf_tag(die) != DW_TAG_subprogram) return NULL;
  /* An assembler describes its functions, but knows no types. */
  if (dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL)) == DW_LANG_Mips_Assembler) return NULL;
  g_autoptr(GString) text = g_string_new(function);
  unsigned parts = 0;
  append_parameters(text, die, &parts);
  die_declare(text, die_type(die, &result), &parts);
  return parts < PARTS_LIMIT ? arena_string(image->arena, text->str) : NULL;
}

static MemberLayout member_layout(Dwarf_Die *member) {
  Dwarf_Die type;
  Dwarf_Word bytes = 0, offset = 0, bits, from_top;
  if (die_type(member, &type)) dwarf_aggregate_size(&type, &bytes);
  if (!die_number(member, DW_AT_bit_size, &bits)) bits = bytes * 8;
  if (die_number(member, DW_AT_data_member_location, &offset))
    offset *= 8;
  else
    die_number(member, DW_AT_data_bit_offset, &offset);
  /* Before DWARF 4, a bit-field is placed from the most significant bit of its storage. */
  if (die_number(member, DW_AT_bit_offset, &from_top)) offset += bytes * 8 - from_top - bits;
  return (MemberLayout){die_name(member), offset, bits};
}

bool debug_layout(Image *image, const char *name, TypeLayout *layout) {
  Dwarf_Die *die = debug_definition(image, name), type, child;
  *layout = (TypeLayout){0};
  if (!die || dwarf_peel_type(die, &type) || dwarf_aggregate_size(&type, &layout->size)) return false;
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(MemberLayout));
  for (int end = dwarf_child(&type, &child); !end; end = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) != DW_TAG_member) continue;
    const MemberLayout member = member_layout(&child);
    g_array_append_val(members, member);
  }
  layout->member_count = members->len;
  if (members->len)
    layout->members = arena_copy(image->arena, members->data, members->len * sizeof(MemberLayout));
  return true;
}
