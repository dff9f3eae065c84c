#include "support/test.h"

#include <setjmp.h>

TEST(arrays_of_one_scope_keep_their_values) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array arrays[20];
    for (int i = 0; i < 20; i++) {
        arrays[i] = ebb_acquire(s, EBB_I64, 1 + 997 * i * i);
        CHECK_OK(ebb_fill(arrays[i], i));
    }
    for (int i = 0; i < 20; i++)
        CHECK(all_equal(arrays[i], i));
}

static int leave_early(ebb_pool *pool) {
    for (int i = 0;; i++) {
        EBB_SCOPE_ON(s, pool);
        ebb_acquire(s, EBB_F32, 100);
        if (i == 0)
            continue;
        if (i == 1)
            break;
    }
    {
        EBB_SCOPE_ON(s, pool);
        ebb_acquire(s, EBB_F32, 100);
        goto out;
    }
out:;
    EBB_SCOPE_ON(s, pool);
    return ebb_acquire(s, EBB_F32, 100, 2).rank;
}

TEST(every_way_out_rewinds) {
    ebb_pool *pool = any_pool();
    CHECK_EQUAL(leave_early(pool), 2);
    CHECK_EQUAL(used(pool), 0);
    CHECK_BETWEEN(peak(pool), 800, 1024);
}

TEST(rewound_memory_is_reused_by_any_type) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    ebb_scope first = ebb_checkpoint(pool);
    uintptr_t position = position_of(ebb_acquire(first, EBB_I64, 1000));
    ebb_rewind(first);
    EBB_SCOPE_ON(second, pool);
    CHECK(position_of(ebb_acquire(second, EBB_I16, 30, 7)) == position);
    CHECK_EQUAL(allocations(pool), 1);
}

/* An OpenCL driver may ask for more than 256 bytes, so there this is measured. */
static uint64_t largest_alignment(void) {
    if (!device_is("opencl"))
        return 256;
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    uintptr_t first = position_of(ebb_acquire(s, EBB_U8, 1));
    return position_of(ebb_acquire(s, EBB_U8, 1)) - first;
}

TEST(scopes_nest_a_million_deep) {
    enum {
        DEPTH = 1000000
    };
    static ebb_scope scopes[DEPTH];
    const uint64_t bytes = largest_alignment();
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < DEPTH; i++) {
            scopes[i] = ebb_checkpoint(pool);
            if (i % 100 == 0)
                ebb_acquire(scopes[i], EBB_U8, (int64_t)bytes);
        }
        for (int i = DEPTH - 1; i >= 0; i--) {
            CHECK(used(pool) == (uint64_t)(i / 100 + 1) * bytes);
            ebb_rewind(scopes[i]);
        }
    }
    CHECK_EQUAL(used(pool), 0);
}

TEST(only_the_innermost_scope_acquires) {
    ebb_pool *pool = any_pool();
    take_and_rewind(pool, MIB);
    EBB_SCOPE_ON(outer, pool);
    {
        EBB_SCOPE_ON(inner, pool);
        CHECK_RAISES(ebb_acquire(outer, EBB_I64, 4), EBB_ERROR_STATE, "EBB_SCRATCH");
        CHECK_EQUAL(used(pool), 0);
    }
    CHECK(ebb_is_alive(ebb_acquire(outer, EBB_I64, 4)));
}

TEST(closed_scope_is_refused_however_often_its_frame_is_reused) {
    ebb_pool *pool = any_pool();
    ebb_scope closed = ebb_checkpoint(pool);
    ebb_array dead = ebb_acquire(closed, EBB_I64, 4);
    ebb_rewind(closed);
    for (int i = 0; i < 2000; i++) {
        EBB_SCOPE_ON(s, pool);
        CHECK(!ebb_is_alive(dead));
        CHECK_RAISES(ebb_acquire(closed, EBB_I64, 4), EBB_ERROR_LIFETIME, "the scope is closed");
        CHECK_RAISES(ebb_rewind(closed), EBB_ERROR_LIFETIME, "the scope is closed");
    }
}

static jmp_buf escape;

static void jump_out_of_scopes(ebb_pool *pool, ebb_array *innermost) {
    for (int depth = 0; depth < 300; depth++)
        *innermost = ebb_acquire(ebb_checkpoint(pool), EBB_I64, 100);
    longjmp(escape, 1);
}

TEST(outer_rewind_closes_scopes_that_longjmp_skipped) {
    static ebb_array innermost;
    ebb_pool *pool = any_pool();
    ebb_scope outer = ebb_checkpoint(pool);
    if (setjmp(escape) == 0)
        jump_out_of_scopes(pool, &innermost);
    CHECK(ebb_is_alive(innermost));
    ebb_rewind(outer);
    CHECK(!ebb_is_alive(innermost));
    CHECK_EQUAL(used(pool), 0);
}

TEST(dead_array_is_refused_after_its_memory_is_reused) {
    ebb_pool *pool = any_pool();
    EBB_SCOPE_ON(outer, pool);
    ebb_array a = ebb_ones(outer, EBB_I64, 8);
    ebb_scope inner = ebb_checkpoint(pool);
    ebb_array b = ebb_acquire(inner, EBB_I64, 8);
    ebb_rewind(inner);
    EBB_SCOPE_ON(again, pool);
    ebb_array c = ebb_zeros(again, EBB_I64, 8);
    int64_t values[8] = {0};
    size_t offset;

    CHECK_FAILS(ebb_fill(b, 5), EBB_ERROR_LIFETIME,
                "cannot fill i64[8]: the array's scope has closed");
    CHECK_FAILS(ebb_upload(b, values), EBB_ERROR_LIFETIME, "closed");
    CHECK_FAILS(ebb_download(values, b), EBB_ERROR_LIFETIME, "closed");
    CHECK_FAILS(ebb_copy(b, a), EBB_ERROR_LIFETIME, "closed");
    CHECK_FAILS(ebb_copy(a, b), EBB_ERROR_LIFETIME, "closed");
    CHECK_RAISES(ebb_similar(again, b), EBB_ERROR_LIFETIME, "closed");
    CHECK_RAISES(ebb_reshape(b, 2, 4), EBB_ERROR_LIFETIME, "closed");
    CHECK_RAISES(ebb_transpose(b), EBB_ERROR_LIFETIME, "closed");
    CHECK_RAISES(ebb_item(b), EBB_ERROR_LIFETIME, "closed");
    CHECK_RAISES(ebb_host_pointer(b), EBB_ERROR_LIFETIME, "closed");
    CHECK_RAISES(ebb_device_buffer(b, &offset), EBB_ERROR_LIFETIME, "closed");
    ebb_stream_clear_error(ebb_pool_stream(pool));
    CHECK(all_equal(a, 1) && all_equal(c, 0));
}

/* Returns as many elements as it has levels below it, a size that it only learns from its callee.
 */
static ebb_array count_levels(ebb_scope result, int levels) {
    if (levels == 0)
        return ebb_ones(result, EBB_I64, 1);
    EBB_SCRATCH(scratch, result);
    ebb_array below = count_levels(scratch, levels - 1);
    ebb_array counts = ebb_ones(result, EBB_I64, below.dims[0] + 1);
    CHECK_OK(ebb_copy(ebb_slice(counts, 0, 1, counts.dims[0]), below));
    return counts;
}

TEST(twin_stack_holds_scratch_while_the_result_is_acquired) {
    ebb_pool *pool = any_pool();
    EBB_SCOPE_ON(s, pool);
    ebb_array counts = count_levels(s, 9);
    CHECK(counts.dims[0] == 10 && all_equal(counts, 1));
    CHECK_BETWEEN(used(pool), 80, largest_alignment());
    CHECK(ebb_pool_twin(pool) != pool && ebb_pool_twin(ebb_pool_twin(pool)) == pool);
    CHECK(ebb_pool_stream(ebb_pool_twin(pool)) == ebb_pool_stream(pool));
}

TEST(bad_dims_are_named_and_leave_the_pool_unchanged) {
    const int64_t big = (int64_t)1 << 32;
    ebb_pool *pool = any_pool();
    take_and_rewind(pool, MIB);
    EBB_SCOPE_ON(s, pool);
    ebb_array kept = ebb_ones(s, EBB_I64, 10);
    uint64_t before[] = {used(pool), held(pool), allocations(pool)};

    CHECK_RAISES(ebb_acquire(s, EBB_I64, -2, -3), EBB_ERROR_ARGUMENT, "i64[-2][-3]");
    CHECK_RAISES(ebb_acquire(s, EBB_I64, -1), EBB_ERROR_ARGUMENT, "i64[-1]");
    CHECK_RAISES(ebb_acquire(s, EBB_I64, 0, -1), EBB_ERROR_ARGUMENT, "negative");
    CHECK_RAISES(ebb_acquire(s, EBB_U8, big, big), EBB_ERROR_ARGUMENT, "[4294967296][4294967296]");
    CHECK_RAISES(ebb_zeros(s, EBB_I64, big << 29), EBB_ERROR_ARGUMENT, "[2305843009213693952]");
    CHECK_RAISES(ebb_acquire(s, EBB_I64, 1, 2, 3, 4, 5, 6, 7), EBB_ERROR_ARGUMENT,
                 "[1][2][3][4][5][6][7]");
    CHECK_RAISES(ebb_acquire(s, 100, 100), EBB_ERROR_ARGUMENT, "100 is not an element type");
    CHECK_RAISES(ebb_acquire(s, ebb_dtype_opaque(12, 8), 1), EBB_ERROR_ARGUMENT, "alignment");
    CHECK_RAISES(ebb_acquire_nd(s, EBB_I64, 2, NULL), EBB_ERROR_ARGUMENT, "NULL");
    CHECK_RAISES(ebb_acquire_nd(s, EBB_I64, -1, &big), EBB_ERROR_ARGUMENT, "the rank is -1");
    CHECK_RAISES(ebb_ones(s, ebb_dtype_opaque(3, 1), 1), EBB_ERROR_UNSUPPORTED, "ebb_fill_exact");
    CHECK_REFUSED(ebb_is_alive(ebb_try_acquire(s, EBB_I64, -7)), EBB_ERROR_ARGUMENT, "scopes.c:");

    CHECK(used(pool) == before[0] && held(pool) == before[1] && allocations(pool) == before[2]);
    CHECK(all_equal(ebb_zeros(s, EBB_I64, 10), 0) && all_equal(kept, 1));
}

TEST(request_beyond_any_memory_fails_and_does_not_stick) {
    EBB_SCOPE_ON(s, any_pool());
    CHECK_REFUSED(ebb_is_alive(ebb_try_acquire(s, EBB_U8, GIB << 20)), EBB_ERROR_MEMORY, "(1 PiB)");
    CHECK(all_equal(ebb_ones(s, EBB_I64, 10), 1));
}

typedef struct {
    _Alignas(4096) char bytes[4096];
} page;

TEST(arrays_are_aligned_after_any_neighbour) {
    ebb_pool *pool = any_pool();
    for (int pass = 0; pass < 2; pass++) {
        EBB_SCOPE_ON(s, pool);
        for (int64_t bytes = 1; bytes < 100000; bytes = 3 * bytes + 1) {
            CHECK_EQUAL(position_of(ebb_acquire(s, EBB_U8, bytes)) % (device_is("cpu") ? 64 : 256),
                        0);
            ebb_array pages = ebb_zeros(s, EBB_DTYPE_OF(page), 2);
            CHECK_EQUAL(position_of(pages) % 4096, 0);
        }
    }
}

TEST(raw_pointers_exist_where_memory_has_addresses) {
    ebb_pool *pool = any_pool();
    for (int pass = 0; pass < 2; pass++) {
        EBB_SCOPE_ON(s, pool);
        if (!has_addresses()) {
            CHECK_RAISES(ebb_new(s, double, 4), EBB_ERROR_UNSUPPORTED, "no address");
            CHECK_RAISES(ebb_device_pointer(ebb_acquire(s, EBB_I64)), EBB_ERROR_UNSUPPORTED,
                         "ebb_device_buffer");
            continue;
        }
        CHECK(ebb_new(s, double, 0) != NULL);
        uintptr_t first = (uintptr_t)ebb_new(s, char, 3);
        uintptr_t second = (uintptr_t)ebb_new(s, page, 3);
        CHECK(second % 4096 == 0 && (second >= first + 3 || first >= second + 3 * sizeof(page)));
        CHECK_REFUSED(ebb_try_new(s, double, -1), EBB_ERROR_ARGUMENT, "f64[-1]");
        CHECK_REFUSED(ebb_try_new(s, double, (size_t)1 << 61), EBB_ERROR_ARGUMENT, "more than any");
        CHECK_RAISES(ebb_new(s, page, SIZE_MAX / 4096 + 2), EBB_ERROR_ARGUMENT, "opaque4096");
    }
}

TEST(scope_on_a_missing_pool_repeats_why) {
    ebb_scope s;
    CHECK_RAISES(s = ebb_checkpoint(ebb_local_pool("abacus")), EBB_ERROR_ARGUMENT,
                 "cannot use \"abacus\"");
    ebb_array nothing;
    CHECK_RAISES(nothing = ebb_acquire(s, EBB_I64, 1), EBB_ERROR_ARGUMENT, "the scope is null");
    CHECK_FAILS(ebb_fill(nothing, 1), EBB_ERROR_ARGUMENT, "a null array");
    ebb_rewind(s);
}

TEST(checkpoint_can_be_tried_and_a_scope_asked_about) {
    CHECK_REFUSED(ebb_try_checkpoint(ebb_local_pool("abacus")).pool, EBB_ERROR_ARGUMENT, "abacus");
    ebb_pool *pool = any_pool();
    for (int pass = 0; pass < 2; pass++) {
        ebb_scope outer = ebb_try_checkpoint(pool);
        ebb_scope inner = (ebb_try_checkpoint)(pool);
        CHECK(ebb_scope_is_open(outer) && ebb_scope_is_open(inner));
        ebb_rewind(outer);
        CHECK(!ebb_scope_is_open(outer) && !ebb_scope_is_open(inner));
    }
    CHECK(!ebb_scope_is_open((ebb_scope){0}) && ebb_version() == EBB_VERSION);
}

TEST(exported_functions_do_what_the_macros_do) {
    ebb_pool *pool = any_pool();
    const int64_t dims[] = {3, 5};
    ebb_scope s = (ebb_checkpoint)(pool);
    ebb_array ones = (ebb_ones_nd)(s, EBB_I64, 2, dims);
    CHECK(all_equal(ones, 1) && all_equal((ebb_zeros_nd)(s, EBB_I64, 2, dims), 0));
    CHECK_EQUAL((ebb_similar)(s, ones).dims[1], 5);
    CHECK_EQUAL((ebb_acquire_nd)(s, EBB_I8, 1, dims).dims[0], 3);
    CHECK(!ebb_is_alive((ebb_try_acquire_nd)(s, EBB_I8, 7, NULL)));
    CHECK(!(ebb_try_new_of)(s, EBB_I64, SIZE_MAX));
    CHECK(!has_addresses() || (ebb_new_of)(s, EBB_I64, 2));
    (ebb_rewind)(s);
    CHECK_EQUAL(used(pool), 0);
}
