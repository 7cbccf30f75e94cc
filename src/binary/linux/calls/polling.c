/* poll, select and epoll. */
#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

enum { MILLISECOND = 1000000 };

static int64_t from_milliseconds(int time) { return time < 0 ? FOREVER : (int64_t)time * MILLISECOND; }

static int count_ready(Kernel *kernel, struct pollfd *requests, size_t count) {
  int ready = 0;
  for (struct pollfd *request = requests; request < requests + count; request++) {
    const OpenFile *file = descriptor_file(kernel, request->fd);
    request->revents = (short)(file ? file_readiness(kernel, file) & (request->events | POLLHUP | POLLERR)
                               : request->fd < 0 ? 0
                                                 : POLLNVAL);
    ready += request->revents != 0;
  }
  return ready;
}

/* False if none of the requests is about a stream of the host. */
static bool wait_on_host(Kernel *kernel, const struct pollfd *requests, size_t count, int64_t duration) {
  g_autofree struct pollfd *streams = g_new(struct pollfd, count);
  nfds_t stream_count = 0;
  for (size_t i = 0; i < count; i++) {
    const OpenFile *file = descriptor_file(kernel, requests[i].fd);
    const Inode *node = file ? files_node(&kernel->files, file->source) : NULL;
    if (node && node->device == DEVICE_HOST)
      streams[stream_count++] = (struct pollfd){.fd = node->host_descriptor, .events = requests[i].events};
  }
  if (stream_count) poll(streams, stream_count, (int)MIN(duration / MILLISECOND, INT_MAX));
  return stream_count;
}

static int64_t await(const Call *call, struct pollfd *requests, size_t count, int64_t duration) {
  const int ready = count_ready(call->kernel, requests, count);
  if (ready) return ready;
  if (call->kernel->live && !family_has_others(call->kernel) &&
      wait_on_host(call->kernel, requests, count, duration))
    return count_ready(call->kernel, requests, count);
  return duration ? call_wait(call, duration) : call_poll_in_vain(call);
}

static int64_t poll_for(Call *call, int64_t duration) {
  struct pollfd requests[DESCRIPTOR_LIMIT];
  const size_t count = (uint32_t)call->arguments[1];
  if (count > DESCRIPTOR_LIMIT) return -EINVAL;
  if (!call_read(call, call->arguments[0], requests, count * sizeof *requests)) return -EFAULT;
  const int64_t ready = await(call, requests, count, duration);
  call_write(call, call->arguments[0], requests, count * sizeof *requests);
  return ready;
}

int64_t sys_poll(Call *call) { return poll_for(call, from_milliseconds(call_int(call, 2))); }
int64_t sys_ppoll(Call *call) { return poll_for(call, call_load_time(call, call->arguments[2], 1)); }

static int64_t select_for(Call *call, int64_t duration) {
  static const short events[] = {POLLIN, POLLOUT, POLLPRI};
  enum { SETS = G_N_ELEMENTS(events) };
  const int count = CLAMP(call_int(call, 0), 0, DESCRIPTOR_LIMIT);
  const size_t size = (size_t)(count + 7) / 8;
  uint8_t sets[SETS][DESCRIPTOR_LIMIT / 8] = {0}, answers[SETS][DESCRIPTOR_LIMIT / 8] = {0};
  struct pollfd requests[DESCRIPTOR_LIMIT];
  for (int set = 0; set < SETS; set++)
    if (call->arguments[1 + set]) call_read(call, call->arguments[1 + set], sets[set], size);
  for (int i = 0; i < count; i++) {
    int wanted = 0;
    for (int set = 0; set < SETS; set++) wanted |= sets[set][i / 8] >> i % 8 & 1 ? events[set] : 0;
    if (wanted && !descriptor_file(call->kernel, i)) return -EBADF;
    requests[i] = (struct pollfd){.fd = wanted ? i : -1, .events = (short)wanted};
  }
  const int64_t result = await(call, requests, (size_t)count, duration);
  if (result < 0) return result;
  int64_t ready = 0;
  for (int set = 0; set < SETS; set++) {
    for (int i = 0; i < count; i++) {
      const int happened = requests[i].revents | (requests[i].revents & POLLHUP ? POLLIN : 0);
      if (!(happened & requests[i].events & events[set])) continue;
      answers[set][i / 8] |= (uint8_t)(1 << i % 8);
      ready++;
    }
    if (call->arguments[1 + set]) call_write(call, call->arguments[1 + set], answers[set], size);
  }
  return ready;
}

int64_t sys_select(Call *call) { return select_for(call, call_load_time(call, call->arguments[4], 1000)); }
int64_t sys_pselect6(Call *call) { return select_for(call, call_load_time(call, call->arguments[4], 1)); }

int64_t sys_epoll_create(Call *call) {
  return descriptor_open(
      call->kernel, (OpenFile){.flags = O_RDWR, .interests = g_array_new(false, false, sizeof(Interest))});
}

/* struct epoll_event is packed on x86-64 only. */
static uint64_t data_offset(const Call *call) {
  return call->machine->arch->processor == PROCESSOR_X86_64 ? 4 : 8;
}

int64_t sys_epoll_ctl(Call *call) {
  const OpenFile *file = call_file(call);
  const int operation = call_int(call, 1), descriptor = call_int(call, 2);
  if (!file || !descriptor_file(call->kernel, descriptor)) return -EBADF;
  if (!file->interests) return -EINVAL;
  for (guint i = file->interests->len; i--;)
    if (g_array_index(file->interests, Interest, i).descriptor == descriptor)
      g_array_remove_index(file->interests, i);
  if (operation == EPOLL_CTL_DEL) return 0;
  const Interest interest = {descriptor, (uint32_t)call_load(call, call->arguments[3], 4),
                             call_load(call, call->arguments[3] + data_offset(call), 8)};
  g_array_append_val(file->interests, interest);
  return 0;
}

/* Every interest is treated as level-triggered. */
int64_t sys_epoll_wait(Call *call) {
  const OpenFile *file = call_file(call);
  if (!file || !file->interests || call_int(call, 2) <= 0) return file ? -EINVAL : -EBADF;
  const Interest *interests = (const Interest *)file->interests->data;
  struct pollfd requests[DESCRIPTOR_LIMIT];
  for (guint i = 0; i < file->interests->len; i++)
    requests[i] = (struct pollfd){
        .fd = descriptor_file(call->kernel, interests[i].descriptor) ? interests[i].descriptor : -1,
        .events = (short)(interests[i].events & (POLLIN | POLLOUT))};
  const int64_t result = await(call, requests, file->interests->len, from_milliseconds(call_int(call, 3)));
  int64_t ready = 0;
  for (guint i = 0; result > 0 && i < file->interests->len && ready < call_int(call, 2); i++) {
    if (!requests[i].revents) continue;
    const uint64_t event = call->arguments[1] + (uint64_t)ready++ * (data_offset(call) + 8);
    call_store(call, event, 4, (uint16_t)requests[i].revents);
    call_store(call, event + data_offset(call), 8, interests[i].data);
  }
  return result > 0 ? ready : result;
}
