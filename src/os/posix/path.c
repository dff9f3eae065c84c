#include "os/path.h"

#include <stdlib.h>

size_t ebb_path_root_length(const char *path) {
    return *path == '/';
}

bool ebb_path_from_environment(const char *variable, char path[EBB_PATH_SIZE]) {
    const char *value = getenv(variable);
    return value && *value && snprintf(path, EBB_PATH_SIZE, "%s", value) < EBB_PATH_SIZE;
}

FILE *ebb_path_open_to_read(const char *path) {
    return fopen(path, "rb");
}
