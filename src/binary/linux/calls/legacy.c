/* Older calls, in terms of those that replaced them. */
#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <string.h>

#define HERE ((uint64_t)AT_FDCWD)
#define FORWARD(call, handler, ...) forward(call, handler, (const uint64_t[6]){__VA_ARGS__})

static int64_t forward(Call *call, Handler *handler, const uint64_t arguments[6]) {
  memcpy(call->arguments, arguments, sizeof call->arguments);
  return handler(call);
}

int64_t sys_open(Call *call) {
  return FORWARD(call, sys_openat, HERE, call->arguments[0], call->arguments[1], call->arguments[2]);
}

int64_t sys_creat(Call *call) {
  return FORWARD(call, sys_openat, HERE, call->arguments[0], O_CREAT | O_WRONLY | O_TRUNC,
                 call->arguments[1]);
}

int64_t sys_stat(Call *call) {
  return FORWARD(call, sys_newfstatat, HERE, call->arguments[0], call->arguments[1]);
}

int64_t sys_lstat(Call *call) {
  return FORWARD(call, sys_newfstatat, HERE, call->arguments[0], call->arguments[1], AT_SYMLINK_NOFOLLOW);
}

int64_t sys_access(Call *call) {
  return FORWARD(call, sys_faccessat2, HERE, call->arguments[0], call->arguments[1]);
}

int64_t sys_faccessat(Call *call) {
  return FORWARD(call, sys_faccessat2, call->arguments[0], call->arguments[1], call->arguments[2]);
}

int64_t sys_readlink(Call *call) {
  return FORWARD(call, sys_readlinkat, HERE, call->arguments[0], call->arguments[1], call->arguments[2]);
}

int64_t sys_mkdir(Call *call) {
  return FORWARD(call, sys_mkdirat, HERE, call->arguments[0], call->arguments[1]);
}

int64_t sys_rmdir(Call *call) { return FORWARD(call, sys_unlinkat, HERE, call->arguments[0], AT_REMOVEDIR); }

int64_t sys_unlink(Call *call) { return FORWARD(call, sys_unlinkat, HERE, call->arguments[0]); }

int64_t sys_rename(Call *call) {
  return FORWARD(call, sys_renameat2, HERE, call->arguments[0], HERE, call->arguments[1]);
}

int64_t sys_renameat(Call *call) {
  return FORWARD(call, sys_renameat2, call->arguments[0], call->arguments[1], call->arguments[2],
                 call->arguments[3]);
}

int64_t sys_link(Call *call) {
  return FORWARD(call, sys_linkat, HERE, call->arguments[0], HERE, call->arguments[1]);
}

int64_t sys_symlink(Call *call) {
  return FORWARD(call, sys_symlinkat, call->arguments[0], HERE, call->arguments[1]);
}

int64_t sys_chmod(Call *call) {
  return FORWARD(call, sys_fchmodat, HERE, call->arguments[0], call->arguments[1]);
}

int64_t sys_touch(Call *call) { return FORWARD(call, sys_touch_at, HERE, call->arguments[0]); }

int64_t sys_pipe(Call *call) { return FORWARD(call, sys_pipe2, call->arguments[0]); }

int64_t sys_accept(Call *call) {
  return FORWARD(call, sys_accept4, call->arguments[0], call->arguments[1], call->arguments[2]);
}

int64_t sys_send(Call *call) {
  return FORWARD(call, sys_sendto, call->arguments[0], call->arguments[1], call->arguments[2],
                 call->arguments[3]);
}

int64_t sys_recv(Call *call) {
  return FORWARD(call, sys_recvfrom, call->arguments[0], call->arguments[1], call->arguments[2],
                 call->arguments[3]);
}

int64_t sys_dup2(Call *call) {
  if (call_int(call, 0) == call_int(call, 1) && call_file(call)) return call_int(call, 0);
  return FORWARD(call, sys_dup3, call->arguments[0], call->arguments[1]);
}

int64_t sys_fork(Call *call) { return FORWARD(call, sys_clone, SIGCHLD); }
