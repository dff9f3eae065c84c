/* What the host's compiler leaves behind as it reads kernel files, so that the library can read
 * them again in the same way. The layouts are tied to the library's soname. */
#ifndef EBBPOOL_INTERNAL_RECORDS_H
#define EBBPOOL_INTERNAL_RECORDS_H

#include <ebbpool/base.h>
#include <ebbpool/internal/counter.h>
#include <ebbpool/internal/embed.h>
#include <ebbpool/internal/maths.h>

#include <limits.h>

/* Where a macro was expanded in its translation unit. */
typedef struct ebb_internal_origin {
    const char *path;
    int line;
    int order;
    int include_level;
    bool maths_keeps_float; /* Outside a body too, as in C++ and after <tgmath.h>. */
} ebb_internal_origin;

/* NOLINTNEXTLINE(performance-type-promotion-in-math-fn) */
#define EBB_INTERNAL_KEEPS_FLOAT (sizeof(__typeof__(exp(1.0F))) == sizeof(float))
#define EBB_INTERNAL_ORIGIN \
    { __FILE__, __LINE__, EBB_INTERNAL_COUNTER, __INCLUDE_LEVEL__, EBB_INTERNAL_KEEPS_FLOAT }

/* Made each time that the compiler passes an EBB_KERNEL_FILE or an EBB_KERNEL_SETTING. */
typedef struct ebb_internal_record {
    ebb_internal_origin origin;
    /* Two lines for each macro: how it was named, and what that expanded to. The two are the same
     * if it is not defined. */
    const char *macros;
    const char *name; /* Of a file, as it was given to the assembler. NULL for a setting. */
    const char *text;
    const struct ebb_internal_record *next;
} ebb_internal_record;

/* Those of this translation unit. */
static const ebb_internal_record *ebb_internal_records __attribute__((unused));

#define EBB_INTERNAL_TEXT_OF(...) #__VA_ARGS__
#define EBB_INTERNAL_TELL(name) #name "\n" EBB_INTERNAL_TEXT_OF(name) "\n"

/* The settings that every kernel file has: they describe the language, the compiler and the
 * system. */
/* clang-format off */
#define EBB_INTERNAL_HOST_MACROS(X)                                                              \
    X(__cplusplus) X(__STDC__) X(__STDC_VERSION__) X(__STDC_HOSTED__) X(bool) X(true) X(false)   \
    X(__bool_true_false_are_defined) X(__CHAR_UNSIGNED__) X(CHAR_MIN) X(CHAR_MAX)                \
    X(__GNUC__) X(__GNUC_MINOR__) X(__clang__) X(__clang_major__) X(_MSC_VER) X(_OPENMP)         \
    X(__linux__) X(__unix__) X(__APPLE__) X(_WIN32) X(__x86_64__) X(__aarch64__) X(NDEBUG)       \
    X(M_E) X(M_LOG2E) X(M_LOG10E) X(M_LN2) X(M_LN10) X(M_PI) X(M_PI_2) X(M_PI_4) X(M_1_PI)       \
    X(M_2_PI) X(M_2_SQRTPI) X(M_SQRT2) X(M_SQRT1_2)                                              \
    X(EBB_BOUNDS_CHECK) X(EBB_PARALLEL_ITEMS) X(EBB_NO_POOLING) X(EBB_LINT)
/* clang-format on */

/* Early, so that the constructors of C++ globals can launch kernels. */
#define EBB_INTERNAL_RECORD(function, macros, name, fill_in)                                   \
    __attribute__((constructor(101))) static void function(void) {                             \
        static ebb_internal_record ebb_internal_this = {EBB_INTERNAL_ORIGIN, macros, name,     \
                                                        EBB_INTERNAL_NULL, EBB_INTERNAL_NULL}; \
        fill_in ebb_internal_this.next = ebb_internal_records;                                 \
        ebb_internal_records = &ebb_internal_this;                                             \
    }                                                                                          \
    EBB_INTERNAL_END

#define EBB_INTERNAL_KERNEL_FILE(name, function)                                     \
    EBB_INTERNAL_RECORD(function, EBB_INTERNAL_HOST_MACROS(EBB_INTERNAL_TELL), name, \
                        EBB_INTERNAL_EMBED(ebb_internal_this.text, name);)
#define EBB_INTERNAL_SETTING(macros, function) \
    EBB_INTERNAL_RECORD(function, macros, EBB_INTERNAL_NULL, )

#endif
