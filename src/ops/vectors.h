/* Include this before the library's kernel files. It gives each kernel a CPU loop for each
 * instruction set, and picks one at run time. */
#ifndef EBB_OPS_VECTORS_H
#define EBB_OPS_VECTORS_H

#include <ebbpool/kernel.h>

/* Without optimisation the loops would be the same, only slower to build. Not every compiler for
 * macOS has the run time that asks the processor. */
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__APPLE__)
#define EBB_AVX2 "avx2,fma"
#define EBB_AVX512 EBB_AVX2 ",avx512f,avx512dq,avx512bw,avx512vl"

/* The compiler's run time has asked the processor, and whether the system saves the registers. */
static inline int ebb_vector_level(void) {
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return 2;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#undef EBB_INTERNAL_UNIT_LOOP
#define EBB_LOOP_FOR(instructions, ...) \
    __attribute__((target(instructions))) EBB_INTERNAL_LOOP(__VA_ARGS__)

/* A processor without AVX2 gets the loop for any strides. */
#define EBB_INTERNAL_UNIT_LOOP(function, name, ...)                                               \
    EBB_LOOP_FOR(EBB_AVX2, function##_avx2, name, __VA_ARGS__)                                    \
    EBB_LOOP_FOR(EBB_AVX512, function##_avx512, name, __VA_ARGS__)                                \
    static inline void function(const void *form, const ebb_internal_box *box) {                  \
        static ebb_internal_loop *const loops[] = {ebb_internal_any_loop_##name, function##_avx2, \
                                                   function##_avx512};                            \
        loops[ebb_vector_level()](form, box);                                                     \
    }
#endif

#endif
