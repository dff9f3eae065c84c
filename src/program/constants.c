#include "program/constants.h"

#include "os/sizes.h"

#include <ebbpool/array.h>

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/types.h> /* For BYTE_ORDER. */

typedef struct {
    const char *name;
    uint64_t bits;
    bool is_unsigned;
    bool is_wide; /* Of 64 bits. */
} constant;

/* clang-format off */
#define IS_SIGNED(value) _Generic((value) + 0, int: true, long: true, long long: true, default: false)
#define ONE(name) {#name, (uint64_t)(name), !IS_SIGNED(name), sizeof(__typeof__((name) + 0)) == 8}
#define SIGNED(type) ONE(type##_MIN), ONE(type##_MAX)
#define BOTH(type) SIGNED(type), ONE(U##type##_MAX)
#define WIDTHS(family) BOTH(family##8), BOTH(family##16), BOTH(family##32), BOTH(family##64)
#define FLOATS(type)                                                                            \
    ONE(type##_MANT_DIG), ONE(type##_DIG), ONE(type##_DECIMAL_DIG), ONE(type##_HAS_SUBNORM),    \
    ONE(type##_MIN_EXP), ONE(type##_MAX_EXP), ONE(type##_MIN_10_EXP), ONE(type##_MAX_10_EXP)

static const constant constants[] = {
    /* <limits.h> and <stdint.h> */
    ONE(CHAR_BIT), ONE(MB_LEN_MAX), BOTH(CHAR), SIGNED(SCHAR), BOTH(SHRT), BOTH(INT), BOTH(LONG),
    BOTH(LLONG), WIDTHS(INT), WIDTHS(INT_LEAST), WIDTHS(INT_FAST), BOTH(INTPTR), BOTH(INTMAX),
    SIGNED(PTRDIFF), SIGNED(SIG_ATOMIC), SIGNED(WCHAR), SIGNED(WINT), ONE(SIZE_MAX), ONE(SSIZE_MAX),
    /* <float.h> and <math.h> */
    ONE(FLT_RADIX), ONE(FLT_EVAL_METHOD), ONE(DECIMAL_DIG), FLOATS(FLT), FLOATS(DBL), FLOATS(LDBL),
    ONE(FP_NAN), ONE(FP_INFINITE), ONE(FP_ZERO), ONE(FP_SUBNORMAL), ONE(FP_NORMAL),
    ONE(FP_ILOGB0), ONE(FP_ILOGBNAN),
#ifdef MATH_ERRNO
    ONE(MATH_ERRNO), ONE(MATH_ERREXCEPT),
#endif
    /* <stdio.h> and <stdlib.h> */
    ONE(BUFSIZ), ONE(EOF), ONE(FILENAME_MAX), ONE(FOPEN_MAX), ONE(L_tmpnam), ONE(TMP_MAX),
    ONE(SEEK_SET), ONE(SEEK_CUR), ONE(SEEK_END), ONE(EXIT_SUCCESS), ONE(EXIT_FAILURE), ONE(RAND_MAX),
    /* What gcc and clang say of the machine's numbers */
    ONE(__CHAR_BIT__), ONE(__SIZEOF_SHORT__), ONE(__SIZEOF_INT__), ONE(__SIZEOF_LONG__),
    ONE(__SIZEOF_LONG_LONG__), ONE(__SIZEOF_POINTER__), ONE(__SIZEOF_SIZE_T__), ONE(__SIZEOF_FLOAT__),
    ONE(__SIZEOF_DOUBLE__), ONE(__INT_MAX__), ONE(__LONG_MAX__), ONE(__SIZE_MAX__),
#ifdef __LP64__
    ONE(__LP64__),
#endif
    ONE(__BYTE_ORDER__), ONE(__ORDER_LITTLE_ENDIAN__), ONE(__ORDER_BIG_ENDIAN__),
#ifdef BYTE_ORDER
    ONE(BYTE_ORDER), ONE(LITTLE_ENDIAN), ONE(BIG_ENDIAN),
#endif
    /* <ebbpool.h> */
    ONE(EBB_VERSION), ONE(EBB_VERSION_MAJOR), ONE(EBB_VERSION_MINOR), ONE(EBB_VERSION_PATCH),
    ONE(EBB_MAX_RANK)};

#define TYPE(name) {#name, 8 * sizeof(name)}
static const struct {
    const char *name; /* Of the signed one of a pair. */
    size_t bits;
} types[] = {
    TYPE(int_least8_t), TYPE(int_least16_t), TYPE(int_least32_t), TYPE(int_least64_t),
    TYPE(int_fast8_t), TYPE(int_fast16_t), TYPE(int_fast32_t), TYPE(int_fast64_t),
    TYPE(intptr_t), TYPE(intmax_t)};
/* clang-format on */

bool ebb_has_wide_long(const ebb_dialect *dialect) {
    return !dialect->has_hosts_long || sizeof(long) == 8;
}

/* The most negative number has no literal, so a negative one is written as -n - 1. */
static void write_constant(ebb_writer *writer, const constant *each, const char *wide_suffix) {
    const char *suffix = each->is_wide ? wide_suffix : "";
    ebb_write(writer, "#undef %s\n#define %s ", each->name, each->name);
    if (!each->is_unsigned && (int64_t)each->bits < 0)
        ebb_write(writer, "(-%" PRIu64 "%s - 1)\n", ~each->bits, suffix);
    else
        ebb_write(writer, "%" PRIu64 "%s%s\n", each->bits, each->is_unsigned ? "U" : "", suffix);
}

#define FIRST_WIDE 3
static const char *const widths[] = {"8", "16", "32", "64", "MAX"};

/* INT64_C and its kin. The suffix is empty for a narrow type. */
static void write_spellings(ebb_writer *writer, const char *width, const char *suffix) {
    ebb_write(writer, "#undef INT%s_C\n#define INT%s_C(value) value%s%s\n", width, width,
              *suffix ? "##" : "", suffix);
    ebb_write(writer, "#undef UINT%s_C\n#define UINT%s_C(value) value%s%s\n", width, width,
              *suffix || *width == '3' ? "##U" : "", suffix);
}

void ebb_write_conversions(ebb_writer *writer, bool has_wide_long) {
    for (size_t i = 0; i < EBB_COUNT_OF(widths); i++)
        for (const char *conversion = "diouxX"; *conversion; conversion++)
            ebb_write(writer, "#define PRI%c%s \"%s%c\"\n", *conversion, widths[i],
                      i < FIRST_WIDE  ? ""
                      : has_wide_long ? "l"
                                      : "ll",
                      *conversion);
}

void ebb_write_host_constants(ebb_writer *writer, bool has_wide_long) {
    const char *wide_suffix = has_wide_long ? "L" : "LL";
    ebb_write(writer,
              "#define EBB_INTERNAL_WIDE_INTEGER %s\n#define EBB_INTERNAL_HOSTS_LONG int%zu_t\n",
              has_wide_long ? "long" : "long long", 8 * sizeof(long));
    for (size_t i = 0; i < EBB_COUNT_OF(widths); i++)
        write_spellings(writer, widths[i], i >= FIRST_WIDE ? wide_suffix : "");
    for (size_t i = 0; i < EBB_COUNT_OF(constants); i++)
        write_constant(writer, &constants[i], wide_suffix);
    for (size_t i = 0; i < EBB_COUNT_OF(types); i++)
        ebb_write(writer, "#define %s int%zu_t\n#define u%s uint%zu_t\n", types[i].name,
                  types[i].bits, types[i].name, types[i].bits);
}
