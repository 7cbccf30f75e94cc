/* Prints terms as SMT-LIB. Subterms that are shared or deep are named by `let`, which keeps the text linear
 * in size and the recursion shallow. */

#include "logic/term/float.h"
#include "logic/term/node.h"

enum { INLINE_DEPTH = 40 };

typedef struct {
  Terms *terms;
  GString *text;
  IdMap named;   /* the subterms that an enclosing `let` names */
  IdMap symbols; /* for each variable, its place in `spellings` */
  GPtrArray *spellings;
  GHashTable *taken; /* of spellings */

  /* The standard has no function from a float to its bits, so a script says which bits give that float. Its
   * symbols start with $, since a solver may keep `abs` or `store` for itself. */
  bool is_script;
  IdMap encoded;    /* the floats whose bits are used */
  unsigned binders; /* around what is being printed */
} Printer;

static const char *const operators[OP_COUNT] = {[OP_NOT] = "bvnot",
                                                [OP_NEG] = "bvneg",
                                                [OP_ADD] = "bvadd",
                                                [OP_SUB] = "bvsub",
                                                [OP_MUL] = "bvmul",
                                                [OP_UDIV] = "bvudiv",
                                                [OP_SDIV] = "bvsdiv",
                                                [OP_UREM] = "bvurem",
                                                [OP_SREM] = "bvsrem",
                                                [OP_AND] = "bvand",
                                                [OP_OR] = "bvor",
                                                [OP_XOR] = "bvxor",
                                                [OP_SHL] = "bvshl",
                                                [OP_LSHR] = "bvlshr",
                                                [OP_ASHR] = "bvashr",
                                                [OP_EQ] = "=",
                                                [OP_ULT] = "bvult",
                                                [OP_ULE] = "bvule",
                                                [OP_SLT] = "bvslt",
                                                [OP_SLE] = "bvsle",
                                                [OP_CONCAT] = "concat",
                                                [OP_FADD] = "fp.add",
                                                [OP_FSUB] = "fp.sub",
                                                [OP_FMUL] = "fp.mul",
                                                [OP_FDIV] = "fp.div",
                                                [OP_FSQRT] = "fp.sqrt",
                                                [OP_FMA] = "fp.fma",
                                                [OP_FEQ] = "fp.eq",
                                                [OP_FLT] = "fp.lt",
                                                [OP_FLE] = "fp.leq",
                                                [OP_FROUND] = "fp.roundToIntegral"};
static const char *const roundings[] = {"RNE", "RTN", "RTP", "RTZ", "RNA"};

#define PUT(printer, ...) g_string_append_printf((printer)->text, __VA_ARGS__)

/* Subterms of width 1 are named as formulas, and the results of float arithmetic as floats. */
typedef enum { SORT_BITS, SORT_FORMULA, SORT_FLOAT } Sort;

static void print(Printer *printer, Term term, Sort sort);
static void print_with_lets(Printer *printer, Term term, Sort sort);

static bool is_plain_symbol(const char *name) {
  const char *const reserved[] = {"_", "as", "let", "exists", "forall", "match", "par"};
  for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
    if (g_str_equal(name, reserved[i])) return false;
  return *name && !g_ascii_isdigit(*name) &&
         !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$")];
}

/* `key` is a variable's id, or an array's beyond those. */
static const char *symbol(Printer *printer, uint32_t key, const char *name) {
  if (!id_map_find(&printer->symbols, key)) {
    id_map_put(&printer->symbols, key, printer->spellings->len);
    g_autofree char *safe = g_strdelimit(g_strconcat(printer->is_script ? "$" : "", name, NULL), "|\\!", '_');
    char *spelling = !g_hash_table_add(printer->taken, g_strdup(safe))
                         ? g_strdup_printf("|%s!!%u|", safe, key)
                     : is_plain_symbol(safe) ? g_strdup(safe)
                                             : g_strdup_printf("|%s|", safe);
    g_ptr_array_add(printer->spellings, spelling);
  }
  return printer->spellings->pdata[id_map_get(&printer->symbols, key)];
}

static const char *variable_symbol(Printer *printer, Term variable) {
  return symbol(printer, variable.id, term_name(printer->terms, variable));
}

static const char *array_symbol(Printer *printer, Array array) {
  return symbol(printer, 1U << TERM_ID_BITS | array.id, array_declaration(printer->terms, array)->name);
}

static Sort natural_sort(const Node *node) {
  const Operation operation = node->operation;
  if ((operation >= OP_EQ && operation <= OP_SLE) || (operation >= OP_FEQ && operation <= OP_FLE))
    return SORT_FORMULA;
  if (operation_is_float(operation)) return operation < OP_TO_SIGNED ? SORT_FLOAT : SORT_BITS;
  const bool connects =
      operation == OP_NOT || (operation >= OP_AND && operation <= OP_XOR) || operation == OP_ITE;
  return connects && node->width == 1 ? SORT_FORMULA : SORT_BITS;
}

static void print_constant(Printer *printer, const Node *node) {
  mpz_t view;
  mpz_srcptr value = node_number(printer->terms, node, view);
  g_autofree char *digits = g_malloc(mpz_sizeinbase(value, 10) + 2);
  PUT(printer, "(_ bv%s %u)", mpz_get_str(digits, 10, value), node->width);
}

static void print_operands(Printer *printer, const Node *node, Sort sort) {
  for (unsigned i = 0; i < node->arity; i++) {
    PUT(printer, " ");
    print(printer, node->operands[i], node->operation == OP_ITE && !i ? SORT_FORMULA : sort);
  }
  PUT(printer, ")");
}

/* Opens a `let` that calls the first operand a!. */
static void name_operand(Printer *printer, const Node *node, Sort sort) {
  PUT(printer, "(let ((a! ");
  print(printer, node->operands[0], sort);
  PUT(printer, ")) ");
}

static void print_bit_count(Printer *printer, const Node *node) {
  const unsigned width = node->width;
  name_operand(printer, node, SORT_BITS);
  for (unsigned i = 0; i < width; i++) {
    const unsigned bit = node->operation == OP_CLZ ? width - 1 - i : i;
    if (node->operation == OP_POPCOUNT)
      PUT(printer, "(bvadd ((_ zero_extend %u) ((_ extract %u %u) a!)) ", width - 1, bit, bit);
    else
      PUT(printer, "(ite (= ((_ extract %u %u) a!) #b1) (_ bv%u %u) ", bit, bit, i, width);
  }
  PUT(printer, "(_ bv%u %u)", node->operation == OP_POPCOUNT ? 0 : width, width);
  for (unsigned i = 0; i <= width; i++) PUT(printer, ")");
}

/* A binary search among the entries from `first` to `last`, where `table.count` stands for all beyond. */
static void print_entries(Printer *printer, const Node *node, Table table, size_t first, size_t last) {
  const uint64_t value = first < table.count ? table.entries[first] : 0;
  size_t same = first;
  while (same <= last && (same < table.count ? table.entries[same] : 0) == value) same++;
  if (same > last) {
    PUT(printer, "(_ bv%" G_GUINT64_FORMAT " %u)", value, node->width);
    return;
  }
  const size_t middle = MAX(same, first + (last - first + 1) / 2);
  PUT(printer, "(ite (bvult a! (_ bv%zu %u)) ", middle, node_operand(printer->terms, node, 0)->width);
  print_entries(printer, node, table, first, middle - 1);
  PUT(printer, " ");
  print_entries(printer, node, table, middle, last);
  PUT(printer, ")");
}

static void print_table(Printer *printer, const Node *node) {
  const Table table = node_table(printer->terms, node);
  const Range index = node_operand(printer->terms, node, 0)->facts.as_unsigned;
  name_operand(printer, node, SORT_BITS);
  print_entries(printer, node, table, (size_t)MIN(index.least, (Integer)table.count),
                (size_t)MIN(index.most, (Integer)table.count));
  PUT(printer, ")");
}

/* SMT-LIB leaves a conversion unspecified where the rounded value does not fit. */
static void print_to_integer(Printer *printer, const Node *node) {
  const bool is_signed = node->operation == OP_TO_SIGNED;
  const unsigned width = node->width;
  const FloatFormat format = float_format(node_operand(printer->terms, node, 0)->width);
  name_operand(printer, node, SORT_FLOAT);
  PUT(printer, "(let ((r! (fp.roundToIntegral %s a!)) (top! (bvshl (_ bv1 %u) (_ bv%u %u))) ",
      roundings[node->detail], width, width - is_signed, width);
  PUT(printer, "(limit! ((_ to_fp_unsigned %u %u) RTP (bvshl (_ bv1 %u) (_ bv%u %u))))) ",
      format.exponent_bits, format.precision, width + 1, width - is_signed, width + 1);
  PUT(printer, "(ite (fp.isNaN r!) (_ bv0 %u) (ite (fp.geq r! limit!) (bvnot top!) ", width);
  PUT(printer, "(ite %s top! ((_ fp.to_%cbv %u) RTZ r!))))))",
      is_signed ? "(fp.leq r! (fp.neg limit!))" : "(fp.isNegative r!)", is_signed ? 's' : 'u', width);
}

static void print_float(Printer *printer, const Node *node) {
  const Operation operation = node->operation;
  const FloatFormat format = float_format(node->width);
  if (operation >= OP_TO_SIGNED) {
    print_to_integer(printer, node);
    return;
  }
  if (operators[operation])
    PUT(printer, "(%s", operators[operation]);
  else
    PUT(printer, "((_ to_fp%s %u %u)", operation == OP_FROM_UNSIGNED ? "_unsigned" : "", format.exponent_bits,
        format.precision);
  if (natural_sort(node) == SORT_FLOAT) PUT(printer, " %s", roundings[node->detail]);
  print_operands(printer, node, operation >= OP_FROM_SIGNED ? SORT_BITS : SORT_FLOAT);
}

static void print_operation(Printer *printer, Term term) {
  const Node *node = node_of(printer->terms, term);
  const Operation operation = node->operation;
  const bool connects = natural_sort(node) == SORT_FORMULA && (operation < OP_EQ || operation == OP_ITE);
  switch (operation) {
  case OP_CONSTANT: print_constant(printer, node); return;
  case OP_VARIABLE: PUT(printer, "%s", variable_symbol(printer, term)); return;
  case OP_CLZ:
  case OP_CTZ:
  case OP_POPCOUNT: print_bit_count(printer, node); return;
  case OP_TABLE: print_table(printer, node); return;
  case OP_FIRST: PUT(printer, "first!%u", term.id); return;
  case OP_ITE: PUT(printer, "(ite"); break;
  case OP_READ: PUT(printer, "(select %s", array_symbol(printer, (Array){node->detail})); break;
  case OP_EXTRACT: PUT(printer, "((_ extract %u %u)", node->detail + node->width - 1, node->detail); break;
  case OP_ZEXT:
  case OP_SEXT:
    PUT(printer, "((_ %s_extend %u)", operation == OP_ZEXT ? "zero" : "sign",
        node->width - node_operand(printer->terms, node, 0)->width);
    break;
  default:
    if (operation_is_float(operation)) {
      print_float(printer, node);
      return;
    }
    PUT(printer, "(%s", operators[operation] + (connects ? strlen("bv") : 0));
  }
  print_operands(printer, node, connects ? SORT_FORMULA : SORT_BITS);
}

static void print_quiet_nan(Printer *printer, FloatFormat format) {
  PUT(printer, "(concat #b0 (concat (bvnot (_ bv0 %u)) (_ bv0 %u)))", format.exponent_bits + 1,
      format.precision - 2);
}

static void print(Printer *printer, Term term, Sort sort) {
  const Node *node = node_of(printer->terms, term);
  const Sort natural = natural_sort(node);
  const FloatFormat format = float_format(node->width);
  if (sort == SORT_FORMULA && node->operation == OP_CONSTANT) {
    PUT(printer, "%s", node->facts.ones ? "true" : "false");
    return;
  }
  if (sort == SORT_BITS && natural == SORT_FLOAT && printer->is_script) {
    PUT(printer, "bits!%u", term.id);
    return;
  }
  if (sort != natural && sort == SORT_FLOAT)
    PUT(printer, "((_ to_fp %u %u) ", format.exponent_bits, format.precision);
  if (sort != natural && sort != SORT_FLOAT)
    PUT(printer, "%s", sort == SORT_FORMULA ? "(= " : natural == SORT_FORMULA ? "(ite " : "(let ((f! ");
  if (id_map_get(&printer->named, term.id))
    PUT(printer, "t!%u", term.id);
  else
    print_operation(printer, term);
  if (sort == natural) return;
  if (natural != SORT_FLOAT) {
    PUT(printer, "%s", sort == SORT_FLOAT ? ")" : sort == SORT_FORMULA ? " #b1)" : " #b1 #b0)");
    return;
  }
  PUT(printer, ")) (ite (fp.isNaN f!) ");
  print_quiet_nan(printer, format);
  PUT(printer, " (fp.to_ieee_bv f!)))");
}

typedef struct {
  Printer *printer;
  IdMap uses, depths;
  GArray *order;
} Census;

static void list_counted(void *context, Term term) { g_array_append_val(((Census *)context)->order, term); }

static bool count_use(void *context, Term term) {
  Census *census = context;
  if (id_map_get(&census->printer->named, term.id)) return false;
  const bool is_new = id_map_put(&census->uses, term.id, id_map_get(&census->uses, term.id) + 1);
  if (!is_new || term_operation(census->printer->terms, term) != OP_FIRST) return is_new;
  term_walk(census->printer->terms, term_operand(census->printer->terms, term, 1), count_use, list_counted,
            census);
  g_array_append_val(census->order, term);
  return false;
}

/* Says that first!ID is the value of the binder, in a formula that the caller closes with two parentheses. */
static void open_binder(Printer *printer, Term binder) {
  const Node *node = node_of(printer->terms, binder);
  const char *bound = variable_symbol(printer, node->operands[0]);
  PUT(printer, "(exists ((first!%u (_ BitVec %u))) (and (let ((count! ", binder.id, node->width);
  print(printer, node->operands[1], SORT_BITS);
  PUT(printer, ")) (and (bvule first!%u count!) (forall ((%s (_ BitVec %u))) ", binder.id, bound,
      node->width);
  PUT(printer, "(=> (and (bvule %s first!%u) (bvult %s count!)) (= (= %s first!%u) ", bound, binder.id, bound,
      bound, binder.id);
  printer->binders++;
  print_with_lets(printer, node->operands[2], SORT_FORMULA);
  printer->binders--;
  PUT(printer, "))))) ");
}

/* Says that bits!ID encodes the float t!ID. Returns how many parentheses the caller must close. */
static size_t open_encoding(Printer *printer, Term value) {
  const unsigned width = term_width(printer->terms, value);
  const FloatFormat format = float_format(width);
  if (printer->binders) PUT(printer, "(exists ((bits!%u (_ BitVec %u))) ", value.id, width);
  PUT(printer, "(and (ite (fp.isNaN t!%u) (= bits!%u ", value.id, value.id);
  print_quiet_nan(printer, format);
  PUT(printer, ") (= ((_ to_fp %u %u) bits!%u) t!%u)) ", format.exponent_bits, format.precision, value.id,
      value.id);
  return printer->binders ? 2 : 1;
}

static unsigned inline_depth(Census *census, const Node *node) {
  uint64_t depth = 0;
  for (unsigned i = 0; i < node->arity; i++)
    depth = MAX(depth, id_map_get(&census->depths, node->operands[i].id));
  return (unsigned)depth + 1;
}

static void print_with_lets(Printer *printer, Term term, Sort sort) {
  g_autoptr(GArray) order = g_array_new(false, false, sizeof(Term));
  Census census = {.printer = printer, .order = order};
  term_walk(printer->terms, term, count_use, list_counted, &census);
  size_t open = 0;
  for (size_t i = 0; i < order->len; i++) {
    const Term subterm = g_array_index(order, Term, i);
    const Node *node = node_of(printer->terms, subterm);
    const unsigned depth = inline_depth(&census, node);
    const bool is_encoded = id_map_get(&printer->encoded, subterm.id);
    if (node->operation == OP_FIRST) {
      if (sort == SORT_FORMULA) open_binder(printer, subterm);
      open += sort == SORT_FORMULA ? 2 : 0;
    } else if (node->arity &&
               (id_map_get(&census.uses, subterm.id) > 1 || depth > INLINE_DEPTH || is_encoded)) {
      PUT(printer, "(let ((t!%u ", subterm.id);
      print_operation(printer, subterm);
      PUT(printer, ")) ");
      id_map_put(&printer->named, subterm.id, true);
      open += 1 + (is_encoded ? open_encoding(printer, subterm) : 0);
    } else {
      id_map_put(&census.depths, subterm.id, depth);
    }
  }
  print(printer, term, sort);
  while (open--) g_string_append_c(printer->text, ')');
  for (size_t i = 0; i < order->len; i++)
    id_map_put(&printer->named, g_array_index(order, Term, i).id, false);
  id_map_clear(&census.uses);
  id_map_clear(&census.depths);
}

static void declare_encodings(Printer *printer, const Node *node) {
  const bool takes_floats = operation_is_float(node->operation) && node->operation != OP_FROM_SIGNED &&
                            node->operation != OP_FROM_UNSIGNED;
  for (unsigned i = 0; i < node->arity && !takes_floats; i++) {
    const Node *operand = node_operand(printer->terms, node, i);
    if (natural_sort(operand) == SORT_FLOAT && id_map_put(&printer->encoded, node->operands[i].id, true))
      PUT(printer, "(declare-const bits!%u (_ BitVec %u))\n", node->operands[i].id, operand->width);
  }
}

static bool declare(void *context, Term term) {
  Printer *printer = context;
  const Node *node = node_of(printer->terms, term);
  declare_encodings(printer, node);
  const size_t known = printer->spellings->len;
  if (node->operation == OP_FIRST) variable_symbol(printer, node->operands[0]);
  if (node->operation == OP_VARIABLE) {
    const char *name = variable_symbol(printer, term);
    if (printer->spellings->len > known)
      PUT(printer, "(declare-const %s (_ BitVec %u))\n", name, node->width);
  } else if (node->operation == OP_READ) {
    const char *name = array_symbol(printer, (Array){node->detail});
    if (printer->spellings->len > known)
      PUT(printer, "(declare-const %s (Array (_ BitVec %u) (_ BitVec 8)))\n", name,
          node_operand(printer->terms, node, 0)->width);
  }
  return true;
}

static Printer printer_start(Terms *terms) {
  return (Printer){.terms = terms,
                   .text = g_string_new(NULL),
                   .spellings = g_ptr_array_new_with_free_func(g_free),
                   .taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static char *printer_finish(Printer *printer) {
  id_map_clear(&printer->named);
  id_map_clear(&printer->symbols);
  id_map_clear(&printer->encoded);
  g_ptr_array_unref(printer->spellings);
  g_hash_table_unref(printer->taken);
  return g_string_free(printer->text, false);
}

char *term_to_smt(Terms *terms, Term term, bool as_formula) {
  Printer printer = printer_start(terms);
  print_with_lets(&printer, term, as_formula && term_width(terms, term) == 1 ? SORT_FORMULA : SORT_BITS);
  return printer_finish(&printer);
}

char *term_to_smt_script(Terms *terms, Term assertion) {
  Printer printer = printer_start(terms);
  printer.is_script = true;
  term_visit(terms, assertion, declare, &printer);
  PUT(&printer, "(assert ");
  print_with_lets(&printer, assertion, SORT_FORMULA);
  PUT(&printer, ")\n(check-sat)\n");
  return printer_finish(&printer);
}
