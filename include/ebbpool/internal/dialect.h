/* The kernel language in the host's C or C++. See ebb_dialect in src/backends/backend.h. */
#ifndef EBBPOOL_INTERNAL_DIALECT_H
#define EBBPOOL_INTERNAL_DIALECT_H

#define EBB_INTERNAL_GLOBAL
#define EBB_INTERNAL_SHARED
#define EBB_INTERNAL_OVERLOADED
#define EBB_INTERNAL_TYPEOF(value) __typeof__((value) + 0)

/* EBB_INTERNAL_KEEP_LOOP is a statement in a loop, and each of the others stands before one. */
#define EBB_INTERNAL_BEFORE_TURN
#ifdef __clang__
#define EBB_INTERNAL_KEEP_LOOP /* It would take gcc's to touch the lanes, and keep them in memory. \
                                */
#define EBB_INTERNAL_BEFORE_FEW_LANES
#define EBB_INTERNAL_BEFORE_ONE_VECTOR
#define EBB_INTERNAL_NEVER_UNROLL _Pragma("clang loop unroll(disable) vectorize(disable)")
/* It would take four vectors at a time, and leave up to 31 points of each row to scalar code. */
#define EBB_INTERNAL_ONE_VECTOR_AT_A_TIME _Pragma("clang loop interleave_count(1)")
#else
/* gcc would merge the loops of two turns, and keep a reduction's lanes in memory, which costs a
 * fused stencil a third of its speed. */
#define EBB_INTERNAL_KEEP_LOOP __asm__ volatile("");
/* It would unroll a loop over a few lanes whole, before it could vectorise it. */
#define EBB_INTERNAL_BEFORE_FEW_LANES _Pragma("GCC unroll 4")
#define EBB_INTERNAL_BEFORE_ONE_VECTOR _Pragma("GCC unroll 1")
#define EBB_INTERNAL_NEVER_UNROLL _Pragma("GCC unroll 1")
#define EBB_INTERNAL_ONE_VECTOR_AT_A_TIME
#endif

/* gcc cannot see that a leaf has a first term, and would warn of an uninitialised variable. */
#define EBB_INTERNAL_SEEM_SET(array) __builtin_memset(array, 0, sizeof *(array))

/* clang vectorises casts of halves into the processor's own conversions. Before version 15, a loop
 * that has such casts both ways stays scalar, so there only the narrowing is one. gcc vectorises
 * neither, but calls src/launch/vector_halves.c for 16 floats at a time. A call could widen only 8
 * halves, which is slower than arithmetic. */
#if defined(EBB_INTERNAL_LIBRARY) /* Whose loops have src/loops/halves.h. */
#elif defined(__clang__) && defined(__F16C__)
#if __clang_major__ >= 15
#define EBB_INTERNAL_WIDEN_HALF(value, bits) value = __builtin_bit_cast(__fp16, bits)
#endif
#define EBB_INTERNAL_NARROW_FLOAT(bits, value) \
    bits = __builtin_bit_cast(uint16_t, EBB_INTERNAL_CAST(__fp16, value))
#elif defined(EBB_INTERNAL_SIMD)
EBB_INTERNAL_SIMD uint16_t ebb_internal_maths_narrow(float value);
#define EBB_INTERNAL_NARROW_FLOAT(bits, value) bits = ebb_internal_maths_narrow(value)
#endif

#define EBB_INTERNAL_ATOMIC_LOAD(space, bits, word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define EBB_INTERNAL_ATOMIC_ADD(space, bits, word, value) \
    __atomic_fetch_add(word, value, __ATOMIC_RELAXED)
#define EBB_INTERNAL_ATOMIC_EXCHANGE(space, bits, word, value) \
    __atomic_exchange_n(word, value, __ATOMIC_RELAXED)
#define EBB_INTERNAL_ATOMIC_SWAP(space, bits, word, expected, desired) \
    __sync_val_compare_and_swap(word, expected, desired)

#endif
