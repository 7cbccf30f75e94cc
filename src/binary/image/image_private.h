#pragma once
#include "binary/image/image.h"

Attributes attributes_read(Elf *elf);
bool attributes_are_baseline(const Attributes *attributes); /* for v6-M, or the baseline of v8-M */

/* Fills in what `whole` leaves unstated. */
void attributes_merge(Attributes *whole, const Attributes *part);

/* The value of the first entry with this tag in the dynamic segment, or 0. */
uint64_t image_dynamic(const Image *image, int64_t tag);

/* What is loaded from the file at an address, as far as its segment goes or `size` at most; or NULL. */
Elf_Data *image_data_at(const Image *image, uint64_t address, uint64_t size, Elf_Type type);

/* NULL unless a whole string lies there. `table` may be NULL. */
const char *image_string(const Elf_Data *table, uint64_t offset);
Elf_Data *image_dynamic_strings(const Image *image);
