/* Debug builds trap floating-point exceptions, so finite inputs with finite results raise none. */
#include "support/test.h"

#include <fenv.h>
#include <math.h>

#define CHECK_QUIET(call)                        \
    (feclearexcept(FE_ALL_EXCEPT), (void)(call), \
     CHECK_EQUAL(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0))

static ebb_array filled(ebb_scope s, ebb_dtype dtype, int64_t length, double value) {
    ebb_array x = ebb_acquire(s, dtype, length);
    CHECK_OK(ebb_fill(x, value));
    return x;
}

TEST(norm_raises_no_exception_at_any_scale) {
    EBB_SCOPE(s);
    for (int exponent = -1070; exponent < 1015; exponent += 7) {
        const ebb_dtype dtype = abs(exponent) < 120 ? EBB_F32 : EBB_F64;
        ebb_array x = filled(s, dtype, 200, ldexp(1, exponent));
        ebb_array norm = ebb_acquire(s, dtype);
        CHECK_OK(ebb_fill(ebb_slice(x, 0, 100, 200), 0));
        CHECK_QUIET(ebb_nrm2_into(norm, x));
        CHECK_EQUAL(ebb_item(norm), ldexp(10, exponent));
        CHECK_QUIET(ebb_nrm2_into(norm, ebb_every(x, 0, 4)));
        CHECK_EQUAL(ebb_item(norm), ldexp(5, exponent));
    }
}

TEST(alpha_of_zero_forms_no_product_that_could_overflow) {
    EBB_SCOPE(s);
    ebb_array x = filled(s, EBB_F64, 40, 1e300);
    ebb_array a = ebb_reshape(filled(s, EBB_F64, 1600, 1e300), 40, 40);
    ebb_array y = ebb_ones(s, EBB_F64, 40);
    ebb_array c = ebb_ones(s, EBB_F64, 40, 40);
    CHECK_QUIET(ebb_gemv(y, 0, a, x, 2));
    CHECK_QUIET(ebb_gemv(y, -0.0, ebb_transpose(a), x, 2));
    CHECK_QUIET(ebb_gemm(c, -0.0, a, a, 2));
    CHECK(all_equal(y, 4) && all_equal(c, 2));
}

/* In mode check, outputs start as NaNs. Odd lengths leave part of a vector unused. */
TEST(operations_on_finite_numbers_raise_no_exception) {
    static const ebb_dtype types[] = {EBB_F64, EBB_F32, EBB_C128, EBB_C64};
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_CHECK));
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        ebb_array x = filled(s, types[i], 169, i % 2 ? 1e37 : 1e300);
        ebb_array a = ebb_ones(s, types[i], 13, 13);
        CHECK_QUIET(ebb_divide(ebb_similar(s, x), x, x));
        CHECK_QUIET(ebb_matmul(ebb_similar(s, a), a, a));
        CHECK_QUIET(ebb_gemm(ebb_similar(s, a), 0, a, a, 0));
        if (i >= 2)
            continue;
        CHECK_QUIET(ebb_gemv(ebb_acquire(s, types[i], 13), 1, a, ebb_select(a, 0, 0), 0));
        CHECK_QUIET(ebb_gemv(ebb_acquire(s, types[i], 13), 0, a, ebb_select(a, 0, 0), 0));
        CHECK_QUIET((ebb_sqrt(ebb_similar(s, x), x), ebb_min(s, x), ebb_max(s, x)));
        CHECK_QUIET(ebb_fill_randn(ebb_acquire(s, types[i], 100001)));
        CHECK_QUIET(ebb_convert(ebb_acquire(s, EBB_I32, 13, 13), a));
        for (int zeros = 0; zeros < 4; zeros++)
            CHECK_QUIET(ebb_rotg(ebb_scalar(s, types[i], zeros & 1),
                                 ebb_scalar(s, types[i], zeros & 2), ebb_acquire(s, types[i]),
                                 ebb_acquire(s, types[i])));
    }
}
