/* BLAS whose scalars stay on the device, so that nothing waits. It is for F32 and F64, and follows
 * the rules in <ebbpool/ops.h>. Outputs come first. The vector routines take arrays of any one
 * shape. A transposed operand is a view from ebb_transpose. */
#ifndef EBBPOOL_BLAS_H
#define EBBPOOL_BLAS_H

#include <ebbpool/ops.h>

/** An alpha, beta, c or s. In C and C++, pass a number or an array of rank 0 in its place: macros
 *  of the functions' names convert it. A device scalar has the type of the other operands. A
 *  compound literal needs parentheses around it. */
typedef struct ebb_coefficient {
    double re;
    double im;
    const ebb_array *scalar; /**< If it is not NULL, it counts instead of the number. */
} ebb_coefficient;

/** y += alpha * x. If alpha is 0, x is not read. */
EBB_INTERNAL_API ebb_status ebb_axpy(ebb_array y, ebb_coefficient alpha, ebb_array x);

/** x *= alpha. */
EBB_INTERNAL_API ebb_status ebb_scal(ebb_array x, ebb_coefficient alpha);

EBB_INTERNAL_API ebb_array ebb_dot(ebb_scope scope, ebb_array x, ebb_array y);
EBB_INTERNAL_API ebb_status ebb_dot_into(ebb_array result, ebb_array x, ebb_array y);

/** The Euclidean norm. It overflows or underflows only if the result does. */
EBB_INTERNAL_API ebb_array ebb_nrm2(ebb_scope scope, ebb_array x);
EBB_INTERNAL_API ebb_status ebb_nrm2_into(ebb_array result, ebb_array x);

/** The sum of the magnitudes. */
EBB_INTERNAL_API ebb_array ebb_asum(ebb_scope scope, ebb_array x);
EBB_INTERNAL_API ebb_status ebb_asum_into(ebb_array result, ebb_array x);

/** On four device scalars: sets c and s to the rotation that takes (a, b) to (r, 0). As in any
 *  BLAS, a becomes r, and b becomes the z from which c and s can be recovered. */
EBB_INTERNAL_API ebb_status ebb_rotg(ebb_array a, ebb_array b, ebb_array c, ebb_array s);

/** (x, y) = (c * x + s * y, c * y - s * x). */
EBB_INTERNAL_API ebb_status ebb_rot(ebb_array x, ebb_array y, ebb_coefficient c, ebb_coefficient s);

/** y = alpha * a x + beta * y. If beta is 0, y is not read. It may not overlap an input. */
EBB_INTERNAL_API ebb_status ebb_gemv(ebb_array y, ebb_coefficient alpha, ebb_array a, ebb_array x,
                                     ebb_coefficient beta);

/** c = alpha * a b + beta * c, likewise. Also for C64 and C128. Axes before the last two make a
 *  batch of products, which is one launch. Those of a and b broadcast, as in NumPy's matmul. */
EBB_INTERNAL_API ebb_status ebb_gemm(ebb_array c, ebb_coefficient alpha, ebb_array a, ebb_array b,
                                     ebb_coefficient beta);

/** c = a b. */
EBB_INTERNAL_API ebb_status ebb_matmul(ebb_array c, ebb_array a, ebb_array b);

/** Which part of a square matrix counts. The rest is not read, nor is a unit triangle's diagonal.
 */
typedef enum ebb_triangle {
    EBB_LOWER,
    EBB_UPPER,
    EBB_UNIT_LOWER,
    EBB_UNIT_UPPER
} ebb_triangle;

/** Solves a x = b in place: x starts as b. As in any BLAS, a 0 on the diagonal is no failure, and
 *  gives infinities or NaNs. */
EBB_INTERNAL_API ebb_status ebb_trsv(ebb_array x, ebb_array a, ebb_triangle triangle);

/* Internals. */

EBB_INTERNAL_API ebb_array ebb_internal_dot(ebb_scope scope, ebb_array x, ebb_array y,
                                            const char *site);

#ifdef __cplusplus
extern "C++" {
inline ebb_coefficient ebb_internal_coefficient(double number) {
    return {number, 0, nullptr};
}
inline ebb_coefficient ebb_internal_coefficient(ebb_c64 number) {
    return {number.re, number.im, nullptr};
}
inline ebb_coefficient ebb_internal_coefficient(ebb_c128 number) {
    return {number.re, number.im, nullptr};
}
template <class Complex>
auto ebb_internal_coefficient(const Complex &number)
    -> decltype(void(number.imag()), ebb_coefficient()) {
    return {number.real(), number.imag(), nullptr};
}
inline ebb_coefficient ebb_internal_coefficient(const ebb_array &scalar) {
    return {0, 0, &scalar};
}
inline ebb_coefficient ebb_internal_coefficient(ebb_coefficient coefficient) {
    return coefficient;
}
}
#define EBB_INTERNAL_COEFFICIENT(value) ebb_internal_coefficient(value)
#else
/* An array that was returned by a call has no address, so it is given room in the caller's block.
 */
EBB_INTERNAL_INLINE ebb_coefficient ebb_internal_of_array(ebb_array scalar, ebb_array *room) {
    *room = scalar;
    return (ebb_coefficient){0, 0, room};
}
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a type. */
#define EBB_INTERNAL_DEFINE_OF(type, name, ...)                               \
    EBB_INTERNAL_INLINE ebb_coefficient name(type x, const ebb_array *room) { \
        (void)room;                                                           \
        return (ebb_coefficient){__VA_ARGS__};                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EBB_INTERNAL_DEFINE_OF(double _Complex, ebb_internal_of_number, __real__ x, __imag__ x, NULL)
EBB_INTERNAL_DEFINE_OF(ebb_c64, ebb_internal_of_c64, x.re, x.im, NULL)
EBB_INTERNAL_DEFINE_OF(ebb_c128, ebb_internal_of_c128, x.re, x.im, NULL)
EBB_INTERNAL_DEFINE_OF(ebb_coefficient, ebb_internal_of_coefficient, x.re, x.im, x.scalar)
/* clang-format off */
#define EBB_INTERNAL_COEFFICIENT(value)                    \
    _Generic((value),                                      \
             ebb_array: ebb_internal_of_array,             \
             ebb_c64: ebb_internal_of_c64,                 \
             ebb_c128: ebb_internal_of_c128,               \
             ebb_coefficient: ebb_internal_of_coefficient, \
             default: ebb_internal_of_number)(value, &(ebb_array){.data = NULL})
/* clang-format on */
#endif

#define ebb_axpy(y, alpha, x) ebb_axpy(y, EBB_INTERNAL_COEFFICIENT(alpha), x)
#define ebb_scal(x, alpha) ebb_scal(x, EBB_INTERNAL_COEFFICIENT(alpha))
#define ebb_rot(x, y, c, s) ebb_rot(x, y, EBB_INTERNAL_COEFFICIENT(c), EBB_INTERNAL_COEFFICIENT(s))
#define ebb_gemv(y, alpha, a, x, beta) \
    ebb_gemv(y, EBB_INTERNAL_COEFFICIENT(alpha), a, x, EBB_INTERNAL_COEFFICIENT(beta))
#define ebb_gemm(c, alpha, a, b, beta) \
    ebb_gemm(c, EBB_INTERNAL_COEFFICIENT(alpha), a, b, EBB_INTERNAL_COEFFICIENT(beta))
#define ebb_dot(...) ebb_internal_dot(__VA_ARGS__, EBB_INTERNAL_SITE)
#define ebb_nrm2(...) ebb_internal_reduce(__VA_ARGS__, EBB_INTERNAL_NRM2, EBB_INTERNAL_SITE)
#define ebb_asum(...) ebb_internal_reduce(__VA_ARGS__, EBB_INTERNAL_ASUM, EBB_INTERNAL_SITE)

#endif
