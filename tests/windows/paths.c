/* Windows' paths, inside the library. A cross-compiler gives __FILE__ no backslash, so no kernel
 * file can show these. */
#include "text/paths.h"
#include "os/loader.h"
#include "support/test.h"

#include <windows.h>

#define NAME_IN_UTF8 "\xe6\x9d\xb1\xc3\xa9.h"

static ebb_status compare_paths(ebb_region *region, void *unused) {
    (void)unused;
    CHECK(strcmp(ebb_tidy_path(region, "C:\\a\\.\\b/../k.h"), "C:/a/k.h") == 0);
    CHECK(strcmp(ebb_tidy_path(region, "\\\\server\\share\\k.h"), "//server/share/k.h") == 0);
    CHECK(strcmp(ebb_path_beside(region, "C:/a/k.h", "..\\b\\m.h"), "C:/b/m.h") == 0);
    CHECK(strcmp(ebb_path_beside(region, "C:/a/k.h", "D:\\m.h"), "D:/m.h") == 0);
    return EBB_OK;
}

TEST(paths_may_have_drives_and_backslashes) {
    CHECK_OK(ebb_work_in_region(compare_paths, NULL));
    CHECK(ebb_path_ends_in("C:\\a\\b\\k.h", "b/k.h") && !ebb_path_ends_in("C:\\ab\\k.h", "b/k.h"));
    CHECK(ebb_may_be_one_path("../b/k.h", "C:/a/b/k.h") &&
          !ebb_may_be_one_path("C:/k.h", "D:/k.h"));
}

TEST(paths_and_messages_are_utf8) {
    FILE *file = _wfopen(L"\u6771\u00e9.h", L"wb");
    CHECK(file && fputc('x', file) == 'x' && fclose(file) == 0);
    file = ebb_path_open_to_read(NAME_IN_UTF8);
    CHECK(file && fgetc(file) == 'x' && fclose(file) == 0 && DeleteFileW(L"\u6771\u00e9.h"));
    CHECK(!ebb_loader_open("C:/" NAME_IN_UTF8, false));
    CHECK_CONTAINS(ebb_loader_take_error(), "C:/" NAME_IN_UTF8 ": ");
}
