/* Between the library's UTF-8 and Windows' UTF-16. Both fail if the result does not fit. */
#ifndef EBB_OS_WINDOWS_WIDE_H
#define EBB_OS_WINDOWS_WIDE_H

#include "os/path.h"

#include <windows.h>

typedef wchar_t ebb_wide_path[EBB_PATH_SIZE];

/* The loader takes no other separator. */
static inline void ebb_use_backslashes(wchar_t *path) {
    for (wchar_t *slash = path; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
}

static inline bool ebb_widen_path(const char *path, ebb_wide_path wide) {
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, EBB_PATH_SIZE))
        return false;
    ebb_use_backslashes(wide);
    return true;
}

static inline bool ebb_narrow_text(const wchar_t *wide, char text[EBB_PATH_SIZE]) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, EBB_PATH_SIZE, NULL, NULL) != 0;
}

/* For the length that a call of Windows gives for a path that it wrote. */
static inline bool ebb_is_whole_path(DWORD length) {
    return length > 0 && length < EBB_PATH_SIZE;
}

#endif
