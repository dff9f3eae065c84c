/* <tgmath.h> computes pow(x, 2) in double, and a kernel's body must not. So its macros of several
 * arguments are replaced by ones that do as it does everywhere else. <ebbpool/kernel.h> reads this
 * at each #include, since <tgmath.h> may have come in between. */
#if defined(lround) && !defined(__cplusplus) && !defined(EBBPOOL_INTERNAL_AFTER_TGMATH_H)
#define EBBPOOL_INTERNAL_AFTER_TGMATH_H

/* A value of the type that an argument counts as. Outside a body, an integer counts as a double. */
/* clang-format off */
#define EBB_INTERNAL_COUNTED_AS(x)                                                               \
    _Generic((x), float: 0.0F, double: 0.0, long double: 0.0L,                                   \
             float _Complex: (float _Complex)0, double _Complex: (double _Complex)0,             \
             long double _Complex: (long double _Complex)0, default: EBB_INTERNAL_IN_BODY(0, 0.0))
#define EBB_INTERNAL_BOTH(x, y) EBB_INTERNAL_COUNTED_AS(x) + EBB_INTERNAL_COUNTED_AS(y)

#undef atan2
#undef copysign
#undef fmax
#undef fmin
#undef fmod
#undef hypot
#undef pow
#undef fma
#define atan2(x, y) EBB_INTERNAL_FOR_TYPE(atan2, EBB_INTERNAL_BOTH(x, y))(x, y)
#define copysign(x, y) EBB_INTERNAL_FOR_TYPE(copysign, EBB_INTERNAL_BOTH(x, y))(x, y)
#define fmax(x, y) EBB_INTERNAL_FOR_TYPE(fmax, EBB_INTERNAL_BOTH(x, y))(x, y)
#define fmin(x, y) EBB_INTERNAL_FOR_TYPE(fmin, EBB_INTERNAL_BOTH(x, y))(x, y)
#define fmod(x, y) EBB_INTERNAL_FOR_TYPE(fmod, EBB_INTERNAL_BOTH(x, y))(x, y)
#define hypot(x, y) EBB_INTERNAL_FOR_TYPE(hypot, EBB_INTERNAL_BOTH(x, y))(x, y)
#define fma(x, y, z) \
    EBB_INTERNAL_FOR_TYPE(fma, EBB_INTERNAL_BOTH(x, y) + EBB_INTERNAL_COUNTED_AS(z))(x, y, z)
#define pow(x, y)                                                                                \
    _Generic(EBB_INTERNAL_BOTH(x, y), float: powf, long double: powl, float _Complex: cpowf,     \
             double _Complex: cpow, long double _Complex: cpowl, default: pow)(x, y)
/* clang-format on */

#endif
