/* The slots of AArch64's registers, which follow VEX's guest state. */
#pragma once
#include <stddef.h>
#include <valgrind/libvex_guest_arm64.h>

#define AARCH64_OFFSET(name) offsetof(VexGuestARM64State, guest_##name)
#define AARCH64_SLOT(name) (AARCH64_OFFSET(name) / 8)

/* Its lowest bit says whether an exclusive store would succeed. VEX leaves this slot alone. */
enum { AARCH64_MONITOR = AARCH64_SLOT(LLSC_SIZE) };
