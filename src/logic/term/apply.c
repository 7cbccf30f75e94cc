#include "logic/term/apply.h"
#include "logic/term/float.h"

void number_make_signed(mpz_t value, unsigned width) {
  if (mpz_tstbit(value, width - 1)) mpz_cdiv_r_2exp(value, value, width);
}

Integer number_integer(const mpz_t value) {
  return mpz_sgn(value) * ((Integer)mpz_getlimbn(value, 1) << 64 | mpz_getlimbn(value, 0));
}

void number_set_integer(mpz_t number, Integer value) {
  mpz_set_si(number, (int64_t)(value >> 64));
  mpz_mul_2exp(number, number, 64);
  mpz_add_ui(number, number, (uint64_t)value);
}

static uint64_t entry_at(Table table, uint64_t index) {
  return index < table.count ? table.entries[index] : 0;
}

uint64_t node_apply_words(const Terms *terms, const Node *node, uint64_t a, uint64_t b, uint64_t c) {
  const unsigned from = node_operand(terms, node, 0)->width;
  switch (node->operation) {
  case OP_ITE: return a ? b : c;
  case OP_EXTRACT: return a >> node->detail & word_mask(node->width);
  case OP_CONCAT: return a << (node->width - from) | b;
  case OP_ZEXT: return a;
  case OP_SEXT: return (uint64_t)word_signed(a, from) & word_mask(node->width);
  case OP_TABLE: return entry_at(node_table(terms, node), a);
  default:
    if (node->operation <= OP_SLE) return word_apply(node->operation, from, a, b);
    return word_apply_float(node->operation, node->detail, from, node->width, a, b, c);
  }
}

static mp_bitcnt_t shift_count(const mpz_t count, unsigned width) {
  return mpz_cmp_ui(count, width) < 0 ? mpz_get_ui(count) : width;
}

static bool takes_signed(Operation operation) {
  return operation == OP_SDIV || operation == OP_SREM || operation == OP_SLT || operation == OP_SLE;
}

/* The result may need reducing to the node's width. */
static void apply_integer(const Terms *terms, const Node *node, mpz_t result, const mpz_t a, const mpz_t b) {
  const unsigned from = node_operand(terms, node, 0)->width;
  switch (node->operation) {
  case OP_NOT: mpz_com(result, a); break;
  case OP_NEG: mpz_neg(result, a); break;
  case OP_CLZ: mpz_set_ui(result, mpz_sgn(a) ? from - mpz_sizeinbase(a, 2) : from); break;
  case OP_CTZ: mpz_set_ui(result, mpz_sgn(a) ? mpz_scan1(a, 0) : from); break;
  case OP_POPCOUNT: mpz_set_ui(result, mpz_popcount(a)); break;
  case OP_ADD: mpz_add(result, a, b); break;
  case OP_SUB: mpz_sub(result, a, b); break;
  case OP_MUL: mpz_mul(result, a, b); break;
  case OP_UDIV:
  case OP_SDIV: mpz_sgn(b) ? mpz_tdiv_q(result, a, b) : mpz_set_si(result, mpz_sgn(a) < 0 ? 1 : -1); break;
  case OP_UREM:
  case OP_SREM: mpz_sgn(b) ? mpz_tdiv_r(result, a, b) : mpz_set(result, a); break;
  case OP_AND: mpz_and(result, a, b); break;
  case OP_OR: mpz_ior(result, a, b); break;
  case OP_XOR: mpz_xor(result, a, b); break;
  case OP_SHL: mpz_mul_2exp(result, a, shift_count(b, from)); break;
  case OP_LSHR:
  case OP_ASHR: mpz_fdiv_q_2exp(result, a, shift_count(b, from)); break;
  case OP_EQ: mpz_set_ui(result, !mpz_cmp(a, b)); break;
  case OP_ULT:
  case OP_SLT: mpz_set_ui(result, mpz_cmp(a, b) < 0); break;
  case OP_ULE:
  case OP_SLE: mpz_set_ui(result, mpz_cmp(a, b) <= 0); break;
  case OP_EXTRACT: mpz_fdiv_q_2exp(result, a, node->detail); break;
  case OP_CONCAT:
    mpz_mul_2exp(result, a, node->width - from);
    mpz_ior(result, result, b);
    break;
  case OP_TABLE:
    mpz_set_ui(result, mpz_fits_ulong_p(a) ? entry_at(node_table(terms, node), mpz_get_ui(a)) : 0);
    break;
  default: mpz_set(result, a); break;
  }
}

void node_apply_numbers(const Terms *terms, const Node *node, mpz_t result, const mpz_srcptr *operands) {
  const Operation operation = node->operation;
  const unsigned from = node_operand(terms, node, 0)->width;
  if (operation == OP_ITE) {
    mpz_set(result, operands[mpz_sgn(operands[0]) ? 1 : 2]);
  } else if (operation_is_float(operation)) {
    float_apply(result, operation, node->detail, from, node->width, operands);
  } else {
    g_auto(Number) a, b;
    mpz_init_set(a.value, operands[0]);
    mpz_init_set(b.value, operands[node->arity - 1]);
    if (takes_signed(operation) || operation == OP_ASHR || operation == OP_SEXT)
      number_make_signed(a.value, from);
    if (takes_signed(operation)) number_make_signed(b.value, from);
    apply_integer(terms, node, result, a.value, b.value);
    mpz_fdiv_r_2exp(result, result, node->width);
  }
}
