/* The slots of x86-64's registers, which follow VEX's guest state. */
#pragma once
#include <stddef.h>
#include <valgrind/libvex_guest_amd64.h>

#define X86_OFFSET(name) offsetof(VexGuestAMD64State, guest_##name)
#define X86_SLOT(name) (X86_OFFSET(name) / 8)

/* The slots of the control words hold the rounding mode in their two lowest bits, where VEX wants it. From
 * this bit up they hold the other controls that differ from these defaults. */
enum { X86_CONTROL_SHIFT = 8, X86_DEFAULT_MXCSR = 0x1f80, X86_DEFAULT_X87_CONTROL = 0x37f };
