/* Tests for a whole program, by concolic execution, mutation and random use of its windows. */
#pragma once
#include "base/budget.h"
#include "base/result.h"

/* In a command, ARGUMENT_MARK is an argument to explore, and FILE_MARK the path of a file to explore. */
#define ARGUMENT_MARK "@arg"
#define FILE_MARK "@@"

enum { INPUT_LIMIT = 1 << 20, STRING_LIMIT = 4096 };

/* The program and its inputs. The lists are NULL-terminated. */
typedef struct {
  const char *const *command;
  const char *const *environment; /* NAME=VALUE is fixed, and NAME is explored */
  const char *const *cover;       /* libraries whose coverage counts, besides the program's */
  const char *sysroot;            /* or NULL */
  bool standard_input, network, gui;
  unsigned string_bytes;      /* the longest argument or variable */
  unsigned data_bytes;        /* to which a file, standard input or a connection may grow */
  uint64_t hang_instructions; /* a longer run is a hang */
  const char *setup;          /* NULL, or a C file whose `setup` runs before `main` */
} ProgramUnderTest;

typedef struct {
  ProgramUnderTest subject;
  const char *output;
  const char *const *seeds; /* files and folders, NULL-terminated */
  uint32_t seed;
  unsigned jobs;
  bool use_solver, stop_on_crash;
  Budget budget; /* for each job */
} ExploreOptions;

/* Goes on from what the output folder holds, until the budget ends or SIGINT or SIGTERM comes. */
json_t *explore(const ExploreOptions *options, GError **error);

/* Runs a file of an output folder's crashes/, hangs/ or queue/ again. */
json_t *explore_replay(const char *path, GError **error);
