/* The build gives this file Windows' line ends. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("widths.h");

typedef struct {
    long first;
    unsigned long int second;
    long long third;
} mixed_widths;

static_assert(sizeof(mixed_widths) == 16 && sizeof(int64_t) == 8 && sizeof(ptrdiff_t) == 8,
              "types");
static_assert(sizeof(1L) == 4 && sizeof(1LL) == 8 && sizeof(3000000000L) == 8, "literals");
static_assert(sizeof(LONG_MAX) == 4 && sizeof(INT64_MAX) == 8 && sizeof(UINT64_C(1)) == 8,
              "limits");

/* clang-format off */
#define EACH_WIDTH(X, one, wide)                                                          \
    X(sizeof(long)) X(sizeof(long unsigned int)) X(sizeof(long long)) X(sizeof(mixed_widths)) \
    X(0xffffffffUL + (one)) X(0xffffffffULL + (one)) X((unsigned long)-(one)) X((long)(wide))  \
    X(1L - 2U * (unsigned)(one)) X(1LL - 2U * (unsigned)(one)) X(ULONG_MAX + (one)) X(LLONG_MAX - (one)) \
    X(sizeof(labs(one))) X(sizeof(llabs(one))) X(sizeof(lround(0.5))) X(llabs(-(wide)))
/* clang-format on */
#define WIDTH_COUNT 16
#define KEEP_WIDTH(value) ebb_at(out, i + kept++) = (int64_t)(value);

EBB_KERNEL(measure_widths, (i), EBB_ARRAY(long long, 1) out, EBB_ARRAY(long, 1) longs, long one,
           long long wide) {
    int kept = 0;
    EACH_WIDTH(KEEP_WIDTH, one, wide)
    ebb_at(longs, 1) = -one;
}

EBB_KERNEL(print_widths, (i), long narrow, long long wide) {
    printf("widths %ld %lu %5lx %lld %zu %" PRId64 " 100%%ld\n", narrow, (unsigned long)narrow,
           -(unsigned long)narrow, wide, (size_t)wide, wide + i);
}

static const char far_format[] = "%ld";

EBB_KERNEL(print_by_far_format, (i), long narrow) {
    printf(far_format, narrow + (long)i);
}
