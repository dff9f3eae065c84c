/* What a kernel file may hold, and what its faults look like. */
#include "kernels/language.h"
#include "support/test.h"

#define KNOWN_TO_THE_HOST_ONLY 42
#include "kernels/broken.h"
#include "kernels/idioms.h"
#include "kernels/sweep.h"
#include "kernels/unembedded.h"

#include <unistd.h>

TEST(kernel_file_includes_headers_and_keeps_its_lines) {
    int32_t values[4];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I32, 4);
    CHECK_OK(ebb_launch(use_shared, (4), out));
    CHECK_OK(ebb_download(values, out));
    CHECK(values[0] == 104 && values[1] == 109 && values[2] == 110);
    CHECK_EQUAL(values[3], LINE_OF_USE);
}

TEST(kernel_is_made_for_each_type_from_one_header) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array real = ebb_acquire(s, EBB_F32, 1);
    ebb_array whole = ebb_acquire(s, EBB_I16, 1);
    CHECK(ebb_fill(real, 1.5) == EBB_OK && ebb_fill(whole, -12) == EBB_OK);
    CHECK_OK(ebb_launch(square_f32, (1), real));
    CHECK_OK(ebb_launch(square_i16, (1), whole));
    CHECK(ebb_item(real) == 2.25 && ebb_item(whole) == 144);
}

TEST(kernel_reads_common_c_as_the_host_does) {
    int64_t values[4];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_I64, 4);
    CHECK(ebb_launch(step, (1), out, 2) == EBB_OK && ebb_download(values, out) == EBB_OK);
    const int64_t expected[] = {0x3c6ef3, 15 + 0xffffffffLL, 8,
                                2 * (int64_t)ebb_dtype_size(REAL) + 4};
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(values[i], expected[i]);
}

#define LIST(value) value,

TEST(kernel_maths_is_right_and_stays_in_f32) {
    const double x = 0.3F;
    const double expected[] = {EACH_FUNCTION(LIST, x) 11, FLT_EPSILON};
    float values[COUNT_OF(expected)];
    int32_t sizes[COUNT_OF(expected) - 2];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_zeros(s, EBB_F32, COUNT_OF(values));
    ebb_array size_array = ebb_zeros(s, EBB_I32, COUNT_OF(sizes));
    CHECK_OK(ebb_launch(do_maths, (1), out, size_array, (float)x));
    CHECK(ebb_download(values, out) == EBB_OK && ebb_download(sizes, size_array) == EBB_OK);
    for (size_t i = 0; i < COUNT_OF(values); i++) /* OpenCL allows 16 units in the last place. */
        CHECK_BETWEEN(values[i] / expected[i], 1 - 16 * FLT_EPSILON, 1 + 16 * FLT_EPSILON);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        CHECK_EQUAL(sizes[i], 4);
}

/* Results too small to be normal are left out, since a GPU may flush them. */
TEST(kernel_maths_is_right_over_the_whole_range) {
    enum {
        COUNT = 2000,
        FUNCTIONS = 6
    };
    static float inputs[COUNT] = {0, INFINITY, -INFINITY, NAN, -1, FLT_MAX / 2};
    static float values[COUNT][FUNCTIONS];
    for (int i = 6; i < COUNT; i++)
        inputs[i] = (float)(i < 1000 ? (i - 500) / 50.0 : ldexp(i % 2 ? 1.37 : -1.61, i / 5 - 300));
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_acquire(s, EBB_F32, COUNT);
    ebb_array out = ebb_acquire(s, EBB_F32, COUNT, FUNCTIONS);
    CHECK(ebb_upload(x, inputs) == EBB_OK && ebb_launch(sweep, (COUNT), out, x) == EBB_OK);
    CHECK_OK(ebb_download(values, out));
    for (int i = 0; i < COUNT * FUNCTIONS; i++) {
        const double input = inputs[i / FUNCTIONS];
        float expected = (float)(const double[]){EACH_SUPPLIED(LIST, input)}[i % FUNCTIONS];
        float value = values[i / FUNCTIONS][i % FUNCTIONS];
        if (isnan(expected) || isinf(expected))
            CHECK(isnan(expected) ? isnan(value) : value == expected);
        else
            CHECK_BETWEEN(fabsf(value - expected), 0, 16 * FLT_EPSILON * fabsf(expected) + FLT_MIN);
    }
}

TEST(every_half_converts_both_ways) {
    enum {
        COUNT = 1 << 16
    };
    static float values[COUNT];
    static uint16_t bits[COUNT][2];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array wide = ebb_acquire(s, EBB_F32, COUNT);
    ebb_array narrow = ebb_acquire(s, EBB_DTYPE_OF(ebb_f16), COUNT, 2);
    CHECK_OK(ebb_launch(convert_halves, (COUNT), wide, narrow));
    CHECK(narrow.dtype == EBB_F16 && ebb_download(values, wide) == EBB_OK &&
          ebb_download(bits, narrow) == EBB_OK);
    for (int i = 0; i < COUNT; i++) {
        int exponent = i >> 10 & 31;
        int fraction = i & 1023;
        if (exponent == 31) {
            CHECK(fraction ? isnan(values[i]) && (bits[i][0] & 0x7fff) > 0x7c00
                           : isinf(values[i]) && bits[i][0] == i);
            continue;
        }
        double magnitude = exponent ? ldexp(1024.0 + fraction, exponent - 25) : fraction * 0x1p-24;
        CHECK_EQUAL(values[i], i & 0x8000 ? -magnitude : magnitude);
        CHECK_EQUAL(bits[i][0], i);
        CHECK_EQUAL(bits[i][1], i + i % 2); /* A tie goes to the even one. */
    }
}

static void print_from_kernel(void) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    CHECK_OK(ebb_launch(say, (4), ebb_ones(s, EBB_F32, 4)));
    CHECK_OK(ebb_stream_wait(ebb_pool_stream(s.pool)));
}

TEST(kernel_prints) {
    CHECK_IN_NEW_PROCESS(print_from_kernel);
    if (!device_is("metal")) /* Which drops the text. */
        CHECK_CONTAINS(child_output, "x[2] is 1.00,  50% of long long\n");
}

EBB_KERNEL(in_a_source_file, (i), EBB_ARRAY(int32_t, 1) out) {
    ebb_at(out, i) = 1;
}

static void fail_to_compile(void) {
    char places[2][40];
    snprintf(places[0], sizeof places[0], "kernels/broken.h:%d:", BROKEN_LINE);
    snprintf(places[1], sizeof places[1], "kernels/broken.h(%d)", BROKEN_LINE);
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_stream *stream = ebb_pool_stream(s.pool);
    CHECK_FAILS(ebb_compile(with_foreign_header, stream), EBB_ERROR_COMPILE,
                "time.h is not embedded");
    CHECK_FAILS(ebb_compile(in_a_source_file, stream), EBB_ERROR_COMPILE,
                "Put EBB_KERNEL_FILE(\"language.c\");");
    CHECK_OK(ebb_stream_wait(stream));

    ebb_array out = ebb_zeros(s, EBB_I32, 1);
    CHECK_FAILS(ebb_launch(broken, (1), out), EBB_ERROR_COMPILE, "KNOWN_TO_THE_HOST_ONLY");
    CHECK(strstr(ebb_last_error(), places[0]) || strstr(ebb_last_error(), places[1]));
    CHECK(ebb_stream_wait(stream) == EBB_ERROR_COMPILE && ebb_item(out) == 0);
}

/* In a process of its own, to keep what compilers print quiet. Oclgrind ignores #line. */
TEST(compile_error_names_the_file_and_line) {
    SKIP_IF(device_is("cpu"), "the CPU's kernels are compiled with the program");
    CHECK_IN_NEW_PROCESS(fail_to_compile);
}
