/* The instruction sets for which each of the library's loops is compiled. One is picked at run
 * time. */
#ifndef EBB_LOOPS_LEVELS_H
#define EBB_LOOPS_LEVELS_H

#include "os/attributes.h"

#include <ebbpool/base.h>

/* Without optimisation the loops would be the same, only slower to build, and likewise under
 * TSan, whose calls keep them scalar. Not every compiler for macOS has the run time that asks the
 * processor. */
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_THREAD__) && \
    defined(EBB_INTERNAL_HAS_CPU_SUPPORTS)

#define EBB_LEVELS 3
#define EBB_TARGET_avx2 __attribute__((target("avx2,fma,f16c")))
#define EBB_TARGET_avx512 \
    __attribute__((target("avx2,fma,f16c,avx512f,avx512dq,avx512bw,avx512vl")))

/* Calls the macro with each level above the baseline, and the other arguments. */
#define EBB_EACH_HIGHER_LEVEL(X, ...) X(avx2, __VA_ARGS__) X(avx512, __VA_ARGS__)

/* The processor's, as an index. */
extern EBB_HIDDEN unsigned long ebb_level;

#else

#define EBB_LEVELS 1
#define EBB_EACH_HIGHER_LEVEL(X, ...)
#define ebb_level 0

#endif

#define EBB_TARGET_baseline

/* What a loop takes at once. The baseline takes two of its vectors. */
#define EBB_VECTOR_BYTES_baseline 32
#define EBB_VECTOR_BYTES_avx2 32
#define EBB_VECTOR_BYTES_avx512 64

/* F16C is older than AVX2, and every processor with that and FMA has it. */
#define EBB_HAS_F16C_baseline 0
#define EBB_HAS_F16C_avx2 1
#define EBB_HAS_F16C_avx512 1

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and lists. */

/* Defines function_LEVEL, which is an inline function compiled for that level. */
#define EBB_AT_LEVEL(level, function, parameters, arguments)                                \
    EBB_TARGET_##level __attribute__((flatten)) static void function##_##level parameters { \
        function arguments;                                                                 \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* For a table of functions by level. */
#define EBB_LIST_LEVEL(level, function) , function##_##level
#define EBB_BY_LEVEL(baseline, function) \
    { baseline EBB_EACH_HIGHER_LEVEL(EBB_LIST_LEVEL, function) }

/* For such a table, where one function serves all the higher levels. */
#define EBB_LIST_AGAIN(level, function) , function
#define EBB_BASELINE_AND_ABOVE(baseline, above) \
    { baseline EBB_EACH_HIGHER_LEVEL(EBB_LIST_AGAIN, above) }
#define EBB_AT_EVERY_LEVEL(function) EBB_BASELINE_AND_ABOVE(function, function)

/* An x86 processor without AVX2 gets no dense loops of its own. */
#if EBB_LEVELS > 1
#define EBB_EACH_DENSE_LEVEL EBB_EACH_HIGHER_LEVEL
#define EBB_BY_DENSE_LEVEL EBB_BY_LEVEL
#else
#define EBB_EACH_DENSE_LEVEL(X, ...) X(baseline, __VA_ARGS__)
#define EBB_BY_DENSE_LEVEL(otherwise, function) \
    { function##_baseline }
#endif

#endif
