/* Reductions on CUDA: a sum beside CUB's, and a fused solver beside one with scalars on the host.
 */
#include "cuda_driver.h"
#include "fusion.h"

#define BATCH 10

static struct {
    int (*cuStreamBeginCapture_v2)(void *, int);
    int (*cuStreamEndCapture)(void *, void **);
    int (*cuGraphInstantiateWithFlags)(void **, void *, unsigned long long);
    int (*cuGraphLaunch)(void *, void *);
} cu;

static int (*cub_sum)(void *scratch, size_t *scratch_bytes, void *x, void *sum, int n,
                      void *stream);

static ebb_stream *stream;
static void *executable_graph;
static ebb_array x, total;
static void *cub_scratch;
static size_t cub_scratch_bytes;

static void capture(void (*work)(void)) {
    void *graph;
    CALL(cuStreamBeginCapture_v2, ebb_stream_native(stream), 0);
    work();
    CALL(cuStreamEndCapture, ebb_stream_native(stream), &graph);
    CALL(cuGraphInstantiateWithFlags, &executable_graph, graph, 0);
}

static void replay(void) {
    CALL(cuGraphLaunch, executable_graph, ebb_stream_native(stream));
}

static void sums_by_kernel(size_t n) {
    for (int i = 0; i < BATCH; i++)
        ebb_reduce_into(total, sum_floats, ((int64_t)n), x);
    require(ebb_stream_wait(stream) == EBB_OK, "the reduction");
}

static void sums_by_operation(size_t n) {
    (void)n;
    for (int i = 0; i < BATCH; i++)
        ebb_sum_into(total, x);
    require(ebb_stream_wait(stream) == EBB_OK, "ebb_sum");
}

static void call_cub(size_t n) {
    require(cub_sum(cub_scratch, &cub_scratch_bytes, ebb_device_pointer(x),
                    ebb_device_pointer(total), (int)n, ebb_stream_native(stream)) == 0,
            "CUB's sum");
}

static void sums_by_cub(size_t n) {
    for (int i = 0; i < BATCH; i++)
        call_cub(n);
    require(ebb_stream_wait(stream) == EBB_OK, "CUB's sum");
}

static void compare_with_cub(size_t n, const char *label, double target) {
    static const contender contenders[] = {{"a reduction kernel", .pass = sums_by_kernel},
                                           {"ebb_sum", .pass = sums_by_operation},
                                           {"CUB", .pass = sums_by_cub}};
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    x = ebb_ones(s, EBB_F32, (int64_t)n);
    total = ebb_acquire(s, EBB_F32);
    cub_scratch = NULL;
    call_cub(n);
    cub_scratch = ebb_new(s, char, cub_scratch_bytes);
    for (size_t i = 0; i < COUNT_OF(contenders); i++) {
        ebb_fill(total, 0);
        contenders[i].pass(n);
        require(ebb_item(total) == (double)n, contenders[i].name);
    }
    result medians[3];
    run_race(&(race){"10 sums on cuda", contenders, 3, .rounds = 15, .in_process = true}, n, label,
             medians);
    for (int i = 0; i < 2; i++)
        judge(medians[i].nanoseconds / medians[2].nanoseconds, AT_MOST, target,
              "cuda, %s: %s / CUB", label, contenders[i].name);
}

void bench_cuda_fusion(void) {
    if (!has_device("cuda"))
        return;
    LOAD(cuStreamBeginCapture_v2);
    LOAD(cuStreamEndCapture);
    LOAD(cuGraphInstantiateWithFlags);
    LOAD(cuGraphLaunch);
    stream = ebb_local_stream("cuda");
    enter_cuda();
    compare_solvers_on("cuda", &(driver_calls){allocate_and_free_in_order, capture, replay});
    if (!*CUB_LIBRARY) {
        puts("\nNot run: CUB, which needs nvcc");
        return;
    }
    load_function(&cub_sum, CUB_LIBRARY, "cub_sum");
    compare_with_cub(1 << 16, "65,536 floats", 1.5);
    compare_with_cub(1 << 26, "2^26 floats", 1.1);
}
