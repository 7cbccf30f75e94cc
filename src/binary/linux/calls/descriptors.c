#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <sys/ioctl.h>

static Descriptor *descriptor_at(const Kernel *kernel, int descriptor) {
  return &g_array_index(kernel->descriptors, Descriptor, descriptor);
}

OpenFile *descriptor_file(const Kernel *kernel, int descriptor) {
  return (guint)descriptor < kernel->descriptors->len ? descriptor_at(kernel, descriptor)->file : NULL;
}

static int descriptor_duplicate(Kernel *kernel, OpenFile *file, int least, bool close_on_exec) {
  if (least < 0) return -EINVAL;
  while (descriptor_file(kernel, least)) least++;
  if (least >= DESCRIPTOR_LIMIT) return -EMFILE;
  g_array_set_size(kernel->descriptors, MAX(kernel->descriptors->len, (guint)least + 1));
  *descriptor_at(kernel, least) = (Descriptor){file, close_on_exec};
  file->references++;
  return least;
}

static void free_file(OpenFile *file) {
  g_bytes_unref(file->listing);
  if (file->interests) g_array_unref(file->interests);
  g_free(file);
}

static void count_ends(const Kernel *kernel, const OpenFile *file, int change) {
  if (file->source) files_node(&kernel->files, file->source)->readers += (unsigned)change;
  if (file->sink) files_node(&kernel->files, file->sink)->writers += (unsigned)change;
}

int descriptor_open(Kernel *kernel, OpenFile file) {
  OpenFile *opened = g_memdup2(&file, sizeof file);
  opened->flags &= ~O_CLOEXEC;
  const int descriptor = descriptor_duplicate(kernel, opened, 0, file.flags & O_CLOEXEC);
  if (descriptor < 0)
    free_file(opened);
  else
    count_ends(kernel, opened, 1);
  return descriptor;
}

void descriptor_close(Kernel *kernel, int descriptor) {
  OpenFile *file = descriptor_file(kernel, descriptor);
  if (!file) return;
  descriptor_at(kernel, descriptor)->file = NULL;
  if (--file->references) return;
  count_ends(kernel, file, -1);
  if (file->source) inode_release(files_node(&kernel->files, file->source));
  free_file(file);
}

void descriptors_copy(Kernel *copy, const Kernel *kernel) {
  copy->descriptors = g_array_copy(kernel->descriptors);
  for (int i = 0; i < (int)kernel->descriptors->len; i++) {
    const OpenFile *file = descriptor_file(kernel, i);
    if (!file) continue;
    int first = 0;
    while (descriptor_file(kernel, first) != file) first++;
    OpenFile *twin = first < i ? descriptor_file(copy, first) : g_memdup2(file, sizeof *file);
    descriptor_at(copy, i)->file = twin;
    if (first == i && file->listing) g_bytes_ref(file->listing);
    if (first == i && file->interests) twin->interests = g_array_copy(file->interests);
  }
}

void descriptors_share(Kernel *kernel) {
  kernel->descriptors = g_array_copy(kernel->descriptors);
  for (int i = 0; i < (int)kernel->descriptors->len; i++)
    if (descriptor_file(kernel, i)) descriptor_file(kernel, i)->references++;
}

int64_t sys_close(Call *call) {
  if (!call_file(call)) return -EBADF;
  descriptor_close(call->kernel, call_int(call, 0));
  return 0;
}

int64_t sys_dup(Call *call) {
  return call_file(call) ? descriptor_duplicate(call->kernel, call_file(call), 0, false) : -EBADF;
}

int64_t sys_dup3(Call *call) {
  const int target = call_int(call, 1);
  if (!call_file(call) || target < 0 || target >= DESCRIPTOR_LIMIT) return -EBADF;
  if (target == call_int(call, 0)) return -EINVAL;
  descriptor_close(call->kernel, target);
  return descriptor_duplicate(call->kernel, call_file(call), target, call_int(call, 2) & O_CLOEXEC);
}

int64_t sys_fcntl(Call *call) {
  enum { ARM_GETLK64 = 12, ARM_SETLK64, ARM_SETLKW64, SETTABLE = O_APPEND | O_NONBLOCK };
  OpenFile *file = call_file(call);
  if (!file) return -EBADF;
  Descriptor *descriptor = descriptor_at(call->kernel, call_int(call, 0));
  const int command = call_int(call, 1), argument = call_int(call, 2);
  switch (command) {
  case F_DUPFD:
  case F_DUPFD_CLOEXEC: return descriptor_duplicate(call->kernel, file, argument, command == F_DUPFD_CLOEXEC);
  case F_GETFD: return descriptor->close_on_exec;
  case F_SETFD: descriptor->close_on_exec = argument & FD_CLOEXEC; return 0;
  case F_GETFL: return file->flags;
  case F_SETFL: file->flags = (file->flags & ~SETTABLE) | (argument & SETTABLE); return 0;
  case F_GETLK:
  case F_OFD_GETLK:
  case ARM_GETLK64: call_store(call, call->arguments[2], 2, F_UNLCK); return 0;
  case F_SETLK:
  case F_SETLKW:
  case F_OFD_SETLK:
  case F_OFD_SETLKW:
  case ARM_SETLK64:
  case ARM_SETLKW64:
  case F_SETOWN: return 0;
  default: return -EINVAL;
  }
}

/* Passes on a request that only fills in `size` bytes. */
static int64_t ask_host(Call *call, const Inode *node, size_t size) {
  uint8_t answer[64];
  if (!node || node->device != DEVICE_HOST) return -ENOTTY;
  if (ioctl(node->host_descriptor, (uint32_t)call->arguments[1], answer)) return -errno;
  call_write(call, call->arguments[2], answer, size);
  return 0;
}

int64_t sys_ioctl(Call *call) {
  enum { KERNEL_TERMIOS_BYTES = 36 };
  OpenFile *file = call_file(call);
  if (!file) return -EBADF;
  const Inode *node = files_node(&call->kernel->files, file->source);
  switch ((uint32_t)call->arguments[1]) {
  case TCGETS: return ask_host(call, node, KERNEL_TERMIOS_BYTES);
  case TIOCGWINSZ: return ask_host(call, node, sizeof(struct winsize));
  case FIOCLEX: descriptor_at(call->kernel, call_int(call, 0))->close_on_exec = true; return 0;
  case FIONCLEX: descriptor_at(call->kernel, call_int(call, 0))->close_on_exec = false; return 0;
  case FIONBIO:
    file->flags =
        (file->flags & ~O_NONBLOCK) | (call_load(call, call->arguments[2], sizeof(int)) ? O_NONBLOCK : 0);
    return 0;
  case FIONREAD:
    if (node && node->device) return ask_host(call, node, sizeof(int));
    call_store(call, call->arguments[2], sizeof(int),
               node ? (uint64_t)MAX(node->status.st_size - (off_t)file->offset, 0) : 0);
    return 0;
  default: return -ENOTTY;
  }
}

int64_t descriptor_open_pair(Call *call, OpenFile first, OpenFile second, uint64_t address) {
  const int pair[] = {descriptor_open(call->kernel, first), descriptor_open(call->kernel, second)};
  if (pair[1] >= 0 && call_write(call, address, pair, sizeof pair)) return 0;
  descriptor_close(call->kernel, pair[0]);
  descriptor_close(call->kernel, pair[1]);
  return -EMFILE;
}

int64_t sys_pipe2(Call *call) {
  const InodeId pipe = files_new_node(&call->kernel->files, S_IFIFO | 0600)->id;
  const int flags = call_int(call, 1) & (O_CLOEXEC | O_NONBLOCK);
  return descriptor_open_pair(call, (OpenFile){.source = pipe, .flags = O_RDONLY | flags},
                              (OpenFile){.sink = pipe, .flags = O_WRONLY | flags}, call->arguments[0]);
}

int64_t sys_memfd_create(Call *call) {
  const InodeId node = files_new_node(&call->kernel->files, S_IFREG | 0777)->id;
  return descriptor_open(call->kernel, (OpenFile){.source = node, .sink = node, .flags = O_RDWR});
}
