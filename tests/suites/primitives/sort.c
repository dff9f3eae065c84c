#include "suites/primitives/common.h"

static const ebb_dtype key_types[] = {EBB_F32, EBB_F64, EBB_F16, EBB_BF16, EBB_I8,  EBB_U8,
                                      EBB_I16, EBB_U16, EBB_I32, EBB_U32,  EBB_I64, EBB_U64};
static const ebb_dtype value_types[] = {EBB_I32, EBB_I64, EBB_U8, EBB_I16, EBB_C64, EBB_C128};

typedef struct {
    long double key;
    int64_t position;
} entry;

static int compare(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (!isnan(a->key) != !isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    if (!isnan(a->key) && a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

enum {
    ANY,
    FEW_VALUES,
    ASCENDING,
    DESCENDING,
    CLUSTERS,
    SPECIAL,
    PATTERNS
};

static long double choose_key(bench b, ebb_dtype dtype, int pattern, int64_t i, long double any) {
    static const long double specials[] = {0.0L, -0.0L, NAN, -NAN, INFINITY, -INFINITY, 0x1p-140L};
    switch (pattern) {
    case FEW_VALUES:
        return choose(b, 5) - 2;
    case ASCENDING:
        return i >> 1;
    case DESCENDING:
        return -(i >> 1);
    case CLUSTERS: /* Within each, keys differ only in their low bits. */
        return ((int64_t)1 << 10 * choose(b, 5)) + choose(b, 300);
    case SPECIAL:
        return is_integer(dtype) ? -choose(b, 2) : choose(b, 3) ? any : specials[choose(b, 7)];
    default:
        return any;
    }
}

/* Compares bytes, so the sign of each zero and NaN shows whether it kept its place. */
static void check_moved(bench b, sample moved, const char *before, const entry *sorted) {
    const size_t size = ebb_dtype_size(moved.view.dtype);
    const char *after = bytes_of(b, moved.view);
    for (int64_t i = 0; i < moved.length; i++)
        CHECK(memcmp(after + i * size, before + sorted[i].position * size, size) == 0);
    check_frame(b, moved);
}

static void check_sort(bench b, shape of, int pattern) {
    const sample keys = choose_sample(b, CHOOSE_TYPE(b, key_types), of);
    const sample values = choose_sample(b, CHOOSE_TYPE(b, value_types), of);
    for (int64_t i = 0; i < keys.length; i++)
        keys.values[i] = choose_key(b, keys.view.dtype, pattern, i, creall(keys.values[i]));
    upload_sample(b, keys);
    const char *old_keys = bytes_of(b, keys.view), *old_values = bytes_of(b, values.view);
    entry *sorted = ebb_new(b.host, entry, keys.length);
    for (int64_t i = 0; i < keys.length; i++)
        sorted[i] = (entry){creall(keys.values[i]), i};
    for (int64_t first = 0; first < keys.length; first += of.dims[of.rank - 1])
        qsort(sorted + first, (size_t)of.dims[of.rank - 1], sizeof *sorted, compare);

    const bool has_values = choose(b, 4);
    CHECK_OK(has_values ? ebb_sort_by_key(keys.view, values.view) : ebb_sort(keys.view));
    check_moved(b, keys, old_keys, sorted);
    if (has_values)
        check_moved(b, values, old_values, sorted);
}

TEST(sorts_match_a_stable_qsort) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < trials(); trial++) {
        OPEN_BENCH(b, pool, trial);
        check_sort(b, choose_shape_around(b, choose_length(b, trial, 5200), true),
                   trial % PATTERNS);
    }
}

TEST(lines_beyond_the_cache_are_sorted) {
    SKIP_IF(!tries_all_types(), "a device takes long, and gets this with ALL_TYPES");
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < (getenv("ALL_TYPES") && device_is("cpu") ? 60 : PATTERNS);
         trial++) {
        OPEN_BENCH(b, pool, trial);
        check_sort(b, (shape){1, {140000 + choose(b, 9000)}}, trial % PATTERNS);
    }
}

TEST(structs_move_with_their_keys) {
    typedef struct {
        int32_t parts[3];
    } record;
    record records[] = {{{1, 2, 3}}, {{4, 5, 6}}, {{7, 8, 9}}};
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array keys = ebb_acquire(s, EBB_I32, 3);
    const ebb_array values = ebb_acquire(s, EBB_DTYPE_OF(record), 3);
    CHECK(ebb_upload(keys, ((int32_t[]){5, -5, 0})) == EBB_OK &&
          ebb_upload(values, records) == EBB_OK);
    CHECK(ebb_sort_by_key(keys, values) == EBB_OK && ebb_download(records, values) == EBB_OK);
    CHECK(memcmp(records, (int32_t[]){4, 5, 6, 7, 8, 9, 1, 2, 3}, sizeof records) == 0);
}

TEST(sort_refuses_what_does_not_fit) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array keys = ebb_ones(s, EBB_F32, 5);
    CHECK_FAILS(ebb_sort_by_key(keys, keys), EBB_ERROR_ARGUMENT, "keys overlaps values");
    CHECK_FAILS(ebb_sort_by_key(keys, ebb_ones(s, EBB_F32, 4)), EBB_ERROR_ARGUMENT,
                "the dims of keys and values differ");
    CHECK_FAILS(ebb_sort(ebb_ones(s, EBB_C64, 5)), EBB_ERROR_UNSUPPORTED, "integers or floats");
    CHECK_FAILS(ebb_sort(ebb_broadcast(keys, 2, 5)), EBB_ERROR_ARGUMENT, "broadcast");
    CHECK_FAILS(ebb_sort_by_key(keys, ebb_trues(s, 5)), EBB_ERROR_UNSUPPORTED, "packed bits");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
}
