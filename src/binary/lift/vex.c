/* Has VEX decode one instruction, and turns its statements into nodes. */
#include "binary/lift/lifter_private.h"
#include <string.h>

enum { MAX_TEMPORARIES = 2048, MAX_HELPER_ARGUMENTS = 12 };

/* VEX looks for IT instructions in the host's memory before a Thumb instruction's address, unless that is in
 * the first bytes of a page. So it is told that each lies here, and its addresses are moved back. No
 * immediate can be within a literal's reach of this number. */
static const uint32_t THUMB_SCRATCH = 0x9e37a000, LITERAL_REACH = 0x1800;

typedef struct {
  Lifter *lifter;
  const IRSB *code;
  uint64_t address; /* where VEX takes the instruction to be */
  Vector temporaries[MAX_TEMPORARIES];
} Translation;

/* VEX reports failure through a function without arguments. */
static Builder *failing_builder;

__attribute__((noreturn)) static void on_failure(void) { builder_give_up(failing_builder); }
static void on_log(G_GNUC_UNUSED const HChar *text, G_GNUC_UNUSED SizeT size) {}
static Bool never_chase(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Addr address) { return False; }

static UInt no_self_check(G_GNUC_UNUSED void *context, G_GNUC_UNUSED VexRegisterUpdates *updates,
                          G_GNUC_UNUSED const VexGuestExtents *extents) {
  return 0;
}

static void start_vex(void) {
  VexControl control;
  LibVEX_default_VexControl(&control);
  control.iropt_level = 0;
  control.guest_chase = False;
  control.guest_max_insns = 1;
  LibVEX_Init(on_failure, on_log, 0, &control);
}

static const IRSB *decode_bytes(Lifter *lifter, const uint8_t *bytes, uint64_t address, bool is_thumb) {
  if (!failing_builder) start_vex();
  failing_builder = &lifter->builder;

  VexGuestExtents extents;
  VexTranslateArgs arguments = {.arch_guest = lifter->guest->vex,
                                .arch_host = lifter->guest->vex,
                                .guest_bytes = bytes + is_thumb,
                                .guest_bytes_addr = address,
                                .chase_into_ok = never_chase,
                                .guest_extents = &extents,
                                .needs_self_check = no_self_check,
                                .disp_cp_xassisted = &extents};
  LibVEX_default_VexArchInfo(&arguments.archinfo_guest);
  arguments.archinfo_guest.hwcaps = lifter->guest->capabilities;
  arguments.archinfo_guest.endness = VexEndnessLE;
  arguments.archinfo_guest.arm64_dMinLine_lg2_szB = arguments.archinfo_guest.arm64_iMinLine_lg2_szB = 6;
  arguments.archinfo_host = arguments.archinfo_guest;
  LibVEX_default_VexAbiInfo(&arguments.abiinfo_both);
  arguments.abiinfo_both.guest_stack_redzone_size = 128;
  arguments.abiinfo_both.guest_amd64_assume_fs_is_const = True;
  arguments.abiinfo_both.guest_amd64_assume_gs_is_const = True;

  VexTranslateResult result;
  VexRegisterUpdates updates;
  const IRSB *code = LibVEX_FrontEnd(&arguments, &result, &updates);
  if (!code || code->jumpkind == Ijk_NoDecode || code->tyenv->types_used > MAX_TEMPORARIES)
    unsupported(lifter);
  lifter->length = extents.len[0];
  return code;
}

/* VEX takes the five instructions of a request to Valgrind for one, with another meaning. The first has four
 * bytes on every processor. */
static const IRSB *decode(Lifter *lifter, uint64_t address, bool is_thumb) {
  const IRSB *code = decode_bytes(lifter, lifter->bytes, address, is_thumb);
  if (lifter->length <= lifter->guest->longest_instruction) return code;
  uint8_t first[LIFT_WINDOW] = {0};
  memcpy(first, lifter->bytes, 4);
  code = decode_bytes(lifter, first, address, is_thumb);
  if (lifter->length != 4) unsupported(lifter);
  return code;
}

static unsigned width_of(IRType type) { return type == Ity_I1 ? 1 : 8 * sizeofIRType(type); }

static Node code_address(const Translation *translation, const IRConst *address) {
  const uint64_t value = address->tag == Ico_U32 ? address->Ico.U32 : address->Ico.U64;
  return constant_word(translation->lifter, value - translation->address + translation->lifter->address);
}

/* Each bit of the mask stands for a byte. */
static Vector byte_mask(Lifter *lifter, uint32_t mask, unsigned width) {
  Vector vector = {.width = width};
  for (unsigned part = 0; part < width / 64; part++) {
    uint64_t bits = 0;
    for (unsigned byte = 0; byte < 8; byte++)
      bits |= (mask >> (8 * part + byte) & 1) * (UINT64_C(0xff) << 8 * byte);
    vector.parts[part] = constant(lifter, 64, bits);
  }
  return vector;
}

static Vector literal(const Translation *translation, const IRConst *value) {
  Lifter *lifter = translation->lifter;
  switch (value->tag) {
  case Ico_U1: return vector_of(constant(lifter, 1, value->Ico.U1));
  case Ico_U8: return vector_of(constant(lifter, 8, value->Ico.U8));
  case Ico_U16: return vector_of(constant(lifter, 16, value->Ico.U16));
  case Ico_U32:
    if (value->Ico.U32 - (THUMB_SCRATCH - LITERAL_REACH) < 2 * LITERAL_REACH &&
        translation->address != lifter->address)
      return vector_of(code_address(translation, value));
    return vector_of(constant(lifter, 32, value->Ico.U32));
  case Ico_F32:
  case Ico_F32i: return vector_of(constant(lifter, 32, value->Ico.F32i));
  case Ico_U64:
  case Ico_F64:
  case Ico_F64i: return vector_of(constant(lifter, 64, value->Ico.U64));
  case Ico_U128:
  case Ico_V128: return byte_mask(lifter, value->Ico.V128, 128);
  case Ico_V256: return byte_mask(lifter, value->Ico.V256, 256);
  default: unsupported(lifter);
  }
}

/* VEX's code is flat: an operand is a temporary or a constant. */
static Vector operand(const Translation *translation, const IRExpr *atom) {
  return atom->tag == Iex_RdTmp ? translation->temporaries[atom->Iex.RdTmp.tmp]
                                : literal(translation, atom->Iex.Const.con);
}

static Node scalar(const Translation *translation, const IRExpr *atom) {
  return operand(translation, atom).parts[0];
}

static Vector choose_vector(Node condition, Vector yes, Vector no) {
  for (unsigned i = 0; i < vector_parts(yes.width); i++)
    yes.parts[i] = choose(condition, yes.parts[i], no.parts[i]);
  return yes;
}

static Vector apply(Translation *translation, IROp operation, IRExpr *const atoms[4], unsigned width) {
  Vector operands[4], result;
  for (unsigned i = 0; i < 4; i++) operands[i] = atoms[i] ? operand(translation, atoms[i]) : (Vector){0};
  if (!lift_integer(translation->lifter, operation, operands, width, &result) &&
      !lift_lanes(operation, operands, width, &result) &&
      !lift_shuffle(operation, operands, width, &result) &&
      !lift_float(translation->lifter, operation, operands, width, &result) &&
      !lift_x87_transcendental(operation, operands, &result) &&
      !lift_x87_remainder(translation->lifter, operation, operands, &result))
    unsupported(translation->lifter);
  if (result.width != width) unsupported(translation->lifter);
  return result;
}

static Node call_helper(Translation *translation, const IRCallee *callee, IRExpr *const *atoms) {
  Lifter *lifter = translation->lifter;
  const Helper *helper = lifter->guest->helpers;
  while (helper->name && strcmp(helper->name, callee->name) != 0) helper++;
  if (!helper->name) unsupported(lifter);
  Node arguments[MAX_HELPER_ARGUMENTS] = {0};
  for (unsigned i = 0; i < MAX_HELPER_ARGUMENTS && atoms[i]; i++)
    if (isIRAtom(atoms[i])) arguments[i] = scalar(translation, atoms[i]);
  return helper->lift(lifter, arguments);
}

/* Only the x87 stack is an array. */
static unsigned element_offset(Translation *translation, const IRRegArray *array, const IRExpr *index,
                               int bias) {
  const unsigned element = (unsigned)(known_value(scalar(translation, index)) + bias) % array->nElems;
  translation->lifter->block.approximates_x87 |= array->elemTy == Ity_F64;
  return array->base + element * sizeofIRType(array->elemTy);
}

static Vector load_operand(Lifter *lifter, Node address, unsigned width) {
  if (!lifter->quirks.loaded_width) return lifter_load(lifter, address, width);
  return vector_of(zero_extend(lifter_load(lifter, address, lifter->quirks.loaded_width).parts[0], width));
}

static Vector evaluate(Translation *translation, const IRExpr *expression, unsigned width) {
  Lifter *lifter = translation->lifter;
  switch (expression->tag) {
  case Iex_Get: return lifter_read(lifter, expression->Iex.Get.offset, width);
  case Iex_GetI:
    return lifter_read(lifter,
                       element_offset(translation, expression->Iex.GetI.descr, expression->Iex.GetI.ix,
                                      expression->Iex.GetI.bias),
                       width);
  case Iex_Load: return load_operand(lifter, scalar(translation, expression->Iex.Load.addr), width);
  case Iex_ITE:
    return choose_vector(scalar(translation, expression->Iex.ITE.cond),
                         operand(translation, expression->Iex.ITE.iftrue),
                         operand(translation, expression->Iex.ITE.iffalse));
  case Iex_CCall:
    return vector_of(
        zero_extend(call_helper(translation, expression->Iex.CCall.cee, expression->Iex.CCall.args), width));
  case Iex_Unop:
    return apply(translation, expression->Iex.Unop.op, (IRExpr *[4]){expression->Iex.Unop.arg}, width);
  case Iex_Binop:
    return apply(translation, expression->Iex.Binop.op,
                 (IRExpr *[4]){expression->Iex.Binop.arg1, expression->Iex.Binop.arg2}, width);
  case Iex_Triop: {
    const IRTriop *triop = expression->Iex.Triop.details;
    return apply(translation, triop->op, (IRExpr *[4]){triop->arg1, triop->arg2, triop->arg3}, width);
  }
  case Iex_Qop: {
    const IRQop *qop = expression->Iex.Qop.details;
    return apply(translation, qop->op, (IRExpr *[4]){qop->arg1, qop->arg2, qop->arg3, qop->arg4}, width);
  }
  default: return operand(translation, expression);
  }
}

static unsigned temporary_width(const Translation *translation, IRTemp temporary) {
  return width_of(translation->code->tyenv->types[temporary]);
}

/* For one access: returns the guard to put back. */
static Node narrow_guard(Lifter *lifter, Node condition) {
  const Node outer = lifter->guard;
  lifter->guard = outer ? bit_and(outer, condition) : condition;
  return outer;
}

static void guarded_load(Translation *translation, const IRLoadG *load) {
  Lifter *lifter = translation->lifter;
  IRType result, loaded;
  typeOfIRLoadGOp(load->cvt, &result, &loaded);
  const Node condition = scalar(translation, load->guard), outer = narrow_guard(lifter, condition);
  Vector value = lifter_load(lifter, scalar(translation, load->addr), width_of(loaded));
  lifter->guard = outer;
  if (result != loaded)
    value =
        vector_of(node_resize(value.parts[0], 32, load->cvt == ILGop_16Sto32 || load->cvt == ILGop_8Sto32));
  translation->temporaries[load->dst] = choose_vector(condition, value, operand(translation, load->alt));
}

static void guarded_store(Translation *translation, const IRStoreG *store) {
  const Node outer = narrow_guard(translation->lifter, scalar(translation, store->guard));
  lifter_store(translation->lifter, scalar(translation, store->addr), operand(translation, store->data));
  translation->lifter->guard = outer;
}

/* Like the processor, it writes the old value back if the comparison fails. */
static void compare_and_swap(Translation *translation, const IRCAS *swap) {
  Lifter *lifter = translation->lifter;
  const unsigned width = temporary_width(translation, swap->oldLo), count = swap->dataHi ? 2 : 1;
  const IRTemp olds[] = {swap->oldLo, swap->oldHi};
  const IRExpr *expected[] = {swap->expdLo, swap->expdHi}, *data[] = {swap->dataLo, swap->dataHi};
  const Node address = scalar(translation, swap->addr);
  Node matches = constant(lifter, 1, 1);
  for (unsigned i = 0; i < count; i++) {
    /* A locked update loads the value first, and nobody else can have changed it since. */
    const Node wanted = scalar(translation, expected[i]);
    const bool is_update =
        count == 1 && wanted->code == STEP_LOAD && wanted->offset == lifter->builder.offset;
    translation->temporaries[olds[i]] =
        is_update ? vector_of(wanted) : lifter_load(lifter, plus(address, i * width / 8), width);
    matches = bit_and(matches, equal(translation->temporaries[olds[i]].parts[0], wanted));
  }
  for (unsigned i = 0; i < count; i++)
    lifter_store(lifter, plus(address, i * width / 8),
                 choose_vector(matches, operand(translation, data[i]), translation->temporaries[olds[i]]));
}

/* With one thread and no interrupts, an exclusive store succeeds just if it follows an exclusive load. */
static void exclusive_access(Translation *translation, IRTemp result, const IRExpr *address,
                             const IRExpr *data) {
  Lifter *lifter = translation->lifter;
  const Node place = scalar(translation, address);
  const unsigned width = data ? operand(translation, data).width : temporary_width(translation, result);
  lifter_require_alignment(lifter, constant(lifter, 1, 1), place, width / 8);
  const Slot monitor = lifter->guest->monitor;
  if (data) {
    const Node succeeds = bit_at(lifter_get(lifter, monitor), 0);
    const Node outer = narrow_guard(lifter, succeeds);
    lifter_store(lifter, place, operand(translation, data));
    lifter->guard = outer;
    translation->temporaries[result] = vector_of(succeeds);
  } else {
    translation->temporaries[result] = lifter_load(lifter, place, width);
  }
  lifter_set(lifter, monitor, constant_word(lifter, !data));
}

static void dirty_call(Translation *translation, const IRDirty *call) {
  Lifter *lifter = translation->lifter;
  const Node condition = scalar(translation, call->guard);
  if (is_value(condition, 0) && call->tmp == IRTemp_INVALID) return;
  if (!is_value(condition, 1)) lifter_begin_guard(lifter, condition);
  const Node result = call_helper(translation, call->cee, call->args);
  if (!is_value(condition, 1)) lifter_end_guard(lifter);
  if (call->tmp == IRTemp_INVALID) return;
  if (!result) unsupported(lifter);
  translation->temporaries[call->tmp] =
      vector_of(zero_extend(result, temporary_width(translation, call->tmp)));
}

static void transfer(Lifter *lifter, Node condition, Node target, IRJumpKind kind) {
  switch (kind) {
  case Ijk_Boring:
  case Ijk_Yield:
  case Ijk_ClientReq:
  case Ijk_FlushDCache:
  case Ijk_InvalICache: lifter_exit(lifter, condition, target, JUMP_PLAIN); break;
  case Ijk_Call: lifter_exit(lifter, condition, target, JUMP_CALL); break;
  case Ijk_Ret: lifter_exit(lifter, condition, target, JUMP_RETURN); break;
  case Ijk_Sys_syscall: lifter_exit(lifter, condition, target, JUMP_SYSCALL); break;
  case Ijk_SigILL: lifter_fault(lifter, condition, FAULT_ILLEGAL); break;
  case Ijk_SigTRAP: lifter_fault(lifter, condition, FAULT_BREAKPOINT); break;
  case Ijk_SigSEGV:
  case Ijk_SigBUS: lifter_fault(lifter, condition, FAULT_ALIGNMENT); break;
  default: lifter_fault(lifter, condition, FAULT_UNSUPPORTED);
  }
}

static bool is_next(const Translation *translation, const IRExpr *target) {
  const Lifter *lifter = translation->lifter;
  return target->tag == Iex_Const &&
         code_address(translation, target->Iex.Const.con)->value == lifter->address + lifter->length;
}

/* Whether all that the instruction does after its first exit leads to the next instruction too. */
static bool falls_through(const Translation *translation) {
  const Lifter *lifter = translation->lifter;
  const IRSB *code = translation->code;
  unsigned exits = 0;
  for (int i = 0; i < code->stmts_used; i++) {
    const IRStmt *statement = code->stmts[i];
    if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring) exits++;
    if (statement->tag != Ist_Put || statement->Ist.Put.offset * 8u != lifter->guest->pc * lifter->word_width)
      continue;
    if (!is_next(translation, statement->Ist.Put.data)) return false;
  }
  return exits == 1 && code->jumpkind == Ijk_Boring &&
         (code->next->tag != Iex_Const || is_next(translation, code->next));
}

/* VEX jumps over an ARM instruction whose condition fails. A guard does the same without a new path. */
static void side_exit(Translation *translation, const IRStmt *statement) {
  Lifter *lifter = translation->lifter;
  const Node condition = scalar(translation, statement->Ist.Exit.guard);
  const Node target = code_address(translation, statement->Ist.Exit.dst);
  const bool skips =
      statement->Ist.Exit.jk == Ijk_Boring && target->value == lifter->address + lifter->length;
  if (skips && lifter->guest == &guest_arm && falls_through(translation))
    lifter_begin_guard(lifter, bit_not(condition));
  else
    transfer(lifter, condition, target, statement->Ist.Exit.jk);
}

static Vector written(Translation *translation, const IRExpr *data) {
  const Vector value = operand(translation, data);
  if (!translation->lifter->quirks.stores_status || value.width != 16) return value;
  return vector_of(
      node_concat(node_extract(value.parts[0], 6, 10), lifter_arbitrary(translation->lifter, 6)));
}

static void put(Translation *translation, unsigned offset, const IRExpr *data) {
  Lifter *lifter = translation->lifter;
  if (data->tag == Iex_Const && offset * 8 == lifter->guest->pc * lifter->word_width)
    lifter_set(lifter, lifter->guest->pc, code_address(translation, data->Iex.Const.con));
  else
    lifter_write(lifter, offset, written(translation, data));
}

static void execute(Translation *translation, const IRStmt *statement) {
  Lifter *lifter = translation->lifter;
  switch (statement->tag) {
  case Ist_WrTmp: {
    const IRTemp target = statement->Ist.WrTmp.tmp;
    translation->temporaries[target] =
        evaluate(translation, statement->Ist.WrTmp.data, temporary_width(translation, target));
    break;
  }
  case Ist_Put: put(translation, statement->Ist.Put.offset, statement->Ist.Put.data); break;
  case Ist_PutI: {
    const IRPutI *element = statement->Ist.PutI.details;
    put(translation, element_offset(translation, element->descr, element->ix, element->bias), element->data);
    break;
  }
  case Ist_Store:
    lifter_store(lifter, scalar(translation, statement->Ist.Store.addr),
                 written(translation, statement->Ist.Store.data));
    break;
  case Ist_LoadG: guarded_load(translation, statement->Ist.LoadG.details); break;
  case Ist_StoreG: guarded_store(translation, statement->Ist.StoreG.details); break;
  case Ist_CAS: compare_and_swap(translation, statement->Ist.CAS.details); break;
  case Ist_LLSC:
    exclusive_access(translation, statement->Ist.LLSC.result, statement->Ist.LLSC.addr,
                     statement->Ist.LLSC.storedata);
    break;
  case Ist_Dirty: dirty_call(translation, statement->Ist.Dirty.details); break;
  case Ist_Exit: side_exit(translation, statement); break;
  default: break;
  }
}

/* VEX marks AArch64's plain branch as a call too. */
static bool saves_return_address(const Translation *translation) {
  const Arch *arch = translation->lifter->request->arch;
  const IRSB *code = translation->code;
  for (int i = 0; i < code->stmts_used; i++)
    if (code->stmts[i]->tag == Ist_Put && code->stmts[i]->Ist.Put.offset / arch->word_size == arch->link)
      return true;
  return arch->link == NO_SLOT;
}

void lift_with_vex(Lifter *lifter) {
  const bool is_thumb = lifter->guest->vex == VexArchARM && lifter->address & 1;
  Translation translation;
  translation.lifter = lifter;
  translation.address = is_thumb ? THUMB_SCRATCH + (lifter->address & 3) : lifter->address;
  const IRSB *code = translation.code = decode(lifter, translation.address, is_thumb);

  for (int i = 0; i < code->stmts_used; i++) execute(&translation, code->stmts[i]);
  if (lifter->guard) lifter_end_guard(lifter);
  const Node target = code->next->tag == Iex_Const ? code_address(&translation, code->next->Iex.Const.con)
                                                   : scalar(&translation, code->next);
  IRJumpKind kind = lifter->quirks.is_return ? Ijk_Ret : code->jumpkind;
  if (kind == Ijk_Call && !saves_return_address(&translation)) kind = Ijk_Boring;
  if (kind != Ijk_Boring || !is_value(target, lifter->address + lifter->length))
    transfer(lifter, constant(lifter, 1, 1), target, kind);
}
