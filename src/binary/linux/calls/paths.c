/* Opening, making, moving and removing files. */
#include "binary/linux/calls/calls_private.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The open file that a path such as /dev/stdin stands for, or NULL. */
static const OpenFile *named_file(const Kernel *kernel, const char *path) {
  static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  for (int i = 0; i < (int)G_N_ELEMENTS(streams); i++)
    if (!strcmp(path, streams[i])) return descriptor_file(kernel, i);
  guint64 number;
  const bool is_numbered =
      (g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/")) &&
      g_ascii_string_to_unsigned(strrchr(path, '/') + 1, 10, 0, DESCRIPTOR_LIMIT, &number, NULL);
  return is_numbered ? descriptor_file(kernel, (int)number) : NULL;
}

/* Where a path that is relative to a descriptor leads, under the AT_ flags. It may not exist. */
static int call_locate(Call *call, int folder, uint64_t path, int flags, Location *location) {
  Files *files = &call->kernel->files;
  g_autofree char *text = call_string(call, path);
  if (!text || strlen(text) >= PATH_MAX) return text ? -ENAMETOOLONG : -EFAULT;
  const OpenFile *named = flags & AT_SYMLINK_NOFOLLOW ? NULL : named_file(call->kernel, text);
  *location = (Location){.node = named ? file_node(call->kernel, named) : NULL};
  if (named) return 0;
  InodeId from = files->current;
  if (folder != AT_FDCWD && *text != '/') {
    const OpenFile *file = descriptor_file(call->kernel, folder);
    if (!file) return -EBADF;
    from = file_node(call->kernel, file)->id;
  }
  if (*text || !(flags & AT_EMPTY_PATH))
    return files_locate(files, from, text, !(flags & AT_SYMLINK_NOFOLLOW), location);
  location->node = files_node(files, from);
  return 0;
}

int call_find(Call *call, int folder, uint64_t path, int flags, Inode **node) {
  Location location;
  const int failure = call_locate(call, folder, path, flags, &location);
  *node = failure ? NULL : location.node;
  return failure ? failure : *node ? 0 : -ENOENT;
}

Inode *file_node(Kernel *kernel, const OpenFile *file) {
  const InodeId id = file->source ? file->source : file->sink;
  return id ? files_node(&kernel->files, id) : files_new_node(&kernel->files, S_IFSOCK | 0777);
}

/* Where the first two of these arguments say that something new is to be. */
static int locate_vacancy(Call *call, unsigned position, Location *location) {
  const int failure = call_locate(call, call_int(call, position), call->arguments[position + 1],
                                  AT_SYMLINK_NOFOLLOW, location);
  if (failure) return failure;
  return location->node ? -EEXIST : inode_permits(location->folder, W_OK) ? 0 : -EACCES;
}

static Inode *create(const Call *call, const Location *location, mode_t type, uint64_t permissions) {
  Kernel *kernel = call->kernel;
  Inode *node = files_new_node(&kernel->files, type | (mode_t)(permissions & ALLPERMS & ~kernel->umask));
  const int64_t now = kernel_clock(kernel, call->machine);
  node->status.st_atim = node->status.st_mtim = node->status.st_ctim =
      (struct timespec){now / NANOSECONDS, now % NANOSECONDS};
  node->status.st_dev = location->folder->status.st_dev;
  node->status.st_ino += UINT32_MAX - (1U << 24);
  files_enter(location->folder, location->name, node);
  return node;
}

/* Four flags have other values on ARM and AArch64, and two of them matter. */
static int host_open_flags(const Arch *arch, int flags) {
  enum { ARM_DIRECTORY = 0x4000, ARM_NOFOLLOW = 0x8000, ARM_OWN_FLAGS = 0x3c000 };
  if (arch->processor == PROCESSOR_X86_64) return flags;
  return (flags & ~ARM_OWN_FLAGS) | (flags & ARM_DIRECTORY ? O_DIRECTORY : 0) |
         (flags & ARM_NOFOLLOW ? O_NOFOLLOW : 0);
}

static int check_opening(const Inode *node, int flags) {
  static const int accesses[] = {
      [O_RDONLY] = R_OK, [O_WRONLY] = W_OK, [O_RDWR] = R_OK | W_OK, [O_ACCMODE] = R_OK | W_OK};
  const mode_t mode = node->status.st_mode;
  if (flags & O_CREAT && flags & O_EXCL) return -EEXIST;
  if (flags & O_DIRECTORY && !S_ISDIR(mode)) return -ENOTDIR;
  if (flags & O_PATH) return 0;
  if (S_ISLNK(mode)) return -ELOOP;
  if (S_ISDIR(mode) && (flags & O_ACCMODE) != O_RDONLY) return -EISDIR;
  /* The host's devices and pipes are out of reach, since even reading changes them. */
  if (node->host && !S_ISREG(mode) && !S_ISDIR(mode)) return -ENXIO;
  return inode_permits(node, accesses[flags & O_ACCMODE]) ? 0 : -EACCES;
}

static void refresh_maps(Call *call) {
  g_autofree char *path = call_string(call, call->arguments[1]);
  if (g_strcmp0(path, "/proc/self/maps") != 0) return;
  g_autofree char *maps = space_describe(call->machine);
  inode_set_text(files_create(&call->kernel->files, path, S_IFREG | 0444), maps);
}

int64_t sys_openat(Call *call) {
  const int flags = host_open_flags(call->machine->arch, call_int(call, 2));
  if ((flags & O_TMPFILE) == O_TMPFILE) return -EOPNOTSUPP;
  refresh_maps(call);
  Location location;
  int failure = call_locate(call, call_int(call, 0), call->arguments[1],
                            flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0, &location);
  if (failure) return failure;
  Inode *node = location.node;
  if (!node && !(flags & O_CREAT)) return -ENOENT;
  failure = node ? check_opening(node, flags) : inode_permits(location.folder, W_OK) ? 0 : -EACCES;
  if (failure) return failure;
  if (!node) node = create(call, &location, S_IFREG, call->arguments[3]);
  if (flags & O_TRUNC && S_ISREG(node->status.st_mode) && !node->device) inode_resize(node, 0);
  const int kept = flags & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_CLOEXEC);
  const bool is_pipe = S_ISFIFO(node->status.st_mode), only_writes = (flags & O_ACCMODE) == O_WRONLY;
  return descriptor_open(call->kernel,
                         (OpenFile){.source = is_pipe && only_writes ? NO_NODE : node->id,
                                    .sink = (flags & O_ACCMODE) == O_RDONLY ? NO_NODE : node->id,
                                    .flags = kept});
}

int64_t sys_mkdirat(Call *call) {
  Location location;
  const int failure = locate_vacancy(call, 0, &location);
  if (!failure) create(call, &location, S_IFDIR, call->arguments[2]);
  return failure;
}

int64_t sys_symlinkat(Call *call) {
  g_autofree char *target = call_string(call, call->arguments[0]);
  Location location;
  const int failure = locate_vacancy(call, 1, &location);
  if (failure) return failure;
  Inode *link = create(call, &location, S_IFLNK, 0);
  link->status.st_mode |= ACCESSPERMS;
  inode_set_text(link, target);
  return 0;
}

int64_t sys_linkat(Call *call) {
  Inode *node;
  Location location;
  int failure = call_find(call, call_int(call, 0), call->arguments[1],
                          call_int(call, 4) & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW, &node);
  if (!failure) failure = S_ISDIR(node->status.st_mode) ? -EPERM : locate_vacancy(call, 2, &location);
  if (failure) return failure;
  node->status.st_nlink++;
  files_enter(location.folder, location.name, node);
  return 0;
}

static bool is_dots(const char *name) { return !strcmp(name, ".") || !strcmp(name, ".."); }

static void count_entry(void *count, const char *name, G_GNUC_UNUSED uint64_t inode,
                        G_GNUC_UNUSED unsigned type) {
  *(size_t *)count += !is_dots(name);
}

static int check_removal(const Files *files, const Location *location, bool as_folder) {
  if (!location->node) return -ENOENT;
  if (S_ISDIR(location->node->status.st_mode) != as_folder) return as_folder ? -ENOTDIR : -EISDIR;
  if (is_dots(location->name)) return -EINVAL;
  if (!inode_permits(location->folder, W_OK)) return -EACCES;
  size_t count = 0;
  if (as_folder) files_list(files, location->node, count_entry, &count);
  return count ? -ENOTEMPTY : 0;
}

int64_t sys_unlinkat(Call *call) {
  Location location;
  int failure = call_locate(call, call_int(call, 0), call->arguments[1], AT_SYMLINK_NOFOLLOW, &location);
  if (!failure) failure = check_removal(&call->kernel->files, &location, call_int(call, 2) & AT_REMOVEDIR);
  if (failure) return failure;
  location.node->status.st_nlink--;
  files_enter(location.folder, location.name, NULL);
  return 0;
}

static bool lies_within(const Files *files, const Inode *node, const Inode *folder) {
  while (node != folder && node->id != ROOT_NODE) node = files_node(files, node->parent);
  return node == folder;
}

int64_t sys_renameat2(Call *call) {
  const Files *files = &call->kernel->files;
  Location from, to;
  int failure = call_locate(call, call_int(call, 0), call->arguments[1], AT_SYMLINK_NOFOLLOW, &from);
  if (!failure) failure = call_locate(call, call_int(call, 2), call->arguments[3], AT_SYMLINK_NOFOLLOW, &to);
  if (failure || !from.node) return failure ? failure : -ENOENT;
  if (call_int(call, 4) & ~RENAME_NOREPLACE || is_dots(from.name) || lies_within(files, to.folder, from.node))
    return -EINVAL;
  if (to.node && call_int(call, 4) & RENAME_NOREPLACE) return -EEXIST;
  if (to.node == from.node) return 0;
  if (!inode_permits(from.folder, W_OK) || !inode_permits(to.folder, W_OK)) return -EACCES;
  if (to.node) failure = check_removal(files, &to, S_ISDIR(from.node->status.st_mode));
  if (failure) return failure;
  files_enter(from.folder, from.name, NULL);
  files_enter(to.folder, to.name, from.node);
  return 0;
}

int64_t sys_readlinkat(Call *call) {
  Inode *node;
  const int failure = call_find(call, call_int(call, 0), call->arguments[1], AT_SYMLINK_NOFOLLOW, &node);
  if (failure) return failure;
  if (!S_ISLNK(node->status.st_mode) || !inode_bytes(node) || call_int(call, 3) <= 0) return -EINVAL;
  const size_t size = MIN(g_bytes_get_size(inode_bytes(node)), (size_t)call_int(call, 3));
  call_write(call, call->arguments[2], g_bytes_get_data(inode_bytes(node), NULL), size);
  return (int64_t)size;
}

static int64_t enter_folder(Kernel *kernel, const Inode *node) {
  if (!S_ISDIR(node->status.st_mode)) return -ENOTDIR;
  kernel->files.current = node->id;
  return 0;
}

int64_t sys_chdir(Call *call) {
  Inode *node;
  const int failure = call_find(call, AT_FDCWD, call->arguments[0], 0, &node);
  return failure ? failure : enter_folder(call->kernel, node);
}

int64_t sys_fchdir(Call *call) {
  return call_file(call) ? enter_folder(call->kernel, file_node(call->kernel, call_file(call))) : -EBADF;
}

int64_t sys_getcwd(Call *call) {
  const Files *files = &call->kernel->files;
  g_autofree char *path = files_path(files, files_node(files, files->current));
  const size_t size = strlen(path) + 1;
  if (size > call->arguments[1]) return -ERANGE;
  call_write(call, call->arguments[0], path, size);
  return (int64_t)size;
}

static void append_entry(void *context, const char *name, uint64_t inode, unsigned type) {
  GByteArray *listing = context;
  const size_t size = (offsetof(struct dirent64, d_name) + strlen(name) + 8) & ~(size_t)7;
  struct dirent64 entry = {.d_ino = inode,
                           .d_off = (off_t)(listing->len + size),
                           .d_reclen = (uint16_t)size,
                           .d_type = (uint8_t)type};
  g_strlcpy(entry.d_name, name, sizeof entry.d_name);
  g_byte_array_append(listing, (const uint8_t *)&entry, (guint)size);
}

int64_t sys_getdents64(Call *call) {
  OpenFile *file = call_file(call);
  if (!file) return -EBADF;
  const Inode *folder = file_node(call->kernel, file);
  if (!S_ISDIR(folder->status.st_mode)) return -ENOTDIR;
  if (!file->listing) {
    GByteArray *listing = g_byte_array_new();
    files_list(&call->kernel->files, folder, append_entry, listing);
    file->listing = g_byte_array_free_to_bytes(listing);
  }
  gsize length;
  const uint8_t *entries = g_bytes_get_data(file->listing, &length);
  uint64_t written = 0;
  for (uint64_t at = 0, size; at < length; at += size) {
    size = ((const struct dirent64 *)(entries + at))->d_reclen;
    if (at < file->offset) continue;
    if (written + size > call->arguments[2]) return written ? (int64_t)written : -EINVAL;
    call_write(call, call->arguments[1] + written, entries + at, size);
    written += size;
    file->offset = at + size;
  }
  return (int64_t)written;
}
