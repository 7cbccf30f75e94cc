#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

enum { LOWEST_ADDRESS = 0x10000, PROTECTIONS = PROT_READ | PROT_WRITE | PROT_EXEC };

/* As under Linux's usual heuristic, one request for more than any machine has is refused. */
#define COMMIT_LIMIT (UINT64_C(1) << 36)

static bool is_free(const Machine *machine, uint64_t start, uint64_t end) {
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  for (size_t i = 0; i < count; i++)
    if (mappings[i].start < end && start < mappings[i].end) return false;
  return true;
}

static bool fits(const Call *call, uint64_t address, uint64_t size) {
  const uint64_t ceiling = space_ceiling(call->machine);
  return size <= ceiling && address <= ceiling - size;
}

/* The lowest free range of this size for a mapping, or 0. */
static uint64_t space_find_room(const AddressSpace *space, const Machine *machine, uint64_t size) {
  enum { STACK_GUARD = 1 << 20 };
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  uint64_t address = space->break_limit;
  for (size_t i = 0; i < count; i++) {
    const bool is_stack = mappings[i].end == space->stack_end;
    if (address + size + (is_stack ? STACK_GUARD : 0) <= mappings[i].start) break;
    address = MAX(address, mappings[i].end + (is_stack ? KERNEL_ROOM_AFTER_STACK : 0));
  }
  return address + size <= space_ceiling(machine) ? address : 0;
}

char *space_describe(const Machine *machine) {
  GString *text = g_string_new(NULL);
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  for (const Mapping *mapping = mappings; mapping < mappings + count; mapping++)
    g_string_append_printf(
        text, "%08" PRIx64 "-%08" PRIx64 " %c%c%cp %08" PRIx64 " 00:00 0 %s\n", mapping->start, mapping->end,
        mapping->permissions & MAY_READ ? 'r' : '-', mapping->permissions & MAY_WRITE ? 'w' : '-',
        mapping->permissions & MAY_EXECUTE ? 'x' : '-', mapping->offset, mapping->name ? mapping->name : "");
  return g_string_free(text, false);
}

static unsigned permissions_of(uint64_t protection) {
  return (unsigned)(protection & PROTECTIONS) | (protection & PROTECTIONS ? MAY_READ : 0);
}

int64_t sys_brk(Call *call) {
  AddressSpace *space = &call->kernel->space;
  const uint64_t wanted = call->arguments[0], before = page_end(space->break_end), after = page_end(wanted);
  if (wanted < space->break_start || wanted > space->break_limit) return (int64_t)space->break_end;
  if (after < before) memory_unmap(call->machine->memory, after, before);
  if (after > before)
    memory_map(call->machine->memory, &(Mapping){.start = before,
                                                 .end = after,
                                                 .permissions = MAY_READ | MAY_WRITE,
                                                 .name = g_intern_static_string("[heap]")});
  space->break_end = wanted;
  return (int64_t)wanted;
}

static int64_t choose_address(const Call *call, uint64_t hint, uint64_t size, int flags) {
  const bool usable = hint >= LOWEST_ADDRESS && hint % PAGE_BYTES == 0 && fits(call, hint, size);
  if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) && !usable) return hint % PAGE_BYTES ? -EINVAL : -ENOMEM;
  if (usable && (flags & MAP_FIXED || is_free(call->machine, hint, hint + size))) return (int64_t)hint;
  if (flags & MAP_FIXED_NOREPLACE) return -EEXIST;
  const uint64_t room = space_find_room(&call->kernel->space, call->machine, size);
  return room ? (int64_t)room : -ENOMEM;
}

static int64_t map_file(Call *call, Mapping *mapping) {
  const OpenFile *file = descriptor_file(call->kernel, call_int(call, 4));
  if (!file || !file->source) return file ? -ENODEV : -EBADF;
  Inode *node = files_node(&call->kernel->files, file->source);
  if (node->device != DEVICE_ZERO) {
    if (node->device || !S_ISREG(node->status.st_mode)) return -ENODEV;
    if ((file->flags & O_ACCMODE) == O_WRONLY || !inode_bytes(node)) return -EACCES;
    /* Stores would have to reach the file. */
    if (call_int(call, 3) & MAP_SHARED && mapping->permissions & MAY_WRITE) return call_unsupported(call);
    g_autofree char *path = files_path(&call->kernel->files, node);
    mapping->name = g_intern_string(path);
    mapping->file = inode_bytes(node);
  }
  memory_map(call->machine->memory, mapping);
  if (node->content.terms && mapping->offset < (uint64_t)node->status.st_size)
    content_store(node->content, mapping->offset, call->machine->memory, mapping->start,
                  MIN(mapping->end - mapping->start, (uint64_t)node->status.st_size - mapping->offset));
  return (int64_t)mapping->start;
}

int64_t sys_mmap(Call *call) {
  const uint64_t size = page_end(call->arguments[1]), protection = call->arguments[2],
                 offset = call->arguments[5];
  const int flags = call_int(call, 3);
  if (!call->arguments[1] || offset % PAGE_BYTES) return -EINVAL;
  const bool commits = protection & PROT_WRITE && !(flags & MAP_NORESERVE);
  if (!size || !fits(call, 0, size) || (commits && size > COMMIT_LIMIT)) return -ENOMEM;
  const int64_t address = choose_address(call, call->arguments[0], size, flags);
  if (address < 0) return address;
  Mapping mapping = {
      .start = (uint64_t)address, .end = (uint64_t)address + size, .permissions = permissions_of(protection)};
  if (!(flags & MAP_ANONYMOUS)) {
    mapping.offset = offset;
    return map_file(call, &mapping);
  }
  memory_map(call->machine->memory, &mapping);
  return address;
}

int64_t sys_mmap2(Call *call) {
  call->arguments[5] *= PAGE_BYTES;
  return sys_mmap(call);
}

/* The end of the pages that the first two arguments name, or 0 if they are no range. */
static uint64_t range_end(const Call *call) {
  const uint64_t start = call->arguments[0], size = call->arguments[1];
  return start % PAGE_BYTES == 0 && fits(call, start, size) ? page_end(start + size) : 0;
}

int64_t sys_munmap(Call *call) {
  if (!range_end(call) || !call->arguments[1]) return -EINVAL;
  memory_unmap(call->machine->memory, call->arguments[0], range_end(call));
  return 0;
}

int64_t sys_mprotect(Call *call) {
  if (!range_end(call)) return -EINVAL;
  if (!call->arguments[1]) return 0;
  return memory_protect(call->machine->memory, call->arguments[0], range_end(call),
                        permissions_of(call->arguments[2]))
             ? 0
             : -ENOMEM;
}

int64_t sys_madvise(Call *call) {
  Memory *memory = call->machine->memory;
  if (!range_end(call)) return -EINVAL;
  if (call_int(call, 2) != MADV_DONTNEED) return 0;
  for (uint64_t address = call->arguments[0]; address < range_end(call);) {
    const Mapping *mapping = memory_mapping(memory, address);
    if (!mapping) return -ENOMEM;
    g_autoptr(GBytes) kept = mapping->file ? g_bytes_ref(mapping->file) : NULL;
    Mapping fresh = *mapping;
    if (kept) fresh.offset += address - fresh.start;
    fresh.start = address;
    fresh.end = address = MIN(fresh.end, range_end(call));
    memory_map(memory, &fresh);
  }
  return 0;
}

/* C libraries copy when a mapping cannot grow, so this only shrinks. */
int64_t sys_mremap(Call *call) {
  const uint64_t start = call->arguments[0], size = page_end(call->arguments[2]);
  if (!range_end(call) || !size) return -EINVAL;
  if (size > range_end(call) - start || call_int(call, 3) & MREMAP_FIXED) return -ENOMEM;
  if (start + size < range_end(call)) memory_unmap(call->machine->memory, start + size, range_end(call));
  return (int64_t)start;
}

int64_t sys_mincore(Call *call) {
  if (!range_end(call)) return -EINVAL;
  if (!memory_allows(call->machine->memory, call->arguments[0], call->arguments[1], 0)) return -ENOMEM;
  for (uint64_t page = 0; page < page_end(call->arguments[1]) / PAGE_BYTES && !call->faulted; page++)
    call_store(call, call->arguments[2] + page, 1, 1);
  return 0;
}
