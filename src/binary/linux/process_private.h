#pragma once
#include "base/tool.h"
#include "binary/linux/process.h"
#include "binary/linux/program.h"
#include "binary/linux/setup_heap.h"
#include "binary/linux/target.h"

struct Process {
  Arena *arena;
  Terms *terms;
  Image *file, *setup;
  Target target;
  Program *program;
  Module *binary;
  Executor *executor; /* the caller's, whose hooks must not stop our own calls */
  SetupHeap setup_heap;
  GArray *devices;
  GPtrArray *missing; /* names of imports, in the order of their stand-ins */
  uint64_t stand_ins;
  bool knows_thread_storage;
};

/* What loading needs for a while. */
typedef struct {
  Process *process;
  Scratch *scratch;
  GPtrArray *links; /* the Images of LoadOptions.links, and of the set-up */
} Loading;

bool load_for_linux(const Loading *loading, GError **error);
bool load_bare_metal(const Loading *loading, GError **error);

/* An executable at a fixed address, of the file and the links. If the file is a linked image, then of the
 * links alone, which may use its symbols. Imports that nobody provides get stand-ins just below it. */
Image *link_executable(const Loading *loading, uint64_t address, GError **error);

/* A shared library of the objects among the links, and of what they and the file need from the archives. */
Image *link_library(const Loading *loading, GError **error);

Image *compile_setup(const Loading *loading, const LoadOptions *options, GError **error);

/* Calls a function on the snapshot, and serves its allocations from the set-up's heap. */
bool setup_heap_call(Process *process, uint64_t function, GError **error);

/* Adds to the process's `missing` whatever the image imports and none of the providers exports. */
void note_missing_imports(Process *process, Image *image, const GPtrArray *providers);

/* Reserves the addresses of the stand-ins of link_executable. */
void map_stand_ins(const Process *process);
