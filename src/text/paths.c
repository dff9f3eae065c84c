#include "text/paths.h"

#include <string.h>

const char *ebb_tidy_path(ebb_region *region, const char *path) {
    char *tidy = ebb_region_take(region, strlen(path) + 2);
    const size_t root = *path == '/';
    size_t length = root;
    int named_parts = 0;
    tidy[0] = '/';
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        const bool is_up = size == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && named_parts > 0) {
            while (length > root && tidy[--length] != '/')
                continue;
            named_parts--;
        } else if (size > (*path == '.')) {
            if (length > root)
                tidy[length++] = '/';
            memcpy(tidy + length, path, size);
            length += size;
            named_parts += !is_up;
        }
    }
    tidy[length] = '\0';
    return tidy;
}

const char *ebb_path_beside(ebb_region *region, const char *file, const char *name) {
    const int folder = *name == '/' ? 0 : (int)(ebb_last_part_of_path(file) - file);
    return ebb_tidy_path(region, ebb_region_format(region, "%.*s%s", folder, file, name));
}

const char *ebb_last_part_of_path(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ebb_path_ends_in(const char *path, const char *end) {
    const size_t length = strlen(path);
    const size_t end_length = strlen(end);
    return length >= end_length && strcmp(path + length - end_length, end) == 0 &&
           (length == end_length || path[length - end_length - 1] == '/');
}

bool ebb_may_be_one_path(const char *path, const char *other) {
    if ((*path == '/') == (*other == '/'))
        return strcmp(path, other) == 0;
    if (*other == '/')
        return ebb_may_be_one_path(other, path);
    while (strncmp(other, "../", 3) == 0)
        other += 3;
    return ebb_path_ends_in(path, other);
}
