#pragma once
#include "analysis/explore/models/library.h"
#include "analysis/explore/runner.h"

#define INPUT_PATH "/tmp/proviso-input"
#define BLOATED_BYTES ((size_t)300 << 20)
#define MEMORY_LIMIT ((size_t)700 << 20)

struct Runner {
  Rig *rig;
  Terms *terms;
  Program *program;
  Fence *fence;
  Library *library;
  Tracer *tracer;  /* made on demand */
  GArray *strings; /* the addresses of the explored arguments and variables */
};

/* Bytes that this process has allocated. */
size_t memory_in_use(void);
