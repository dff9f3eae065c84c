/* A `long` has 32 bits, and a kernel file has CRLF. */
#include "support/test.h"

#include <assert.h>
#include <inttypes.h>
#include <widths.h>

TEST(long_has_32_bits_in_a_kernel_on_any_device) {
    const int64_t wide = (INT64_C(1) << 40) + 5;
    const int64_t expected[WIDTH_COUNT] = {4,          4, 8,          16,  0, INT64_C(1) << 32,
                                           UINT32_MAX, 5, UINT32_MAX, -1,  0, INT64_MAX - 1,
                                           4,          8, 4,          wide};
    int64_t values[WIDTH_COUNT];
    long longs[3];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_acquire(s, EBB_I64, WIDTH_COUNT);
    ebb_array long_array = ebb_zeros(s, EBB_DTYPE_OF(long), 3);
    CHECK_OK(ebb_launch(measure_widths, (1), out, long_array, 1, wide));
    CHECK(ebb_download(values, out) == EBB_OK && ebb_download(longs, long_array) == EBB_OK);
    for (int i = 0; i < WIDTH_COUNT; i++)
        CHECK_EQUAL(values[i], expected[i]);
    CHECK(longs[0] == 0 && longs[1] == -1 && longs[2] == 0);
}

/* CTest reads the line, since under wine no Windows program can capture what OpenCL prints. */
TEST(kernel_prints_a_long) {
    ebb_stream *stream = ebb_pool_stream(any_pool());
    CHECK_OK(ebb_launch_on(stream, print_widths, (1), -26, INT64_C(1) << 40));
    CHECK_OK(ebb_stream_wait(stream));
    if (device_is("opencl"))
        CHECK_FAILS(ebb_compile(print_by_far_format, stream), EBB_ERROR_COMPILE,
                    "must be a literal");
}
