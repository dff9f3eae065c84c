/* What <ebbpool/kernel.h> and the standard headers are to a device's compiler. This text follows
 * the back end's dialect, and the library embeds it. */

#ifndef EBB_INTERNAL_HAS_INTEGER_TYPES
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef EBB_INTERNAL_WIDE_INTEGER int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned EBB_INTERNAL_WIDE_INTEGER uint64_t;
#endif

#ifndef FLT_MAX
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#define FLT_EPSILON 1.19209290e-7F
#endif
#ifndef DBL_MAX
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#endif
#ifndef FLT_TRUE_MIN
#define FLT_TRUE_MIN 1.40129846e-45F
#define DBL_TRUE_MIN 4.9406564584124654e-324
#endif
#ifndef HUGE_VALF
#define HUGE_VALF INFINITY
#endif
#ifndef HUGE_VAL
#define HUGE_VAL (1.0 * INFINITY)
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.31830988618379067154
#define M_2_PI (2 * M_1_PI)
#define M_2_SQRTPI 1.12837916709551257390
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#endif

#ifdef EBB_INTERNAL_LACKS_F_NAMES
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
#endif

/* <ebbpool/maths.h>. A dialect's functions take arguments that are all floats or all doubles. The
 * type of `1 ? x : y` is that of x + y, so a float with an integer stays a float. */
#define EBB_INTERNAL_CONVERSION(result, name, type, value)      \
    EBB_INTERNAL_OVERLOADED static inline result name(type x) { \
        return value;                                           \
    }
#ifndef EBB_INTERNAL_MAGNITUDE
#define EBB_INTERNAL_MAGNITUDE(integer) ((integer) < 0 ? -(integer) : (integer))
#endif
EBB_INTERNAL_CONVERSION(float, ebb_internal_real, float, x)
EBB_INTERNAL_CONVERSION(float, ebb_internal_absolute, float, fabs(x))
EBB_INTERNAL_CONVERSION(int, ebb_internal_absolute, int, EBB_INTERNAL_MAGNITUDE(x))
EBB_INTERNAL_CONVERSION(int, ebb_internal_absolute, uint32_t, EBB_INTERNAL_MAGNITUDE((int)x))
EBB_INTERNAL_CONVERSION(int64_t, ebb_internal_absolute, int64_t, EBB_INTERNAL_MAGNITUDE(x))
#if EBB_HAS_F64
EBB_INTERNAL_CONVERSION(double, ebb_internal_real, double, x)
EBB_INTERNAL_CONVERSION(double, ebb_internal_absolute, double, fabs(x))
#define EBB_INTERNAL_OF_INTEGER(type) EBB_INTERNAL_CONVERSION(double, ebb_internal_real, type, x)
#else
#define EBB_INTERNAL_OF_INTEGER(type)                                       \
    EBB_INTERNAL_OVERLOADED float ebb_internal_real(type x) __attribute__(( \
        unavailable("the host computes maths of integers in f64: cast them to float")));
#endif
EBB_INTERNAL_OF_INTEGER(int32_t)
EBB_INTERNAL_OF_INTEGER(uint32_t)
EBB_INTERNAL_OF_INTEGER(int64_t)
EBB_INTERNAL_OF_INTEGER(uint64_t)

#define EBB_INTERNAL_MATHS_1(name, ...) name(ebb_internal_real(+(__VA_ARGS__)))

/* Each argument is spelled once, or nested calls would take exponential time to compile. */
#define EBB_INTERNAL_OF_TWO(name) \
    name(ebb_internal_real(1 ? +ebb_x : +ebb_y), ebb_internal_real(0 ? +ebb_x : +ebb_y))
#define EBB_INTERNAL_OF_THREE(name)                     \
    name(ebb_internal_real(1 ? +ebb_x : ebb_y + ebb_z), \
         ebb_internal_real(1 ? +ebb_y : ebb_x + ebb_z), \
         ebb_internal_real(1 ? +ebb_z : ebb_x + ebb_y))
/* clang-format off */
#ifdef __cplusplus
#define EBB_INTERNAL_DEFINE_OF_TWO(name)                                                     \
    template <class X, class Y> static inline auto ebb_internal_mixed_##name(X ebb_x, Y ebb_y) { \
        return EBB_INTERNAL_OF_TWO(name);                                                    \
    }
EBB_INTERNAL_DEFINE_OF_TWO(atan2) EBB_INTERNAL_DEFINE_OF_TWO(copysign) EBB_INTERNAL_DEFINE_OF_TWO(fmax)
EBB_INTERNAL_DEFINE_OF_TWO(fmin) EBB_INTERNAL_DEFINE_OF_TWO(fmod) EBB_INTERNAL_DEFINE_OF_TWO(hypot)
EBB_INTERNAL_DEFINE_OF_TWO(pow)
template <class X, class Y, class Z> static inline auto ebb_internal_mixed_fma(X ebb_x, Y ebb_y, Z ebb_z) {
    return EBB_INTERNAL_OF_THREE(fma);
}
#define EBB_INTERNAL_MATHS_2(name, x, y) ebb_internal_mixed_##name(x, y)
#define EBB_INTERNAL_MATHS_3(name, x, y, z) ebb_internal_mixed_##name(x, y, z)
#else
#define EBB_INTERNAL_MATHS_2(name, x, y) \
    ({ const __auto_type ebb_x = (x); const __auto_type ebb_y = (y); EBB_INTERNAL_OF_TWO(name); })
#define EBB_INTERNAL_MATHS_3(name, x, y, z)                                                        \
    ({ const __auto_type ebb_x = (x); const __auto_type ebb_y = (y); const __auto_type ebb_z = (z); \
       EBB_INTERNAL_OF_THREE(name); })
#endif
/* clang-format on */
#define EBB_INTERNAL_LDEXP(x, exponent) ldexp(ebb_internal_real(+(x)), (int)(exponent))
#define EBB_INTERNAL_ABS(...) ebb_internal_absolute(+(__VA_ARGS__))
#undef abs
#undef labs
#undef llabs
#define abs(...) ebb_internal_absolute((int)(__VA_ARGS__))
#define labs(...) ebb_internal_absolute((EBB_INTERNAL_HOSTS_LONG)(__VA_ARGS__))
#define llabs(...) ebb_internal_absolute((int64_t)(__VA_ARGS__))
#define llround(...) ((int64_t)ebb_round(__VA_ARGS__))
#define llroundf(...) ((int64_t)roundf(__VA_ARGS__))
#define llrint(...) ((int64_t)ebb_rint(__VA_ARGS__))
#define llrintf(...) ((int64_t)rintf(__VA_ARGS__))
#define lround(...) ((EBB_INTERNAL_HOSTS_LONG)llround(__VA_ARGS__))
#define lroundf(...) ((EBB_INTERNAL_HOSTS_LONG)llroundf(__VA_ARGS__))
#define lrint(...) ((EBB_INTERNAL_HOSTS_LONG)llrint(__VA_ARGS__))
#define lrintf(...) ((EBB_INTERNAL_HOSTS_LONG)llrintf(__VA_ARGS__))

/* What src/text writes for a helper's maths, which is C's own, or that of C++ and <tgmath.h>. */
#define EBB_INTERNAL_ALL_IN_DOUBLE(name, ...) EBB_INTERNAL_CONVERTING(name, (double), __VA_ARGS__)
#define EBB_INTERNAL_INTEGERS_IN_DOUBLE(name, ...) \
    EBB_INTERNAL_CONVERTING(name, ebb_internal_real, __VA_ARGS__)
#define EBB_INTERNAL_CONVERTING(name, to, ...) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_CONVERT_, EBB_INTERNAL_COUNT(__VA_ARGS__))(name, to, __VA_ARGS__)
#define EBB_INTERNAL_CONVERT_1(name, to, x) name(to(+(x)))
#define EBB_INTERNAL_CONVERT_2(name, to, x, y) name(to(+(x)), to(+(y)))
#define EBB_INTERNAL_CONVERT_3(name, to, x, y, z) name(to(+(x)), to(+(y)), to(+(z)))

/* The integer type that the host has for an enum. */
#ifdef __cplusplus
template <bool> struct ebb_internal_enum_type { typedef int type; };
template <> struct ebb_internal_enum_type<true> { typedef unsigned type; };
#define EBB_INTERNAL_ENUM_TYPE(is_unsigned) ebb_internal_enum_type<(is_unsigned)>::type
#else
#define EBB_INTERNAL_ENUM_TYPE(is_unsigned) __typeof__(__builtin_choose_expr(is_unsigned, 0U, 0))
#endif

#ifndef EBB_LOCAL
#define EBB_LOCAL
#endif

/* LLVM forgets that a loop is safe to vectorise if it rewrites the parameters of a function that
 * the loop calls. It leaves one alone that is `used`. */
#ifdef EBB_INTERNAL_LOOPS_OVER_POINTS
#define EBB_INTERNAL_BODY_ATTRIBUTE __attribute__((used, always_inline))
#else
#define EBB_INTERNAL_BODY_ATTRIBUTE
#endif

#define EBB_INTERNAL_BODY(result, name, indices, ...)                          \
    static inline EBB_INTERNAL_BODY_ATTRIBUTE result ebb_internal_body_##name( \
        EBB_INTERNAL_INDICES indices, __VA_ARGS__)

#define EBB_KERNEL_FILE(name) EBB_INTERNAL_END
#define EBB_KERNEL(name, indices, ...) EBB_INTERNAL_BODY(void, name, indices, __VA_ARGS__)
#define EBB_ARRAY(element, rank) EBB_INTERNAL_ARRAY(element, rank)
#define EBB_STRUCT(name) EBB_INTERNAL_JOIN(ebb_internal_struct_, name)
#define EBB_VALUE(type) type
#define EBB_DEFINE_ELEMENT(type) EBB_INTERNAL_DEFINE_ARRAYS(type)
#define EBB_DEFINE_STRUCT(name, ...) EBB_INTERNAL_DEFINE_FORM(EBB_STRUCT(name), __VA_ARGS__)
#define EBB_DEFINE_CSR(name, element, index) EBB_INTERNAL_DEFINE_SPARSE(name, element, index, 1)
#define EBB_DEFINE_BSR(name, element, index) EBB_INTERNAL_DEFINE_SPARSE(name, element, index, 3)
#define EBB_INTERNAL_DEFINE_SPARSE(name, element, index, rank)                           \
    EBB_DEFINE_STRUCT(name, EBB_ARRAY(index, 1) row_starts, EBB_ARRAY(index, 1) columns, \
                      EBB_ARRAY(element, rank) values, int64_t column_count)
#define ebb_at(...) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_AT_, EBB_INTERNAL_COUNT(__VA_ARGS__))(__VA_ARGS__)

#define EBB_REDUCTION(name, indices, type, combiner, ...) \
    EBB_INTERNAL_DEFINE_COMBINE(name, type, combiner)     \
    EBB_INTERNAL_BODY(type, name, indices, __VA_ARGS__)
#define EBB_SUM EBB_INTERNAL_PLUS
#define EBB_MIN EBB_INTERNAL_LESSER
#define EBB_MAX EBB_INTERNAL_GREATER

#define ebb_atomic_add(element, value) EBB_INTERNAL_ATOMIC(ebb_internal_atomic_add, element, value)
#define ebb_atomic_exchange(element, value) \
    EBB_INTERNAL_ATOMIC(ebb_internal_atomic_exchange, element, value)
#define ebb_atomic_min(element, value) EBB_INTERNAL_ATOMIC(ebb_internal_atomic_min, element, value)
#define ebb_atomic_max(element, value) EBB_INTERNAL_ATOMIC(ebb_internal_atomic_max, element, value)
#define ebb_atomic_compare_swap(element, expected, desired) \
    EBB_INTERNAL_ATOMIC_IF(element, expected, desired)

/* Every item runs all of a group kernel's body, and is told its place in the group. */
#define EBB_GROUP_KERNEL(name, indices, shape, ...)                   \
    enum {                                                            \
        EBB_INTERNAL_JOIN(ebb_internal_shape_, name) =                \
            EBB_INTERNAL_SHAPE_NUMBER(EBB_INTERNAL_THREE_SIDES shape) \
    };                                                                \
    EBB_INTERNAL_BODY(void, name, indices, const ebb_internal_point ebb_internal_place, __VA_ARGS__)
#define EBB_INTERNAL_SHAPE_NUMBER(...) EBB_INTERNAL_NUMBER_SIDES(__VA_ARGS__)
#define EBB_INTERNAL_NUMBER_SIDES(z, y, x) ((((z) % 127) * 4099 + (y) % 4099) * 4099 + (x) % 4099)
#define EBB_SHARED(element, ...) EBB_INTERNAL_SHARED_FORM(element, EBB_INTERNAL_COUNT(__VA_ARGS__))
#define EBB_INTERNAL_SHARED_FORM(element, rank) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_SHARED_ARRAY(element, rank), _form)
#define EBB_PER_ITEM(type, name) type name
#define ebb_mine(variable) (variable)

/* Both loops run once. The inner one declares the indices, and is what `break` and `continue` end.
 * The barrier before the block keeps it from changing what a slower item has yet to read outside.
 * Where nothing has been read since the last barrier, a front end writes the form without it. */
#define EBB_EACH_ITEM(...) EBB_INTERNAL_EACH_ITEM_AFTER(ebb_internal_barrier(), __VA_ARGS__)
#define EBB_INTERNAL_EACH_ITEM_AT_ONCE(...) EBB_INTERNAL_EACH_ITEM_AFTER((void)0, __VA_ARGS__)
#define EBB_INTERNAL_EACH_ITEM_AFTER(wait, ...)                                             \
    for (bool ebb_internal_is_due = (wait, true); ebb_internal_is_due;                      \
         ebb_internal_is_due = false, ebb_internal_barrier())                               \
        for (const int64_t EBB_INTERNAL_JOIN(EBB_INTERNAL_NAME_ITEM_,                       \
                                             EBB_INTERNAL_COUNT(__VA_ARGS__))(__VA_ARGS__); \
             ebb_internal_is_due; ebb_internal_is_due = false)
#define EBB_INTERNAL_NAME_ITEM_1(last) last = ebb_internal_place.k
#define EBB_INTERNAL_NAME_ITEM_2(middle, last) \
    middle = ebb_internal_place.j, EBB_INTERNAL_NAME_ITEM_1(last)
#define EBB_INTERNAL_NAME_ITEM_3(first, middle, last) \
    first = ebb_internal_place.i, EBB_INTERNAL_NAME_ITEM_2(middle, last)

/* The host's compiler has checked the ranks and the consts already. */
#define EBB_INTERNAL_MARK_ARRAY(element, rank, is_shared)
#define EBB_INTERNAL_DESCRIBE_SHARED(name, element, rank)
#define EBB_INTERNAL_DESCRIBE_ARRAY(form, element, rank)
#define EBB_INTERNAL_ELEMENT(a, rank, offset) (*EBB_INTERNAL_ADDRESS(a, offset))
#define EBB_INTERNAL_CAST(type, value) ((type)(value))
#define EBB_INTERNAL_POINTER(type, value) ((type)(value))
#define EBB_INTERNAL_IS_SHARED(element) false /* Here it needs atomic instructions too. */
#define EBB_INTERNAL_SEEM_SET(array)
#define EBB_INTERNAL_KEEP_LOOP
#define EBB_INTERNAL_NEVER_UNROLL
#define EBB_INTERNAL_BEFORE_FEW_LANES
#define EBB_INTERNAL_BEFORE_ONE_VECTOR
#define EBB_INTERNAL_ONE_VECTOR_AT_A_TIME

/* The indices along one axis that a group takes, on a device that loops over points. */
typedef struct {
    int64_t first, end;
} ebb_internal_part;

static inline ebb_internal_part ebb_internal_part_of(int64_t first, int64_t end, int64_t group,
                                                     int64_t groups, int64_t unit) {
    const int64_t length = ((end - first - 1) / (groups * unit) + 1) * unit;
    const int64_t start = first + group * length;
    const ebb_internal_part part = {start, end - start < length ? end : start + length};
    return part;
}

#define EBB_INTERNAL_VECTORISE _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")
#define EBB_INTERNAL_VECTORISE_IF_SAFE _Pragma("clang loop vectorize(enable) interleave_count(1)")

/* PoCL unrolls nothing unasked, and would keep a reduction's lanes in memory. */
#define EBB_INTERNAL_BEFORE_TURN _Pragma("clang loop vectorize_width(internal_width)")
