/* The formulas that only expressions use. They run on tiles in the cache, so they have fewer loops
 * than others. Their inputs are called a, b and c.
 *
 * A list is by the type of the last input. Where it lacks the integers of 8 and 16 bits, those are
 * computed in 32. What these can be combined into has no formula. */
#ifndef EBB_LOOPS_FORMULAS_STEPS_H
#define EBB_LOOPS_FORMULAS_STEPS_H

#include "loops/formula.h"

#include <ebbpool/internal/maths_functions.h>

/* clang-format off */
#define EBB_EACH_STEP(X)                                                                           \
    X(less) X(less_equal) X(equal) X(and) X(or) X(xor) X(shift_left) X(shift_right)                \
    X(floor_divide) X(remainder) X(truncated_remainder) X(power) X(magnitude) X(minimum)           \
    X(maximum) X(where) X(real_part) X(imaginary_part) X(make_complex) X(fma) X(ldexp)       \
    X(is_nan) X(is_finite) X(modulus) X(conjugate)
/* clang-format on */

/* The kernels' functions of floats that no other formula covers. */
#define EBB_EACH_MATHS_STEP(ONE, TWO)           \
    EBB_INTERNAL_EACH_VECTOR_FUNCTION(ONE, TWO) \
    EBB_INTERNAL_EACH_UNCHANGED_FUNCTION(ONE, TWO) TWO(fmax) TWO(fmin)

#define EBB_DECLARE_STEP(name) extern const ebb_variant ebb_##name##_variants[];
EBB_EACH_STEP(EBB_DECLARE_STEP)
EBB_EACH_MATHS_STEP(EBB_DECLARE_STEP, EBB_DECLARE_STEP)

/* For argmin and argmax, with the arrays best, place, a and its_place: takes a and its place if a
 * is better, or is the first NaN. */
extern const ebb_variant ebb_take_lesser_variants[], ebb_take_greater_variants[];

#endif
