/* A plain loop waits for each addition before the next. These scan a vector in registers, and so
 * wait once for each vector.
 *
 * The order is Sklansky's (1960): the left half's total is added to each sum of the right half.
 * With it, rounding never makes the sums of positive numbers fall. */
#include "ops/primitives/scan_loops.h"

#include "loops/bypass.h"
#include "ops/primitives/scan_modes.h"
#include "ops/primitives/summands.h"

#include <string.h>

/* gcc has a quicker shuffle for these than for integers of their size. */
typedef double four_doubles __attribute__((vector_size(32)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (picks){__VA_ARGS__})
#endif

/* Moving a lane to the other half of a vector is slow. So each half is scanned by itself, and then
 * the halves exchange their totals. A lane's number from the width on picks from the second vector.
 */
#define SCAN_HALVES_4(v) (v) += SHUFFLE(v, zeros, 4, 0, 6, 2)
#define SCAN_HALVES_8(v)                                 \
    (v) += SHUFFLE(v, zeros, 8, 0, 10, 2, 12, 4, 14, 6); \
    (v) += SHUFFLE(v, zeros, 8, 9, 1, 1, 12, 13, 5, 5)
#define LAST_OF_HALVES_4(v) (vector) SHUFFLE((four_doubles)(v), (four_doubles)(v), 1, 1, 3, 3)
#define LAST_OF_HALVES_8(v) SHUFFLE(v, v, 3, 3, 3, 3, 7, 7, 7, 7)
#define EXCHANGED_4(v) SHUFFLE(v, v, 2, 3, 0, 1)
#define EXCHANGED_8(v) SHUFFLE(v, v, 4, 5, 6, 7, 0, 1, 2, 3)
#define RIGHT_HALF_4(v) (vector)((picks)(v) & -(picks){0, 0, 1, 1})
#define RIGHT_HALF_8(v) (vector)((picks)(v) & -(picks){0, 0, 0, 0, 1, 1, 1, 1})
#define SHIFTED_4(v, first) SHUFFLE(v, first, 4, 0, 1, 2)
#define SHIFTED_8(v, first) SHUFFLE(v, first, 8, 0, 1, 2, 3, 4, 5, 6)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

#define STORE_baseline(to, vector, bypasses) memcpy(to, &vector, sizeof vector)
#define STORE_avx2(to, vector, bypasses)                  \
    if (sizeof vector >= 16 && (bypasses))                \
        ebb_store_past_cache(to, &vector, sizeof vector); \
    else                                                  \
        memcpy(to, &vector, sizeof vector)

/* clang-format off */
#define DEFINE_LOOP(level, T, Bits, lanes)                                                         \
    EBB_TARGET_##level static void scan_##T##_##level(const ebb_scan_piece *given) {               \
        typedef T vector __attribute__((vector_size(lanes * sizeof(T))));                          \
        typedef Bits picks __attribute__((vector_size(sizeof(vector))));                           \
        const ebb_scan_piece piece = *given;                                                       \
        const vector zeros = {0};                                                                  \
        for (size_t line = 0; line < piece.lines; line++) {                                        \
            T *out = (T *)(piece.out.data + line * piece.out.pitch);                               \
            const T *x = (const T *)(piece.x.data + line * piece.x.pitch);                         \
            T before, within;                                                                      \
            memcpy(&before, &piece.sums[line].before, sizeof(T));                                  \
            memcpy(&within, &piece.sums[line].within, sizeof(T));                                  \
            vector carried = within - zeros;                                                       \
            size_t i = 0;                                                                          \
            ROLLED for (vector sums; i + lanes <= piece.length; i += lanes) {                      \
                memcpy(&sums, x + i, sizeof sums);                                                 \
                SCAN_HALVES_##lanes(sums);                                                         \
                const vector own = LAST_OF_HALVES_##lanes(sums), other = EXCHANGED_##lanes(own);   \
                vector results = carried + (sums + RIGHT_HALF_##lanes(other));                     \
                if (piece.mode == EBB_SCAN_EXCLUSIVE)                                              \
                    results = SHIFTED_##lanes(results, carried);                                   \
                carried += own + other;                                                            \
                if (piece.mode == EBB_SCAN_TOTALS)                                                 \
                    continue;                                                                      \
                results += before;                                                                 \
                STORE_##level(out + i, results, piece.bypasses_cache);                             \
            }                                                                                      \
            ROLLED for (within = carried[0]; i < piece.length; i++) {                              \
                const T next = (T)(within + x[i]);                                                 \
                if (piece.mode != EBB_SCAN_TOTALS)                                                 \
                    out[i] = (T)(before + (piece.mode == EBB_SCAN_EXCLUSIVE ? within : next));     \
                within = next;                                                                     \
            }                                                                                      \
            if (piece.ends_segment) {                                                              \
                before = (T)(before + within);                                                     \
                within = 0;                                                                        \
            }                                                                                      \
            memcpy(&piece.sums[line].before, &before, sizeof(T));                                  \
            memcpy(&piece.sums[line].within, &within, sizeof(T));                                  \
        }                                                                                          \
    }
/* clang-format on */

#define DEFINE_LOOPS(level)                   \
    DEFINE_LOOP(level, uint8_t, uint8_t, 8)   \
    DEFINE_LOOP(level, uint16_t, uint16_t, 8) \
    DEFINE_LOOP(level, uint32_t, uint32_t, 8) \
    DEFINE_LOOP(level, uint64_t, uint64_t, 4) \
    DEFINE_LOOP(level, float, uint32_t, 8)    \
    DEFINE_LOOP(level, double, uint64_t, 4)
#define LIST_LOOPS(T) EBB_BASELINE_AND_ABOVE(scan_##T##_baseline, scan_##T##_avx2),

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_LOOPS(baseline)
#if EBB_LEVELS > 1
DEFINE_LOOPS(avx2)
#endif

ebb_scan_loop *const ebb_scan_loops[][EBB_LEVELS] = {EBB_EACH_SUMMAND(LIST_LOOPS)};
