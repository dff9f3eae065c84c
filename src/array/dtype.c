#include "array/dtype.h"

#include "base/error.h"
#include "os/sizes.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "a narrow integer is taken to be the first bytes of a wide one"
#endif

static const struct {
    ebb_dtype dtype;
    const char *name;
} names[] = {
    {EBB_F64, "f64"}, {EBB_F32, "f32"},   {EBB_F16, "f16"}, {EBB_I64, "i64"},   {EBB_I32, "i32"},
    {EBB_I16, "i16"}, {EBB_I8, "i8"},     {EBB_U64, "u64"}, {EBB_U32, "u32"},   {EBB_U16, "u16"},
    {EBB_U8, "u8"},   {EBB_C128, "c128"}, {EBB_C64, "c64"}, {EBB_BOOL, "bool"}, {EBB_BIT, "bit"},
};

ebb_dtype ebb_dtype_opaque(size_t size, size_t alignment) {
    if (size == 0 || alignment == 0 || size % alignment != 0)
        return 0;
    return ebb_internal_dtype(EBB_INTERNAL_OPAQUE, size, alignment);
}

size_t ebb_dtype_size(ebb_dtype dtype) {
    return ebb_internal_size(dtype);
}

const char *ebb_dtype_name(ebb_dtype dtype) {
    for (size_t i = 0; i < EBB_COUNT_OF(names); i++)
        if (names[i].dtype == dtype)
            return names[i].name;
    return ebb_dtype_size(dtype) ? "opaque" : "invalid";
}

static const char *pointee_name(ebb_internal_pointee pointee) {
    for (size_t i = 0; i < EBB_COUNT_OF(names); i++)
        if (ebb_dtype_kind(names[i].dtype) == pointee.kind &&
            ebb_dtype_size(names[i].dtype) == pointee.size)
            return names[i].name;
    return pointee.kind == EBB_INTERNAL_POINTERS ? "pointers" : "long double";
}

ebb_status ebb_refuse_pointee(ebb_internal_pointee pointee, ebb_dtype dtype) {
    return ebb_fail(
        EBB_ERROR_ARGUMENT,
        "the pointer is to %s. Give the array that type, as EBB_DTYPE_OF(*pointer) does, "
        "or cast the pointer to void * if its memory really holds %s",
        pointee_name(pointee), ebb_dtype_name(dtype));
}

ebb_text ebb_dtype_text(ebb_dtype dtype) {
    ebb_text text = {""};
    ebb_text_append(&text, "%s", ebb_dtype_name(dtype));
    if (strcmp(text.chars, "opaque") == 0)
        ebb_text_append(&text, "%zu", ebb_dtype_size(dtype));
    return text;
}

/* IEEE binary16, rounded to nearest even in one step. Not every compiler has _Float16. */
static uint16_t half_from_double(double value) {
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return (uint16_t)(sign | 0x7e00);
    if (magnitude >= 65520)
        return (uint16_t)(sign | 0x7c00);
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* The leading bit lands in the exponent field, and so does a carry from rounding. */
    unsigned significand = (unsigned)nearbyint(ldexp(magnitude, 10 - exponent));
    return (uint16_t)(sign | (((unsigned)(exponent + 14) << 10) + significand));
}

static double half_to_double(uint16_t half) {
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return half & 0x8000 ? -magnitude : magnitude;
}

typedef union {
    uint16_t f16;
    float f32;
    double f64;
} any_float;

static void store_float(unsigned char *to, size_t size, double value) {
    any_float number = {.f64 = value};
    if (size == 2)
        number.f16 = half_from_double(value);
    else if (size == 4)
        number.f32 = (float)value;
    memcpy(to, &number, size);
}

static double load_float(const unsigned char *from, size_t size) {
    any_float number = {.f64 = 0};
    memcpy(&number, from, size);
    if (size == 2)
        return half_to_double(number.f16);
    return size == 4 ? number.f32 : number.f64;
}

/* The bits that hold an integer's value, without its sign. */
static int value_bits(ebb_dtype dtype) {
    if (dtype == EBB_BOOL || dtype == EBB_BIT)
        return 1;
    int bits = 8 * (int)ebb_dtype_size(dtype) - (ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED);
    assert(bits >= 7 && bits <= 64);
    return bits;
}

static ebb_status store_integer(ebb_dtype dtype, double value, ebb_element *element) {
    double end = ldexp(1, value_bits(dtype));
    double start = ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED ? -end : 0;
    if (!(value >= start && value < end && value == trunc(value)))
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s cannot hold %.17g. Round it, or use ebb_fill_exact",
                        ebb_dtype_name(dtype), value);
    uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(element->bytes, &bits, sizeof bits);
    return EBB_OK;
}

static ebb_status load_integer(ebb_dtype dtype, const ebb_element *element, double *value) {
    uint64_t bits = 0;
    memcpy(&bits, element->bytes, ebb_dtype_size(dtype));
    if (dtype == EBB_BOOL)
        bits = bits != 0;
    uint64_t mask = UINT64_MAX >> (64 - value_bits(dtype));
    bool negative = ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED && (bits & ~mask);
    uint64_t magnitude = negative ? (~bits & mask) + 1 : bits & mask;
    double rounded = (double)magnitude;
    if (rounded >= 0x1p64 || (uint64_t)rounded != magnitude)
        return ebb_fail(EBB_ERROR_ARGUMENT, "a double cannot hold %s%llu. Use ebb_download",
                        negative ? "-" : "", (unsigned long long)magnitude);
    *value = negative ? -rounded : rounded;
    return EBB_OK;
}

static ebb_status refuse_opaque(const char *alternative) {
    return ebb_fail(EBB_ERROR_UNSUPPORTED, "opaque elements are not numbers. Use %s", alternative);
}

ebb_status ebb_element_from_double(ebb_dtype dtype, double value, ebb_element *element) {
    size_t size = ebb_dtype_size(dtype);
    *element = (ebb_element){{0}};
    switch (ebb_dtype_kind(dtype)) {
    case EBB_INTERNAL_OPAQUE:
        return refuse_opaque("ebb_fill_exact");
    case EBB_INTERNAL_FLOAT:
        store_float(element->bytes, size, value);
        return EBB_OK;
    case EBB_INTERNAL_COMPLEX:
        store_float(element->bytes, size / 2, value);
        return EBB_OK;
    default:
        return store_integer(dtype, value, element);
    }
}

ebb_status ebb_element_from_value(ebb_dtype dtype, ebb_internal_value value, ebb_element *element) {
    if (value.imaginary != 0) {
        const size_t part = ebb_dtype_size(dtype) / 2;
        if (ebb_dtype_kind(dtype) != EBB_INTERNAL_COMPLEX)
            return ebb_fail(EBB_ERROR_ARGUMENT, "%s cannot hold an imaginary part",
                            ebb_dtype_name(dtype));
        store_float(element->bytes, part, value.real);
        store_float(element->bytes + part, part, value.imaginary);
        return EBB_OK;
    }
    if (value.rest == 0)
        return ebb_element_from_double(dtype, value.real, element);
    const bool is_negative = value.real < 0;
    const uint64_t bits =
        (is_negative ? (uint64_t)(int64_t)value.real : (uint64_t)value.real) + value.rest;
    if (dtype == EBB_I64 || dtype == EBB_U64) {
        EBB_TRY(ebb_element_from_double(dtype, value.real, element));
        memcpy(element->bytes, &bits, sizeof bits);
        return EBB_OK;
    }
    /* Straight to a float, since rounding twice can give another. */
    const float single = is_negative ? (float)(int64_t)bits : (float)bits;
    const bool is_single = dtype == EBB_F32 || dtype == EBB_C64;
    return ebb_element_from_double(dtype, is_single ? single : value.real + (double)value.rest,
                                   element);
}

ebb_status ebb_element_to_double(ebb_dtype dtype, const ebb_element *element, double *value) {
    size_t size = ebb_dtype_size(dtype);
    switch (ebb_dtype_kind(dtype)) {
    case EBB_INTERNAL_OPAQUE:
        return refuse_opaque("ebb_download");
    case EBB_INTERNAL_FLOAT:
        *value = load_float(element->bytes, size);
        return EBB_OK;
    case EBB_INTERNAL_COMPLEX:
        if (load_float(element->bytes + size / 2, size / 2) != 0)
            return ebb_fail(EBB_ERROR_ARGUMENT, "it has an imaginary part. Use ebb_download");
        *value = load_float(element->bytes, size / 2);
        return EBB_OK;
    default:
        return load_integer(dtype, element, value);
    }
}

ebb_element ebb_element_poison(ebb_dtype dtype) {
    ebb_element element;
    memset(&element, 0xff, sizeof element); /* A NaN in every float format. */
    if (ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED || dtype == EBB_BOOL) {
        uint64_t largest = UINT64_MAX >> (64 - value_bits(dtype));
        memcpy(element.bytes, &largest, sizeof largest);
    }
    return element;
}
