#include "text/paths.h"

#include <string.h>

const char *ebb_tidy_path(ebb_region *region, const char *path) {
    char *tidy = ebb_region_take(region, strlen(path) + 2);
    const size_t root = ebb_path_root_length(path);
    size_t length = root;
    int named_parts = 0;
    for (size_t i = 0; i < root; i++, path++)
        tidy[i] = (char)(ebb_is_path_separator(*path) ? '/' : *path);
    for (size_t size; *path; path += size + ebb_is_path_separator(path[size])) {
        size = strcspn(path, EBB_PATH_SEPARATORS);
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
    const int folder = ebb_path_root_length(name) ? 0 : (int)(ebb_last_part_of_path(file) - file);
    return ebb_tidy_path(region, ebb_region_format(region, "%.*s%s", folder, file, name));
}

bool ebb_path_ends_in(const char *path, const char *end) {
    const size_t length = strlen(path);
    const size_t end_length = strlen(end);
    if (length < end_length ||
        (length > end_length && !ebb_is_path_separator(path[length - end_length - 1])))
        return false;
    for (path += length - end_length; *end; path++, end++)
        if (*path != *end && !(ebb_is_path_separator(*path) && ebb_is_path_separator(*end)))
            return false;
    return true;
}

bool ebb_may_be_one_path(const char *path, const char *other) {
    if (!ebb_path_root_length(path) == !ebb_path_root_length(other))
        return strcmp(path, other) == 0;
    if (ebb_path_root_length(other))
        return ebb_may_be_one_path(other, path);
    while (strncmp(other, "../", 3) == 0)
        other += 3;
    return ebb_path_ends_in(path, other);
}
