/* A scope beside the CUDA driver's own allocators. Needs the driver, and no toolkit. */
#include "cuda_driver.h"

static struct {
    int (*cuMemAllocAsync)(uint64_t *, size_t, void *);
    int (*cuMemFreeAsync)(uint64_t, void *);
    int (*cuMemAlloc_v2)(uint64_t *, size_t);
    int (*cuMemFree_v2)(uint64_t);
} cu;

static ebb_pool *pool;
static void *stream;

static void open_driver(void) {
    enter_cuda();
    LOAD(cuMemAllocAsync);
    LOAD(cuMemFreeAsync);
    LOAD(cuMemAlloc_v2);
    LOAD(cuMemFree_v2);
}

NOINLINE static void with_scope(size_t bytes) {
    EBB_SCOPE_ON(s, pool);
    char *a = ebb_new(s, char, bytes);
    char *b = ebb_new(s, char, bytes);
    char *c = ebb_new(s, char, bytes);
    USE(a, b, c);
}

NOINLINE static void with_stream_ordered(size_t bytes) {
    uint64_t addresses[3];
    for (int i = 0; i < 3; i++)
        CALL(cuMemAllocAsync, &addresses[i], bytes, stream);
    for (int i = 2; i >= 0; i--)
        CALL(cuMemFreeAsync, addresses[i], stream);
}

NOINLINE static void with_plain(size_t bytes) {
    uint64_t addresses[3];
    for (int i = 0; i < 3; i++)
        CALL(cuMemAlloc_v2, &addresses[i], bytes);
    for (int i = 2; i >= 0; i--)
        CALL(cuMemFree_v2, addresses[i]);
}

static void compare(size_t bytes, const char *label) {
    static const contender contenders[] = {
        {"ebb_new", .pass = with_scope},
        {"cuMemAllocAsync and cuMemFreeAsync", .pass = with_stream_ordered},
        {"cuMemAlloc and cuMemFree", .pass = with_plain}};
    static const race event = {"A scope with three CUDA arrays", contenders, 3, .rounds = 21,
                               .in_process = true};
    result medians[3];
    run_race(&event, bytes, label, medians);
    judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 20,
          "cuda, %s: cuMemAllocAsync / ours (%.0f ns; cuMemAlloc %.0fx)", label,
          medians[0].nanoseconds, medians[2].nanoseconds / medians[0].nanoseconds);
}

void bench_cuda(void) {
    if (!has_device("cuda"))
        return;
    pool = ebb_local_pool("cuda");
    stream = ebb_stream_native(ebb_pool_stream(pool));
    open_driver();
    compare(512, "512 B each");
    compare(64 * MIB, "64 MiB each");
    bench_holding_on("cuda");
}
