/* Reading, writing and seeking. */
#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TRANSFER_LIMIT = 64 << 20, DEVICE_READ_LIMIT = 1 << 20, COMPLAINT_LIMIT = 4096, VECTOR_LIMIT = 1024 };

void content_store(Content content, uint64_t offset, Memory *memory, uint64_t address, uint64_t size) {
  const uint8_t *bytes = (const uint8_t *)g_bytes_get_data(content.bytes, NULL) + offset;
  memory_write(memory, address, bytes, size);
  for (uint64_t i = 0; content.terms && i < size; i++)
    if (content.terms[offset + i].id)
      memory_store(memory, address + i, 1, (Value){bytes[i], content.terms[offset + i]});
}

int file_readiness(Kernel *kernel, const OpenFile *file) {
  const Inode *node = files_node(&kernel->files, file->source);
  if (file->socket.is_listening) return kernel->network ? POLLIN : 0;
  if (!node) return POLLOUT | (file->socket.type == SOCK_DGRAM && kernel->network ? POLLIN : 0);
  if (node->device == DEVICE_HOST) {
    struct pollfd host = {.fd = node->host_descriptor, .events = POLLIN | POLLOUT};
    return poll(&host, 1, 0) > 0 ? host.revents : 0;
  }
  const int writable = file->sink ? POLLOUT : 0;
  const bool is_drained_pipe =
      S_ISFIFO(node->status.st_mode) && file->offset >= (uint64_t)node->status.st_size;
  if (!is_drained_pipe) return POLLIN | writable;
  return node->writers ? writable : POLLHUP;
}

int64_t file_wait(Call *call, const OpenFile *file, int flags) {
  if (!(file->flags & O_NONBLOCK) && !(flags & MSG_DONTWAIT)) return call_block(call);
  call_poll_in_vain(call);
  return -EAGAIN;
}

static int64_t read_device(Call *call, const Inode *node, uint64_t address, size_t size) {
  if (node->device == DEVICE_NULL || node->device == DEVICE_LOG) return 0;
  g_autofree uint8_t *bytes = g_malloc0(size);
  if (node->device == DEVICE_RANDOM) kernel_random(call->kernel, bytes, size);
  const ssize_t count =
      node->device == DEVICE_HOST ? read(node->host_descriptor, bytes, size) : (ssize_t)size;
  if (count < 0) return -errno;
  call_write(call, address, bytes, (size_t)count);
  return count;
}

static int64_t read_content(Call *call, OpenFile *file, Inode *node, uint64_t address, uint64_t size) {
  if (S_ISDIR(node->status.st_mode)) return -EISDIR;
  if (!inode_bytes(node)) return -EIO;
  const uint64_t length = g_bytes_get_size(inode_bytes(node)), left = length - MIN(length, file->offset);
  call->kernel->input_ran_out |= node->is_input && size > left;
  size = MIN(size, left);
  if (!size) return 0;
  if (!memory_allows(call->machine->memory, address, size, MAY_WRITE)) return -EFAULT;
  content_store(node->content, file->offset, call->machine->memory, address, size);
  return (int64_t)size;
}

int64_t transfer_in(Call *call, OpenFile *file, uint64_t address, uint64_t size, int flags) {
  Kernel *kernel = call->kernel;
  if (!file || (file->flags & O_ACCMODE) == O_WRONLY) return -EBADF;
  if (file->socket.type == SOCK_DGRAM && !file->source) file->source = socket_take_network(kernel, file);
  Inode *node = files_node(&kernel->files, file->source);
  if (!node) return file->socket.type == SOCK_DGRAM ? file_wait(call, file, flags) : -ENOTCONN;
  if (!size) return 0;
  const bool blocks_on_host = node->device == DEVICE_HOST && kernel->live;
  if (!blocks_on_host && !(file_readiness(kernel, file) & (POLLIN | POLLHUP)))
    return file_wait(call, file, flags);
  kernel->vain_polls = 0;
  if (node->device) return read_device(call, node, address, MIN(size, DEVICE_READ_LIMIT));
  const int64_t count = read_content(call, file, node, address, size);
  if (count > 0 && !(flags & MSG_PEEK)) file->offset += (uint64_t)count;
  return count;
}

static int64_t write_device(Kernel *kernel, const Inode *node, const char *bytes, size_t size) {
  if (node->device == DEVICE_FULL) return -ENOSPC;
  if (node->device == DEVICE_LOG) {
    GString *log = g_string_append_len(kernel->complaints, bytes, (gssize)size);
    g_string_erase(log, 0, (gssize)(log->len - MIN(log->len, COMPLAINT_LIMIT)));
  }
  if (node->device != DEVICE_HOST) return (int64_t)size;
  const ssize_t count = S_ISSOCK(node->status.st_mode)
                            ? send(node->host_descriptor, bytes, size, MSG_NOSIGNAL)
                            : write(node->host_descriptor, bytes, size);
  return count < 0 ? -errno : count;
}

static int64_t write_content(OpenFile *file, Inode *node, const char *bytes, size_t size) {
  const bool is_pipe = S_ISFIFO(node->status.st_mode);
  if (is_pipe && !node->readers) return -EPIPE;
  const uint64_t offset = is_pipe || file->flags & O_APPEND ? (uint64_t)node->status.st_size : file->offset;
  if (!inode_write(node, offset, bytes, size)) return -ENOSPC;
  if (!is_pipe) file->offset = offset + size;
  return (int64_t)size;
}

int64_t transfer_out(Call *call, OpenFile *file, uint64_t address, uint64_t size, int flags) {
  if (!file || (file->flags & O_ACCMODE) == O_RDONLY) return -EBADF;
  size = MIN(size, TRANSFER_LIMIT);
  if (size && !memory_allows(call->machine->memory, address, size, MAY_READ)) return -EFAULT;
  Inode *node = files_node(&call->kernel->files, file->sink);
  /* The modelled peer takes whatever it is sent. */
  if (!node) return file->source || file->socket.type == SOCK_DGRAM ? (int64_t)size : -ENOTCONN;
  g_autofree char *bytes = g_malloc(size);
  call_read(call, address, bytes, size);
  const int64_t count =
      node->device ? write_device(call->kernel, node, bytes, size) : write_content(file, node, bytes, size);
  if (count == -EPIPE && !(flags & MSG_NOSIGNAL)) signal_raise(call->kernel, SIGPIPE);
  return count;
}

int64_t transfer_vector(Call *call, Transfer *transfer, OpenFile *file, uint64_t vector, uint64_t count,
                        int flags) {
  if (!file || count > VECTOR_LIMIT) return file ? -EINVAL : -EBADF;
  int64_t total = 0;
  for (uint64_t i = 0; i < count; i++, vector += 2 * (uint64_t)call->word) {
    const uint64_t address = call_load(call, vector, call->word),
                   size = call_load(call, vector + call->word, call->word);
    if (total && transfer == transfer_in && !(file_readiness(call->kernel, file) & POLLIN)) break;
    const int64_t moved = transfer(call, file, address, size, flags);
    if (moved < 0) return total ? total : moved;
    total += moved;
    if ((uint64_t)moved < size) break;
  }
  return total;
}

int64_t sys_read(Call *call) {
  OpenFile *file = call_file(call);
  return socket_end_datagram(file, transfer_in(call, file, call->arguments[1], call->arguments[2], 0), 0);
}

int64_t sys_write(Call *call) {
  return transfer_out(call, call_file(call), call->arguments[1], call->arguments[2], 0);
}

int64_t sys_readv(Call *call) {
  OpenFile *file = call_file(call);
  return socket_end_datagram(
      file, transfer_vector(call, transfer_in, file, call->arguments[1], call->arguments[2], 0), 0);
}

int64_t sys_writev(Call *call) {
  return transfer_vector(call, transfer_out, call_file(call), call->arguments[1], call->arguments[2], 0);
}

static int64_t seek(const Call *call, int64_t offset, int whence) {
  OpenFile *file = call_file(call);
  if (!file) return -EBADF;
  const Inode *node = files_node(&call->kernel->files, file->source);
  if (node && node->device == DEVICE_HOST) {
    const off_t reached = lseek(node->host_descriptor, offset, whence);
    return reached < 0 ? -errno : reached;
  }
  if (!node || S_ISFIFO(node->status.st_mode) || S_ISSOCK(node->status.st_mode)) return -ESPIPE;
  if (whence < SEEK_SET || whence > SEEK_HOLE) return -EINVAL;
  if (whence >= SEEK_DATA && offset >= node->status.st_size) return -ENXIO;
  const int64_t base = whence == SEEK_CUR   ? (int64_t)file->offset
                       : whence == SEEK_END ? node->status.st_size
                                            : 0;
  if (whence == SEEK_HOLE) offset = node->status.st_size;
  if (__builtin_add_overflow(base, offset, &offset) || offset < 0) return -EINVAL;
  if (!offset) g_clear_pointer(&file->listing, g_bytes_unref);
  file->offset = (uint64_t)offset;
  return offset;
}

int64_t sys_lseek(Call *call) { return seek(call, call_long(call, 1), call_int(call, 2)); }

int64_t sys_llseek(Call *call) {
  const int64_t reached =
      seek(call, (int64_t)(call->arguments[1] << 32 | call->arguments[2]), call_int(call, 4));
  if (reached >= 0) call_store(call, call->arguments[3], 8, (uint64_t)reached);
  return MIN(reached, 0);
}

static int64_t transfer_at(Call *call, Transfer *transfer) {
  const int64_t before = seek(call, 0, SEEK_CUR);
  const int64_t reached = before < 0 ? before : seek(call, call_offset(call, 3), SEEK_SET);
  if (reached < 0) return reached;
  const int64_t moved = transfer(call, call_file(call), call->arguments[1], call->arguments[2], 0);
  seek(call, before, SEEK_SET);
  return moved;
}

int64_t sys_pread64(Call *call) { return transfer_at(call, transfer_in); }
int64_t sys_pwrite64(Call *call) { return transfer_at(call, transfer_out); }

static int64_t truncate_file(const Call *call, int64_t size) {
  const OpenFile *file = call_file(call);
  if (!file) return -EBADF;
  Inode *node = files_node(&call->kernel->files, file->sink);
  if (!node || node->device || !S_ISREG(node->status.st_mode) || (file->flags & O_ACCMODE) == O_RDONLY ||
      size < 0)
    return -EINVAL;
  return inode_resize(node, (uint64_t)size) ? 0 : -EFBIG;
}

int64_t sys_ftruncate(Call *call) { return truncate_file(call, call_long(call, 1)); }
int64_t sys_ftruncate64(Call *call) { return truncate_file(call, call_offset(call, 1)); }
