/* The expected numbers are drawn on the CPU, so that no more kernels need compiling. The suite of
 * the operations holds each device's own draws to Philox. */
#include "kernels/random.h"
#include "support/test.h"

enum {
    COUNT = 203
};

/* The position carries into its upper word after a few blocks. */
static const ebb_random_state some_key = {0x299f31d0a4093822, 0x0370734413198a2e, UINT32_MAX - 5};

static double number_at(ebb_array vector, int64_t n) {
    return ebb_item(ebb_select(vector, 0, n));
}

static void check_reals(ebb_array on_device, double epsilon) {
    EBB_SCOPE(host);
    ebb_array actual = ebb_acquire(host, on_device.dtype, REAL_ROWS, COUNT);
    CHECK_OK(ebb_copy(actual, on_device));
    for (int row = 0; row < REAL_ROWS; row++) {
        const bool is_normal = row == NORMAL || row == NORMAL_BY_BLOCK;
        ebb_set_random_state(some_key);
        ebb_array drawn =
            is_normal ? ebb_randn(host, actual.dtype, COUNT) : ebb_rand(host, actual.dtype, COUNT);
        for (int64_t n = 0; n < COUNT; n++) {
            const double expected = number_at(drawn, n);
            const double slack = is_normal ? 8 * epsilon * fabs(expected) : 0;
            CHECK_BETWEEN(number_at(ebb_select(actual, 0, row), n), expected - slack,
                          expected + slack);
        }
    }
}

static void check_integers(ebb_array on_device) {
    EBB_SCOPE(host);
    int64_t actual[INTEGER_ROWS][COUNT];
    CHECK_OK(ebb_download(actual, on_device));
    ebb_set_random_state(some_key);
    const int64_t *wide = ebb_randint(host, EBB_I64, INT64_MIN, INT64_MAX, COUNT).data;
    ebb_seed(some_key.seed);
    const int8_t *dice = ebb_randint(host, EBB_I8, 1, 7, COUNT).data;
    ebb_set_random_state(some_key);
    for (int n = 0; n < COUNT; n++) {
        CHECK(actual[OF_KEY][n] == wide[n] && actual[OF_SEED][n] == dice[n]);
        CHECK(actual[OF_SUBKEY][n] == ebb_randint_i64(ebb_next_random_key(), 0, 0, INT64_MAX));
    }
}

TEST(kernel_draws_the_floats_and_integers_of_the_generator) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array reals = ebb_acquire(s, EBB_F32, REAL_ROWS, COUNT);
    ebb_array integers = ebb_acquire(s, EBB_I64, INTEGER_ROWS, COUNT);
    CHECK_OK(ebb_launch(draw_floats_and_integers, (COUNT), reals, integers, some_key));
    check_reals(reals, FLT_EPSILON);
    check_integers(integers);
}

TEST(kernel_draws_the_doubles_of_the_generator) {
    SKIP_IF(REAL != EBB_F64, "the device has no f64");
    EBB_SCOPE_ON(s, any_pool());
    ebb_array reals = ebb_acquire(s, EBB_F64, REAL_ROWS, COUNT);
    CHECK_OK(ebb_launch(draw_doubles, (COUNT), reals, some_key));
    check_reals(reals, DBL_EPSILON);
}

/* Random123's known answer for a key and a counter of 0 is 6627e8d5 e169c58d bc57ac4c 9b00dbd8. */
TEST(next_random_key_is_one_block_of_the_generator) {
    ebb_seed(0);
    const ebb_random_state key = ebb_next_random_key(), after = ebb_get_random_state();
    CHECK(key.seed == 0xe169c58d6627e8d5 && key.sequence == 0x9b00dbd8bc57ac4c &&
          key.position == 0);
    CHECK(after.seed == 0 && after.sequence == 0 && after.position == 1);
}
