/* Compiled kernels, kept on disk for later processes.
 *
 * A *key* is a text that says all that decides what a compiler makes. The library's version is
 * added to it. Each key has one file, its *entry*, which holds the whole key and a checksum, so an
 * entry that is damaged or is another key's counts as absent.
 *
 * Nothing is locked. Processes that miss together each compile, and the last entry stays. A folder
 * that is absent, read-only or full only makes misses. */
#ifndef EBB_BASE_DISK_CACHE_H
#define EBB_BASE_DISK_CACHE_H

#include "os/private_folder.h"

#include <ebbpool/base.h>

typedef struct {
    char *bytes;
    size_t size;
} ebb_blob;

typedef struct {
    ebb_folder_state state; /* Unavailable too if the user has turned the cache off. */
    ebb_folder folder;
    size_t most_bytes;
    char path[EBB_PATH_SIZE];
} ebb_disk_cache;

/* Reads the environment, and fails only for a wrong setting. Otherwise it is to be closed. */
ebb_status ebb_disk_cache_open(ebb_disk_cache *cache);
void ebb_disk_cache_close(const ebb_disk_cache *cache);

/* The caller frees the bytes, which a 0 follows. They are NULL for a miss. */
ebb_blob ebb_disk_cache_find(const ebb_disk_cache *cache, const char *key);

/* Replaces the key's entry if it can, and removes the least recently used to stay within bounds. */
void ebb_disk_cache_keep(const ebb_disk_cache *cache, const char *key, ebb_blob value);

#endif
