/* The Euclidean norm, in one pass that cannot overflow: Blue, "A portable Fortran program to find
 * the Euclidean norm of a vector" (1978). */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/norm.h");

#include "ops/kernels/common.h"

#undef EBB_INTERNAL_JOINS_ROWS
#define EBB_INTERNAL_JOINS_ROWS true

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* Magnitudes below `least` are scaled `up` before they are squared, and those above `most` are
 * scaled `down`. Each kind has its own sum, which holds 2^40 squares. The scales are powers of two,
 * so they add no error. A NaN counts as medium.
 *
 * On the CPU a plain sum of squares is several times as fast, and is tried first. It caps the
 * magnitudes so as not to overflow, and is right if it neither met that cap nor lost small ones.
 * The cap is applied to their bits, since a compiler may square a float before it has compared it.
 */
#define NORM(T, least, most, up, down, epsilon)                                               \
    typedef struct {                                                                          \
        T small, medium, large;                                                               \
    } squares_##T;                                                                            \
    static inline squares_##T scaled_square_##T(T a) {                                        \
        const bool is_small = fabs(a)<least, is_large = fabs(a)> most;                        \
        const T scaled = a * (is_small ? up : is_large ? down : 1);                           \
        const T square = scaled * scaled;                                                     \
        squares_##T made = {is_small ? square : 0, is_small || is_large ? 0 : square,         \
                            is_large ? square : 0};                                           \
        return made;                                                                          \
    }                                                                                         \
    static inline squares_##T all_squares_##T(squares_##T a, squares_##T b) {                 \
        squares_##T both = {a.small + b.small, a.medium + b.medium, a.large + b.large};       \
        return both;                                                                          \
    }                                                                                         \
    static inline T root_of_squares_##T(squares_##T sums) {                                   \
        if (sums.large > 0)                                                                   \
            return sqrt(sums.large + sums.medium * down * down) / down;                       \
        return sums.medium == 0 ? sqrt(sums.small) / up                                       \
                                : sqrt(sums.medium + sums.small / up / up);                   \
    }                                                                                         \
    EBB_REDUCTION(norm_##T, (i, j, k), squares_##T, all_squares_##T, const VIEW(T) a,         \
                  int in_packs) {                                                             \
        RETURN_TERM(squares_##T, all_squares_##T, a, T, scaled_square_##T, OF_A);             \
    }                                                                                         \
    static inline T capped_square_##T(T a) {                                                  \
        pun_##T size = {fabs(a)}, cap = {most};                                               \
        size.bits = size.bits < cap.bits ? size.bits : cap.bits;                              \
        return size.value * size.value;                                                       \
    }                                                                                         \
    static inline bool is_plain_sum_right_##T(T sum) {                                        \
        return sum >= least * least / epsilon && sum < most * most;                           \
    }                                                                                         \
    EBB_REDUCTION(plain_squares_##T, (i, j, k), T, plus_##T, const VIEW(T) a, int in_packs) { \
        RETURN_TERM(T, plus_##T, a, T, capped_square_##T, OF_A);                              \
    }                                                                                         \
    DEFINE_STORE(T)

/* A device stores the root in place of the last sums. */
#ifdef EBB_ON_DEVICE
#define DEFINE_STORE(T)                                                                 \
    EBB_INTERNAL_OVERLOADED static inline void store_root(EBB_INTERNAL_GLOBAL char *to, \
                                                          squares_##T sums) {           \
        *(EBB_INTERNAL_GLOBAL T *)to = root_of_squares_##T(sums);                       \
    }
#undef EBB_INTERNAL_STORE_RESULT
#define EBB_INTERNAL_STORE_RESULT(T, start, number, total) store_root(start, total)
#else
#define DEFINE_STORE(T)
#endif

/* NOLINTEND(bugprone-macro-parentheses) */

NORM(float, 0x1p-50F, 0x1p40F, 0x1p90F, 0x1p-88F, FLT_EPSILON)
#if EBB_HAS_F64
NORM(double, 0x1p-480, 0x1p480, 0x1p600, 0x1p-560, DBL_EPSILON)
#endif
