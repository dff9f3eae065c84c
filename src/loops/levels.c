#include "loops/levels.h"

#include <ebbpool/base.h>

#if EBB_LEVELS > 1

unsigned long ebb_level;

/* The compiler's run time asks the processor, and whether the system saves the registers. This is
 * early, so that the constructors of C++ globals get the same loops as later code. */
__attribute__((constructor(101))) static void find_level(void) {
    __builtin_cpu_init();
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_avx512 = __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512vl");
    ebb_level = has_avx512 ? 2 : has_avx2;
}

#endif
