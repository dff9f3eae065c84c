/* A kernel for each of formulas.h, as a user would write it. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("formula_kernels.h");

#include "formulas.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements. */
/* clang-format off */

#define AT(x, down, right) ebb_at(x, i + down, j + right)
#define LARGER fmax
#define WRITTEN(T, name, number) , EBB_ARRAY(T, 2) name
#define READ(T, name, number) , const EBB_ARRAY(T, 2) name

#define MAP_KERNEL(name, family, arrays, margin, T, ...)                                           \
    EBB_KERNEL(name##_##T, INDICES, float given arrays(WRITTEN, READ, T)) {                        \
        const float s __attribute__((unused)) = given;                                             \
        __VA_ARGS__;                                                                               \
    }
#define SUM_KERNEL(name, family, arrays, margin, T, ...)                                           \
    EBB_REDUCTION(name##_##T, INDICES, T, EBB_SUM, float given arrays(WRITTEN, READ, T)) {         \
        const float s __attribute__((unused)) = given;                                             \
        T term;                                                                                    \
        __VA_ARGS__;                                                                               \
        return term;                                                                               \
    }

#define half ebb_f16
#define TO_half ebb_f16_from_float
#define FROM_half ebb_f16_to_float

#define INDICES (i, j)
EACH_MAP(MAP_KERNEL, float)
EACH_MAP(MAP_KERNEL, double)
EACH_MAP_OF_HALVES(MAP_KERNEL)
EACH_SUM(SUM_KERNEL, float)
EACH_SUM(SUM_KERNEL, double)

#undef INDICES
#define INDICES (j, i)
EACH_SWAPPED_MAP(MAP_KERNEL, float)
EACH_SWAPPED_SUM(SUM_KERNEL, float)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */
