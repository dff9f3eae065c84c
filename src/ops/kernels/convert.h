/* Conversions between floats have their own kernels. One more serves every other pair of types. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/convert.h");

#include "ops/kernels/common.h"

#define CONVERT(name, To, From, function)                                         \
    EBB_KERNEL(name, (i, j, k), VIEW(To) out, const VIEW(From) a, int in_packs) { \
        MAP(To, out, From, function, OF_A);                                       \
    }

CONVERT(convert_f16_to_f32, float, ebb_f16, ebb_f16_to_float)
CONVERT(convert_f32_to_f16, ebb_f16, float, ebb_f16_from_float)
#if EBB_HAS_F64
CONVERT(convert_f32_to_f64, double, float, (double))
CONVERT(convert_f64_to_f32, float, double, (float))
typedef double widest;
#else
typedef float widest;
#endif

/* A real number, or a part of a complex one. */
typedef struct {
    int32_t size;
    int32_t parts;
    int32_t is_float;
    int32_t is_signed;
    int32_t is_bool;
} format;

/* Integers stay apart from floats, so that none is rounded twice. */
typedef struct {
    bool is_float;
    bool is_negative;
    uint64_t bits;
    widest real;
} number;

#define STORED(T, address) (*(EBB_INTERNAL_GLOBAL T *)(address))

static inline number load(format of, EBB_INTERNAL_GLOBAL const uint8_t *from) {
    number x = {of.is_float != 0, false, 0, 0};
    if (of.is_float) {
        x.real = of.size == 2   ? ebb_f16_to_float(STORED(const ebb_f16, from))
                 : of.size == 4 ? STORED(const float, from)
                                : STORED(const widest, from);
        return x;
    }
    x.bits = of.size == 1   ? *from
             : of.size == 2 ? STORED(const uint16_t, from)
             : of.size == 4 ? STORED(const uint32_t, from)
                            : STORED(const uint64_t, from);
    if (of.is_bool)
        x.bits = x.bits != 0;
    x.is_negative = of.is_signed && x.bits >> (8 * of.size - 1);
    if (x.is_negative)
        x.bits |= UINT64_MAX << (8 * of.size - 1);
    return x;
}

#define AS_FLOAT(T, x) \
    ((x).is_float ? (T)(x).real : (x).is_negative ? (T)(int64_t)(x).bits : (T)(x).bits)

/* On the way to a half, an inexact float is made odd, so that it is never taken for a tie. */
static inline ebb_f16 round_to_f16(number x) {
    ebb_internal_f32 rounded = {AS_FLOAT(float, x)};
    if (x.is_float && (rounded.value < x.real || rounded.value > x.real))
        rounded.bits = (rounded.bits - (fabs(rounded.value) > fabs(x.real))) | 1;
    return ebb_f16_from_float(rounded.value);
}

static inline uint64_t as_integer(format of, number x) {
    if (!x.is_float)
        return x.bits;
    uint64_t largest = UINT64_MAX >> (64 - 8 * of.size + of.is_signed);
    widest limit = 2 * (widest)((largest >> 1) + 1);
    if (x.real > 0)
        return x.real < limit ? (uint64_t)x.real : largest;
    if (x.real < 0 && of.is_signed)
        return x.real > -limit ? (uint64_t)(int64_t)x.real : ~largest;
    return 0;
}

static inline void store(format of, EBB_INTERNAL_GLOBAL uint8_t *to, number x) {
    if (of.is_bool)
        *to = x.bits != 0 || x.real != 0;
    else if (of.is_float && of.size == 2)
        STORED(ebb_f16, to) = round_to_f16(x);
    else if (of.is_float && of.size == 4)
        STORED(float, to) = AS_FLOAT(float, x);
    else if (of.is_float)
        STORED(widest, to) = AS_FLOAT(widest, x);
    else if (of.size == 1)
        *to = (uint8_t)as_integer(of, x);
    else if (of.size == 2)
        STORED(uint16_t, to) = (uint16_t)as_integer(of, x);
    else if (of.size == 4)
        STORED(uint32_t, to) = (uint32_t)as_integer(of, x);
    else
        STORED(uint64_t, to) = as_integer(of, x);
}

/* The arrays are the first bytes of the elements. */
EBB_KERNEL(convert_any, (i, j, k), VIEW(uint8_t) out, const VIEW(uint8_t) a, int in_packs,
           EBB_VALUE(format) to, EBB_VALUE(format) from) {
    FIND_OUTER_PLACE(out);
    (void)in_packs;
    number re = load(from, &AT(a, j, k));
    number im = {true, false, 0, 0};
    if (from.parts == 2)
        im = load(from, &AT(a, j, k) + from.size);
    store(to, &AT(out, j, k), re);
    if (to.parts == 2)
        store(to, &AT(out, j, k) + to.size, im);
}
