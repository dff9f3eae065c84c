/* The kernel language in NVRTC's C++. See ebb_dialect in backend.h. */
#define EBB_CONSTANT static constexpr __device__
#define EBB_INTERNAL_GLOBAL
#define EBB_INTERNAL_TYPEOF(value) decltype(+(value))
#define EBB_INTERNAL_SHARED
#define EBB_INTERNAL_SHARED_STORAGE __shared__
#define EBB_INTERNAL_OVERLOADED
#define EBB_INTERNAL_LITERAL(...) ebb_internal_type<__VA_ARGS__>
#define EBB_INTERNAL_GROUP_SIZE(x, y, z) __launch_bounds__((x) * (y) * (z))
#define EBB_INTERNAL_BLOCK(type, name) const type name
#define EBB_INTERNAL_BUFFER(name, number) char *name
#define EBB_INTERNAL_POSITION(axis, number) \
    ((int64_t)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define EBB_INTERNAL_GROUP(axis, number) ((int64_t)blockIdx.axis)
#define EBB_INTERNAL_ITEM(axis, number) ((int64_t)threadIdx.axis)
#define EBB_INTERNAL_IS_WHOLE(number, end) false

/* Makes one name of a type such as `struct point`, so that braces can follow it. */
template <class T> using ebb_internal_type = T;

static inline void ebb_internal_barrier() {
    __syncthreads();
}

typedef unsigned ebb_internal_word32;
typedef unsigned long long ebb_internal_word64;

/* compute-sanitizer's racecheck takes any plain load of shared memory to race with the atomics
 * beside it. A swap of 0 for 0 reads the word too. The compiler knows which memory it is. */
template <class Word> static inline Word ebb_internal_atomic_load(Word *word) {
#ifdef __CUDA_ARCH__
    if (__isShared(word))
        return atomicCAS(word, (Word)0, (Word)0);
#endif
    return *(volatile Word *)word;
}

#define EBB_INTERNAL_ATOMIC_LOAD(space, bits, word) \
    ebb_internal_atomic_load((ebb_internal_word##bits *)(word))
#define EBB_INTERNAL_ATOMIC_ADD(space, bits, word, value) \
    atomicAdd((ebb_internal_word##bits *)(word), (ebb_internal_word##bits)(value))
#define EBB_INTERNAL_ATOMIC_EXCHANGE(space, bits, word, value) \
    atomicExch((ebb_internal_word##bits *)(word), (ebb_internal_word##bits)(value))
#define EBB_INTERNAL_ATOMIC_SWAP(space, bits, word, expected, desired)                \
    atomicCAS((ebb_internal_word##bits *)(word), (ebb_internal_word##bits)(expected), \
              (ebb_internal_word##bits)(desired))

/* CUDA's 64-bit functions take long long, and int64_t is a long. The sum has that type, and the
 * element's sign. */
#define EBB_INTERNAL_AS_CUDA_32(value) (value)
#define EBB_INTERNAL_AS_CUDA_64(value) ((value) + 0LL)
#define EBB_INTERNAL_BY_CALLING(function, bits)                                    \
    old.value = function((decltype(+EBB_INTERNAL_AS_CUDA_##bits(value)) *)element, \
                         EBB_INTERNAL_AS_CUDA_##bits(value))
#define EBB_INTERNAL_BY_MIN(space, bits, combine, address) EBB_INTERNAL_BY_CALLING(atomicMin, bits)
#define EBB_INTERNAL_BY_MAX(space, bits, combine, address) EBB_INTERNAL_BY_CALLING(atomicMax, bits)
#define EBB_INTERNAL_INTEGER_EXTREMES EBB_INTERNAL_BY_MIN, EBB_INTERNAL_BY_MAX

/* Before Pascal, atomicAdd takes no double. */
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#define EBB_INTERNAL_BY_ADDING_FLOATS(space, bits, combine, address) \
    old.value = atomicAdd(element, value)
#endif

/* One instruction each. In software, arithmetic on halves would not keep up with memory. */
#ifdef __CUDA_ARCH__
#define EBB_INTERNAL_WIDEN_HALF(value, bits) asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits))
#define EBB_INTERNAL_NARROW_FLOAT(bits, value) \
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value))
#endif

/* NVRTC sees through a cast to 32 bits, and does the arithmetic that follows in 64 after all. */
#ifdef __CUDA_ARCH__
#define EBB_INTERNAL_TAKE_LOW_HALF(low, whole) asm("cvt.u32.u64 %0, %1;" : "=r"(low) : "l"(whole))
#endif

#define restrict __restrict__
/* NVRTC has no math.h, and before 12.3 it has no __builtin_bit_cast either. */
#define INFINITY (1.0F / 0.0F)
#define NAN (0.0F / 0.0F)

/* What a setting holds where the host had those two, or HUGE_VAL. */
#define __builtin_inff() INFINITY
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() (1.0 * INFINITY)
#define __builtin_nanf(payload) NAN
