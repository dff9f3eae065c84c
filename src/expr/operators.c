#include "expr/operators.h"

#include "expr/promotion.h"
#include "loops/formulas/elementwise.h"
#include "loops/formulas/steps.h"

#include <string.h>

/* A float's power with a whole literal exponent of up to this size is a few products. Each may add
 * half a unit in the last place. */
#define MOST_MULTIPLIED_EXPONENT 16

ebb_dtype ebb_dtype_of_both(ebb_value a, ebb_value b) {
    if (a.is_weak != b.is_weak)
        return a.is_weak ? ebb_common_with_weak(b.dtype, a.dtype)
                         : ebb_common_with_weak(a.dtype, b.dtype);
    const bool has_only_integers =
        ebb_number_kind_of(a.dtype) == EBB_INTEGERS && ebb_number_kind_of(b.dtype) == EBB_INTEGERS;
    return a.is_weak && has_only_integers && a.dtype != b.dtype
               ? EBB_U64
               : ebb_common_dtype(a.dtype, b.dtype);
}

ebb_value ebb_apply_in(ebb_builder *builder, const ebb_variant *operation, ebb_dtype dtype,
                       ebb_value a, ebb_value b) {
    a = ebb_promote(builder, a, dtype);
    b = ebb_promote(builder, b, dtype);
    return ebb_apply(builder, operation, a, b);
}

/* Bools count as `for_bools`, or as Python's integers if both are weak. */
static ebb_dtype dtype_of_arithmetic(ebb_value a, ebb_value b, ebb_dtype for_bools) {
    const ebb_dtype dtype = ebb_dtype_of_both(a, b);
    return dtype != EBB_BOOL ? dtype : a.is_weak && b.is_weak ? EBB_I64 : for_bools;
}

static ebb_value plus(ebb_builder *builder, ebb_value a, ebb_value b) {
    const ebb_dtype dtype = dtype_of_arithmetic(a, b, EBB_BOOL);
    return ebb_apply_in(builder, dtype == EBB_BOOL ? ebb_or_variants : ebb_add_variants, dtype, a,
                        b);
}

ebb_value ebb_times(ebb_builder *builder, ebb_value a, ebb_value b) {
    const ebb_dtype dtype = dtype_of_arithmetic(a, b, EBB_BOOL);
    return ebb_apply_in(builder, dtype == EBB_BOOL ? ebb_and_variants : ebb_multiply_variants,
                        dtype, a, b);
}

#define PLAIN_OPERATOR(name, operation, dtype)                                 \
    static ebb_value name(ebb_builder *builder, ebb_value a, ebb_value b) {    \
        return ebb_apply_in(builder, ebb_##operation##_variants, dtype, a, b); \
    }
PLAIN_OPERATOR(less_by, subtract, dtype_of_arithmetic(a, b, EBB_BOOL))
PLAIN_OPERATOR(shifted_right, shift_right, dtype_of_arithmetic(a, b, EBB_I8))
PLAIN_OPERATOR(both, and, ebb_dtype_of_both(a, b))
PLAIN_OPERATOR(either, or, ebb_dtype_of_both(a, b))

static ebb_value just_one(ebb_builder *builder, ebb_value a, ebb_value b) {
    const ebb_dtype dtype = ebb_dtype_of_both(a, b);
    if (ebb_number_kind_of(a.dtype) > EBB_INTEGERS)
        return ebb_refuse_as(builder, EBB_MISTAKE_TYPE, "^ takes no %s. For a power, write **",
                             ebb_dtype_name(dtype));
    return ebb_apply_in(builder, ebb_xor_variants, dtype, a, b);
}

/* For an integer array and a literal power of two that its type holds: the exponent. Else -1. */
static int bits_of_divisor(const ebb_builder *builder, ebb_value a, ebb_value b) {
    double divisor;
    if (a.is_weak || ebb_number_kind_of(a.dtype) != EBB_INTEGERS || b.dtype != EBB_I64 ||
        !ebb_is_literal(builder, b, &divisor) || divisor < 1 || divisor > 0x1p52 ||
        divisor >= ldexp(1, 8 * (int)ebb_internal_size(a.dtype) - 1))
        return -1;
    return __builtin_popcountll((uint64_t)divisor) == 1 ? __builtin_ctzll((uint64_t)divisor) : -1;
}

static ebb_value floor_over(ebb_builder *builder, ebb_value a, ebb_value b) {
    const int bits = bits_of_divisor(builder, a, b);
    return bits >= 0 ? shifted_right(builder, a, ebb_integer_literal(builder, bits))
                     : ebb_apply_in(builder, ebb_floor_divide_variants,
                                    dtype_of_arithmetic(a, b, EBB_I8), a, b);
}

static ebb_value modulo(ebb_builder *builder, ebb_value a, ebb_value b) {
    const int bits = bits_of_divisor(builder, a, b);
    return bits >= 0 ? both(builder, a, ebb_integer_literal(builder, (INT64_C(1) << bits) - 1))
                     : ebb_apply_in(builder, ebb_remainder_variants,
                                    dtype_of_arithmetic(a, b, EBB_I8), a, b);
}

/* Of weak numbers it is a product, which is refused if it loses a bit. */
static ebb_value shifted_left(ebb_builder *builder, ebb_value a, ebb_value b) {
    const ebb_dtype dtype = dtype_of_arithmetic(a, b, EBB_I8);
    if (!a.is_weak || !b.is_weak || ebb_number_kind_of(dtype) != EBB_INTEGERS)
        return ebb_apply_in(builder, ebb_shift_left_variants, dtype, a, b);
    double count;
    const bool needs_top_bit = ebb_is_literal(builder, b, &count) && count == 63;
    return ebb_times(builder, a,
                     ebb_apply_in(builder, ebb_power_variants, needs_top_bit ? EBB_U64 : dtype,
                                  ebb_integer_literal(builder, 2), b));
}

/* Dividing by a power of two gives the bits of multiplying by its inverse, in less time. */
ebb_value ebb_over(ebb_builder *builder, ebb_value a, ebb_value b) {
    const ebb_dtype common = ebb_dtype_of_both(a, b);
    const ebb_dtype dtype = ebb_number_kind_of(common) < EBB_FLOATS ? EBB_F64 : common;
    double divisor;
    int exponent;
    if (ebb_is_real_float(dtype) && ebb_is_literal(builder, b, &divisor) &&
        fabs(frexp(divisor, &exponent)) == 0.5 && exponent > -100 && exponent < 100)
        return ebb_apply_in(builder, ebb_multiply_variants, dtype, a,
                            ebb_real_literal(builder, 1 / divisor));
    return ebb_apply_in(builder, ebb_divide_variants, dtype, a, b);
}

static ebb_value multiplied_out(ebb_builder *builder, ebb_value base, int exponent) {
    if (exponent < 0)
        return ebb_over(builder, ebb_real_literal(builder, 1),
                        multiplied_out(builder, base, -exponent));
    if (exponent == 1)
        return base;
    const ebb_value half = multiplied_out(builder, base, exponent / 2);
    const ebb_value square = ebb_times(builder, half, half);
    return exponent % 2 ? ebb_times(builder, square, base) : square;
}

static ebb_value any_power(ebb_builder *builder, ebb_dtype dtype, ebb_value a, ebb_value b) {
    if (ebb_number_kind_of(dtype) != EBB_COMPLEXES)
        return ebb_apply_in(builder, ebb_power_variants, dtype, a, b);
    return ebb_refuse_as(builder, EBB_MISTAKE_TYPE,
                         "a complex number takes only a literal whole power, from -%d to %d. For "
                         "e ** z, write exp(z)",
                         MOST_MULTIPLIED_EXPONENT, MOST_MULTIPLIED_EXPONENT);
}

ebb_value ebb_to_the_power(ebb_builder *builder, ebb_value a, ebb_value b) {
    double exponent;
    ebb_dtype dtype = dtype_of_arithmetic(a, b, EBB_I8);
    if (!ebb_is_literal(builder, b, &exponent))
        return any_power(builder, dtype, a, b);
    if (exponent < 0 && ebb_number_kind_of(dtype) == EBB_INTEGERS) {
        if (!a.is_weak)
            return ebb_refuse(builder, "an integer has no negative powers. Write %g.0", exponent);
        dtype = EBB_F64;
    }
    if (exponent == 0.5 && ebb_is_real_float(dtype))
        return ebb_apply(builder, ebb_sqrt_variants, ebb_promote(builder, a, dtype));
    if (exponent == 0 && ebb_number_kind_of(dtype) == EBB_COMPLEXES) {
        a.node = ebb_promote(builder, ebb_integer_literal(builder, 1), dtype).node;
        a.dtype = dtype;
        return a;
    }
    if (exponent != 0 && fabs(exponent) <= MOST_MULTIPLIED_EXPONENT &&
        exponent == floor(exponent) && (!a.is_weak || dtype == EBB_C128))
        return multiplied_out(builder, ebb_promote(builder, a, dtype), (int)exponent);
    return any_power(builder, dtype, a, b);
}

ebb_value ebb_minus(ebb_builder *builder, ebb_value a) {
    const ebb_node *node = ebb_node_of(builder, a);
    const uint64_t least = (uint64_t)INT64_MIN;
    if (a.is_weak && a.dtype == EBB_U64 && node->kind == EBB_NODE_LITERAL &&
        memcmp(node->literal.bytes, &least, sizeof least) == 0)
        return ebb_integer_literal(builder, INT64_MIN);
    a = ebb_promote(builder, a, dtype_of_arithmetic(a, a, EBB_BOOL));
    return ebb_apply(builder, ebb_negate_variants, a);
}

ebb_value ebb_inverted(ebb_builder *builder, ebb_value a) {
    const int64_t ones = -1;
    const ebb_value mask = a.dtype == EBB_BOOL ? ebb_literal(builder, EBB_BOOL, &(bool){true})
                           : ebb_number_kind_of(a.dtype) == EBB_INTEGERS
                               ? ebb_literal(builder, a.dtype, &ones)
                               : a;
    return ebb_apply(builder, ebb_xor_variants, a, mask);
}

/* Integers compare exactly, whatever their types. So a weak one takes the other's type only if it
 * is known to fit. */
static ebb_value as_compared(ebb_builder *builder, ebb_value value, ebb_value other) {
    const ebb_dtype dtype = ebb_dtype_of_both(value, other);
    if (value.is_weak && ebb_computed_dtype(dtype) != dtype)
        return ebb_from_element(builder, ebb_as_element(builder, value, dtype));
    if (!value.is_weak || ebb_number_kind_of(dtype) != EBB_INTEGERS)
        return value;
    double number;
    value.is_weak = ebb_is_literal(builder, value, &number) && ebb_holds_integer(dtype, number);
    return value;
}

/* A u64 and a signed integer have no common integer type. A negative one is less than any u64. */
static ebb_value compare_across_signs(ebb_builder *builder, const ebb_variant *operation,
                                      ebb_value a, ebb_value b) {
    const bool is_a_signed = ebb_is_signed(a.dtype);
    const ebb_value is_negative =
        ebb_is_less(builder, is_a_signed ? a : b, ebb_integer_literal(builder, 0));
    a.is_weak = b.is_weak = false;
    const ebb_value as_unsigned = ebb_apply_in(builder, operation, EBB_U64, a, b);
    return is_a_signed && operation == ebb_less_variants
               ? either(builder, as_unsigned, is_negative)
               : both(builder, as_unsigned, ebb_inverted(builder, is_negative));
}

static bool has_floats(ebb_value a, ebb_value b) {
    return ebb_number_kind_of(a.dtype) > EBB_INTEGERS || ebb_number_kind_of(b.dtype) > EBB_INTEGERS;
}

static bool is_narrow_beside_c_integer(const ebb_builder *builder, ebb_value array,
                                       ebb_value number) {
    return !array.is_weak && ebb_number_kind_of(array.dtype) == EBB_INTEGERS &&
           ebb_internal_size(array.dtype) < sizeof(int64_t) && number.is_weak &&
           number.dtype == EBB_I64 && ebb_node_of(builder, number)->kind != EBB_NODE_LITERAL;
}

/* Widening each element would take several times as long. So the array meets the nearest number of
 * its own type, and the host compares that with the C integer. */
static ebb_value compare_with_nearest(ebb_builder *builder, const ebb_variant *operation,
                                      ebb_value a, ebb_value b) {
    const ebb_dtype dtype = a.is_weak ? b.dtype : a.dtype;
    const int64_t values = INT64_C(1) << 8 * ebb_internal_size(dtype);
    const int64_t end = ebb_is_signed(dtype) ? values / 2 : values;
    const ebb_value least = ebb_integer_literal(builder, ebb_is_signed(dtype) ? -end : 0);
    const ebb_value raised = ebb_apply(builder, ebb_maximum_variants, a.is_weak ? a : b, least);
    const ebb_value nearest =
        ebb_apply(builder, ebb_minimum_variants, raised, ebb_integer_literal(builder, end - 1));
    const ebb_value at_points =
        ebb_apply_in(builder, operation, dtype, a.is_weak ? nearest : a, a.is_weak ? b : nearest);
    const ebb_value on_host =
        ebb_apply(builder, operation, a.is_weak ? a : nearest, a.is_weak ? nearest : b);
    return (operation == ebb_less_variants ? either : both)(builder, at_points, on_host);
}

static ebb_value compare(ebb_builder *builder, const ebb_variant *operation, ebb_value a,
                         ebb_value b) {
    if (is_narrow_beside_c_integer(builder, a, b) || is_narrow_beside_c_integer(builder, b, a))
        return compare_with_nearest(builder, operation, a, b);
    const ebb_value left = as_compared(builder, a, b), right = as_compared(builder, b, a);
    const ebb_dtype dtype = ebb_dtype_of_both(left, right);
    ebb_value result = dtype == EBB_F64 && !has_floats(a, b)
                           ? compare_across_signs(builder, operation, left, right)
                           : ebb_apply_in(builder, operation, dtype, left, right);
    result.is_weak = a.is_weak && b.is_weak;
    return result;
}

ebb_value ebb_is_less(ebb_builder *builder, ebb_value a, ebb_value b) {
    return compare(builder, ebb_less_variants, a, b);
}

static ebb_value is_greater(ebb_builder *builder, ebb_value a, ebb_value b) {
    return ebb_is_less(builder, b, a);
}

static ebb_value is_at_most(ebb_builder *builder, ebb_value a, ebb_value b) {
    return has_floats(a, b) ? compare(builder, ebb_less_equal_variants, a, b)
                            : ebb_inverted(builder, is_greater(builder, a, b));
}

static ebb_value is_at_least(ebb_builder *builder, ebb_value a, ebb_value b) {
    return is_at_most(builder, b, a);
}

ebb_value ebb_is_equal(ebb_builder *builder, ebb_value a, ebb_value b) {
    return compare(builder, ebb_equal_variants, a, b);
}

ebb_value ebb_is_unequal(ebb_builder *builder, ebb_value a, ebb_value b) {
    return ebb_inverted(builder, ebb_is_equal(builder, a, b));
}

ebb_value ebb_truth_of(ebb_builder *builder, ebb_value a) {
    return ebb_number_kind_of(a.dtype) == EBB_COMPLEXES
               ? ebb_is_unequal(builder, a, ebb_integer_literal(builder, 0))
               : ebb_promote(builder, a, EBB_BOOL);
}

const ebb_operator *ebb_find_operator(const char *text) {
    static const ebb_operator operators[] = {{"**", EBB_POWERS, ebb_to_the_power},
                                             {"//", EBB_PRODUCTS, floor_over},
                                             {"<<", EBB_SHIFTS, shifted_left},
                                             {">>", EBB_SHIFTS, shifted_right},
                                             {"<=", EBB_COMPARISONS, is_at_most},
                                             {">=", EBB_COMPARISONS, is_at_least},
                                             {"==", EBB_COMPARISONS, ebb_is_equal},
                                             {"!=", EBB_COMPARISONS, ebb_is_unequal},
                                             {"<", EBB_COMPARISONS, ebb_is_less},
                                             {">", EBB_COMPARISONS, is_greater},
                                             {"*", EBB_PRODUCTS, ebb_times},
                                             {"/", EBB_PRODUCTS, ebb_over},
                                             {"%", EBB_PRODUCTS, modulo},
                                             {"+", EBB_SUMS, plus},
                                             {"-", EBB_SUMS, less_by},
                                             {"&", EBB_ANDS, both},
                                             {"^", EBB_XORS, just_one},
                                             {"|", EBB_ORS, either}};
    for (size_t i = 0; i < EBB_COUNT_OF(operators); i++)
        if (strncmp(text, operators[i].symbol, strlen(operators[i].symbol)) == 0)
            return &operators[i];
    return NULL;
}
