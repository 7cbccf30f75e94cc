/* The images in an address space, which give addresses their names. */
#pragma once
#include "binary/linux/kernel.h"

typedef struct {
  Image *image;
  uint64_t bias;           /* what was added to the file's addresses */
  uint64_t thread_storage; /* 0 until someone has looked it up */
} Module;

/* An array of Modules, which owns their images. */
GPtrArray *modules_new(void);
Module *modules_add(GPtrArray *modules, Image *image, uint64_t bias);

/* Adds the ELF files that have been mapped since the last scan. */
void modules_scan(GPtrArray *modules, Kernel *kernel, const Machine *machine);

/* NULL if the address lies in none. */
Module *modules_at(const GPtrArray *modules, uint64_t address);

/* "isalpha+0x12", or "libc.so.6+0x35132" where no symbol covers it, or else the address. */
char *modules_describe(const GPtrArray *modules, const Machine *machine, uint64_t address);

/* The source line, from DWARF; its file is NULL if there is none. */
Place modules_source(const GPtrArray *modules, const Machine *machine, uint64_t address);
