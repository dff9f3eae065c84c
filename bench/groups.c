/* The gallery's group kernels on the CPU, beside blocked loops written by hand with the same tiles.
 * This file is built for this very processor, and both sides get its flags. */
#include "bench.h"
#include "gallery/histogram.h"
#include "gallery/matmul.h"
#include "gallery/transpose.h"

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

NOINLINE static void transpose_loops(size_t n, float *restrict out, const float *restrict in) {
#pragma omp parallel for
    for (size_t top = 0; top < n; top += TRANSPOSE_TILE)
        for (size_t left = 0; left < n; left += TRANSPOSE_TILE)
            for (size_t j = left; j < least(left + TRANSPOSE_TILE, n); j++)
                for (size_t i = top; i < least(top + TRANSPOSE_TILE, n); i++)
                    out[j * n + i] = in[i * n + j];
}

static inline void load_tile(float tile[TILE][TILE], size_t n, const float *matrix, size_t top,
                             size_t left) {
    for (size_t i = 0; i < TILE; i++)
        for (size_t j = 0; j < TILE; j++)
            tile[i][j] = top + i < n && left + j < n ? matrix[(top + i) * n + left + j] : 0;
}

NOINLINE static void matmul_loops(size_t n, float *restrict c, const float *restrict a,
                                  const float *restrict b) {
#pragma omp parallel for
    for (size_t top = 0; top < n; top += TILE) {
        for (size_t left = 0; left < n; left += TILE) {
            float sums[TILE][TILE] = {{0}}, a_tile[TILE][TILE], b_tile[TILE][TILE];
            for (size_t start = 0; start < n; start += TILE) {
                load_tile(a_tile, n, a, top, start);
                load_tile(b_tile, n, b, start, left);
                for (size_t i = 0; i < TILE; i++)
                    for (size_t k = 0; k < TILE; k++)
#pragma omp simd
                        for (size_t j = 0; j < TILE; j++)
                            sums[i][j] += a_tile[i][k] * b_tile[k][j];
            }
            for (size_t i = 0; i < least(TILE, n - top); i++)
                for (size_t j = 0; j < least(TILE, n - left); j++)
                    c[(top + i) * n + left + j] = sums[i][j];
        }
    }
}

NOINLINE static void histogram_loops(size_t n, int32_t *restrict totals,
                                     const uint8_t *restrict bytes) {
#pragma omp parallel for
    for (size_t first = 0; first < n; first += BYTES_PER_GROUP) {
        int32_t counts[BINS] = {0};
        for (size_t at = first; at < least(first + BYTES_PER_GROUP, n); at++)
            counts[bytes[at]]++;
        for (size_t bin = 0; bin < BINS; bin++)
#pragma omp atomic
            totals[bin] += counts[bin];
    }
}

static ebb_array out, in;

static int64_t groups_for(size_t n, size_t group) {
    return (int64_t)((n + group - 1) / group);
}

static void transpose_by_kernel(size_t n) {
    ebb_launch(transpose, (groups_for(n, TRANSPOSE_TILE), groups_for(n, TRANSPOSE_TILE)), out, in);
}

static void transpose_by_hand(size_t n) {
    transpose_loops(n, out.data, in.data);
}

static void matmul_by_kernel(size_t n) {
    ebb_launch(matmul, (groups_for(n, TILE), groups_for(n, TILE)), out, in, in);
}

static void matmul_by_hand(size_t n) {
    matmul_loops(n, out.data, in.data, in.data);
}

static void histogram_by_kernel(size_t n) {
    ebb_fill(out, 0);
    ebb_launch(histogram, (groups_for(n, BYTES_PER_GROUP)), out, in);
}

static void histogram_by_hand(size_t n) {
    ebb_fill(out, 0);
    histogram_loops(n, out.data, in.data);
}

/* Each element of the result is 1 after a transpose, and n after a product. */
static result measure_matrices(void (*pass)(size_t), size_t n, size_t element) {
    EBB_SCOPE(s);
    in = ebb_ones(s, EBB_F32, (int64_t)n, (int64_t)n);
    out = ebb_zeros(s, EBB_F32, (int64_t)n, (int64_t)n);
    result taken = time_pass(pass, n);
    for (size_t i = 0; i < n * n; i++)
        require(((float *)out.data)[i] == (float)element, "the matrix");
    return taken;
}

static result measure_histogram(void (*pass)(size_t), size_t n) {
    EBB_SCOPE(s);
    in = scattered_bytes(s, n);
    out = ebb_acquire(s, EBB_I32, BINS);
    result taken = time_pass(pass, n);
    require(ebb_item(ebb_sum(s, out)) == (double)n, "the histogram");
    return taken;
}

#define MEASURE(kernel, function, ...)                     \
    static result measure_##kernel##_by_kernel(size_t n) { \
        return function(kernel##_by_kernel, __VA_ARGS__);  \
    }                                                      \
    static result measure_##kernel##_by_hand(size_t n) {   \
        return function(kernel##_by_hand, __VA_ARGS__);    \
    }

MEASURE(transpose, measure_matrices, n, 1)
MEASURE(matmul, measure_matrices, n, n)
MEASURE(histogram, measure_histogram, n)

ebb_array scattered_bytes(ebb_scope s, size_t n) {
    ebb_array bytes = ebb_acquire(s, EBB_U8, (int64_t)n);
    EBB_SCOPE_ON(inner, s.pool);
    ebb_array numbers = ebb_rand(inner, EBB_F32, (int64_t)n);
    ebb_scal(numbers, 255);
    require(ebb_convert(bytes, numbers) == EBB_OK, "making bytes");
    return bytes;
}

void bench_groups(void) {
    static const contender transposes[] = {ON_ONE_AND_TWO_THREADS(transpose)};
    static const contender products[] = {ON_ONE_AND_TWO_THREADS(matmul)};
    static const contender histograms[] = {ON_ONE_AND_TWO_THREADS(histogram)};
    static const race transpose_race = {"Tiled transpose", transposes, 4, .rounds = 15};
    static const race product_race = {"Tiled product", products, 4, .rounds = 15};
    static const race histogram_race = {"Histogram", histograms, 4, .rounds = 15};
    compare_with_hand(&transpose_race, 250, "250 x 250", 0.8);
    compare_with_hand(&transpose_race, 2048, "2048 x 2048", 0.8);
    compare_with_hand(&product_race, 250, "250 x 250", 0.8);
    compare_with_hand(&histogram_race, 4 * MIB, "4 MiB", 0.8);
}
