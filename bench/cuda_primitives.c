/* Scans, compaction and sorts on CUDA beside CUB's, and batches of products beside a loop. */
#include "cub_primitives.h"
#include "cuda_driver.h"

#include <unistd.h>

static ebb_stream *stream;
static ebb_array out, x, mask, count, sorted_values, values;

static void scan(void) {
    ebb_scan(out, x);
}

static void compact(void) {
    ebb_compact(out, count, x, mask);
}

/* CUB sorts from one array into another, so the copies count against us. */
static void sort_by_key(void) {
    ebb_copy(out, x);
    ebb_copy(sorted_values, values);
    ebb_sort_by_key(out, sorted_values);
}

static void (*ours)(void);
static int (*cubs)(void *scratch, size_t *scratch_bytes, const cub_operands *all);
static cub_operands addresses;
static void *scratch;
static size_t scratch_bytes;

static void run_ours(size_t calls) {
    for (size_t i = 0; i < calls; i++)
        ours();
    require(ebb_stream_wait(stream) == EBB_OK, "a primitive");
}

static void run_cubs(size_t calls) {
    for (size_t i = 0; i < calls; i++)
        require(cubs(scratch, &scratch_bytes, &addresses) == 0, "CUB");
    require(ebb_stream_wait(stream) == EBB_OK, "CUB");
}

/* A scan's elements are 0 and 1, so that it is exact in any order. */
static void draw_operands(ebb_scope s, int length, bool is_for_scan) {
    const ebb_array drawn = ebb_randn(s, EBB_F32, length);
    x = is_for_scan ? ebb_eval(s, "f32(drawn > 1)", drawn) : drawn;
    mask = ebb_eval(s, "drawn > 0", drawn);
    values = ebb_randint(s, EBB_I32, 0, INT32_MAX, length);
    out = ebb_zeros(s, EBB_F32, length);
    sorted_values = ebb_similar(s, values);
    count = ebb_acquire(s, EBB_I64);
    addresses = (cub_operands){ebb_device_pointer(out),
                               ebb_device_pointer(x),
                               ebb_device_pointer(mask),
                               ebb_device_pointer(count),
                               ebb_device_pointer(sorted_values),
                               ebb_device_pointer(values),
                               length,
                               ebb_stream_native(stream)};
}

static void compare_with_cub(const char *name, void (*primitive)(void), int length) {
    static const contender pair[] = {{"ours", .pass = run_ours}, {"CUB", .pass = run_cubs}};
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    draw_operands(s, length, primitive == scan);
    ours = primitive;
    load_function(&cubs, CUB_PRIMITIVES, name);
    require(cubs(NULL, &scratch_bytes, &addresses) == 0, name);
    scratch = ebb_new(s, char, scratch_bytes);
    run_ours(1);
    const ebb_array found = ebb_eval(s, "out + 0", out);
    ebb_fill(out, 0);
    run_cubs(1);
    require(ebb_item(ebb_eval(s, "all(found == out)", found, out)) == 1, name);
    char label[40];
    snprintf(label, sizeof label, "%d floats", length);
    result medians[2];
    run_race(&(race){name, pair, 2, .rounds = 5, .in_process = true}, length < 1 << 20 ? 10 : 1,
             label, medians);
}

void bench_cuda_primitives(void) {
    if (!has_device("cuda"))
        return;
    bench_batches_on("cuda");
    if (access(CUB_PRIMITIVES, R_OK) != 0) {
        puts("\nNot run: CUB's primitives, which `make gpu-check` builds if there is nvcc");
        return;
    }
    stream = ebb_local_stream("cuda");
    enter_cuda();
    for (int bits = 16; bits <= 24; bits += 8) {
        const int length = 1 << bits;
        compare_with_cub("cub_scan", scan, length);
        compare_with_cub("cub_compact", compact, length);
        compare_with_cub("cub_sort_by_key", sort_by_key, length);
    }
}
