/* Nothing here can tell whether other users may write to a folder. So no folder opens, and Windows
 * has no disk cache. */
#include "os/private_folder.h"

bool ebb_os_cache_path(const char *name, char path[EBB_PATH_SIZE]) {
    (void)name, (void)path;
    return false;
}

ebb_folder_state ebb_folder_open(const char *path, ebb_folder *folder) {
    (void)path, (void)folder;
    return EBB_FOLDER_UNAVAILABLE;
}

void ebb_folder_close(ebb_folder folder) {
    (void)folder;
}

char *ebb_folder_read(ebb_folder folder, const char *name, size_t *size) {
    (void)folder, (void)name, (void)size;
    return NULL;
}

void ebb_folder_write(ebb_folder folder, const char *name, const char *bytes, size_t size) {
    (void)folder, (void)name, (void)bytes, (void)size;
}

void ebb_folder_remove(ebb_folder folder, const char *name) {
    (void)folder, (void)name;
}

void ebb_folder_list(ebb_folder folder, ebb_file_visitor *visit, void *context) {
    (void)folder, (void)visit, (void)context;
}

ebb_file_facts ebb_os_file_facts(const char *path) {
    (void)path;
    return (ebb_file_facts){0, 0};
}
