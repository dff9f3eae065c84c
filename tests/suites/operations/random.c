#include "suites/operations/samples.h"

typedef struct {
    uint32_t words[4];
} block;

static block reference_philox(ebb_random_state state) {
    uint32_t c[] = {(uint32_t)state.position, state.position >> 32, (uint32_t)state.sequence,
                    state.sequence >> 32};
    uint32_t key[] = {(uint32_t)state.seed, state.seed >> 32};
    for (int turn = 0; turn < 10; turn++, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
        uint64_t p = (uint64_t)0xD2511F53 * c[0];
        uint64_t q = (uint64_t)0xCD9E8D57 * c[2];
        memcpy(c,
               (uint32_t[]){(q >> 32) ^ c[1] ^ key[0], (uint32_t)q, (p >> 32) ^ c[3] ^ key[1],
                            (uint32_t)p},
               sizeof c);
    }
    return (block){{c[0], c[1], c[2], c[3]}};
}

static block block_at(ebb_random_state state, int64_t number) {
    state.position += (uint64_t)number;
    return reference_philox(state);
}

static uint64_t half_of(block bits, int64_t half) {
    return bits.words[2 * half] | (uint64_t)bits.words[2 * half + 1] << 32;
}

/* Random123's known answers. */
TEST(generator_is_philox_4x32_10) {
    static const struct {
        ebb_random_state state;
        block answer;
    } known[] = {
        {{0, 0, 0}, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
        {{UINT64_MAX, UINT64_MAX, UINT64_MAX}, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
        {{0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88},
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}},
    };
    EBB_SCOPE_ON(s, any_pool());
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        float values[4];
        ebb_set_random_state(known[i].state);
        CHECK_OK(ebb_download(values, ebb_rand(s, EBB_F32, 4)));
        for (int k = 0; k < 4; k++) {
            CHECK_EQUAL(reference_philox(known[i].state).words[k], known[i].answer.words[k]);
            CHECK_EQUAL(values[k] * 0x1p24, known[i].answer.words[k] >> 8);
        }
    }
}

static long double uniform_at(ebb_dtype dtype, ebb_random_state state, int64_t i) {
    if (dtype == EBB_F32)
        return (block_at(state, i / 4).words[i % 4] >> 8) * 0x1p-24L;
    return (half_of(block_at(state, i / 2), i % 2) >> 11) * 0x1p-53L;
}

static long double normal_at(ebb_dtype dtype, ebb_random_state state, int64_t i) {
    int64_t first = i - i % 2;
    block bits = block_at(state, dtype == EBB_F32 ? i / 4 : i / 2);
    long double u = dtype == EBB_F32 ? (float)(bits.words[first % 4] >> 1 | 1) * 0x1p-31L
                                     : 1 - uniform_at(dtype, state, first);
    uint32_t quadrant = bits.words[dtype == EBB_F32 ? first % 4 + 1 : 2];
    long double angle = (uniform_at(dtype, state, first + 1) - 0.5L) * acosl(0);
    return (quadrant & 1 ? -1 : 1) * sqrtl(-2 * logl(u)) *
           (i % 2 == (quadrant >> 1 & 1) ? cosl(angle) : sinl(angle));
}

TEST(floats_follow_from_the_state_whatever_the_strides) {
    ebb_pool *pool = any_pool();
    for (int trial = 0; trial < 24; trial++) {
        OPEN_BENCH(b, pool, trial);
        ebb_dtype dtype = trial / 12 ? EBB_F32 : REAL;
        sample x =
            make_sample(b, dtype, choose_shape(b, trial % 4, trial % 4 == 1 ? 900 : 12), trial % 3);
        ebb_random_state first = {*b.state, (uint64_t)trial, UINT32_MAX - 5};
        ebb_set_random_state(first);
        CHECK_OK(ebb_fill_rand(x.view));
        exact *uniform = download_exactly(b, x.view);
        ebb_random_state second = ebb_get_random_state();
        CHECK(second.position - first.position == (x.length * ebb_dtype_size(dtype) + 15) / 16);
        CHECK_OK(ebb_fill_randn(x.view));
        exact *normal = download_exactly(b, x.view);
        for (int64_t i = 0; i < x.length; i++) {
            CHECK(uniform[i] == uniform_at(dtype, first, i));
            CHECK_NEAR(dtype, normal[i], normal_at(dtype, second, i), 4, cabsl(normal[i]));
        }
        check_frame(b, x);
    }
}

/* By Kolmogorov and Smirnov's test at 0.1%, over a grid, and the correlation within pairs. */
TEST(normal_numbers_are_normal) {
    enum {
        COUNT = 100000,
        BINS = 100
    };
    OPEN_BENCH(b, any_pool(), 0);
    ebb_seed(1);
    for (int type = 0; type < 2; type++) {
        exact *values = download_exactly(b, ebb_randn(b.device, type ? EBB_F32 : REAL, COUNT));
        int counts[BINS] = {0};
        long double products = 0;
        for (int i = 0; i < COUNT; i++) {
            counts[(int)(BINS * erfcl(-creall(values[i]) / sqrtl(2)) / 2)]++;
            products += creall(values[i] * values[i ^ 1]);
        }
        for (int bin = 0, below = 0; bin < BINS; bin++) {
            below += counts[bin];
            CHECK_BETWEEN(fabs((double)below / COUNT - (bin + 1.0) / BINS), 0, 1.95 / sqrt(COUNT));
        }
        CHECK_BETWEEN(fabsl(products / COUNT), 0, 3.3 / sqrt(COUNT / 2.0));
    }
}

TEST(integers_follow_from_the_state_and_stay_in_range) {
    static const struct {
        ebb_dtype dtype;
        int64_t low, high;
    } cases[] = {{EBB_I8, -128, 128},
                 {EBB_U16, 7, 8},
                 {EBB_I32, -3, 4},
                 {EBB_U32, 0, 4 * GIB},
                 {EBB_I64, INT64_MIN, INT64_MAX},
                 {EBB_U64, 1, INT64_MAX}};
    __extension__ typedef unsigned __int128 wide;
    OPEN_BENCH(b, any_pool(), 0);
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        ebb_seed(k);
        exact *values = download_exactly(
            b, ebb_randint(b.device, cases[k].dtype, cases[k].low, cases[k].high, 5, 40));
        wide count = (uint64_t)cases[k].high - (uint64_t)cases[k].low;
        for (int64_t i = 0; i < 200; i++) {
            block bits = block_at((ebb_random_state){.seed = k}, i);
            uint64_t offset = (half_of(bits, 1) * count + (half_of(bits, 0) * count >> 64)) >> 64;
            CHECK(offset < count &&
                  values[i] == wrapped_to(cases[k].dtype, (uint64_t)cases[k].low + offset));
        }
    }
}

TEST(refused_draws_take_nothing) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_seed(1);
    CHECK_RAISES(ebb_rand(s, EBB_I32, 4), EBB_ERROR_UNSUPPORTED,
                 "it takes f64 or f32, and not i32");
    CHECK_RAISES(ebb_randint(s, EBB_I32, 3, 3, 4), EBB_ERROR_ARGUMENT, "none from 3 up to 3");
    CHECK_RAISES(ebb_randint(s, EBB_I8, 0, 129, 4), EBB_ERROR_ARGUMENT, "i8 cannot hold");
    CHECK_RAISES(ebb_randn(s, EBB_F32, -4), EBB_ERROR_ARGUMENT, "negative");
    CHECK_EQUAL(used(s.pool), 0);
    CHECK_FAILS(ebb_fill_randint(ebb_ones(s, EBB_U64, 4), -1, 3), EBB_ERROR_ARGUMENT,
                "u64 cannot hold");
    CHECK_EQUAL(ebb_get_random_state().position, 0);
}

TEST(draw_that_gets_no_workspace_writes_nothing) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_transpose(ebb_zeros(s, REAL, 5, 2));
    CHECK_OK(ebb_pool_freeze(s.pool));
    CHECK_FAILS(ebb_fill_rand(x), EBB_ERROR_STATE, "workspace");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(x, 0));
}

static void *draw_one(void *value) {
    EBB_SCOPE(s);
    *(double *)value = ebb_item(ebb_rand(s, EBB_F64));
    return NULL;
}

static ebb_random_state parents_state;

static void compare_with_parent(void) {
    CHECK(ebb_get_random_state().seed != parents_state.seed);
}

TEST(threads_and_forks_get_their_own_sequences) {
    double values[2];
    run_on_thread(draw_one, &values[0]);
    run_on_thread(draw_one, &values[1]);
    CHECK(values[0] != values[1]);
    parents_state = ebb_get_random_state();
    if (CAN_FORK && device_is("cpu"))
        CHECK_IN_FORK(compare_with_parent);
}
