/* What <ebbpool/kernel.h> and the standard headers are to a device's compiler. This text follows
 * the back end's dialect, and the library embeds it. */

#ifndef EBB_INTERNAL_HAS_INTEGER_TYPES
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
#endif

#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#define INT64_C(value) value##L
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define UINT64_C(value) value##UL
#define PRId64 "ld"
#define PRIu64 "lu"

#ifndef INT_MAX
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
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
#ifndef M_PI
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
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

/* Gives two arguments the type of their sum, so that a float with an integer stays a float. */
#define EBB_INTERNAL_ALIKE(x, y) 1 ? (x) : (y), 0 ? (x) : (y)

#ifndef EBB_LOCAL
#define EBB_LOCAL
#endif

#define EBB_KERNEL_FILE(name) EBB_INTERNAL_END
#define EBB_KERNEL(name, indices, ...) EBB_INTERNAL_BODY(name, indices, __VA_ARGS__)
#define EBB_ARRAY(element, rank) EBB_INTERNAL_ARRAY(element, rank)
#define EBB_STRUCT(name) EBB_INTERNAL_JOIN(ebb_internal_struct_, name)
#define EBB_VALUE(type) type
#define EBB_DEFINE_ELEMENT(type) EBB_INTERNAL_DEFINE_ARRAYS(type)
#define EBB_DEFINE_STRUCT(name, ...) EBB_INTERNAL_DEFINE_FORM(EBB_STRUCT(name), __VA_ARGS__)
#define ebb_at(...) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_AT_, EBB_INTERNAL_COUNT(__VA_ARGS__))(__VA_ARGS__)

/* The host's compiler has checked the ranks and the consts already. */
#define EBB_INTERNAL_MARK_ARRAY(element, rank)
#define EBB_INTERNAL_DESCRIBE_ARRAY(form, element, rank)
#define EBB_INTERNAL_ELEMENT(a, rank, offset) (*EBB_INTERNAL_ADDRESS(a, offset))
#define EBB_INTERNAL_CAST(type, value) ((type)(value))

#include <ebbpool/internal/language.h>
