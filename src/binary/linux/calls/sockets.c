/* The modelled network has one peer, on the loopback address, which sends its bytes and then hangs up. */
#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/un.h>

enum { PEER_PORT = 40000, SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

InodeId socket_take_network(Kernel *kernel, OpenFile *file) {
  const InodeId network = kernel->network;
  const Socket *socket = &file->socket;
  if (network)
    kernel->network_use =
        (NetworkUse){true, socket->is_client,  socket->type == SOCK_DGRAM, socket->family == AF_INET6,
                     true, ntohs(socket->port)};
  kernel->network = NO_NODE;
  file->offset = 0;
  return network;
}

int64_t socket_end_datagram(OpenFile *file, int64_t result, int flags) {
  if (result >= 0 && file->socket.type == SOCK_DGRAM && !file->sink && !(flags & MSG_PEEK))
    file->source = NO_NODE;
  return result;
}

static int check_socket(const Call *call) {
  const OpenFile *file = call_file(call);
  return !file ? -EBADF : file->socket.type ? 0 : -ENOTSOCK;
}

static OpenFile new_socket(const Call *call) {
  const int type = call_int(call, 1);
  return (OpenFile){.flags = O_RDWR | (type & SOCKET_FLAGS),
                    .socket = {.family = call_int(call, 0), .type = type & ~SOCKET_FLAGS}};
}

int64_t sys_socket(Call *call) {
  const OpenFile file = new_socket(call);
  if (file.socket.family != AF_UNIX && file.socket.family != AF_INET && file.socket.family != AF_INET6)
    return -EAFNOSUPPORT;
  if (file.socket.type != SOCK_STREAM && file.socket.type != SOCK_DGRAM) return -EPERM;
  return descriptor_open(call->kernel, file);
}

int64_t sys_socketpair(Call *call) {
  OpenFile first = new_socket(call), second = first;
  first.source = second.sink = files_new_node(&call->kernel->files, S_IFIFO | 0600)->id;
  second.source = first.sink = files_new_node(&call->kernel->files, S_IFIFO | 0600)->id;
  return descriptor_open_pair(call, first, second, call->arguments[3]);
}

static uint16_t port_at(Call *call, uint64_t address) {
  return (uint16_t)call_load(call, address + offsetof(struct sockaddr_in, sin_port), sizeof(uint16_t));
}

static void become_client(Call *call, uint64_t address) {
  Socket *socket = &call_file(call)->socket;
  socket->is_client = true;
  socket->port = port_at(call, address);
}

int64_t sys_bind(Call *call) {
  if (check_socket(call)) return check_socket(call);
  call_file(call)->socket.port = port_at(call, call->arguments[1]);
  call->kernel->network_use.is_awaited = true;
  return 0;
}

int64_t sys_listen(Call *call) {
  if (check_socket(call)) return check_socket(call);
  call_file(call)->socket.is_listening = true;
  return 0;
}

static void store_address(Call *call, int family, uint16_t port, uint64_t address, uint64_t size_at) {
  const struct sockaddr_in four = {
      .sin_family = (sa_family_t)family, .sin_port = port, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  const struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = in6addr_loopback};
  if (!address) return;
  const size_t size = family == AF_INET6 ? sizeof six : family == AF_INET ? sizeof four : sizeof(sa_family_t);
  const size_t room = call_load(call, size_at, sizeof(socklen_t));
  call_write(call, address, family == AF_INET6 ? (const void *)&six : &four, MIN(size, room));
  call_store(call, size_at, sizeof(socklen_t), size);
}

static void store_peer(Call *call, uint64_t address, uint64_t size_at) {
  const Socket *socket = &call_file(call)->socket;
  store_address(call, socket->family, socket->is_client ? socket->port : htons(PEER_PORT), address, size_at);
}

int64_t sys_accept4(Call *call) {
  if (check_socket(call)) return check_socket(call);
  const OpenFile *listener = call_file(call);
  if (!listener->socket.is_listening) return -EINVAL;
  if (!call->kernel->network) return file_wait(call, listener, 0);
  OpenFile connection = {.flags = O_RDWR | (call_int(call, 3) & SOCKET_FLAGS), .socket = listener->socket};
  connection.socket.is_listening = false;
  connection.source = socket_take_network(call->kernel, &connection);
  store_peer(call, call->arguments[1], call->arguments[2]);
  return descriptor_open(call->kernel, connection);
}

static int64_t connect_locally(Call *call, OpenFile *file) {
  char address[sizeof(struct sockaddr_un) + 1] = {0};
  call_read(call, call->arguments[1], address, MIN((uint32_t)call->arguments[2], sizeof address - 1));
  const char *path = address + offsetof(struct sockaddr_un, sun_path);
  const bool is_abstract = !*path;
  if (!call->kernel->display || call->kernel->uses_display ||
      !g_str_has_prefix(path + is_abstract, "/tmp/.X11-unix/X"))
    return -ENOENT;
  file->source = file->sink = call->kernel->display;
  call->kernel->uses_display = true;
  return 0;
}

int64_t sys_connect(Call *call) {
  if (check_socket(call)) return check_socket(call);
  OpenFile *file = call_file(call);
  if (file->socket.family == AF_UNIX) return connect_locally(call, file);
  become_client(call, call->arguments[1]);
  if (file->socket.type == SOCK_DGRAM) return 0;
  if (file->source) return -EISCONN;
  file->source = socket_take_network(call->kernel, file);
  return file->source ? 0 : -ECONNREFUSED;
}

int64_t sys_getsockname(Call *call) {
  if (check_socket(call)) return check_socket(call);
  const Socket *socket = &call_file(call)->socket;
  store_address(call, socket->family,
                socket->port && !socket->is_client ? socket->port : htons(PEER_PORT + 1), call->arguments[1],
                call->arguments[2]);
  return 0;
}

int64_t sys_getpeername(Call *call) {
  if (check_socket(call)) return check_socket(call);
  if (!call_file(call)->source) return -ENOTCONN;
  store_peer(call, call->arguments[1], call->arguments[2]);
  return 0;
}

int64_t sys_setsockopt(Call *call) { return check_socket(call); }

int64_t sys_getsockopt(Call *call) {
  enum { BUFFER_BYTES = 1 << 18 };
  if (check_socket(call)) return check_socket(call);
  const int option = call_int(call, 1) == SOL_SOCKET ? call_int(call, 2) : 0;
  const int value = option == SO_TYPE                            ? call_file(call)->socket.type
                    : option == SO_SNDBUF || option == SO_RCVBUF ? BUFFER_BYTES
                                                                 : 0;
  call_store(call, call->arguments[3], sizeof value, (uint64_t)value);
  call_store(call, call->arguments[4], sizeof(socklen_t), sizeof value);
  return 0;
}

int64_t sys_sendto(Call *call) {
  if (check_socket(call)) return check_socket(call);
  if (call->arguments[4] && !call_file(call)->socket.port) become_client(call, call->arguments[4]);
  return transfer_out(call, call_file(call), call->arguments[1], call->arguments[2], call_int(call, 3));
}

int64_t sys_recvfrom(Call *call) {
  if (check_socket(call)) return check_socket(call);
  const int64_t count =
      transfer_in(call, call_file(call), call->arguments[1], call->arguments[2], call_int(call, 3));
  if (count >= 0) store_peer(call, call->arguments[4], call->arguments[5]);
  return socket_end_datagram(call_file(call), count, call_int(call, 3));
}

/* The members of a msghdr, each in a word of its own. */
typedef enum { NAME, NAME_SIZE, VECTOR, VECTOR_COUNT, CONTROL, CONTROL_SIZE, FLAGS } MessageMember;

static uint64_t member_at(const Call *call, MessageMember member) {
  return call->arguments[1] + (uint64_t)member * call->word;
}

static int64_t transfer_message(Call *call, Transfer *transfer) {
  if (check_socket(call)) return check_socket(call);
  return transfer_vector(call, transfer, call_file(call),
                         call_load(call, member_at(call, VECTOR), call->word),
                         call_load(call, member_at(call, VECTOR_COUNT), call->word), call_int(call, 2));
}

int64_t sys_sendmsg(Call *call) { return transfer_message(call, transfer_out); }

int64_t sys_recvmsg(Call *call) {
  const int64_t count = transfer_message(call, transfer_in);
  if (count < 0) return count;
  store_peer(call, call_load(call, member_at(call, NAME), call->word), member_at(call, NAME_SIZE));
  call_store(call, member_at(call, CONTROL_SIZE), call->word, 0);
  call_store(call, member_at(call, FLAGS), sizeof(int), 0);
  return socket_end_datagram(call_file(call), count, call_int(call, 2));
}
