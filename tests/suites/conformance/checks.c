/* Mode check, and asking what a scope owns. */
#include "kernels/basics.h"
#include "support/test.h"

/* What a kept pointer is to raw memory, on any device: a dead array that passes for a live one. */
static ebb_array revived(ebb_array dead, ebb_array live) {
    dead.internal_lifetime = live.internal_lifetime;
    dead.internal_generation = live.internal_generation;
    return dead;
}

static ebb_array byte_at(ebb_array array, ptrdiff_t offset) {
    ebb_array byte = array;
    byte.dtype = EBB_U8;
    byte.rank = 0;
    byte.internal_offset += (size_t)offset;
    byte.data = array.data ? (char *)array.data + offset : NULL;
    return byte;
}

static ebb_array released(ebb_pool *pool, ebb_dtype dtype, int64_t length) {
    EBB_SCOPE_ON(s, pool);
    return ebb_zeros(s, dtype, length);
}
enum {
    ACQUIRE_LINE = __LINE__ - 3
};

static void check_names_both_places(void) {
    char places[2][40];
    snprintf(places[0], sizeof places[0], "checks.c:%d", ACQUIRE_LINE);
    snprintf(places[1], sizeof places[1], "checks.c:%d", ACQUIRE_LINE - 1);
    CHECK_CONTAINS(strstr(ebb_last_error(), "acquired at"), places[0]);
    CHECK_CONTAINS(strstr(ebb_last_error(), "opened at"), places[1]);
}

TEST(fresh_and_dead_arrays_are_poisoned_by_type) {
    static const struct {
        ebb_dtype dtype;
        double poison;
    } cases[] = {{EBB_F64, NAN},   {EBB_F32, NAN}, {EBB_F16, NAN},       {EBB_BF16, NAN},
                 {EBB_I16, 32767}, {EBB_U8, 255},  {EBB_I32, INT32_MAX}, {EBB_BOOL, 1}};
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_CHECK));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ebb_array fresh = ebb_acquire(s, narrowed(cases[i].dtype), 3);
        ebb_array both[] = {fresh, revived(released(s.pool, fresh.dtype, 3), fresh)};
        for (int k = 0; k < 2; k++) {
            double value = ebb_item(ebb_select(both[k], 0, 2));
            CHECK(isnan(cases[i].poison) ? isnan(value) : value == cases[i].poison);
        }
    }
    ebb_c64 pair;
    CHECK(ebb_download(&pair, ebb_acquire(s, EBB_C64)) == EBB_OK && isnan(pair.re) &&
          isnan(pair.im));
}

TEST(frozen_pool_poisons_its_own_memory_and_obtains_none) {
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    CHECK(ebb_pool_reserve(pool, 4096) == EBB_OK && ebb_pool_freeze(pool) == EBB_OK);
    released(pool, EBB_F32, 1);
    CHECK_OK(ebb_pool_set_mode(pool, EBB_MODE_FAST));
    EBB_SCOPE_ON(s, pool);
    CHECK(isnan(ebb_item(ebb_acquire(s, EBB_F32))));
    CHECK_EQUAL(ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_HELD), held(pool));
}

TEST(one_byte_outside_an_array_is_reported_at_its_rewind) {
    static const ptrdiff_t offsets[] = {100, -1, 355, -256};
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        char text[80];
        snprintf(text, sizeof text, "byte %td was written, which is %s of its 100 bytes",
                 offsets[i], offsets[i] < 0 ? "before the start" : "past the end");
        ebb_scope s = ebb_checkpoint(pool);
        CHECK_OK(ebb_fill(byte_at(ebb_acquire(s, EBB_F32, 5, 5), offsets[i]), 0));
        CHECK_RAISES(ebb_rewind(s), EBB_ERROR_BOUNDS, text);
        CHECK_CONTAINS(ebb_last_error(), "f32[5][5] on ");
        CHECK_EQUAL(used(pool), 0);
    }
}

TEST(addition_past_the_end_is_reported) {
    ebb_scope s = ebb_checkpoint(pool_in(EBB_MODE_CHECK));
    ebb_array too_long = ebb_ones(s, REAL, 4);
    too_long.dims[0] = 5;
    CHECK_OK(ebb_add(too_long, too_long, ebb_ones(s, REAL)));
    CHECK_RAISES(ebb_rewind(s), EBB_ERROR_BOUNDS, "past the end");
}

TEST(late_write_is_reported_at_the_next_rewind_and_harms_no_array) {
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    ebb_array dead = released(pool, EBB_F32, 10);
    ebb_scope s = ebb_checkpoint(pool);
    ebb_array next = ebb_ones(s, EBB_F32, 10);
    CHECK_OK(ebb_fill(ebb_select(revived(dead, next), 0, 3), 7));
    CHECK(all_equal(next, 1));
    CHECK_RAISES(ebb_rewind(s), EBB_ERROR_LIFETIME, "byte 12 was written after the scope");
    check_names_both_places();
}

TEST(every_array_of_a_scope_is_held_back_however_many_and_small) {
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    ebb_scope s = ebb_checkpoint(pool);
    ebb_array last = ebb_acquire(s, EBB_F32, 1);
    for (int i = 0; i < (device_is("cpu") ? 20000 : 20); i++)
        last = ebb_acquire(s, EBB_F32, 1);
    ebb_rewind(s);
    CHECK_FAILS(ebb_fill(last, 0), EBB_ERROR_LIFETIME, "It was acquired at");
}

/* The write comes after the rewind that would have found it. */
static void write_long_after(ebb_pool *pool, ebb_array live, int64_t length) {
    ebb_array dead = released(pool, EBB_I32, length);
    released(pool, EBB_U8, 1);
    CHECK_OK(ebb_fill(ebb_select(revived(dead, live), 0, length - 1), 0));
}

TEST(later_write_is_reported_by_trim_destroy_and_reuse) {
    EBB_SCOPE(host);
    ebb_array live = ebb_ones(host, EBB_F32);
    ebb_pool *pool = ebb_pool_create(test_device);
    CHECK_OK(ebb_pool_set_mode(pool, EBB_MODE_CHECK));
    write_long_after(pool, live, 10);
    CHECK_FAILS(ebb_pool_trim(pool), EBB_ERROR_LIFETIME, "byte 36 was written after");
    CHECK(ebb_pool_trim(pool) == EBB_OK &&
          ebb_stream_stat(ebb_pool_stream(pool), EBB_STAT_HELD) == 0);

    write_long_after(pool, live, MIB / 4);
    for (int i = 0; i < 4; i++)
        released(pool, EBB_I32, MIB / 4);
    CHECK_RAISES(released(pool, EBB_I32, MIB / 4), EBB_ERROR_LIFETIME, "i32[262144]");

    write_long_after(pool, live, 10);
    CHECK_FAILS(ebb_pool_destroy(pool), EBB_ERROR_LIFETIME, "i32[10]");
    CHECK_OK(ebb_pool_destroy(pool));
}

TEST(memory_held_back_is_bounded_and_then_reused) {
    ebb_pool *pool = pool_in(EBB_MODE_CHECK);
    ebb_stream *stream = ebb_pool_stream(pool);
    for (int64_t i = 0; i < 40; i++) {
        released(pool, EBB_U8, MIB / 2 + i);
        CHECK_BETWEEN(ebb_stream_stat(stream, EBB_STAT_HELD) - held(pool), 512 * KIB, 8 * MIB);
    }
    uint64_t before = 0;
    for (int i = 0; i < 40; i++) {
        before = i == 20 ? ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS) : before;
        EBB_SCOPE_ON(s, pool);
        CHECK(isnan(ebb_item(ebb_select(ebb_acquire(s, EBB_F32, 50000), 0, 7))));
        ebb_zeros(s, EBB_I32, 30000);
    }
    CHECK_EQUAL(ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS), before);
}

TEST(poison_is_queued_behind_work_that_uses_the_array) {
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_CHECK));
    ebb_array y = ebb_ones(s, EBB_F32, 5000);
    for (int is_frozen = 0; is_frozen < 2; is_frozen++) {
        EBB_SCOPE_ON(inner, s.pool);
        CHECK_OK(ebb_launch(axpy, (5000), y, 2, ebb_ones(inner, EBB_F32, 5000)));
        CHECK_OK(ebb_pool_freeze(s.pool));
    }
    CHECK(all_equal(y, 5));
}

TEST(stale_array_is_refused_with_its_history) {
    ebb_array dead = released(pool_in(EBB_MODE_CHECK), EBB_F32, 10);
    CHECK_FAILS(ebb_fill(ebb_array_create("abacus", EBB_F32), 1), EBB_ERROR_ARGUMENT, "null array");
    CHECK_FAILS(ebb_fill(dead, 1), EBB_ERROR_LIFETIME,
                "cannot fill f32[10]: the array's scope has closed");
    check_names_both_places();
}

TEST(live_arrays_are_listed_with_their_sites) {
    FILE *file = open_printed();
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_CHECK));
    ebb_acquire(s, EBB_F32, 2, 8);
    released(s.pool, EBB_I64, 7);
    EBB_SCRATCH(t, s);
    ebb_acquire(t, EBB_U8, 3);
    CHECK_OK(ebb_pool_print_arrays(s.pool, file));
    CHECK_FAILS(ebb_pool_print_arrays(pool_in(EBB_MODE_FAST), file), EBB_ERROR_STATE,
                "EBB_MODE=track");
    const char *text = close_printed(file);
    CHECK(strstr(text, "f32[2][8] on ") == text && strstr(text, "\nu8[3] on ") &&
          !strstr(text, "i64"));
    CHECK_CONTAINS(text, "(64 B), acquired at " __FILE__);
    CHECK_CONTAINS(text, "-- scope opened at " __FILE__);
}

static void check_owners(const ebb_scope scopes[], int depth, ebb_array array, int owner) {
    char *start = has_addresses() ? ebb_device_pointer(array) : array.data;
    for (int i = 0; i < depth; i++) {
        CHECK_EQUAL(ebb_scope_owns_array(scopes[i], ebb_slice(array, 0, 1, 2)), i <= owner);
        CHECK_EQUAL(ebb_scope_owns(scopes[i], start), start && i <= owner);
        CHECK(!start || ebb_scope_owns(scopes[i], start + array.dims[0] - 1) == (i <= owner));
    }
}

/* Deep and large enough to cross chunks of frames, and on a device several blocks. */
TEST(scope_owns_what_would_die_with_it) {
    enum {
        DEPTH = 70
    };
    ebb_scope scopes[DEPTH];
    ebb_array arrays[DEPTH];
    ebb_pool *pool = any_pool();
    for (int i = 0; i < DEPTH; i++) {
        scopes[i] = ebb_checkpoint(pool);
        arrays[i] =
            i % 3 == 2 ? arrays[i - 1] : ebb_acquire(scopes[i], EBB_U8, i % 10 ? 256 : 70000);
    }
    for (int i = 0; i < DEPTH; i++)
        check_owners(scopes, DEPTH, arrays[i], i - (i % 3 == 2));
    ebb_rewind(scopes[40]);
    check_owners(scopes, 40, arrays[39], 39);
    CHECK(!ebb_scope_owns_array(scopes[0], arrays[40]) && !ebb_scope_owns(scopes[0], &pool));
    {
        EBB_SCRATCH(t, scopes[0]);
        check_owners(scopes, 40, ebb_acquire(t, EBB_U8, 9), -1);
    }
    CHECK_RAISES(ebb_scope_owns(scopes[40], NULL), EBB_ERROR_LIFETIME, "the scope is closed");
    ebb_rewind(scopes[0]);
}
