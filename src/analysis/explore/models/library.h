/* Models of the C library's functions, which keep the search out of it.
 *
 * The allocator's models take the place of the real functions in every run. Any other function really runs,
 * so its effects and faults are exact; but a traced run records none of its branches, and afterwards the
 * model says how the result depends on the input. */
#pragma once
#include "analysis/explore/fence.h"
#include "analysis/explore/tracer.h"
#include "binary/linux/program.h"

typedef struct Library Library;

/* Finds the functions in a program that has reached `main`. */
Library *library_new(Program *program, Fence *fence);
void library_free(Library *library);

/* Hooks what this run needs. `tracer` is NULL for a concrete one. A wary one uses only the models found by
 * name. */
void library_begin_run(Library *library, Tracer *tracer, bool is_wary);

/* In a program that names none of the functions, puts trial calls to those that traced runs have called.
 * Returns whether any answers as one with a model does. */
bool library_recognise(Library *library);

typedef enum {
  SERVICE_DONE,
  SERVICE_PASS,    /* the machine is to run the hooked block */
  SERVICE_MISUSE,  /* of the heap */
  SERVICE_NO_ROOM, /* in our heap, and the program's cannot take over */
} Service;

/* At a hook. *misuse receives a predicate, such as "frees a heap block twice". */
Service library_serve(Library *library, Machine *machine, const char **misuse);
