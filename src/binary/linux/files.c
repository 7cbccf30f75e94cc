#include "base/file.h"
#include "binary/linux/files_private.h"
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LINK_LIMIT = 40, MODEL_DEVICE = 0x7fff, MODEL_TIME = 1700000000 };

static char *share(char *text) { return text ? g_ref_string_acquire(text) : NULL; }

static GHashTable *new_entries(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, (GDestroyNotify)g_ref_string_release, NULL);
}

static void free_node(void *data) {
  Inode *node = data;
  if (!node) return;
  g_clear_pointer(&node->name, g_ref_string_release);
  g_clear_pointer(&node->origin, g_ref_string_release);
  g_clear_pointer(&node->host, g_ref_string_release);
  g_clear_pointer(&node->entries, g_hash_table_unref);
  g_bytes_unref(node->content.bytes);
  g_free(node);
}

static Inode *copy_node(const Inode *node) {
  Inode *copy = g_memdup2(node, sizeof *node);
  share(copy->name);
  share(copy->origin);
  share(copy->host);
  if (copy->content.bytes) g_bytes_ref(copy->content.bytes);
  if (!node->entries) return copy;
  copy->entries = new_entries();
  GHashTableIter entries;
  g_hash_table_iter_init(&entries, node->entries);
  for (void *name, *id; g_hash_table_iter_next(&entries, &name, &id);)
    g_hash_table_insert(copy->entries, share(name), id);
  return copy;
}

Inode *files_new_node(Files *files, mode_t mode) {
  Inode *node = g_new0(Inode, 1);
  node->id = files->nodes->len;
  const struct timespec time = {.tv_sec = MODEL_TIME};
  node->status = (struct stat){.st_dev = MODEL_DEVICE,
                               .st_ino = node->id,
                               .st_mode = mode,
                               .st_nlink = 1,
                               .st_uid = getuid(),
                               .st_gid = getgid(),
                               .st_blksize = PAGE_BYTES,
                               .st_atim = time,
                               .st_mtim = time,
                               .st_ctim = time};
  g_ptr_array_add(files->nodes, node);
  return node;
}

/* All kernels and their forks share the host, so this state is the process's. */
static GHashTable *host_paths;

GList *kernel_host_paths(void) { return host_paths ? g_hash_table_get_keys(host_paths) : NULL; }

static bool look_up_on_host(const char *path, struct stat *status) {
  if (!host_paths) host_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (!g_hash_table_contains(host_paths, path)) g_hash_table_add(host_paths, g_strdup(path));
  return !lstat(path, status);
}

static Inode *import_node(Files *files, const char *origin) {
  struct stat status;
  g_autofree char *rooted = files->sysroot ? g_strconcat(files->sysroot, origin, NULL) : NULL;
  const char *host = rooted && look_up_on_host(rooted, &status) ? rooted
                     : look_up_on_host(origin, &status)         ? origin
                                                                : NULL;
  if (!host) return NULL;
  Inode *node = files_new_node(files, 0);
  node->status = status;
  node->origin = g_ref_string_new(origin);
  node->host = g_ref_string_new(host);
  return node;
}

void files_enter(Inode *folder, const char *name, Inode *node) {
  char *key = g_ref_string_new(name);
  if (!folder->entries) folder->entries = new_entries();
  if (node) {
    g_clear_pointer(&node->name, g_ref_string_release);
    node->name = share(key);
    node->parent = folder->id;
  }
  g_hash_table_replace(folder->entries, key, GUINT_TO_POINTER(node ? node->id : NO_NODE));
}

static Inode *find_child(Files *files, Inode *folder, const char *name) {
  if (!strcmp(name, ".")) return folder;
  if (!strcmp(name, "..")) return files_node(files, folder->parent);
  void *id;
  if (folder->entries && g_hash_table_lookup_extended(folder->entries, name, NULL, &id))
    return files_node(files, GPOINTER_TO_UINT(id));
  if (!folder->origin) return NULL;
  g_autofree char *origin = g_build_filename(folder->origin, name, NULL);
  Inode *child = import_node(files, origin);
  if (child) files_enter(folder, name, child);
  return child;
}

int files_locate(Files *files, InodeId from, const char *path, bool follow, Location *location) {
  g_autofree char *expanded = NULL;
  if (!*path) return -ENOENT;
  Inode *node = files_node(files, from);
  for (unsigned links = 0;;) {
    if (*path == '/') node = files_node(files, ROOT_NODE);
    path += strspn(path, "/");
    if (!S_ISDIR(node->status.st_mode)) return -ENOTDIR;
    const size_t length = strcspn(path, "/");
    if (length > NAME_MAX) return -ENAMETOOLONG;
    g_strlcpy(location->name, length ? path : ".", MAX(length, 1) + 1);
    location->folder = node;
    location->node = node = find_child(files, node, location->name);
    const char *rest = path + length;
    path = rest + strspn(rest, "/");
    if (!node) return *path ? -ENOENT : 0;
    if (S_ISLNK(node->status.st_mode) && (follow || *rest)) {
      gsize size = 0;
      const char *target = inode_bytes(node) ? g_bytes_get_data(inode_bytes(node), &size) : NULL;
      if (!size || ++links > LINK_LIMIT) return size ? -ELOOP : -ENOENT;
      char *longer = g_strdup_printf("%.*s%s", (int)size, target, rest);
      g_free(expanded);
      path = expanded = longer;
      node = location->folder;
    } else if (!*path) {
      return *rest && !S_ISDIR(node->status.st_mode) ? -ENOTDIR : 0;
    }
  }
}

Inode *files_create(Files *files, const char *path, mode_t mode) {
  Location location;
  if (files_locate(files, ROOT_NODE, path, false, &location)) {
    g_autofree char *above = g_path_get_dirname(path), *name = g_path_get_basename(path);
    location.folder = files_create(files, above, S_IFDIR | 0755);
    g_strlcpy(location.name, name, sizeof location.name);
  }
  Inode *node = files_new_node(files, mode);
  files_enter(location.folder, location.name, node);
  return node;
}

void files_init(Files *files, const char *sysroot) {
  static const struct {
    const char *path;
    Device device;
  } devices[] = {{"/dev/null", DEVICE_NULL},
                 {"/dev/zero", DEVICE_ZERO},
                 {"/dev/full", DEVICE_FULL},
                 {"/dev/random", DEVICE_RANDOM},
                 {"/dev/urandom", DEVICE_RANDOM}};
  *files = (Files){.nodes = g_ptr_array_new_with_free_func(free_node), .current = ROOT_NODE};
  g_ptr_array_add(files->nodes, NULL);
  import_node(files, "/")->parent = ROOT_NODE;
  if (sysroot) files->sysroot = g_canonicalize_filename(sysroot, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(devices); i++)
    files_create(files, devices[i].path, S_IFCHR | 0666)->device = devices[i].device;
  /* The host's would describe proviso itself. */
  files_create(files, "/proc/self", S_IFDIR | 0555);
  files_create(files, "/proc/thread-self", S_IFDIR | 0555);
  g_autofree char *current = g_get_current_dir();
  Location location;
  if (!files_locate(files, ROOT_NODE, current, true, &location) && location.node)
    files->current = location.node->id;
}

void files_copy(Files *copy, const Files *files) {
  *copy =
      (Files){g_ptr_array_new_full(files->nodes->len, free_node), g_strdup(files->sysroot), files->current};
  g_ptr_array_add(copy->nodes, NULL);
  for (InodeId id = ROOT_NODE; id < files->nodes->len; id++)
    g_ptr_array_add(copy->nodes, copy_node(files_node(files, id)));
}

void files_clear(Files *files) {
  g_ptr_array_unref(files->nodes);
  g_free(files->sysroot);
}

char *files_path(const Files *files, const Inode *node) {
  GString *path = g_string_new(node->id == ROOT_NODE ? "/" : "");
  for (; node->name; node = files_node(files, node->parent))
    g_string_prepend_c(g_string_prepend(path, node->name), '/');
  return g_string_free(path, false);
}

static void visit_node(const Inode *node, const char *name, EntryVisitor *visit, void *context) {
  if (node) visit(context, name, node->status.st_ino, IFTODT(node->status.st_mode));
}

void files_list(const Files *files, const Inode *folder, EntryVisitor *visit, void *context) {
  g_autoptr(GHashTable) unlisted = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GList) names = folder->entries ? g_hash_table_get_keys(folder->entries) : NULL;
  for (const GList *name = names; name; name = name->next)
    g_hash_table_insert(unlisted, name->data, g_hash_table_lookup(folder->entries, name->data));
  DIR *host = folder->host ? opendir(folder->host) : NULL;
  if (!host) {
    visit_node(folder, ".", visit, context);
    visit_node(files_node(files, folder->parent), "..", visit, context);
  }
  void *id;
  for (const struct dirent *entry; host && (entry = readdir(host));)
    if (g_hash_table_steal_extended(unlisted, entry->d_name, NULL, &id))
      visit_node(files_node(files, GPOINTER_TO_UINT(id)), entry->d_name, visit, context);
    else
      visit(context, entry->d_name, entry->d_ino, entry->d_type);
  if (host) closedir(host);
  for (const GList *name = names; name; name = name->next)
    visit_node(files_node(files, GPOINTER_TO_UINT(g_hash_table_lookup(unlisted, name->data))), name->data,
               visit, context);
}

static GBytes *read_host(const Inode *node) {
  if (S_ISLNK(node->status.st_mode)) {
    char *target = g_file_read_link(node->host, NULL);
    return target ? g_bytes_new_take(target, strlen(target)) : NULL;
  }
  if (!S_ISREG(node->status.st_mode)) return NULL;
  /* The files of /proc and /sys claim a page at most, and cannot be mapped. */
  if (node->status.st_size <= PAGE_BYTES) {
    char *data;
    gsize size;
    return g_file_get_contents(node->host, &data, &size, NULL) ? g_bytes_new_take(data, size) : NULL;
  }
  return file_map(node->host, NULL);
}

GBytes *inode_bytes(Inode *node) {
  if (!node->content.bytes) node->content.bytes = node->host ? read_host(node) : g_bytes_new(NULL, 0);
  return node->content.bytes;
}

void inode_set_content(Inode *node, Content content) {
  enum { BLOCK_BYTES = 512 };
  g_bytes_ref(content.bytes);
  g_bytes_unref(node->content.bytes);
  node->content = content;
  node->is_changed = true;
  node->status.st_size = (off_t)g_bytes_get_size(content.bytes);
  node->status.st_blocks = (blkcnt_t)(page_end((uint64_t)node->status.st_size) / BLOCK_BYTES);
}

void inode_set_text(Inode *node, const char *text) {
  g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
  inode_set_content(node, (Content){.bytes = bytes});
}

/* Copies the bytes only if a fork or a mapping shares them. */
static void rewrite(Inode *node, uint64_t size, uint64_t offset, const void *data, size_t count) {
  GByteArray *array = size && inode_bytes(node)
                          ? g_bytes_unref_to_array(g_steal_pointer(&node->content.bytes))
                          : g_byte_array_new();
  const guint before = array->len;
  g_byte_array_set_size(array, (guint)size);
  if (size > before) memset(array->data + before, 0, size - before);
  if (count) memcpy(array->data + offset, data, count);
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(array);
  inode_set_content(node, (Content){.bytes = bytes});
}

bool inode_resize(Inode *node, uint64_t size) {
  if (size > FILE_SIZE_LIMIT || (size && node->status.st_size > FILE_SIZE_LIMIT)) return false;
  rewrite(node, size, 0, NULL, 0);
  return true;
}

bool inode_write(Inode *node, uint64_t offset, const void *bytes, size_t size) {
  const uint64_t end = MAX(offset + size, (uint64_t)node->status.st_size);
  if (offset > FILE_SIZE_LIMIT || end > FILE_SIZE_LIMIT) return false;
  if (size) rewrite(node, end, offset, bytes, size);
  return true;
}

void inode_release(Inode *node) {
  if (!node->is_changed) g_clear_pointer(&node->content.bytes, g_bytes_unref);
}

bool inode_permits(const Inode *node, int wanted) {
  if (node->host) return !access(node->host, wanted);
  const int granted = (int)(node->status.st_mode & S_IRWXU) >> 6 | (getuid() ? 0 : R_OK | W_OK);
  return !(wanted & ~granted);
}
