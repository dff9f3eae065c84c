/* The folder of compiled kernels, with plain texts for keys and values. */
#include "support/cached_texts.h"
#include "support/scratch.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

static size_t room_on_disk = SIZE_MAX;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
ssize_t __real_write(int file, const void *bytes, size_t size);

ssize_t __wrap_write(int file, const void *bytes, size_t size) {
    if (room_on_disk == 0) {
        errno = ENOSPC;
        return -1;
    }
    size = size < room_on_disk ? size : room_on_disk;
    room_on_disk -= size;
    return __real_write(file, bytes, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static size_t count_files(const char *pattern, char first[EBB_PATH_SIZE]) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    const size_t count = found.gl_pathc;
    if (first)
        snprintf(first, EBB_PATH_SIZE, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static const char *only_entry(void) {
    static char path[EBB_PATH_SIZE];
    CHECK_EQUAL(count_files("kernels/*", path), 1);
    return path;
}

static struct stat facts_of(const char *path) {
    struct stat facts;
    CHECK(stat(path, &facts) == 0);
    return facts;
}

static void (*test_body)(void);

static void enter_scratch_folder(void) {
    CHECK(chdir(scratch_folder) == 0);
    test_body();
}

/* In a process of its own, inside an empty folder, where the cache is "kernels". */
static void run_apart(void (*body)(void)) {
    test_body = body;
    with_kernel_cache(enter_scratch_folder);
}

#define CACHE_TEST(name)           \
    static void name##_body(void); \
    TEST(name) {                   \
        run_apart(name##_body);    \
    }                              \
    static void name##_body(void)

CACHE_TEST(value_is_found_under_its_key_until_it_is_replaced) {
    CHECK(has("a", NULL));
    keep("a", "first");
    keep("b", "");
    CHECK(has("a", "first") && has("b", "") && has("c", NULL));
    keep("a", "second");
    CHECK(has("a", "second"));
    CHECK_EQUAL(count_files("kernels/*", NULL), 2);
}

CACHE_TEST(folder_and_entries_are_private_under_any_umask) {
    umask(0);
    keep("a", "value");
    CHECK_EQUAL(facts_of("kernels").st_mode & 0777, 0700);
    CHECK_EQUAL(facts_of(only_entry()).st_mode & 0777, 0600);
}

CACHE_TEST(folder_is_among_the_users_caches) {
    char here[EBB_PATH_SIZE];
    CHECK(getcwd(here, sizeof here));
    unsetenv("EBB_KERNEL_CACHE_FOLDER");
    unsetenv("HOME");
    setenv("XDG_CACHE_HOME", "relative", true);
    keep("a", "value");
    CHECK(has("a", NULL) && count_files("*", NULL) == 0);
    setenv("HOME", here, true);
    keep("a", "value");
    CHECK_EQUAL(count_files(".cache/ebbpool/*", NULL), 1);
    setenv("XDG_CACHE_HOME", here, true);
    keep("a", "value");
    CHECK_EQUAL(count_files("ebbpool/*", NULL), 1);
}

CACHE_TEST(cache_that_is_off_is_neither_read_nor_written) {
    setenv("EBB_KERNEL_CACHE", "0", true);
    keep("a", "value");
    CHECK_EQUAL(count_files("*", NULL), 0);
    setenv("EBB_KERNEL_CACHE", "on", true);
    keep("a", "value");
    CHECK(has("a", "value"));
    setenv("EBB_KERNEL_CACHE", " Off", true);
    CHECK(has("a", NULL));
}

CACHE_TEST(wrong_setting_of_the_cache_is_refused) {
    ebb_disk_cache cache;
    setenv("EBB_KERNEL_CACHE_BYTES", "plenty", true);
    CHECK_FAILS(ebb_disk_cache_open(&cache), EBB_ERROR_ARGUMENT, "EBB_KERNEL_CACHE_BYTES is");
    setenv("EBB_KERNEL_CACHE", "/scratch", true);
    CHECK_FAILS(ebb_disk_cache_open(&cache), EBB_ERROR_ARGUMENT, "auto or off");
}

CACHE_TEST(entry_with_any_byte_changed_or_cut_off_is_absent) {
    keep("a", "value");
    const off_t size = facts_of(only_entry()).st_size;
    for (off_t at = 0; at < size; at++) {
        const int file = open(only_entry(), O_RDWR);
        char byte;
        CHECK(pread(file, &byte, 1, at) == 1);
        byte ^= 1;
        CHECK(pwrite(file, &byte, 1, at) == 1 && close(file) == 0);
        CHECK(has("a", NULL));
        keep("a", "value");
        CHECK(truncate(only_entry(), at) == 0 && has("a", NULL));
        keep("a", "value");
        CHECK(has("a", "value"));
    }
}

CACHE_TEST(entry_of_another_key_is_absent) {
    keep("a", "value");
    CHECK(rename(only_entry(), "aside") == 0);
    keep("b", "other");
    CHECK(rename("aside", only_entry()) == 0);
    CHECK(has("b", NULL));
}

CACHE_TEST(entry_that_others_may_write_is_replaced_unread) {
    static const mode_t modes[] = {0620, 0602};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        keep("a", "value");
        CHECK(has("a", "value"));
        CHECK(chmod(only_entry(), modes[i]) == 0 && has("a", NULL));
    }
}

CACHE_TEST(link_or_pipe_is_no_entry) {
    keep("a", "value");
    const char *entry = only_entry();
    CHECK(rename(entry, "aside") == 0 && symlink("../aside", entry) == 0);
    CHECK(has("a", NULL));
    CHECK(unlink(entry) == 0 && mkfifo(entry, 0600) == 0);
    CHECK(has("a", NULL));
    keep("a", "value");
    CHECK(has("a", "value"));
}

CACHE_TEST(folder_that_others_may_write_is_left_alone) {
    keep("a", "value");
    CHECK(chmod("kernels", 01777) == 0);
    keep("b", "other");
    CHECK(has("a", NULL) && count_files("kernels/*", NULL) == 1);
    CHECK(chmod("kernels", 0755) == 0 && has("a", "value"));
}

static void meet_another_users_files(void) {
    keep("a", "value");
    CHECK(chown(only_entry(), NOBODY, NOBODY) == 0 && has("a", NULL));
    keep("a", "value");
    CHECK(chown("kernels", NOBODY, NOBODY) == 0 && has("a", NULL));
    setenv("EBB_KERNEL_CACHE_FOLDER", "kernels/as-under-sudo", true);
    keep("a", "value");
    CHECK_EQUAL(count_files("kernels/*", NULL), 1);
}

TEST(another_users_entry_or_folder_is_left_alone) {
    NEEDS_MACHINE(geteuid() == 0, "the tests run as root");
    run_apart(meet_another_users_files);
}

CACHE_TEST(read_only_folder_serves_what_it_has) {
    if (geteuid() == 0) /* Whom no mode would stop. */
        CHECK(chown(".", NOBODY, NOBODY) == 0 && setuid(NOBODY) == 0);
    keep("a", "value");
    CHECK(chmod("kernels", 0500) == 0);
    keep("b", "other");
    const bool is_as_before = has("a", "value") && has("b", NULL);
    CHECK(chmod("kernels", 0700) == 0 && is_as_before);
}

CACHE_TEST(full_disk_leaves_the_old_entry_and_no_litter) {
    keep("a", "value");
    room_on_disk = 10;
    keep("a", "other");
    CHECK(room_on_disk == 0);
    room_on_disk = SIZE_MAX;
    CHECK(has("a", "value") && count_files("kernels/*", NULL) == 1);
}

CACHE_TEST(limit_on_file_sizes_does_not_end_the_process) {
    char value[2000] = "";
    memset(value, 'x', sizeof value - 1);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000}) == 0);
    keep("a", value);
    CHECK(has("a", NULL));
}

CACHE_TEST(least_recently_used_entries_go_first_and_other_files_stay) {
    char value[3000] = "";
    memset(value, 'x', sizeof value - 1);
    setenv("EBB_KERNEL_CACHE_BYTES", "10K", true);
    keep("a", value);
    const int file = creat("kernels/0123456789abcdef.notes", 0600);
    CHECK(ftruncate(file, MIB) == 0 && close(file) == 0);
    keep("b", value);
    keep("c", value);
    CHECK(has("a", value));
    keep("d", value);
    CHECK(has("b", NULL) && has("a", value) && has("c", value) && has("d", value));
    setenv("EBB_KERNEL_CACHE_BYTES", "1K", true);
    keep("e", value);
    CHECK_CONTAINS(only_entry(), ".notes");
}

CACHE_TEST(processes_that_start_together_only_see_whole_entries) {
    static char value[100000];
    const int processes = 8;
    memset(value, 'x', sizeof value - 1);
    for (int i = 0; i < processes; i++) {
        if (fork() != 0)
            continue;
        for (int round = 0; round < 20; round++) {
            keep("a", value);
            CHECK(has("a", value));
        }
        _exit(0);
    }
    for (int i = 0, status; i < processes; i++)
        CHECK(wait(&status) > 0 && status == 0);
    CHECK_EQUAL(count_files("kernels/*", NULL), 1);
}
