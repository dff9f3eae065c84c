/* Paths, which are UTF-8 on every system. */
#ifndef EBB_OS_PATH_H
#define EBB_OS_PATH_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Room for the paths that the library puts together. */
#define EBB_PATH_SIZE 4096

/* The characters that part a path's folders. */
#ifdef _WIN32
#define EBB_PATH_SEPARATORS "/\\"
#else
#define EBB_PATH_SEPARATORS "/"
#endif

static inline bool ebb_is_path_separator(char c) {
    return c && strchr(EBB_PATH_SEPARATORS, c);
}

static inline const char *ebb_last_part_of_path(const char *path) {
    const char *part = path + strlen(path);
    while (part > path && !ebb_is_path_separator(part[-1]))
        part--;
    return part;
}

/* The length of the "/" or "C:/" that an absolute path starts with. 0 for a relative one. */
size_t ebb_path_root_length(const char *path);

/* Copies an environment variable that holds a path. False if it is unset, empty or too long. */
bool ebb_path_from_environment(const char *variable, char path[EBB_PATH_SIZE]);

/* As fopen with "rb". */
FILE *ebb_path_open_to_read(const char *path);

#endif
