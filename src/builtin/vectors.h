/* Include this before the library's kernel files. It gives each kernel a CPU loop for each
 * instruction set, of which one is picked at run time, and the threads of the program's OpenMP. */
#ifndef EBB_BUILTIN_VECTORS_H
#define EBB_BUILTIN_VECTORS_H

#include "builtin/openmp.h"

/* For work that only streams through memory. With far fewer elements, waking a team that sleeps
 * takes longer than the work (`make bench ONLY=threads`). */
#ifndef EBB_PARALLEL_ITEMS
#define EBB_PARALLEL_ITEMS (1 << 18)
#endif

#include <ebbpool/kernel.h>

#undef EBB_INTERNAL_SPREAD
#undef EBB_INTERNAL_PARALLEL_ITEMS
#define EBB_INTERNAL_SPREAD ebb_spread_over_openmp
#define EBB_INTERNAL_PARALLEL_ITEMS EBB_PARALLEL_ITEMS

/* The library's reductions write no array, so their folds need no `restrict`. */
#undef EBB_INTERNAL_UNIT_FOLD
#define EBB_INTERNAL_UNIT_FOLD(function, name, rank, T, form) \
    EBB_INTERNAL_FOLD(function, name, rank, T, form, form##_unit)

/* Without optimisation the loops would be the same, only slower to build. Not every compiler for
 * macOS has the run time that asks the processor. */
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__APPLE__)
#define EBB_HAS_VECTOR_LEVELS
#define EBB_TARGET_avx2 __attribute__((target("avx2,fma")))
#define EBB_TARGET_avx512 __attribute__((target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl")))

/* The compiler's run time has asked the processor, and whether the system saves the registers. A
 * processor without AVX2 gets the loop for any strides. */
#define EBB_CAN_RUN_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define EBB_CALL_BEST(function, any, ...)                                           \
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") && \
        __builtin_cpu_supports("avx512vl"))                                         \
        function##_avx512(__VA_ARGS__);                                             \
    else if (EBB_CAN_RUN_AVX2)                                                      \
        function##_avx2(__VA_ARGS__);                                               \
    else                                                                            \
        any(__VA_ARGS__)

/* Defines the functions that EBB_CALL_BEST picks from, each as a copy of an inline one. */
#define EBB_FOR_EACH_LEVEL(function, parameters, arguments)      \
    EBB_TARGET_avx2 static void function##_avx2 parameters {     \
        function arguments;                                      \
    }                                                            \
    EBB_TARGET_avx512 static void function##_avx512 parameters { \
        function arguments;                                      \
    }

/* A file may replace this with loops of its own. */
#define EBB_LOOP_FOR(level, ...) EBB_TARGET_##level EBB_INTERNAL_LOOP(__VA_ARGS__)

#undef EBB_INTERNAL_UNIT_LOOP
#define EBB_INTERNAL_UNIT_LOOP(function, name, ...)                              \
    EBB_LOOP_FOR(avx2, function##_avx2, name, __VA_ARGS__)                       \
    EBB_LOOP_FOR(avx512, function##_avx512, name, __VA_ARGS__)                   \
    static inline void function(const void *room, const ebb_internal_box *box) { \
        EBB_CALL_BEST(function, ebb_internal_any_loop_##name, room, box);        \
    }

/* A loop for any strides that has a fused multiply-add wherever the loops above have one. */
#define EBB_FUSING_LOOP(function, ...)                                           \
    EBB_INTERNAL_LOOP(function##_plain, __VA_ARGS__)                             \
    EBB_LOOP_FOR(avx2, function##_avx2, __VA_ARGS__)                             \
    static inline void function(const void *room, const ebb_internal_box *box) { \
        (EBB_CAN_RUN_AVX2 ? function##_avx2 : function##_plain)(room, box);      \
    }

/* Most views merge into a single row, so that gets folds of its own. */
/* clang-format off */
#undef EBB_INTERNAL_UNIT_FOLD
#define EBB_INTERNAL_UNIT_FOLD(function, name, rank, T, form)                                      \
    EBB_TARGET_avx2 EBB_INTERNAL_FOLD(function##_avx2, name, rank, T, form, form##_unit)           \
    EBB_TARGET_avx512 EBB_INTERNAL_FOLD(function##_avx512, name, rank, T, form, form##_unit)       \
    EBB_TARGET_avx2 EBB_INTERNAL_FOLD(function##_row_avx2, name, 1, T, form, form##_unit)          \
    EBB_TARGET_avx512 EBB_INTERNAL_FOLD(function##_row_avx512, name, 1, T, form, form##_unit)      \
    static inline void function(const void *room, const ebb_internal_runs *runs) {                 \
        if (runs->end <= runs->dims.k) {                                                           \
            EBB_CALL_BEST(function##_row, ebb_internal_any_fold_##name, room, runs);               \
        } else {                                                                                   \
            EBB_CALL_BEST(function, ebb_internal_any_fold_##name, room, runs);                     \
        }                                                                                          \
    }
/* clang-format on */

#else
#define EBB_CALL_BEST(function, any, ...) any(__VA_ARGS__)
#define EBB_FOR_EACH_LEVEL(function, parameters, arguments)
#define EBB_FUSING_LOOP EBB_INTERNAL_LOOP
#endif

#endif
