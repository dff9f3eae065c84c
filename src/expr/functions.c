#include "expr/functions.h"

#include "expr/operators.h"
#include "expr/promotion.h"
#include "loops/formulas/elementwise.h"
#include "loops/formulas/steps.h"

#define FUNCTION(name)                                                               \
    static ebb_value name(ebb_builder *builder,                                      \
                          const ebb_text_function *function __attribute__((unused)), \
                          const ebb_value *x)

static bool is_complex(ebb_value x) {
    return ebb_number_kind_of(x.dtype) == EBB_COMPLEXES;
}

static bool is_whole(ebb_value x) {
    return ebb_number_kind_of(x.dtype) <= EBB_INTEGERS;
}

static ebb_value real_part(ebb_builder *builder, ebb_value x) {
    return is_complex(x) ? ebb_apply(builder, ebb_real_part_variants, x) : x;
}

static ebb_value imaginary_part(ebb_builder *builder, ebb_value x) {
    return ebb_apply(builder, ebb_imaginary_part_variants, x);
}

/* With that value's type and weakness. */
static ebb_value like(ebb_builder *builder, ebb_value model, ebb_value literal) {
    literal = ebb_promote(builder, literal, model.dtype);
    literal.is_weak = model.is_weak;
    return literal;
}

/* Only the type of this one matters. NumPy takes each integer array to its own kind of float. */
static ebb_value common_type(const ebb_value *x, int count, bool as_floats) {
    ebb_value common = x[0];
    for (int i = 0; i < count; i++) {
        ebb_value next = x[i];
        if (as_floats && is_whole(next))
            next.dtype = next.is_weak ? EBB_F64 : ebb_float_dtype_for(next.dtype);
        common.dtype = i == 0 ? next.dtype : ebb_dtype_of_both(common, next);
        common.is_weak &= next.is_weak;
    }
    return common;
}

FUNCTION(maths) {
    const ebb_value common = common_type(x, function->arguments, false);
    const bool stays = !is_whole(common) || function->for_integers;
    const bool has_weak = x[0].is_weak || x[function->arguments - 1].is_weak;
    const ebb_dtype dtype = stays      ? common.dtype
                            : has_weak ? ebb_float_dtype_for(common.dtype)
                                       : common_type(x, function->arguments, true).dtype;
    ebb_value promoted[3];
    for (int i = 0; i < function->arguments; i++)
        promoted[i] = ebb_promote(builder, x[i], dtype);
    return ebb_apply_to(builder,
                        stays && is_whole(common) ? function->for_integers : function->operation,
                        promoted, function->arguments);
}

FUNCTION(rounding) {
    return is_whole(*x) ? *x : ebb_apply(builder, function->operation, *x);
}

FUNCTION(exponential) {
    if (!is_complex(*x))
        return maths(builder, function, x);
    const ebb_value size = ebb_apply(builder, ebb_exp_variants, real_part(builder, *x));
    const ebb_value angle = imaginary_part(builder, *x);
    const ebb_value re = ebb_times(builder, size, ebb_apply(builder, ebb_cos_variants, angle));
    const ebb_value im = ebb_times(builder, size, ebb_apply(builder, ebb_sin_variants, angle));
    /* An infinite size times a sine of 0 would be NaN. */
    const ebb_value is_turned = ebb_truth_of(builder, angle);
    return ebb_apply(builder, ebb_make_complex_variants, re,
                     ebb_apply(builder, ebb_where_variants, is_turned, im, angle));
}

FUNCTION(power) {
    return ebb_to_the_power(builder, x[0], x[1]);
}

FUNCTION(truncated_remainder) {
    const ebb_dtype dtype = ebb_dtype_of_both(x[0], x[1]);
    return dtype != EBB_BOOL ? maths(builder, function, x)
                             : ebb_apply_in(builder, function->for_integers, EBB_I8, x[0], x[1]);
}

FUNCTION(scaled) {
    if (!is_whole(x[1]))
        return ebb_refuse_as(builder, EBB_MISTAKE_TYPE,
                             "the exponent of ldexp must be an integer. Use i32(...)");
    return ebb_apply_in(builder, ebb_ldexp_variants, common_type(x, 1, true).dtype, x[0], x[1]);
}

FUNCTION(magnitude) {
    if (is_complex(*x))
        return ebb_apply(builder, ebb_modulus_variants, *x);
    if (!is_whole(*x))
        return ebb_apply(builder, ebb_fabs_variants, *x);
    if (x->is_weak && ebb_is_signed(x->dtype)) /* Unlike an array's, this must not wrap around. */
        return ebb_apply(builder, ebb_maximum_variants, *x, ebb_minus(builder, *x));
    return ebb_is_signed(x->dtype) ? ebb_apply(builder, ebb_magnitude_variants, *x) : *x;
}

FUNCTION(choice) {
    const ebb_dtype dtype = ebb_dtype_of_both(x[1], x[2]);
    const ebb_value condition = ebb_truth_of(builder, x[0]);
    const ebb_value chosen = ebb_promote(builder, x[1], dtype);
    const ebb_value otherwise = ebb_promote(builder, x[2], dtype);
    ebb_value result = ebb_apply(builder, ebb_where_variants, condition, chosen, otherwise);
    result.origins = chosen.origins | otherwise.origins;
    return result;
}

FUNCTION(is_nan) {
    return ebb_is_real_float(x->dtype) ? ebb_apply(builder, ebb_is_nan_variants, *x)
                                       : ebb_is_unequal(builder, *x, *x);
}

FUNCTION(is_infinite) {
    if (is_whole(*x))
        return is_nan(builder, function, x);
    if (!is_complex(*x))
        return ebb_is_equal(builder, magnitude(builder, function, x),
                            ebb_real_literal(builder, INFINITY));
    const ebb_value re = real_part(builder, *x), im = imaginary_part(builder, *x);
    const ebb_value in_re = is_infinite(builder, function, &re);
    return ebb_apply(builder, ebb_or_variants, in_re, is_infinite(builder, function, &im));
}

FUNCTION(is_finite) {
    if (ebb_is_real_float(x->dtype))
        return ebb_apply(builder, ebb_is_finite_variants, *x);
    const ebb_value nans = is_nan(builder, function, x);
    return ebb_inverted(
        builder, ebb_apply(builder, ebb_or_variants, nans, is_infinite(builder, function, x)));
}

FUNCTION(sign_bit) {
    const ebb_value one = like(builder, *x, ebb_integer_literal(builder, 1));
    const ebb_value sign = is_whole(*x) ? *x : ebb_apply(builder, ebb_copysign_variants, one, *x);
    return ebb_is_less(builder, sign, ebb_integer_literal(builder, 0));
}

FUNCTION(real) {
    return real_part(builder, *x);
}

/* The zeros of a real value still load it, since a device's fold takes its shape from a load. */
FUNCTION(imaginary) {
    if (is_complex(*x))
        return imaginary_part(builder, *x);
    const ebb_value zero = like(builder, *x, ebb_integer_literal(builder, 0));
    return choice(builder, function, (ebb_value[]){*x, zero, zero});
}

FUNCTION(conjugate) {
    if (!is_complex(*x))
        return x->dtype == EBB_BOOL ? ebb_promote(builder, *x, EBB_I8) : *x;
    return ebb_apply(builder, ebb_conjugate_variants, *x);
}

FUNCTION(from_parts) {
    if (is_complex(x[0]) || is_complex(x[1]))
        return ebb_refuse_as(builder, EBB_MISTAKE_TYPE, "complex takes two real parts");
    const ebb_dtype both = ebb_dtype_of_both(x[0], x[1]);
    const bool is_single = ebb_computed_dtype(both) == EBB_F32;
    return ebb_apply_in(builder, ebb_make_complex_variants, is_single ? EBB_F32 : EBB_F64, x[0],
                        x[1]);
}

/* What is neither above nor below 0 is its own magnitude: a 0 or a NaN. */
FUNCTION(sign) {
    const ebb_value zero = ebb_integer_literal(builder, 0);
    const ebb_value one = like(builder, *x, ebb_integer_literal(builder, 1));
    const ebb_value unless_positive =
        choice(builder, function,
               (ebb_value[]){ebb_is_less(builder, *x, zero), ebb_minus(builder, one),
                             magnitude(builder, function, x)});
    return choice(builder, function,
                  (ebb_value[]){ebb_is_less(builder, zero, *x), one, unless_positive});
}

FUNCTION(clip) {
    const ebb_dtype dtype = common_type(x, 3, false).dtype;
    const ebb_value raised = ebb_apply_in(builder, ebb_maximum_variants, dtype, x[0], x[1]);
    return ebb_apply_in(builder, ebb_minimum_variants, dtype, raised, x[2]);
}

FUNCTION(cast) {
    const ebb_value given = function->dtype == EBB_BOOL ? ebb_truth_of(builder, *x) : *x;
    return ebb_from_element(builder, ebb_as_element(builder, given, function->dtype));
}

/* clang-format off */
#define OF_ONE(name) {#name, 1, maths, .operation = ebb_##name##_variants},
#define OF_TWO(name) {#name, 2, maths, .operation = ebb_##name##_variants},
#define ARC(name, count) {"arc" #name, count, maths, .operation = ebb_a##name##_variants},
#define ROUNDING(name) {#name, 1, rounding, .operation = ebb_##name##_variants},
#define EXTREME(name, of_floats, of_integers)                                                      \
    {#name, 2, maths, ebb_##of_floats##_variants, .for_integers = ebb_##of_integers##_variants},
#define CAST(name, to) {#name, 1, cast, .dtype = (to)},
#define OWN(name, count, function) {#name, count, .apply = (function)},

/* Of two with one name, the first counts. */
const ebb_text_function ebb_text_functions[] = {
    {"exp", 1, exponential, .operation = ebb_exp_variants},
    {"fmod", 2, truncated_remainder, ebb_truncated_remainder_variants,
     .for_integers = ebb_truncated_remainder_variants},
    {"fma", 3, maths, .operation = ebb_fma_variants},
    ROUNDING(ceil) ROUNDING(floor) ROUNDING(round) ROUNDING(trunc)
    {"around", 1, rounding, .operation = ebb_rint_variants},
    ARC(sin, 1) ARC(cos, 1) ARC(tan, 1) ARC(sinh, 1) ARC(cosh, 1) ARC(tanh, 1) ARC(tan2, 2)
    EXTREME(minimum, minimum, minimum) EXTREME(fmin, fmin, minimum)
    EXTREME(maximum, maximum, maximum) EXTREME(fmax, fmax, maximum)
    OF_ONE(sqrt) EBB_EACH_MATHS_STEP(OF_ONE, OF_TWO)
    OWN(pow, 2, power) OWN(ldexp, 2, scaled) OWN(abs, 1, magnitude) OWN(where, 3, choice)
    OWN(isnan, 1, is_nan) OWN(isinf, 1, is_infinite) OWN(isfinite, 1, is_finite)
    OWN(signbit, 1, sign_bit) OWN(real, 1, real) OWN(imag, 1, imaginary) OWN(conj, 1, conjugate)
    OWN(complex, 2, from_parts) OWN(sign, 1, sign) OWN(clip, 3, clip)
    CAST(f64, EBB_F64) CAST(f32, EBB_F32) CAST(f16, EBB_F16) CAST(bf16, EBB_BF16)
    CAST(i64, EBB_I64) CAST(i32, EBB_I32) CAST(i16, EBB_I16) CAST(i8, EBB_I8)
    CAST(u64, EBB_U64) CAST(u32, EBB_U32) CAST(u16, EBB_U16) CAST(u8, EBB_U8)
    CAST(c128, EBB_C128) CAST(c64, EBB_C64) CAST(bool, EBB_BOOL)
    {0}};
/* clang-format on */
