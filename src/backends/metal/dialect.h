/* The kernel language in Metal's C++. See ebb_dialect in backend.h. The namespace `metal` stays
 * closed, so that its many names are left to the user. */
#include <metal_stdlib>

#pragma clang diagnostic ignored "-Wc++11-narrowing"

#define EBB_INTERNAL_HAS_INTEGER_TYPES
#define EBB_INTERNAL_LACKS_F_NAMES
#define EBB_CONSTANT static constant
#define EBB_LOCAL thread
#define EBB_INTERNAL_GLOBAL device
#define EBB_INTERNAL_TYPEOF(value) decltype((value) + 0)
#define EBB_INTERNAL_HAS_ADDRESS_SPACES
#define EBB_INTERNAL_SHARED threadgroup
#define EBB_INTERNAL_SHARED_STORAGE threadgroup
#define EBB_INTERNAL_OVERLOADED
#define EBB_INTERNAL_LITERAL(...) ebb_internal_type<__VA_ARGS__>
#define EBB_INTERNAL_GROUP_SIZE(x, y, z) [[max_total_threads_per_threadgroup((x) * (y) * (z))]]
#define EBB_INTERNAL_BLOCK(type, name)                                 \
    constant type &name [[buffer(0)]],                                 \
        ebb_internal_uint3 ebb_position [[thread_position_in_grid]],   \
        ebb_internal_uint3 ebb_group [[threadgroup_position_in_grid]], \
        ebb_internal_uint3 ebb_in_group [[thread_position_in_threadgroup]]
#define EBB_INTERNAL_BUFFER(name, number) device char *name [[buffer(1 + number)]]
#define EBB_INTERNAL_POSITION(axis, number) ((int64_t)ebb_position.axis)
#define EBB_INTERNAL_GROUP(axis, number) ((int64_t)ebb_group.axis)
#define EBB_INTERNAL_ITEM(axis, number) ((int64_t)ebb_in_group.axis)
#define EBB_INTERNAL_IS_WHOLE(number, end) false

typedef uint3 ebb_internal_uint3; /* Its own name is left to the user. */

/* Makes one name of a type such as `struct point`, so that braces can follow it. */
template <class T> using ebb_internal_type = T;

static inline void ebb_internal_barrier() {
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup | metal::mem_flags::mem_device);
}

/* Metal's own swap may fail although the word is as expected. */
#define EBB_INTERNAL_DEFINE_STRONG_SWAP(space)                                                  \
    static inline uint32_t ebb_internal_swap(space metal::atomic_uint *word, uint32_t expected, \
                                             uint32_t desired) {                                \
        uint32_t found = expected;                                                              \
        while (!metal::atomic_compare_exchange_weak_explicit(word, &found, desired,             \
                                                             metal::memory_order_relaxed,       \
                                                             metal::memory_order_relaxed) &&    \
               found == expected)                                                               \
            continue;                                                                           \
        return found;                                                                           \
    }
EBB_INTERNAL_DEFINE_STRONG_SWAP(device)
EBB_INTERNAL_DEFINE_STRONG_SWAP(threadgroup)

#define EBB_INTERNAL_ATOMIC_LOAD(space, bits, word) \
    EBB_INTERNAL_ON_##bits(metal::atomic_load_explicit, space, word, metal::memory_order_relaxed)
#define EBB_INTERNAL_ATOMIC_ADD(space, bits, word, value)                        \
    EBB_INTERNAL_ON_##bits(metal::atomic_fetch_add_explicit, space, word, value, \
                           metal::memory_order_relaxed)
#define EBB_INTERNAL_ATOMIC_EXCHANGE(space, bits, word, value)                  \
    EBB_INTERNAL_ON_##bits(metal::atomic_exchange_explicit, space, word, value, \
                           metal::memory_order_relaxed)
#define EBB_INTERNAL_ATOMIC_SWAP(space, bits, word, expected, desired) \
    EBB_INTERNAL_ON_##bits(ebb_internal_swap, space, word, expected, desired)
#define EBB_INTERNAL_ON_32(function, space, word, ...) \
    function((space metal::atomic_uint *)(word), __VA_ARGS__)
#define EBB_INTERNAL_ON_64(...) ebb_internal_no_64_bit_atomics()
uint64_t ebb_internal_no_64_bit_atomics();

#define restrict __restrict
#define printf(...) ((void)0)

/* What Metal lacks. Where 1 + x or exp(x) has been rounded, a ratio makes up for it. */

static inline float ebb_internal_log1p(float x) {
    float u = 1 + x;
    return u == 1 || u == INFINITY ? x : metal::log(u) * (x / (u - 1));
}

static inline float ebb_internal_expm1(float x) {
    float u = metal::exp(x);
    return u == 1 ? x : metal::fabs(x) < 1 ? (u - 1) * (x / metal::log(u)) : u - 1;
}

static inline float ebb_internal_cbrt(float x) {
    float root = metal::copysign(metal::pow(metal::fabs(x), 1.0F / 3), x);
    return x == 0 || metal::isinf(x) ? x : root - (root - x / (root * root)) / 3;
}

static inline float ebb_internal_hypot(float x, float y) {
    float larger = metal::fmax(metal::fabs(x), metal::fabs(y));
    float scale = larger > 0x1p50F ? 0x1p-70F : larger < 0x1p-50F ? 0x1p90F : 1;
    float a = x * scale, b = y * scale;
    return larger == INFINITY ? larger : metal::sqrt(a * a + b * b) / scale;
}

/* Taylor's series, for x between -1 and 1. */
static inline float ebb_internal_erf_series(float x) {
    float sum = 0;
    for (int n = 11; n > 0; n--)
        sum = (sum + 1.0F / (2 * n + 1)) * (-x * x / n);
    return 1.12837917F * x * (1 + sum);
}

/* Laplace's continued fraction, for x of 1 or more. The fma gives what x * x has rounded away. */
static inline float ebb_internal_erfc_fraction(float x) {
    float divisor = x, square = x * x;
    for (int n = 48; n > 0; n--)
        divisor = x + 0.5F * n / divisor;
    return x > 11 ? 0
                  : 0.564189584F / divisor * (1 - metal::fma(x, x, -square)) * metal::exp(-square);
}

static inline float ebb_internal_erf(float x) {
    return metal::fabs(x) < 1 ? ebb_internal_erf_series(x)
                              : metal::copysign(1 - ebb_internal_erfc_fraction(metal::fabs(x)), x);
}

static inline float ebb_internal_erfc(float x) {
    return x < 1 ? 1 - ebb_internal_erf(x) : ebb_internal_erfc_fraction(x);
}

#define acos(x) metal::acos((float)(x))
#define acosh(x) metal::acosh((float)(x))
#define asin(x) metal::asin((float)(x))
#define asinh(x) metal::asinh((float)(x))
#define atan(x) metal::atan((float)(x))
#define atanh(x) metal::atanh((float)(x))
#define ceil(x) metal::ceil((float)(x))
#define cos(x) metal::cos((float)(x))
#define cosh(x) metal::cosh((float)(x))
#define exp(x) metal::exp((float)(x))
#define exp2(x) metal::exp2((float)(x))
#define fabs(x) metal::fabs((float)(x))
#define floor(x) metal::floor((float)(x))
#define isfinite(x) metal::isfinite((float)(x))
#define isinf(x) metal::isinf((float)(x))
#define isnan(x) metal::isnan((float)(x))
#define log(x) metal::log((float)(x))
#define log10(x) metal::log10((float)(x))
#define log2(x) metal::log2((float)(x))
#define rint(x) metal::rint((float)(x))
#define round(x) metal::round((float)(x))
#define signbit(x) metal::signbit((float)(x))
#define sin(x) metal::sin((float)(x))
#define sinh(x) metal::sinh((float)(x))
#define sqrt(x) metal::sqrt((float)(x))
#define tan(x) metal::tan((float)(x))
#define tanh(x) metal::tanh((float)(x))
#define trunc(x) metal::trunc((float)(x))
#define cbrt(x) ebb_internal_cbrt(x)
#define erf(x) ebb_internal_erf(x)
#define erfc(x) ebb_internal_erfc(x)
#define expm1(x) ebb_internal_expm1(x)
#define log1p(x) ebb_internal_log1p(x)
#define atan2(x, y) metal::atan2((float)(x), (float)(y))
#define copysign(x, y) metal::copysign((float)(x), (float)(y))
#define fmax(x, y) metal::fmax((float)(x), (float)(y))
#define fmin(x, y) metal::fmin((float)(x), (float)(y))
#define fmod(x, y) metal::fmod((float)(x), (float)(y))
#define pow(x, y) metal::pow((float)(x), (float)(y))
#define hypot(x, y) ebb_internal_hypot(x, y)
#define fma(x, y, z) metal::fma((float)(x), (float)(y), (float)(z))
#define ldexp(x, exponent) metal::ldexp((float)(x), (int)(exponent))
