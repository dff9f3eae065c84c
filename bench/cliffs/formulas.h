/* The formulas that race as kernels and as plain loops. AT(array, down, right) is an element near
 * the point's own. Outputs come first among each formula's arrays. */
#ifndef FORMULAS_H
#define FORMULAS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("formulas.h");

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements. */
/* clang-format off */

/* These list arrays, with a comma before each. */
#define OUT_1(OUT, IN, T)       OUT(T, a, 0)
#define IN_1(OUT, IN, T)        IN(T, a, 0)
#define IN_2(OUT, IN, T)        IN(T, a, 0) IN(T, b, 1)
#define OUT_1_IN_1(OUT, IN, T)  OUT(T, a, 0) IN(T, b, 1)
#define OUT_1_IN_2(OUT, IN, T)  OUT(T, a, 0) IN(T, b, 1) IN(T, c, 2)
#define OUT_3_IN_3(OUT, IN, T)  OUT(T, a, 0) OUT(T, b, 1) OUT(T, c, 2)                             \
                                IN(T, d, 3) IN(T, e, 4) IN(T, f, 5)
#define OUT_3_IN_9(OUT, IN, T)  OUT_3_IN_3(OUT, IN, T) IN(T, g, 6) IN(T, h, 7) IN(T, p, 8)         \
                                IN(T, q, 9) IN(T, u, 10) IN(T, v, 11)

#define OWN(x) AT(x, 0, 0)
#define LAPLACIAN(x) (AT(x, 0, 1) + AT(x, 2, 1) + AT(x, 1, 0) + AT(x, 1, 2) - 4 * AT(x, 1, 1))
#define ACROSS(x) (AT(x, 1, 2) - AT(x, 1, 0))
#define DOWN(x) (AT(x, 2, 1) - AT(x, 0, 1))
#define THREE_PRODUCTS                                                                             \
    OWN(a) = OWN(d) * OWN(e) + OWN(f);                                                             \
    OWN(b) = OWN(g) * OWN(h) + OWN(p);                                                             \
    OWN(c) = OWN(q) * OWN(u) + OWN(v)

/* X(name, family, arrays, margin, T, statements). The range is `margin` short of each side. */
#define EACH_MAP(X, T)                                                                             \
    X(scale,   arithmetic, OUT_1,      0, T, OWN(a) *= -2 * s)                                     \
    X(triad,   arithmetic, OUT_1_IN_2, 0, T, OWN(a) = OWN(b) + s * OWN(c))                         \
    X(horner,  arithmetic, OUT_1_IN_1, 0, T, const T x = OWN(b);                                   \
      OWN(a) = 1 + x * (2 + x * (3 + x * (4 + x * (5 + x * (6 + x * s))))))                        \
    X(stencil, arithmetic, OUT_1_IN_1, 2, T, AT(a, 1, 1) = s * LAPLACIAN(b))                       \
    X(water,   arithmetic, OUT_3_IN_3, 2, T,                                                       \
      AT(a, 1, 1) = AT(d, 1, 1) - s * (ACROSS(e) + DOWN(f)) + s * LAPLACIAN(d);                    \
      AT(b, 1, 1) = AT(e, 1, 1) - s * ACROSS(d) + s * LAPLACIAN(e);                                \
      AT(c, 1, 1) = AT(f, 1, 1) - s * DOWN(d) + s * LAPLACIAN(f))                                  \
    X(twelve,  arithmetic, OUT_3_IN_9, 0, T, THREE_PRODUCTS)                                       \
    X(relu,    choices,    OUT_1_IN_1, 0, T, OWN(a) = LARGER(OWN(b) - s, (T)0))                    \
    X(sqrt,    roots,      OUT_1_IN_2, 0, T, OWN(a) = sqrt(OWN(b) + OWN(c)))                       \
    X(exp,     maths,      OUT_1_IN_2, 0, T, OWN(a) = exp(OWN(b) - 3 * OWN(c)))                    \
    X(log,     maths,      OUT_1_IN_1, 0, T, OWN(a) = log(OWN(b) + s))                             \
    X(tanh,    maths,      OUT_1_IN_1, 0, T, OWN(a) = tanh(4 * OWN(b) - 2))                        \
    X(sin,     maths,      OUT_1_IN_1, 0, T, OWN(a) = sin(6 * OWN(b)))                             \
    X(erf,     maths,      OUT_1_IN_1, 0, T, OWN(a) = erf(4 * OWN(b) - 2))                         \
    X(pow,     powers,     OUT_1_IN_1, 0, T, OWN(a) = pow(OWN(b) + s, 3 * s))

/* The statements set `term`. */
#define EACH_SUM(X, T)                                                                             \
    X(total,    sums, IN_1,       0, T, term = OWN(a))                                             \
    X(dot,      sums, IN_2,       0, T, term = OWN(a) * OWN(b))                                    \
    X(residual, sums, OUT_1_IN_1, 2, T, AT(a, 1, 1) = s * LAPLACIAN(b);                            \
      term = AT(a, 1, 1) * AT(a, 1, 1))                                                            \
    X(work,     sums, OUT_3_IN_9, 0, T, THREE_PRODUCTS; term = OWN(a) + OWN(b) + OWN(c))

/* These kernels have the range's last index along the arrays' first axis. */
#define EACH_SWAPPED_MAP(X, T) \
    X(swapped_triad, swapped, OUT_1_IN_2, 0, T, OWN(a) = OWN(b) + s * OWN(c))
#define EACH_SWAPPED_SUM(X, T) X(swapped_dot, swapped, IN_2, 0, T, term = OWN(a) * OWN(b))

#define EACH_MAP_OF_HALVES(X)                                                                      \
    X(triad, choices, OUT_1_IN_2, 0, half,                                                         \
      OWN(a) = TO_half(FROM_half(OWN(b)) + 3 * FROM_half(OWN(c))))

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
