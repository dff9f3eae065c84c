#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/trsv_kernels.h");

/* One group solves a triangle of up to this many rows, with an item for each. */
#define GROUP_ROWS 64

/* An upper triangle is a lower one from its last row and column on. */
#define IN_ORDER(step) (is_upper ? count - 1 - (step) : (step))
#define SOLVED(step) \
    (is_unit ? ebb_at(rest, step) : ebb_at(rest, step) / ebb_at(a, IN_ORDER(step), IN_ORDER(step)))

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */

/* `rest` is what is left of each element of b. Every item works out the latest unknown for itself,
 * so that a step needs only one barrier. */
#define TRSV(T)                                                                                    \
    EBB_GROUP_KERNEL(trsv_##T, (only), (GROUP_ROWS), EBB_ARRAY(T, 1) x, const EBB_ARRAY(T, 2) a,   \
                     bool is_upper, bool is_unit, EBB_SHARED(T, GROUP_ROWS) rest) {                \
        const int64_t count = x.dims[only];                                                        \
        EBB_EACH_ITEM (item) {                                                                     \
            if (item < count)                                                                      \
                ebb_at(rest, item) = ebb_at(x, IN_ORDER(item));                                    \
        }                                                                                          \
        for (int64_t step = 0; step < count; step++) {                                             \
            EBB_EACH_ITEM (item) {                                                                 \
                if (item == step)                                                                  \
                    ebb_at(x, IN_ORDER(item)) = SOLVED(step);                                      \
                else if (item > step && item < count)                                              \
                    ebb_at(rest, item) -= ebb_at(a, IN_ORDER(item), IN_ORDER(step)) * SOLVED(step);\
            }                                                                                      \
        }                                                                                          \
    }

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

TRSV(float)
#if EBB_HAS_F64
TRSV(double)
#endif
