#include "suites/primitives/common.h"

static const ebb_dtype types[] = {EBB_F32, EBB_F64, EBB_I8,  EBB_U16,
                                  EBB_I32, EBB_I64, EBB_C64, EBB_C128};

static ebb_status scan(bool is_exclusive, ebb_array out, ebb_array x) {
    return is_exclusive ? ebb_scan_exclusive(out, x) : ebb_scan(out, x);
}

/* Floats become small whole numbers, whose sums are exact in any order. */
static void check_scan(bench b, ebb_dtype dtype, shape of) {
    const bool is_exclusive = choose(b, 2);
    const sample x = choose_sample(b, dtype, of);
    const sample out = choose(b, 4) ? choose_sample(b, dtype, of) : x;
    for (int64_t i = 0; i < x.length && !is_integer(dtype); i++)
        x.values[i] = choose(b, 7) - 2 + I * choose(b, 3);
    upload_sample(b, x);
    CHECK_OK(scan(is_exclusive, out.view, x.view));
    const exact *sums = download_exactly(b, out.view);
    exact sum = 0;
    for (int64_t i = 0; i < x.length; i++) {
        const exact before = i % of.dims[of.rank - 1] ? sum : 0;
        sum = plus(dtype, before, x.values[i]);
        CHECK(sums[i] == (is_exclusive ? before : sum));
    }
    check_frame(b, out);
}

TEST(scans_match_a_plain_loop) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials(); trial++) {
        OPEN_BENCH(b, pool, trial);
        check_scan(b, CHOOSE_TYPE(b, types),
                   choose_shape_around(b, choose_length(b, trial, 13000), true));
    }
}

/* A device then scans the totals of its totals. With ALL_TYPES, the CPU's stores bypass the cache.
 */
TEST(long_scan_counts_every_element) {
    SKIP_IF(!tries_all_types(), "a device takes long, and gets this with ALL_TYPES");
    const int32_t length = (device_is("cpu") && getenv("ALL_TYPES") ? 1 << 24 : 1 << 20) + 1027;
    OPEN_BENCH(b, any_pool(), 0);
    const ebb_array out = ebb_acquire(b.device, EBB_I32, length);
    CHECK_OK(ebb_scan_exclusive(out, ebb_ones(b.device, EBB_I32, length)));
    const int32_t *sums = (const int32_t *)bytes_of(b, out);
    for (int32_t i = 0; i < length; i++)
        CHECK(sums[i] == i);
}

TEST(scan_of_a_view_has_the_bits_of_its_copy) {
    ebb_pool *pool = any_pool();
    for (int trial = 12; trial < 32; trial++) {
        OPEN_BENCH(b, pool, trial);
        const shape of = choose_shape_around(b, choose_length(b, trial, 13000), true);
        const sample x = make_sample(b, EBB_F32, of, trial % 2 ? PADDED : SCATTERED);
        const ebb_array copy = ebb_acquire_nd(b.device, EBB_F32, of.rank, of.dims);
        CHECK_OK(ebb_upload(copy, (void *)bytes_of(b, x.view)));
        CHECK(scan(trial & 2, copy, copy) == EBB_OK && scan(trial & 2, x.view, x.view) == EBB_OK);
        CHECK(memcmp(bytes_of(b, copy), bytes_of(b, x.view), size_of(copy)) == 0);
    }
}

TEST(cpu_sums_of_positive_floats_never_fall_and_outdo_a_plain_loop) {
    SKIP_IF(!device_is("cpu"), "only the CPU promises that");
    enum {
        LENGTH = 300000
    };
    OPEN_BENCH(b, any_pool(), 0);
    float *x = ebb_new(b.host, float, LENGTH), *sums = ebb_new(b.host, float, LENGTH);
    for (int i = 0; i < LENGTH; i++)
        x[i] = ldexpf(1 + (float)choose(b, 1000), -(int)choose(b, 30));
    CHECK_OK(ebb_scan(ebb_wrap(sums, EBB_F32, LENGTH), ebb_wrap(x, EBB_F32, LENGTH)));
    double sum = x[0];
    for (int i = 1; i < LENGTH; i++) {
        sum += x[i];
        CHECK(sums[i] >= sums[i - 1] && fabs(sums[i] - sum) <= 16 * FLT_EPSILON * sum);
    }
}

TEST(scan_refuses_what_does_not_fit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(s, EBB_F32, 5), halves = ebb_ones(s, EBB_F16, 5);
    CHECK_FAILS(ebb_scan(ebb_slice(x, 0, 1, 5), ebb_slice(x, 0, 0, 4)), EBB_ERROR_ARGUMENT,
                "out overlaps x");
    CHECK_FAILS(ebb_scan(x, ebb_ones(s, EBB_F32, 4)), EBB_ERROR_ARGUMENT, "the dims of out and x");
    CHECK_FAILS(ebb_scan(x, halves), EBB_ERROR_ARGUMENT, "the types of out and x");
    CHECK_FAILS(ebb_scan(halves, halves), EBB_ERROR_UNSUPPORTED, "not f16. Use ebb_convert");
    CHECK_FAILS(ebb_scan(x, ebb_ones(s, EBB_F32)), EBB_ERROR_ARGUMENT, "x has no axis");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(x, 1));
}
