/* The handlers of system calls. */
#pragma once
#include "binary/linux/kernel_private.h"

/* The file that the first argument names, or NULL. */
static inline OpenFile *call_file(const Call *call) {
  return descriptor_file(call->kernel, call_int(call, 0));
}

/* The node whose status an open file has. */
Inode *file_node(Kernel *kernel, const OpenFile *file);

/* The result of a call that finds no input in the file. MSG_DONTWAIT may be among the flags. */
int64_t file_wait(Call *call, const OpenFile *file, int flags);

/* Opens both, and stores their descriptors at `address`. */
int64_t descriptor_open_pair(Call *call, OpenFile first, OpenFile second, uint64_t address);

/* What the peer sends, for this socket alone; NO_NODE if another has taken it. */
InodeId socket_take_network(Kernel *kernel, OpenFile *file);

/* After a read with this result, drops the rest of a datagram. Returns the result. */
int64_t socket_end_datagram(OpenFile *file, int64_t result, int flags);

/* descriptors.c */
Handler sys_close, sys_dup, sys_dup3, sys_fcntl, sys_ioctl, sys_pipe2, sys_memfd_create;

/* legacy.c */
Handler sys_open, sys_creat, sys_stat, sys_lstat, sys_access, sys_faccessat, sys_readlink, sys_mkdir,
    sys_rmdir, sys_unlink, sys_rename, sys_renameat, sys_link, sys_symlink, sys_chmod, sys_touch, sys_pipe,
    sys_accept, sys_send, sys_recv, sys_dup2, sys_fork;

/* memory.c */
Handler sys_brk, sys_mmap, sys_mmap2, sys_munmap, sys_mprotect, sys_madvise, sys_mremap, sys_mincore;

/* paths.c */
Handler sys_openat, sys_mkdirat, sys_symlinkat, sys_linkat, sys_unlinkat, sys_renameat2, sys_readlinkat,
    sys_chdir, sys_fchdir, sys_getcwd, sys_getdents64;

/* polling.c */
Handler sys_poll, sys_ppoll, sys_select, sys_pselect6, sys_epoll_create, sys_epoll_ctl, sys_epoll_wait;

/* processes.c */
Handler sys_clone, sys_wait4, sys_execve;

/* signals.c */
Handler sys_rt_sigaction, sys_rt_sigprocmask, sys_rt_sigpending, sys_sigaltstack, sys_kill, sys_tgkill,
    sys_pause, sys_rt_sigsuspend, sys_alarm, sys_setitimer;

/* sockets.c */
Handler sys_socket, sys_socketpair, sys_bind, sys_listen, sys_accept4, sys_connect, sys_getsockname,
    sys_getpeername, sys_setsockopt, sys_getsockopt, sys_sendto, sys_recvfrom, sys_sendmsg, sys_recvmsg;

/* status.c */
Handler sys_fstat, sys_newfstatat, sys_statx, sys_faccessat2, sys_fchmodat, sys_fchmod, sys_touch_at,
    sys_touch_descriptor, sys_umask, sys_statfs, sys_fstatfs;

/* system.c */
Handler sys_succeed, sys_absent, sys_forbidden, sys_not_offered, sys_getpid, sys_getppid, sys_getpgrp,
    sys_getuid, sys_getgid, sys_getpriority, sys_getresuid, sys_getresgid, sys_getgroups, sys_exit,
    sys_set_tls, sys_arch_prctl, sys_uname, sys_getrlimit, sys_prlimit64, sys_sysinfo, sys_sched_getaffinity,
    sys_getrandom, sys_clock_gettime, sys_clock_getres, sys_gettimeofday, sys_time, sys_times, sys_getrusage,
    sys_nanosleep, sys_clock_nanosleep, sys_futex;

/* transfer.c */
Handler sys_read, sys_write, sys_readv, sys_writev, sys_lseek, sys_llseek, sys_pread64, sys_pwrite64,
    sys_ftruncate, sys_ftruncate64;
