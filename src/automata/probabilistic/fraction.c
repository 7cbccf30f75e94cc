#include "automata/probabilistic/fraction.h"

typedef struct {
  mpq_t value;
  char *text;
} Stored;

typedef enum { OPERATION_SUM, OPERATION_PRODUCT } Operation;

struct Fractions {
  GPtrArray *stored;
  GHashTable *by_text;
  Interner *operations;
  Numbers results;
};

static void free_stored(void *object) {
  Stored *stored = object;
  mpq_clear(stored->value);
  g_free(stored->text);
  g_free(stored);
}

Fractions *fractions_new(void) {
  Fractions *fractions = g_new(Fractions, 1);
  *fractions = (Fractions){g_ptr_array_new_with_free_func(free_stored),
                           g_hash_table_new(g_str_hash, g_str_equal),
                           interner_new(),
                           {0}};
  mpq_t one;
  mpq_init(one);
  mpq_set_ui(one, 1, 1);
  fraction_from(fractions, one);
  mpq_clear(one);
  return fractions;
}

void fractions_free(Fractions *fractions) {
  g_hash_table_unref(fractions->by_text);
  g_ptr_array_unref(fractions->stored);
  interner_free(fractions->operations);
  numbers_clear(&fractions->results);
  g_free(fractions);
}

Fraction fraction_from(Fractions *fractions, mpq_srcptr value) {
  g_autofree char *text =
      g_malloc(mpz_sizeinbase(mpq_numref(value), 10) + mpz_sizeinbase(mpq_denref(value), 10) + sizeof "-/");
  void *known;
  if (g_hash_table_lookup_extended(fractions->by_text, mpq_get_str(text, 10, value), NULL, &known))
    return GPOINTER_TO_UINT(known);
  Stored *stored = g_new(Stored, 1);
  mpq_init(stored->value);
  mpq_set(stored->value, value);
  stored->text = g_steal_pointer(&text);
  g_hash_table_insert(fractions->by_text, stored->text, GUINT_TO_POINTER(fractions->stored->len));
  g_ptr_array_add(fractions->stored, stored);
  return fractions->stored->len - 1;
}

mpq_srcptr fraction_value(const Fractions *fractions, Fraction fraction) {
  return ((const Stored *)fractions->stored->pdata[fraction])->value;
}

const char *fraction_text(const Fractions *fractions, Fraction fraction) {
  return ((const Stored *)fractions->stored->pdata[fraction])->text;
}

static Fraction operate(Fractions *fractions, Operation operation, Fraction a, Fraction b) {
  const uint32_t number =
      interner_add(fractions->operations, (const uint32_t[]){operation, MIN(a, b), MAX(a, b)}, 3);
  if (number == fractions->results.count) {
    mpq_t result;
    mpq_init(result);
    (operation == OPERATION_SUM ? mpq_add : mpq_mul)(result, fraction_value(fractions, a),
                                                     fraction_value(fractions, b));
    numbers_add(&fractions->results, fraction_from(fractions, result));
    mpq_clear(result);
  }
  return fractions->results.items[number];
}

Fraction fraction_sum(Fractions *fractions, Fraction a, Fraction b) {
  return operate(fractions, OPERATION_SUM, a, b);
}

Fraction fraction_product(Fractions *fractions, Fraction a, Fraction b) {
  return a == FRACTION_ONE ? b : b == FRACTION_ONE ? a : operate(fractions, OPERATION_PRODUCT, a, b);
}
