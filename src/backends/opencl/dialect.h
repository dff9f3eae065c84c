/* The kernel language in OpenCL C. See ebb_dialect in backend.h. */
#if EBB_HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* Some drivers print a count of these, although warnings are off. */
#pragma clang diagnostic ignored "-Wpass-failed"

#define EBB_INTERNAL_LACKS_F_NAMES
#define EBB_CONSTANT static __constant
#define EBB_INTERNAL_GLOBAL __global
#define EBB_INTERNAL_TYPEOF(value) __typeof__(value)
#define EBB_INTERNAL_HAS_ADDRESS_SPACES
#define EBB_INTERNAL_SHARED __local
#define EBB_INTERNAL_SHARED_STORAGE __local
#define EBB_INTERNAL_OVERLOADED __attribute__((overloadable))
#define EBB_INTERNAL_LITERAL(...) (__VA_ARGS__)
#define EBB_INTERNAL_GROUP_SIZE(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))
#define EBB_INTERNAL_BLOCK(type, name) const type name
#define EBB_INTERNAL_BUFFER(name, number) __global char *name

/* Functions, because the names that they use are left to the user from here on. Each has its number
 * as a constant, since some drivers look for that before they inline. */
#define EBB_INTERNAL_POSITION(axis, number) ebb_internal_position_##number()
#define EBB_INTERNAL_GROUP(axis, number) ebb_internal_group_##number()
#define EBB_INTERNAL_ITEM(axis, number) ebb_internal_item_##number()
#define EBB_INTERNAL_GROUPS(number) ebb_internal_groups_##number()
#define EBB_INTERNAL_IS_WHOLE(number, end) (ebb_internal_group_end_##number() <= (end))
#define EBB_INTERNAL_DEFINE_PLACE(name, value)                                    \
    __attribute__((always_inline)) static inline long ebb_internal_##name(void) { \
        return (long)(value);                                                     \
    }
#define EBB_INTERNAL_DEFINE_PLACES(number)                              \
    EBB_INTERNAL_DEFINE_PLACE(position_##number, get_global_id(number)) \
    EBB_INTERNAL_DEFINE_PLACE(group_##number, get_group_id(number))     \
    EBB_INTERNAL_DEFINE_PLACE(groups_##number, get_num_groups(number))  \
    EBB_INTERNAL_DEFINE_PLACE(item_##number, get_local_id(number))      \
    EBB_INTERNAL_DEFINE_PLACE(group_end_##number,                       \
                              (get_group_id(number) + 1) * get_local_size(number))
EBB_INTERNAL_DEFINE_PLACES(0)
EBB_INTERNAL_DEFINE_PLACES(1)
EBB_INTERNAL_DEFINE_PLACES(2)

__attribute__((always_inline)) static inline void ebb_internal_barrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

/* OpenCL 1.2 has no atomic load. */
#define EBB_INTERNAL_ATOMIC_LOAD(space, bits, word) \
    EBB_INTERNAL_ATOMIC_ADD(space, bits, word, (uint##bits##_t)0)
#define EBB_INTERNAL_ATOMIC_ADD(space, bits, word, value) EBB_INTERNAL_ON_##bits(add, word, value)
#define EBB_INTERNAL_ATOMIC_EXCHANGE(space, bits, word, value) \
    EBB_INTERNAL_ON_##bits(xchg, word, value)
#define EBB_INTERNAL_ATOMIC_SWAP(space, bits, word, expected, desired) \
    EBB_INTERNAL_ON_##bits(cmpxchg, word, expected, desired)
#define EBB_INTERNAL_ON_32(operation, ...) atomic_##operation(__VA_ARGS__)
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define EBB_INTERNAL_ON_64(operation, ...) atom_##operation(__VA_ARGS__)
#else
ulong ebb_internal_no_64_bit_atomics(void);
#define EBB_INTERNAL_ON_64(operation, ...) ebb_internal_no_64_bit_atomics()
#endif

/* LLVM turns a comparison and a negation into an instruction that Oclgrind lacks. */
#define EBB_INTERNAL_MAGNITUDE(integer) abs(integer)

/* OpenCL's own calls as_float, which is left to the user. */
#undef NAN
#define NAN (0.0F / 0.0F)
