#include "os/private_folder.h"

#include "os/system.h"
#include "os/windows/privacy.h"
#include "os/windows/wide.h"

#include <inttypes.h>
#include <stdlib.h>

#define SHARED_WITH_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* In Windows' units of 100 ns since 1601. */
#define START_OF_1970 UINT64_C(116444736000000000)

bool ebb_os_cache_path(const char *name, char path[EBB_PATH_SIZE]) {
    char caches[EBB_PATH_SIZE];
    return ebb_path_from_environment("LOCALAPPDATA", caches) && ebb_path_root_length(caches) > 0 &&
           snprintf(path, EBB_PATH_SIZE, "%s\\%s", caches, name) < EBB_PATH_SIZE;
}

static HANDLE open_existing(const wchar_t *path, DWORD rights, DWORD flags) {
    return CreateFileW(path, rights, SHARED_WITH_ALL, NULL, OPEN_EXISTING, flags, NULL);
}

static void create_with_parents(wchar_t *path) {
    for (wchar_t *end = path; (end = wcschr(end + 1, L'\\'));) {
        *end = L'\0';
        CreateDirectoryW(path, ebb_private_attributes());
        *end = L'\\';
    }
    CreateDirectoryW(path, ebb_private_attributes());
}

ebb_folder_state ebb_folder_open(const char *path, ebb_folder *folder) {
    ebb_wide_path wide;
    if (!*path || !ebb_widen_path(path, wide) || !ebb_private_attributes())
        return EBB_FOLDER_UNAVAILABLE;
    if (GetFileAttributesW(wide) == INVALID_FILE_ATTRIBUTES)
        create_with_parents(wide);
    HANDLE handle = open_existing(wide, READ_CONTROL, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE)
        return EBB_FOLDER_UNAVAILABLE;
    if (!ebb_is_private(handle)) {
        CloseHandle(handle);
        return EBB_FOLDER_NOT_PRIVATE;
    }
    folder->handle = (intptr_t)handle;
    return EBB_FOLDER_OPEN;
}

void ebb_folder_close(ebb_folder folder) {
    CloseHandle((HANDLE)folder.handle);
}

/* By the folder's present path, which has no links, and no limit of 260 characters. */
static bool find_path(ebb_folder folder, const char *name, ebb_wide_path path) {
    const DWORD length = GetFinalPathNameByHandleW((HANDLE)folder.handle, path, EBB_PATH_SIZE, 0);
    if (!ebb_is_whole_path(length) || !ebb_is_whole_path(length + 1))
        return false;
    path[length] = L'\\';
    return MultiByteToWideChar(CP_UTF8, 0, name, -1, path + length + 1,
                               (int)(EBB_PATH_SIZE - length - 1)) != 0;
}

/* The system's own dates are too coarse to order files that were used in quick succession. */
static void date_as_used(HANDLE file) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
}

static bool is_regular(DWORD attributes) {
    return !(attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
}

static char *read_if_private(HANDLE file, size_t *size) {
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle(file, &facts) || !is_regular(facts.dwFileAttributes) ||
        facts.nFileSizeHigh > 0 || !ebb_is_private(file))
        return NULL;
    *size = facts.nFileSizeLow;
    char *bytes = malloc(*size + 1);
    DWORD count;
    if (bytes && ReadFile(file, bytes, facts.nFileSizeLow, &count, NULL) && count == *size) {
        date_as_used(file);
        return bytes;
    }
    free(bytes);
    return NULL;
}

char *ebb_folder_read(ebb_folder folder, const char *name, size_t *size) {
    ebb_wide_path path;
    if (!find_path(folder, name, path))
        return NULL;
    HANDLE file =
        open_existing(path, GENERIC_READ | FILE_WRITE_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE) /* It may be read-only, and then keeps its date. */
        file = open_existing(path, GENERIC_READ, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    char *bytes = read_if_private(file, size);
    CloseHandle(file);
    return bytes;
}

/* Windows does not replace a file that is being read. The old one then stays. */
void ebb_folder_write(ebb_folder folder, const char *name, const char *bytes, size_t size) {
    char draft_name[MAX_PATH];
    ebb_wide_path draft;
    ebb_wide_path path;
    snprintf(draft_name, sizeof draft_name, "%s.%016" PRIx64, name, ebb_os_entropy());
    if (!find_path(folder, draft_name, draft) || !find_path(folder, name, path))
        return;
    HANDLE file = CreateFileW(draft, GENERIC_WRITE, 0, ebb_private_attributes(), CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return;
    DWORD count;
    const bool is_whole = WriteFile(file, bytes, (DWORD)size, &count, NULL) && count == size;
    date_as_used(file);
    if (!CloseHandle(file) || !is_whole || !MoveFileExW(draft, path, MOVEFILE_REPLACE_EXISTING))
        DeleteFileW(draft);
}

void ebb_folder_remove(ebb_folder folder, const char *name) {
    ebb_wide_path path;
    if (find_path(folder, name, path))
        DeleteFileW(path);
}

/* A date that is centuries away wraps around. */
static ebb_file_facts facts_of(DWORD high_size, DWORD low_size, FILETIME date) {
    const uint64_t ticks = (uint64_t)date.dwHighDateTime << 32 | date.dwLowDateTime;
    return (ebb_file_facts){(uint64_t)high_size << 32 | low_size,
                            (int64_t)((ticks - START_OF_1970) * 100)};
}

void ebb_folder_list(ebb_folder folder, ebb_file_visitor *visit, void *context) {
    ebb_wide_path pattern;
    WIN32_FIND_DATAW file;
    HANDLE listing =
        find_path(folder, "*", pattern) ? FindFirstFileW(pattern, &file) : INVALID_HANDLE_VALUE;
    if (listing == INVALID_HANDLE_VALUE)
        return;
    do {
        char name[EBB_PATH_SIZE];
        if (is_regular(file.dwFileAttributes) && ebb_narrow_text(file.cFileName, name))
            visit(name, facts_of(file.nFileSizeHigh, file.nFileSizeLow, file.ftLastWriteTime),
                  context);
    } while (FindNextFileW(listing, &file));
    FindClose(listing);
}

ebb_file_facts ebb_os_file_facts(const char *path) {
    ebb_wide_path wide;
    WIN32_FILE_ATTRIBUTE_DATA file;
    return ebb_widen_path(path, wide) && GetFileAttributesExW(wide, GetFileExInfoStandard, &file)
               ? facts_of(file.nFileSizeHigh, file.nFileSizeLow, file.ftLastWriteTime)
               : (ebb_file_facts){0, 0};
}
