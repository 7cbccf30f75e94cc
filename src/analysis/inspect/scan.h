/* Walks a binary's code without running it, and notes what an analysis would meet there.
 * It follows direct jumps and calls, and tracks the registers that hold constants. */
#pragma once
#include "binary/linux/process.h"

typedef enum {
  SIGHTING_UNLIFTED,
  SIGHTING_FIXED_ADDRESS, /* an access to an address that is not mapped */
  SIGHTING_WRITABLE,      /* an access to the program's writable memory */
  SIGHTING_CALL,          /* a call or jump */
} SightingKind;

typedef struct {
  SightingKind kind;
  bool is_write;
  unsigned size;
  uint64_t instruction, address;
} Sighting;

/* An array of Sighting. */
GArray *scan_code(Process *process);
