/* A reduction and two group kernels on OpenCL, beside the same in OpenCL C. */
#include "fusion.h"
#include "gallery/histogram.h"
#include "gallery/transpose.h"
#include "opencl_driver.h"

/* A sum is written twice: as a tree in local memory, which suits a GPU, and as a run of vectors for
 * each item, which suits a CPU. The faster one is the rival. */
static const char source[] =
    "kernel void tree_sum(global float *sums, global const float *x, long n) {\n"
    "    local float partial[256];\n"
    "    size_t item = get_local_id(0);\n"
    "    float sum = 0;\n"
    "    for (long i = get_global_id(0); i < n; i += get_global_size(0)) sum += x[i];\n"
    "    partial[item] = sum;\n"
    "    for (size_t gap = 128; gap > 0; gap /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (item < gap) partial[item] += partial[item + gap];\n"
    "    }\n"
    "    if (item == 0) sums[get_group_id(0)] = partial[0];\n"
    "}\n"
    "kernel void run_sum(global float *sums, global const float16 *x, long n) {\n"
    "    long run = n / 16 / get_global_size(0), first = get_global_id(0) * run;\n"
    "    float16 a = 0, b = 0;\n"
    "    for (long i = first; i < first + run; i += 2) a += x[i], b += x[i + 1];\n"
    "    float8 c = a.lo + a.hi + b.lo + b.hi;\n"
    "    sums[get_global_id(0)] = dot(c.lo + c.hi, (float4)1);\n"
    "}\n"
    "kernel void histogram(global int *totals, global const uchar *bytes, long n) {\n"
    "    local int counts[256];\n"
    "    long item = get_local_id(0), first = get_group_id(0) * 16384;\n"
    "    counts[item] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (long at = first + item; at < min(first + 16384, n); at += 256)\n"
    "        atomic_inc(&counts[bytes[at]]);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    atomic_add(&totals[item], counts[item]);\n"
    "}\n"
    "kernel void transpose(global float *restrict out, global const float *restrict in, long n) {\n"
    "    local float tile[16][17];\n"
    "    long top = get_group_id(1) * 16, left = get_group_id(0) * 16;\n"
    "    long i = get_local_id(1), j = get_local_id(0);\n"
    "    if (top + i < n && left + j < n) tile[i][j] = in[(top + i) * n + left + j];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (left + i < n && top + j < n) out[(left + i) * n + top + j] = tile[j][i];\n"
    "}\n";

#define PARTIAL_SUMS 64

static ebb_stream *stream;
static ebb_array out, in, partial_sums;
static cl_kernel tree_sum, run_sum, native_histogram, native_transpose;

/* Runs over one or two dims, whose sides are all alike. */
static void launch(cl_kernel kernel, ebb_array to, ebb_array from, size_t n, cl_uint rank,
                   size_t groups, size_t side) {
    set_opencl_buffer(kernel, 0, to);
    set_opencl_buffer(kernel, 1, from);
    clSetKernelArg(kernel, 2, sizeof n, &n);
    require(clEnqueueNDRangeKernel(ebb_stream_native(stream), kernel, rank, NULL,
                                   (size_t[]){groups * side, groups * side}, (size_t[]){side, side},
                                   0, NULL, NULL) == CL_SUCCESS,
            "clEnqueueNDRangeKernel");
}

#define PASS(name, ...)                                    \
    static void name(size_t n) {                           \
        __VA_ARGS__;                                       \
        require(ebb_stream_wait(stream) == EBB_OK, #name); \
    }

/* clang-format off */
PASS(our_sum, ebb_reduce_into(out, sum_floats, ((int64_t)n), in))
PASS(sum_as_a_tree,
     launch(tree_sum, partial_sums, in, n, 1, PARTIAL_SUMS, 256);
     launch(tree_sum, out, partial_sums, PARTIAL_SUMS, 1, 1, 256))
PASS(sum_in_runs,
     launch(run_sum, partial_sums, in, n, 1, PARTIAL_SUMS, 1);
     launch(run_sum, out, partial_sums, PARTIAL_SUMS, 1, 1, 1))
PASS(our_histogram,
     ebb_fill(out, 0);
     ebb_launch(histogram, ((int64_t)n / BYTES_PER_GROUP), out, in))
PASS(histogram_by_hand,
     ebb_fill(out, 0);
     launch(native_histogram, out, in, n, 1, n / BYTES_PER_GROUP, BINS))
PASS(our_transpose,
     ebb_launch(transpose, ((int64_t)n / TRANSPOSE_TILE, (int64_t)n / TRANSPOSE_TILE), out, in))
PASS(transpose_by_hand, launch(native_transpose, out, in, n, 2, n / TRANSPOSE_TILE, TRANSPOSE_TILE))
/* clang-format on */

/* In each race the result sums to the number of elements of the input. */
static void compare(const char *title, const contender *contenders, size_t count, size_t n,
                    const char *label) {
    EBB_SCOPE_ON(s, ebb_local_pool("opencl"));
    for (size_t i = 0; i < count; i++) {
        ebb_fill(out, 0);
        contenders[i].pass(n);
        require(ebb_item(ebb_sum(s, out)) == (double)ebb_length(in), contenders[i].name);
    }
    result medians[3];
    run_race(&(race){title, contenders, count, .rounds = 21, .in_process = true}, n, label,
             medians);
    judge(best_time(medians, 1, count - 1) / medians[0].nanoseconds, AT_LEAST, 0.9,
          "%s, %s: by hand / ours", title, label);
}

/* The rivals take whole buffers, so each array is an allocation of its own. */
static void compare_all(ebb_scope s) {
    static const contender sums[] = {{"ebb_reduce_into", .pass = our_sum},
                                     {"by hand, as a tree", .pass = sum_as_a_tree},
                                     {"by hand, in runs", .pass = sum_in_runs}};
    static const contender histograms[] = {{"ebb_launch", .pass = our_histogram},
                                           {"by hand", .pass = histogram_by_hand}};
    static const contender transposes[] = {{"ebb_launch", .pass = our_transpose},
                                           {"by hand", .pass = transpose_by_hand}};
    partial_sums = ebb_acquire(s, EBB_F32, PARTIAL_SUMS);
    out = ebb_acquire(s, EBB_F32);
    in = ebb_ones(s, EBB_F32, 1 << 20);
    compare("Sum on OpenCL", sums, 3, 1 << 20, "1 Mi elements");
    in = ebb_ones(s, EBB_F32, 1 << 24);
    compare("Sum on OpenCL", sums, 3, 1 << 24, "16 Mi elements");
    out = ebb_acquire(s, EBB_I32, BINS);
    in = scattered_bytes(s, 4 * MIB);
    compare("Histogram on OpenCL", histograms, 2, 4 * MIB, "4 MiB");
    out = ebb_acquire(s, EBB_F32, 2048, 2048);
    in = ebb_ones(s, EBB_F32, 2048, 2048);
    compare("Tiled transpose on OpenCL", transposes, 2, 2048, "2048 x 2048");
}

void bench_opencl_groups(void) {
    if (!has_device("opencl"))
        return;
    stream = ebb_local_stream("opencl");
    cl_program program = build_opencl(stream, source);
    tree_sum = clCreateKernel(program, "tree_sum", NULL);
    run_sum = clCreateKernel(program, "run_sum", NULL);
    native_histogram = clCreateKernel(program, "histogram", NULL);
    native_transpose = clCreateKernel(program, "transpose", NULL);
    ebb_pool *pool = ebb_pool_create_on(stream, EBB_MEMORY_DEVICE);
    require(ebb_pool_set_mode(pool, EBB_MODE_OFF) == EBB_OK, "a pool");
    {
        EBB_SCOPE_ON(s, pool);
        compare_all(s);
    }
    ebb_pool_destroy(pool);
}
