/* A folder that no other user can write to, and whole files in it. Many processes may use it at
 * once, and none waits for another. */
#ifndef EBB_OS_PRIVATE_FOLDER_H
#define EBB_OS_PRIVATE_FOLDER_H

#include "os/path.h"

#include <stdint.h>

/* The path of `name` in the place where the system wants this user's caches. False if there is no
 * such place. */
bool ebb_os_cache_path(const char *name, char path[EBB_PATH_SIZE]);

/* It stays the folder that was checked, whatever happens to its path. */
typedef struct {
    intptr_t handle;
} ebb_folder;

typedef enum {
    EBB_FOLDER_OPEN,
    EBB_FOLDER_UNAVAILABLE,
    EBB_FOLDER_NOT_PRIVATE
} ebb_folder_state;

/* Creates the folder and its parents where they are absent. Only an open one is to be closed. */
ebb_folder_state ebb_folder_open(const char *path, ebb_folder *folder);
void ebb_folder_close(ebb_folder folder);

/* Gives a file's bytes for the caller to free, and counts as a use of it. NULL if it cannot be
 * read, is no regular file, or could have been written by another user. */
char *ebb_folder_read(ebb_folder folder, const char *name, size_t *size);

/* Readers find the old file or the whole new one. Until then the new one has a longer name that
 * starts with `name`, and which a crash can leave behind. After a failure nothing has changed. */
void ebb_folder_write(ebb_folder folder, const char *name, const char *bytes, size_t size);

void ebb_folder_remove(ebb_folder folder, const char *name);

typedef struct {
    uint64_t size;
    int64_t nanoseconds; /* The date of its last write, or of its last ebb_folder_read. */
} ebb_file_facts;

typedef void ebb_file_visitor(const char *name, ebb_file_facts facts, void *context);

/* Visits the regular files. */
void ebb_folder_list(ebb_folder folder, ebb_file_visitor *visit, void *context);

/* Of any file. Both facts are 0 if there is none. */
ebb_file_facts ebb_os_file_facts(const char *path);

#endif
