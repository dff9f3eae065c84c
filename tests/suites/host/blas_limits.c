/* BLAS in a process with little room to map memory, where OpenBLAS would wait for ever. */
#include "support/test.h"

#ifdef __linux__
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

/* Sets a limit that leaves the process that many more bytes. */
static void leave_room(int resource, int64_t bytes) {
    char line[200];
    int64_t mapped = -1;
    const char *field = resource == RLIMIT_AS ? "VmSize:" : "VmData:";
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0)
            mapped = strtol(line + strlen(field), NULL, 10) * KIB;
    fclose(file);
    CHECK(mapped > 0);
    CHECK(setrlimit(resource, &(struct rlimit){(rlim_t)(mapped + bytes), RLIM_INFINITY}) == 0);
}

static void check_axpy(void) {
    EBB_SCOPE(s);
    ebb_array y = ebb_ones(s, EBB_F64, 100000);
    CHECK_OK(ebb_axpy(y, 199.0, ebb_ones(s, EBB_F64, 100000)));
    CHECK(all_equal(y, 200));
}

static void check_products(int64_t n) {
    EBB_SCOPE(s);
    ebb_array a = ebb_ones(s, EBB_F64, n, n);
    ebb_array c = ebb_zeros(s, EBB_F64, n, n);
    ebb_array y = ebb_zeros(s, EBB_F64, n);
    CHECK_OK(ebb_matmul(c, a, a));
    CHECK_OK(ebb_gemv(y, 1.0, c, ebb_select(a, 0, 0), 0.0));
    CHECK(all_equal(c, (double)n) && all_equal(y, (double)(n * n)));
}

static void work_under(int resource) {
    leave_room(resource, 100 * MIB);
    check_axpy();
    check_products(200);
    check_products(8);
    CHECK(!dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD));
}

static void work_with_little_address_space(void) {
    work_under(RLIMIT_AS);
}

static void work_with_little_data(void) {
    work_under(RLIMIT_DATA);
}

/* An axpy opens the library, but does not yet make it map the caller's buffer. Its own threads map
 * theirs at a time of their choosing, so it gets none. */
static void run_short_after_opening(void) {
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    check_axpy();
    leave_room(RLIMIT_AS, 50 * MIB);
    check_products(200);
    check_products(8);
}

static void work_with_plenty(void) {
    leave_room(RLIMIT_AS, 1024 * GIB);
    check_products(200);
    CHECK(!strstr(device_listing(), "ulimit"));
}

TEST(blas_works_under_a_limit_on_memory) {
    SKIP_IF(getenv("TEST_EMULATOR"), "qemu-user ignores limits on memory");
    CHECK_IN_NEW_PROCESS(work_with_little_address_space);
    CHECK_IN_NEW_PROCESS(work_with_little_data);
    CHECK_IN_NEW_PROCESS(run_short_after_opening);
    CHECK_IN_NEW_PROCESS(work_with_plenty);
}
#endif
