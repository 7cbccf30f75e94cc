/* A whole program inside the engine. */
#pragma once
#include "binary/linux/modules.h"

typedef enum {
  INTERCEPTION_RETURNED, /* the machine is back in the caller */
  INTERCEPTION_DECLINED, /* run the real code */
  INTERCEPTION_FAILED,   /* as the error says */
} Interception;

/* Acts in place of the functions that its owner has hooked, at their first instructions. */
typedef struct {
  Interception (*serve)(void *context, GError **error);
  void *context;
} Interceptor;

typedef struct {
  Kernel *kernel;
  Machine *machine;
  Executor *executor;
  GPtrArray *modules;
  Interceptor interceptor; /* zero for none */
} Program;

/* With nothing mapped. */
Program *program_new(const Arch *arch, Terms *terms, const KernelOptions *options);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Starts a command as a shell would: the program is sought on PATH, and a script gets its interpreter. */
Program *program_start(const char *const *command, const char *const *environment, Terms *terms,
                       const KernelOptions *options, GError **error);

/* Each of these runs for a bounded time. Its error is a predicate: "aborts at check+0x12". */
bool program_run_to(Program *program, uint64_t address, GError **error);

/* From the start, through the loader and the constructors. A program without `main` stays at its entry. */
bool program_run_to_main(Program *program, GError **error);

/* Calls a function, which is to return, or to call, program_return_address. */
bool program_call(Program *program, uint64_t function, const Value *arguments, size_t count, GError **error);
uint64_t program_return_address(const Arch *arch);

/* What a function returns on a fork of the machine. */
bool program_ask(const Program *program, uint64_t function, const Value *arguments, size_t count,
                 uint64_t *answer);

/* Replaces the address of an IFUNC's resolver with that of the function which it chooses. */
bool program_resolve(const Program *program, uint64_t *address);

/* "aborts at check+0x12" */
char *program_describe(Program *program, const Outcome *outcome);
