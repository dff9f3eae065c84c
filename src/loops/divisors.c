#include "loops/divisors.h"

#include "loops/define.h"

#include <string.h>

__extension__ typedef unsigned __int128 uint128;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
/* clang-format off */

/* Only sizes are divided, by way of 2^bits + factor = floor(2^(bits + width) / size) + 1.
 *
 * If the quotient of a and b is negative, its floor is ~(~a / b) for a positive b, and
 * ~((a - 1) / -b) for a negative one. With a negative b, both -a and ~a have the sign bit only if
 * a > 0, even for the least integer. `flips` and `is_negative` are all ones or all zeros. */
#define DIVIDE_ROW(U, Wide, bits)                                                                  \
    EBB_INTERNAL_INLINE void divide_row_##bits(const ebb_track tracks[], size_t length,            \
                                               bool is_signed, bool gives_remainders) {            \
        U *out = (U *)tracks[0].data;                                                              \
        const U *numerators = (const U *)tracks[1].data, divisor = *(const U *)tracks[2].data;     \
        if (divisor == 0) {                                                                        \
            memset(out, 0, length * sizeof *out);                                                  \
            return;                                                                                \
        }                                                                                          \
        const U flips = is_signed ? 0 - (divisor >> (bits - 1)) : 0,                               \
                size = (divisor ^ flips) - flips;                                                  \
        const int width = size > 1 ? 64 - __builtin_clzll(size - 1) : 0, first_shift = width > 0;  \
        const U factor = (U)(((((Wide)1 << width) - size) << bits) / size) + 1;                    \
        EBB_INDEPENDENT for (size_t i = 0; i < length; i++) {                                      \
            const U a = numerators[i], turned = (a ^ flips) - flips;                               \
            const U is_negative = is_signed ? 0 - ((turned & (a ^ flips)) >> (bits - 1)) : 0;      \
            const U dividend = turned ^ is_negative, high = (U)((Wide)dividend * factor >> bits);  \
            const U quotient = is_negative ^                                                       \
                (high + ((dividend - high) >> first_shift)) >> (width - first_shift);              \
            out[i] = gives_remainders ? a - quotient * divisor : quotient;                         \
        }                                                                                          \
    }
DIVIDE_ROW(uint32_t, uint64_t, 32)
DIVIDE_ROW(uint64_t, uint128, 64)

#define LOOP(name, bits, is_signed, gives_remainders)                                              \
    static inline void name(const ebb_track tracks[], size_t length,                               \
                            size_t rows __attribute__((unused))) {                                 \
        divide_row_##bits(tracks, length, is_signed, gives_remainders);                            \
    }                                                                                              \
    EBB_AT_MEMORY_LEVEL(name, EBB_LOOP_PARAMETERS, (tracks, length, rows))
#define LOOPS(type, bits, is_signed)                                                               \
    LOOP(quotients_of_##type, bits, is_signed, false)                                              \
    LOOP(remainders_of_##type, bits, is_signed, true)
LOOPS(i32, 32, true) LOOPS(u32, 32, false) LOOPS(i64, 64, true) LOOPS(u64, 64, false)

#define LIST(dtype, type)                                                                          \
    {dtype, {EBB_BY_MEMORY_LEVEL(quotients_of_##type, quotients_of_##type),                        \
             EBB_BY_MEMORY_LEVEL(remainders_of_##type, remainders_of_##type)}}
static const struct {
    ebb_dtype dtype;
    ebb_loop *loops[2][EBB_LEVELS];
} known[] = {LIST(EBB_I32, i32), LIST(EBB_U32, u32), LIST(EBB_I64, i64), LIST(EBB_U64, u64)};

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

ebb_loop *ebb_loop_for_one_divisor(ebb_dtype dtype, bool gives_remainders) {
    for (size_t i = 0; i < EBB_COUNT_OF(known); i++)
        if (known[i].dtype == dtype)
            return known[i].loops[gives_remainders][ebb_level];
    return NULL;
}
