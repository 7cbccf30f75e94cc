/* The helpers that VEX calls for x86-64. */
#pragma once
#include "binary/arch/x86_64.h"
#include "binary/lift/lifter_private.h"

/* Positions in RFLAGS. */
enum { FLAG_CARRY = 0, FLAG_PARITY = 2, FLAG_ADJUST = 4, FLAG_ZERO = 6, FLAG_SIGN = 7, FLAG_OVERFLOW = 11 };

/* instructions.c */
bool x86_lift_instruction(Lifter *lifter);

/* flags.c */
unsigned x86_flag_operands(uint64_t kind);
HelperFunction x86_condition, x86_all_flags, x86_carry_flag, x86_rotate_carry_left, x86_rotate_carry_right;

/* cpuid.c */
HelperFunction x86_cpuid;

/* strings.c */
HelperFunction x86_compare_strings;

/* transcendental.c */
HelperFunction x87_extract;

/* float_state.c */
HelperFunction x86_check_mxcsr, x86_create_mxcsr, x86_save_mxcsr, x86_restore_mxcsr;
HelperFunction x87_check_control, x87_create_control, x87_initialise, x87_save, x87_restore,
    x87_save_environment, x87_restore_environment, x87_load_extended, x87_store_extended, x87_examine;
