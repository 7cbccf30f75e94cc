/* Reads a binary format whose records have tags and checksums. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  uint32_t tag, fields[3], checksum;
} Record;

static uint32_t checksum_of(const Record *record) {
  const unsigned char *bytes = (const unsigned char *)record;
  uint32_t sum = 5381;
  for (size_t i = 0; i < sizeof *record - sizeof record->checksum; i++) sum = sum * 33 ^ bytes[i];
  return sum;
}

static void show_size(const uint32_t *fields) {
  if (!fields[0] || !fields[1])
    puts("empty");
  else if (fields[0] == 1920 && fields[1] == 1080)
    fputs("full\n", stderr);
  else if (fields[0] * fields[1] != fields[2])
    printf("%u is not the area\n", fields[2]);
  else
    printf("%u by %u\n", fields[0], fields[1]);
}

static void show_time(const uint32_t *fields) {
  if (fields[0] < 1970 || fields[0] > 2100)
    printf("year %u\n", fields[0]);
  else if (fields[1] - 1 >= 366)
    fputs("no such day\n", stderr);
  else if (fields[2] == 86400)
    puts("leap second");
  else
    printf("day %u of %u\n", fields[1], fields[0]);
}

int main(void) {
  char magic[8];
  if (fread(magic, sizeof magic, 1, stdin) != 1 || memcmp(magic, "\x8aRECORD\n", sizeof magic)) return 1;
  for (Record record; fread(&record, sizeof record, 1, stdin) == 1;) {
    if (record.checksum != checksum_of(&record)) return 2;
    if (record.tag == 0x455a4953)
      show_size(record.fields);
    else if (record.tag == 0x454d4954)
      show_time(record.fields);
    else if (record.tag == 0x21444e45)
      return record.fields[0] == ~record.fields[1] ? puts("sealed") < 0 : 3;
  }
  return 0;
}
