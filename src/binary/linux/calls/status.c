/* What is known of a file besides its bytes. */
#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

typedef struct {
  uint8_t offset, size;
} Member;

/* struct stat; on ARM, struct stat64. */
static const struct {
  unsigned size;
  Member inode, links, mode, user, group, device, block_size;
  unsigned time_size;
} layouts[] = {
    [PROCESSOR_X86_64] = {144, {8, 8}, {16, 8}, {24, 4}, {28, 4}, {32, 4}, {40, 8}, {56, 8}, 8},
    [PROCESSOR_AARCH64] = {128, {8, 8}, {20, 4}, {16, 4}, {24, 4}, {28, 4}, {32, 8}, {56, 4}, 8},
    [PROCESSOR_ARM] = {104, {96, 8}, {20, 4}, {16, 4}, {24, 4}, {28, 4}, {32, 8}, {56, 4}, 4},
};

static void put(uint8_t *record, Member member, uint64_t value) {
  memcpy(record + member.offset, &value, member.size);
}

static int64_t store_status(Call *call, const struct stat *status, uint64_t address) {
  enum { SIZE = 48, BLOCKS = 64, TIMES = 72 };
  const Processor processor = call->machine->arch->processor;
  uint8_t record[sizeof *status] = {0};
  put(record, (Member){0, 8}, status->st_dev);
  put(record, layouts[processor].inode, status->st_ino);
  put(record, layouts[processor].links, status->st_nlink);
  put(record, layouts[processor].mode, status->st_mode);
  put(record, layouts[processor].user, status->st_uid);
  put(record, layouts[processor].group, status->st_gid);
  put(record, layouts[processor].device, status->st_rdev);
  put(record, layouts[processor].block_size, (uint64_t)status->st_blksize);
  put(record, (Member){SIZE, 8}, (uint64_t)status->st_size);
  put(record, (Member){BLOCKS, 8}, (uint64_t)status->st_blocks);
  const long times[] = {status->st_atim.tv_sec,  status->st_atim.tv_nsec, status->st_mtim.tv_sec,
                        status->st_mtim.tv_nsec, status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
  const unsigned size = layouts[processor].time_size;
  for (unsigned i = 0; i < G_N_ELEMENTS(times); i++)
    put(record, (Member){(uint8_t)(TIMES + i * size), (uint8_t)size}, (uint64_t)times[i]);
  call_write(call, address, record, layouts[processor].size);
  return 0;
}

int64_t sys_fstat(Call *call) {
  if (!call_file(call)) return -EBADF;
  return store_status(call, &file_node(call->kernel, call_file(call))->status, call->arguments[1]);
}

static int find(Call *call, int flags, Inode **node) {
  return call_find(call, call_int(call, 0), call->arguments[1], flags, node);
}

int64_t sys_newfstatat(Call *call) {
  Inode *node;
  const int failure = find(call, call_int(call, 3), &node);
  return failure ? failure : store_status(call, &node->status, call->arguments[2]);
}

static struct statx_timestamp timestamp(struct timespec time) {
  return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

int64_t sys_statx(Call *call) {
  Inode *node;
  const int failure = find(call, call_int(call, 2), &node);
  if (failure) return failure;
  const struct stat *status = &node->status;
  const struct statx record = {.stx_mask = STATX_BASIC_STATS,
                               .stx_blksize = (uint32_t)status->st_blksize,
                               .stx_nlink = (uint32_t)status->st_nlink,
                               .stx_uid = status->st_uid,
                               .stx_gid = status->st_gid,
                               .stx_mode = (uint16_t)status->st_mode,
                               .stx_ino = status->st_ino,
                               .stx_size = (uint64_t)status->st_size,
                               .stx_blocks = (uint64_t)status->st_blocks,
                               .stx_atime = timestamp(status->st_atim),
                               .stx_ctime = timestamp(status->st_ctim),
                               .stx_mtime = timestamp(status->st_mtim),
                               .stx_rdev_major = major(status->st_rdev),
                               .stx_rdev_minor = minor(status->st_rdev),
                               .stx_dev_major = major(status->st_dev),
                               .stx_dev_minor = minor(status->st_dev)};
  call_write(call, call->arguments[4], &record, sizeof record);
  return 0;
}

int64_t sys_faccessat2(Call *call) {
  Inode *node;
  const int failure = find(call, call_int(call, 3), &node);
  return failure ? failure : !call_int(call, 2) || inode_permits(node, call_int(call, 2)) ? 0 : -EACCES;
}

static int64_t change_mode(Inode *node, uint64_t mode) {
  node->status.st_mode = (node->status.st_mode & S_IFMT) | (mode & ALLPERMS);
  return 0;
}

int64_t sys_fchmodat(Call *call) {
  Inode *node;
  const int failure = find(call, 0, &node);
  return failure ? failure : change_mode(node, call->arguments[2]);
}

int64_t sys_fchmod(Call *call) {
  return call_file(call) ? change_mode(file_node(call->kernel, call_file(call)), call->arguments[1]) : -EBADF;
}

/* Owners and times are not kept. */
int64_t sys_touch_at(Call *call) {
  Inode *node;
  return call->arguments[1] ? find(call, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, &node)
                            : sys_touch_descriptor(call);
}

int64_t sys_touch_descriptor(Call *call) { return call_file(call) ? 0 : -EBADF; }

int64_t sys_umask(Call *call) {
  const mode_t before = call->kernel->umask;
  call->kernel->umask = call->arguments[0] & ACCESSPERMS;
  return before;
}

static int64_t store_file_system(Call *call, const Inode *node) {
  struct statfs status;
  if (call->word != 8) return -ENOSYS;
  if (statfs(node->host ? node->host : "/", &status)) return -errno;
  call_write(call, call->arguments[1], &status, sizeof status);
  return 0;
}

int64_t sys_statfs(Call *call) {
  Inode *node;
  const int failure = call_find(call, AT_FDCWD, call->arguments[0], 0, &node);
  return failure ? failure : store_file_system(call, node);
}

int64_t sys_fstatfs(Call *call) {
  return call_file(call) ? store_file_system(call, file_node(call->kernel, call_file(call))) : -EBADF;
}
