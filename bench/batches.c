/* A batch of matrix products in one call, beside a loop of calls. */
#include "bench.h"

#include <math.h>
#include <omp.h>

#define ROUNDS 25
#define MOST_PRODUCTS 1024

static ebb_array c, a, b;
static ebb_array matrices[MOST_PRODUCTS][3]; /* So that the loop does not pay for its views. */

static void multiply(size_t in_a_loop) {
    if (!in_a_loop)
        ebb_gemm(c, 1, a, b, 0);
    for (int64_t i = 0; in_a_loop && i < c.dims[0]; i++)
        ebb_gemm(matrices[i][0], 1, matrices[i][1], matrices[i][2], 0);
    require(ebb_stream_wait(ebb_array_stream(c)) == EBB_OK, "ebb_gemm");
}

static void race_batch(const char *device, const char *label, ebb_dtype dtype, int64_t count,
                       int64_t side, double target) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    a = ebb_rand(s, dtype, count, side, side);
    b = ebb_rand(s, dtype, count, side, side);
    c = ebb_similar(s, a);
    for (int64_t i = 0; i < count; i++)
        for (int operand = 0; operand < 3; operand++)
            matrices[i][operand] = ebb_select(operand == 0 ? c : operand == 1 ? a : b, 0, i);
    double least[2] = {NAN, NAN};
    for (int round = 0; round < 2 * ROUNDS; round++)
        least[round % 2] = fmin(least[round % 2], time_passes(multiply, round % 2, 1).nanoseconds);
    judge(least[1] / least[0], AT_LEAST, target,
          "%s, %d products of %d x %d %s, in %.0f us: a loop / one call", label, (int)count,
          (int)side, (int)side, ebb_dtype_name(dtype), least[0] / 1e3);
}

static void race_batches(const char *device, const char *label, double of_large, double of_small) {
    for (int i = 0; i < 2; i++) {
        const ebb_dtype dtype = i ? EBB_F64 : EBB_F32;
        if (!ebb_device_supports(device, dtype))
            continue;
        race_batch(device, label, dtype, 64, 64, of_large);
        race_batch(device, label, dtype, 200, 27, 1);
        race_batch(device, label, dtype, 1024, 8, of_small);
    }
}

void bench_batches_on(const char *device) {
    puts("\nBatches of products");
    race_batches(device, device, 1.2, 3);
}

void bench_batches(void) {
    const int usual_threads = omp_get_max_threads();
    puts("\nBatches of products");
    for (int threads = 1; threads <= 2; threads++) {
        omp_set_num_threads(threads);
        race_batches("cpu", threads == 1 ? "cpu on 1" : "cpu on 2", 1, 1);
    }
    omp_set_num_threads(usual_threads);
    if (has_device("opencl"))
        bench_batches_on("opencl");
}
