#include "os/loader.h"

#include "os/sizes.h"
#include "os/thread_local.h"
#include "os/windows/wide.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Why the thread's last call failed. A name that is longer loses its end. */
typedef struct {
    char name[256];
    DWORD code;
    char text[768];
} failure;

static EBB_THREAD_LOCAL(failure) last_failure;

static void note_failure(const char *name, DWORD code) {
    failure *own = &EBB_OWN(last_failure);
    snprintf(own->name, sizeof own->name, "%s", name);
    own->code = code;
}

/* A library's own needs are sought in its folder too. */
static HMODULE load_path(const wchar_t *path) {
    return LoadLibraryExW(path, NULL,
                          LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/* "\folder" and "C:folder" depend on the current folder too. */
static bool is_fully_qualified(const wchar_t *path) {
    return (path[0] == L'\\' && path[1] == L'\\') ||
           (path[0] && path[1] == L':' && path[2] == L'\\');
}

static HMODULE load_from_folder(const wchar_t *folder, size_t length, const wchar_t *name) {
    ebb_wide_path path;
    if (length + 1 + wcslen(name) >= EBB_PATH_SIZE)
        return NULL;
    wmemcpy(path, folder, length);
    path[length] = L'\\';
    wcscpy(path + length + 1, name);
    ebb_use_backslashes(path);
    return is_fully_qualified(path) && length > 1 ? load_path(path) : NULL;
}

/* Windows' own search of PATH would first look in the current folder, where anyone may have left a
 * DLL. For the same reason, entries such as "." are passed over. */
static HMODULE search_path_variable(const wchar_t *name) {
    const DWORD size = GetEnvironmentVariableW(L"PATH", NULL, 0);
    wchar_t *folders = calloc(size + 1, sizeof *folders);
    HMODULE library = NULL;
    if (folders && GetEnvironmentVariableW(L"PATH", folders, size) < size) {
        for (const wchar_t *folder = folders; !library && *folder;) {
            const size_t length = wcscspn(folder, L";");
            library = load_from_folder(folder, length, name);
            folder += length + (folder[length] == L';');
        }
    }
    free(folders);
    return library;
}

/* A bare name is sought among the loaded libraries, beside the program, in the system's folder, and
 * then on PATH. */
static HMODULE load(const wchar_t *file, DWORD *code) {
    const bool is_bare = !wcspbrk(file, L"\\:");
    *code = ERROR_BAD_PATHNAME;
    if (!is_bare && !is_fully_qualified(file))
        return NULL;
    HMODULE library =
        is_bare ? LoadLibraryExW(file, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) : load_path(file);
    *code = GetLastError();
    return library || !is_bare ? library : search_path_variable(file);
}

void *ebb_loader_open(const char *file, bool is_lazy) {
    (void)is_lazy;
    ebb_wide_path wide;
    DWORD code = ERROR_FILENAME_EXCED_RANGE;
    DWORD callers_mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &callers_mode); /* Else a bad DLL opens a dialog. */
    HMODULE library = ebb_widen_path(file, wide) ? load(wide, &code) : NULL;
    SetThreadErrorMode(callers_mode, NULL);
    if (!library)
        note_failure(file, code);
    return library;
}

const char *ebb_loader_find(void *library, const ebb_symbol *symbols) {
    for (const ebb_symbol *symbol = symbols; symbol->name; symbol++) {
        FARPROC address = GetProcAddress(library, symbol->name);
        if (!address) {
            note_failure(symbol->name, GetLastError());
            return symbol->name;
        }
        memcpy(symbol->function_pointer, &address, sizeof address);
    }
    return NULL;
}

const char *ebb_loader_take_error(void) {
    failure *own = &EBB_OWN(last_failure);
    ebb_wide_path wide = L"";
    char reason[EBB_PATH_SIZE] = "";
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, own->code, 0, wide, EBB_PATH_SIZE, NULL);
    while (length > 0 && wcschr(L". \r\n", wide[length - 1]))
        wide[--length] = L'\0';
    ebb_narrow_text(wide, reason);
    snprintf(own->text, sizeof own->text, "%s: %.480s (error %lu)", own->name, reason, own->code);
    return own->text;
}

static HMODULE module_of(const void *address, DWORD flags) {
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &module);
    return module;
}

static bool find_file_of(const void *address, ebb_wide_path path) {
    HMODULE module = module_of(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    return module && ebb_is_whole_path(GetModuleFileNameW(module, path, EBB_PATH_SIZE));
}

bool ebb_loader_file_of(const void *address, char path[EBB_PATH_SIZE]) {
    ebb_wide_path wide;
    return find_file_of(address, wide) && ebb_narrow_text(wide, path);
}

/* A copy keeps the time of the last write, but is created anew. */
bool ebb_file_predates_code(const char *path, const void *address) {
    ebb_wide_path wide;
    WIN32_FILE_ATTRIBUTE_DATA file;
    WIN32_FILE_ATTRIBUTE_DATA code;
    return ebb_widen_path(path, wide) && GetFileAttributesExW(wide, GetFileExInfoStandard, &file) &&
           !(file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) && find_file_of(address, wide) &&
           GetFileAttributesExW(wide, GetFileExInfoStandard, &code) &&
           CompareFileTime(&file.ftLastWriteTime, &code.ftLastWriteTime) < 0 &&
           CompareFileTime(&file.ftCreationTime, &code.ftLastWriteTime) < 0;
}

/* Windows has no symbols of the whole program, so one module must have them all. That is then kept
 * loaded. */
bool ebb_find_in_program(const ebb_symbol *symbols) {
    HMODULE modules[1024];
    DWORD bytes = 0;
    EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes);
    for (size_t i = 0; i < ebb_smaller(bytes, sizeof modules) / sizeof(HMODULE); i++)
        if (!ebb_loader_find(modules[i], symbols))
            return module_of(modules[i], GET_MODULE_HANDLE_EX_FLAG_PIN) != NULL;
    return false;
}

/* Only clang has ASan here, and its run time is a DLL. */
bool ebb_has_asan(void) {
    return GetModuleHandleW(L"libclang_rt.asan_dynamic-x86_64.dll") != NULL;
}

bool ebb_has_tsan(void) {
    return false;
}
