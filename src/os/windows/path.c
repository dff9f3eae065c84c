#include "os/path.h"

#include "os/windows/wide.h"

/* A path on a network starts with two separators. */
size_t ebb_path_root_length(const char *path) {
    if (ebb_is_path_separator(path[0]))
        return ebb_is_path_separator(path[1]) ? 2 : 1;
    return path[0] && path[1] == ':' && ebb_is_path_separator(path[2]) ? 3 : 0;
}

/* getenv would give it in the system's code page, which may lack its letters. */
bool ebb_path_from_environment(const char *variable, char path[EBB_PATH_SIZE]) {
    ebb_wide_path name;
    ebb_wide_path value;
    return ebb_widen_path(variable, name) &&
           ebb_is_whole_path(GetEnvironmentVariableW(name, value, EBB_PATH_SIZE)) &&
           ebb_narrow_text(value, path);
}

FILE *ebb_path_open_to_read(const char *path) {
    ebb_wide_path wide;
    return ebb_widen_path(path, wide) ? _wfopen(wide, L"rb") : NULL;
}
