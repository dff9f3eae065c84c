/* The kernel language in OpenCL C. See ebb_dialect in backend.h. */
#if EBB_HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define EBB_INTERNAL_LACKS_F_NAMES
#define EBB_CONSTANT static __constant
#define EBB_INTERNAL_GLOBAL __global
#define EBB_INTERNAL_TYPEOF(value) __typeof__(value)
#define EBB_INTERNAL_LITERAL(type) (type)
#define EBB_INTERNAL_CLAIM(flag) (atomic_xchg(flag, 1) == 0)
#define EBB_INTERNAL_BLOCK(type, name) const type name
#define EBB_INTERNAL_BUFFER(name, number) __global char *name
#define EBB_INTERNAL_POSITION(axis, number) ((long)get_global_id(number))
#define EBB_INTERNAL_IS_WHOLE(number, end) \
    ((long)((get_group_id(number) + 1) * get_local_size(number)) <= (end))

/* OpenCL's own is unsigned. */
static inline long ebb_internal_abs(long x) {
    return abs(x);
}
#undef abs
#define abs(x) ((int)ebb_internal_abs((int)(x)))
#define labs(x) ebb_internal_abs(x)
#define llabs(x) ebb_internal_abs(x)

/* OpenCL cannot mix a float with a double. Its functions may be macros, so each is wrapped before
 * its name is taken over. */
#define EBB_INTERNAL_WRAP_FOR(type, wrapper, name)                             \
    __attribute__((overloadable)) static inline type wrapper(type x, type y) { \
        return name(x, y);                                                     \
    }
#if EBB_HAS_F64
#define EBB_INTERNAL_WRAP(name)                             \
    EBB_INTERNAL_WRAP_FOR(float, ebb_internal_##name, name) \
    EBB_INTERNAL_WRAP_FOR(double, ebb_internal_##name, name)
#else
#define EBB_INTERNAL_WRAP(name) EBB_INTERNAL_WRAP_FOR(float, ebb_internal_##name, name)
#endif
EBB_INTERNAL_WRAP(atan2)
EBB_INTERNAL_WRAP(copysign)
EBB_INTERNAL_WRAP(fmax)
EBB_INTERNAL_WRAP(fmin)
EBB_INTERNAL_WRAP(fmod)
EBB_INTERNAL_WRAP(hypot)
EBB_INTERNAL_WRAP(pow)
#undef atan2
#undef copysign
#undef fmax
#undef fmin
#undef fmod
#undef hypot
#undef pow
#define atan2(x, y) ebb_internal_atan2(EBB_INTERNAL_ALIKE(x, y))
#define copysign(x, y) ebb_internal_copysign(EBB_INTERNAL_ALIKE(x, y))
#define fmax(x, y) ebb_internal_fmax(EBB_INTERNAL_ALIKE(x, y))
#define fmin(x, y) ebb_internal_fmin(EBB_INTERNAL_ALIKE(x, y))
#define fmod(x, y) ebb_internal_fmod(EBB_INTERNAL_ALIKE(x, y))
#define hypot(x, y) ebb_internal_hypot(EBB_INTERNAL_ALIKE(x, y))
#define pow(x, y) ebb_internal_pow(EBB_INTERNAL_ALIKE(x, y))
