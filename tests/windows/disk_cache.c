/* The folder of compiled kernels, inside the library, with plain texts for keys and values. */
#include "support/cached_texts.h"

#include <windows.h>

#include <sddl.h>

#define CACHES L"\u6771\u4eac caches"
#define FOLDER CACHES L"\\absent\\ebbpool"

/* Gives their number, and the path of the last. */
static int visit_files(BOOL(WINAPI *visit)(const wchar_t *), wchar_t path[MAX_PATH]) {
    WIN32_FIND_DATAW file;
    HANDLE listing = FindFirstFileW(FOLDER L"\\*-kernel*", &file);
    int count = 0;
    for (bool has_next = listing != INVALID_HANDLE_VALUE; has_next; count++) {
        wcscat(wcscpy(path, FOLDER L"\\"), file.cFileName);
        CHECK(!visit || visit(path));
        has_next = FindNextFileW(listing, &file);
    }
    FindClose(listing);
    return count;
}

static int count_files(void) {
    return visit_files(NULL, (wchar_t[MAX_PATH]){0});
}

static void start_without_a_folder(void) {
    wchar_t path[MAX_PATH];
    visit_files(DeleteFileW, path);
    RemoveDirectoryW(FOLDER);
    RemoveDirectoryW(CACHES L"\\absent");
    CHECK(GetFullPathNameW(CACHES L"\\absent", MAX_PATH, path, NULL));
    CHECK(SetEnvironmentVariableW(L"LOCALAPPDATA", path));
    setenv("EBB_KERNEL_CACHE", "auto", 1);
}

static void open_to_all(const wchar_t *path) {
    PSECURITY_DESCRIPTOR descriptor;
    CHECK(ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;;FA;;;WD)", SDDL_REVISION_1,
                                                               &descriptor, NULL));
    CHECK(SetFileSecurityW(path, DACL_SECURITY_INFORMATION, descriptor));
    LocalFree(descriptor);
}

#define CACHE_TEST(name)                    \
    static void name##_body(void);          \
    static void name##_apart(void) {        \
        start_without_a_folder();           \
        name##_body();                      \
    }                                       \
    TEST(name) {                            \
        CHECK_IN_NEW_PROCESS(name##_apart); \
    }                                       \
    static void name##_body(void)

CACHE_TEST(kernels_are_kept_among_the_users_local_data) {
    CHECK(has("a", NULL));
    keep("a", "first");
    keep("b", "");
    CHECK(has("a", "first") && has("b", ""));
    keep("a", "second");
    CHECK(has("a", "second") && count_files() == 2);
}

CACHE_TEST(chosen_folder_of_kernels_may_be_in_no_code_page) {
    CHECK(SetEnvironmentVariableW(L"LOCALAPPDATA", L"relative"));
    keep("a", "value");
    CHECK(has("a", NULL));
    CHECK(SetEnvironmentVariableW(L"EBB_KERNEL_CACHE_FOLDER", FOLDER));
    keep("a", "value");
    CHECK(has("a", "value") && count_files() == 1);
}

CACHE_TEST(kernel_or_folder_that_others_may_write_is_never_read) {
    wchar_t entry[MAX_PATH];
    keep("a", "value");
    CHECK_EQUAL(visit_files(NULL, entry), 1);
    open_to_all(entry);
    CHECK(has("a", NULL));
    keep("a", "value");
    CHECK(has("a", "value"));
    open_to_all(FOLDER);
    keep("b", "other");
    CHECK(has("a", NULL) && count_files() == 1);
}

CACHE_TEST(kernel_that_is_being_read_stays_whole_and_leaves_no_litter) {
    wchar_t entry[MAX_PATH];
    keep("a", "value");
    visit_files(NULL, entry);
    FILE *reader = _wfopen(entry, L"rb");
    keep("a", "other");
    CHECK(reader && has("a", "value") && count_files() == 1 && fclose(reader) == 0);
}

CACHE_TEST(least_recently_used_kernel_goes_first) {
    char large[4000] = "";
    memset(large, 'x', sizeof large - 1);
    setenv("EBB_KERNEL_CACHE_BYTES", "9K", 1);
    keep("older", large);
    keep("newer", large);
    CHECK(has("older", large));
    keep("third", large);
    CHECK(has("newer", NULL) && has("older", large) && has("third", large));
}
