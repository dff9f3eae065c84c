#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/elementwise.h");

#include "ops/kernels/common.h"

#define MAP_1(name, function, T)                                                    \
    EBB_KERNEL(name##_##T, (i, j, k), VIEW(T) out, const VIEW(T) a, int in_packs) { \
        MAP(T, out, T, function##_##T, OF_A);                                       \
    }

#define MAP_2(name, function, T)                                                     \
    EBB_KERNEL(name##_##T, (i, j, k), VIEW(T) out, const VIEW(T) a, const VIEW(T) b, \
               int in_packs) {                                                       \
        MAP(T, out, T, function##_##T, OF_A_AND_B);                                  \
    }

/* clang-format off */
#define FOR_INTEGERS(T) \
    MAP_2(add, plus, T) MAP_2(subtract, minus, T) MAP_2(multiply, times, T) MAP_1(negate, negative, T)
#define FOR_COMPLEX(T) FOR_INTEGERS(T) MAP_2(divide, over, T)
#define FOR_FLOATS(T) FOR_COMPLEX(T) MAP_1(square_root, root, T)

FOR_INTEGERS(uint8_t) FOR_INTEGERS(uint16_t) FOR_INTEGERS(uint32_t) FOR_INTEGERS(uint64_t)
FOR_FLOATS(ebb_f16) FOR_FLOATS(float) FOR_COMPLEX(ebb_c64)
WITH_F64(FOR_FLOATS(double) FOR_COMPLEX(ebb_c128))
    /* clang-format on */
