/* The slots of ARM's registers, which follow VEX's guest state. */
#pragma once
#include <stddef.h>
#include <valgrind/libvex_guest_arm.h>

#define ARM_OFFSET(name) offsetof(VexGuestARMState, guest_##name)
#define ARM_SLOT(name) (ARM_OFFSET(name) / 4)

/* State that VEX lacks. The slot of FPSCR holds only its controls, so that blocks can take it as context. */
enum {
  ARM_FLOAT_FLAGS = sizeof(VexGuestARMState) / 4, /* N, Z, C and V, in the top bits */
  ARM_FLOAT_CONTROLS,
  ARM_MONITOR, /* its lowest bit says whether an exclusive store would succeed */
  ARM_PRIMASK,
  ARM_BASEPRI,
  ARM_FAULTMASK,
  ARM_CONTROL,
  ARM_IPSR,
  ARM_OTHER_STACK, /* MSP or PSP, whichever is not the present one */
};
