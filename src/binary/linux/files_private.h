/* The files that a program sees: the host's, read on demand, under a layer that holds its changes. */
#pragma once
#include "binary/linux/kernel.h"
#include <sys/stat.h>

enum { FILE_SIZE_LIMIT = 1 << 30 };

/* The same in a fork. */
typedef unsigned InodeId;
enum { NO_NODE, ROOT_NODE };

typedef enum {
  DEVICE_NONE,
  DEVICE_NULL,
  DEVICE_ZERO,
  DEVICE_FULL,
  DEVICE_RANDOM,
  DEVICE_LOG,
  DEVICE_HOST
} Device;

/* A file, folder, link, device or pipe. Its strings are GRefStrings. */
typedef struct {
  InodeId id, parent;
  char *name;
  char *origin, *host; /* its first path, in the model and on the host; NULL if the model made it */
  struct stat status;
  GHashTable *entries; /* of a folder: from names to InodeIds, with NO_NODE for those that were removed */
  Content content;     /* read on demand */
  bool is_changed, is_input;
  unsigned readers, writers; /* open files */
  Device device;
  int host_descriptor; /* of DEVICE_HOST */
} Inode;

typedef struct {
  GPtrArray *nodes;
  char *sysroot;
  InodeId current;
} Files;

void files_init(Files *files, const char *sysroot);
void files_copy(Files *copy, const Files *files);
void files_clear(Files *files);

static inline Inode *files_node(const Files *files, InodeId id) { return files->nodes->pdata[id]; }

/* A node that is in no folder yet. */
Inode *files_new_node(Files *files, mode_t mode);

/* Where a path leads. `node` is NULL if only its last part is missing. */
typedef struct {
  Inode *folder, *node;
  char name[NAME_MAX + 1];
} Location;

/* Returns 0 or a negated errno. */
int files_locate(Files *files, InodeId from, const char *path, bool follow, Location *location);

/* A NULL node removes the entry. */
void files_enter(Inode *folder, const char *name, Inode *node);

/* Replaces whatever is at an absolute path, and makes the folders above it. */
Inode *files_create(Files *files, const char *path, mode_t mode);

char *files_path(const Files *files, const Inode *node);

/* Calls `visit` on each entry of a folder, with its DT_ type. */
typedef void EntryVisitor(void *context, const char *name, uint64_t inode, unsigned type);
void files_list(const Files *files, const Inode *folder, EntryVisitor *visit, void *context);

/* The bytes of a file or pipe, or the target of a link; NULL if the host's cannot be read. */
GBytes *inode_bytes(Inode *node);
void inode_set_content(Inode *node, Content content);
void inode_set_text(Inode *node, const char *text);

/* These are false past FILE_SIZE_LIMIT. */
bool inode_resize(Inode *node, uint64_t size);
bool inode_write(Inode *node, uint64_t offset, const void *bytes, size_t size);

/* Frees what can be read from the host again. */
void inode_release(Inode *node);

/* R_OK, W_OK and X_OK. */
bool inode_permits(const Inode *node, int access);
