/* The kernel language in OpenCL C. See ebb_dialect in backend.h. */
#if EBB_HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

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

#define acosf(x) acos((float)(x))
#define acoshf(x) acosh((float)(x))
#define asinf(x) asin((float)(x))
#define asinhf(x) asinh((float)(x))
#define atanf(x) atan((float)(x))
#define atanhf(x) atanh((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define ceilf(x) ceil((float)(x))
#define cosf(x) cos((float)(x))
#define coshf(x) cosh((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define expm1f(x) expm1((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define logf(x) log((float)(x))
#define log10f(x) log10((float)(x))
#define log1pf(x) log1p((float)(x))
#define log2f(x) log2((float)(x))
#define rintf(x) rint((float)(x))
#define roundf(x) round((float)(x))
#define sinf(x) sin((float)(x))
#define sinhf(x) sinh((float)(x))
#define sqrtf(x) sqrt((float)(x))
#define tanf(x) tan((float)(x))
#define tanhf(x) tanh((float)(x))
#define truncf(x) trunc((float)(x))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define powf(x, y) pow((float)(x), (float)(y))
#define fmaf(x, y, z) fma((float)(x), (float)(y), (float)(z))
#define ldexpf(x, exponent) ldexp((float)(x), exponent)
