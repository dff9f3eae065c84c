/* A device's scans of segments. No group waits for another, since Metal and OpenCL do not promise
 * that groups run at the same time. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/scan_kernels.h");

#include "loops/arithmetic.h"
#include "ops/primitives/scan_modes.h"

#define SCAN_ITEMS 128
#define OWN_ELEMENTS 8
#define SEGMENT (SCAN_ITEMS * OWN_ELEMENTS)

/* Each row has a spare column, so that items which step along their own rows use different banks.
 */
#define IN_TILE(place) ebb_at(tile, (place) / OWN_ELEMENTS, (place) % OWN_ELEMENTS)

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */

/* `starts` has the sum of the segments before each one, or is empty. For EBB_SCAN_TOTALS, `out` has
 * one element for each segment. */
#define SCAN_PARAMETERS(T) \
    EBB_ARRAY(T, 2) out, const EBB_ARRAY(T, 2) x, const EBB_ARRAY(T, 2) starts, int32_t mode
#define START(T) (starts.dims[1] > 0 ? ebb_at(starts, line, segment) : (T)0)

/* clang-format off */
#define SCAN_BY_ITEMS(T)                                                                           \
    EBB_KERNEL(scan_by_items_##T, (line, segment), SCAN_PARAMETERS(T)) {                           \
        const int64_t first = segment * SEGMENT;                                                   \
        const int64_t end = first + SEGMENT < x.dims[1] ? first + SEGMENT : x.dims[1];             \
        const T start = START(T);                                                                  \
        T sum = 0;                                                                                 \
        for (int64_t i = first; i < end; i++) {                                                    \
            const T next = (T)(sum + ebb_at(x, line, i));                                          \
            if (mode != EBB_SCAN_TOTALS)                                                           \
                ebb_at(out, line, i) = (T)(start + (mode == EBB_SCAN_EXCLUSIVE ? sum : next));     \
            sum = next;                                                                            \
        }                                                                                          \
        if (mode == EBB_SCAN_TOTALS)                                                               \
            ebb_at(out, line, segment) = sum;                                                      \
    }

/* Neighbouring items load and store neighbouring elements. In between, each item scans a row of the
 * tile, and the group scans the rows' totals in Sklansky's order. */
#define SCAN_BY_GROUPS(T)                                                                          \
    EBB_GROUP_KERNEL(scan_by_groups_##T, (line, segment), (SCAN_ITEMS), SCAN_PARAMETERS(T),        \
                     EBB_SHARED(T, SCAN_ITEMS, OWN_ELEMENTS + 1) tile,                             \
                     EBB_SHARED(T, SCAN_ITEMS) totals) {                                           \
        const int64_t first = segment * SEGMENT, left = x.dims[1] - first;                         \
        EBB_EACH_ITEM (item) {                                                                     \
            for (int place = (int)item; place < SEGMENT; place += SCAN_ITEMS)                      \
                IN_TILE(place) = place < left ? ebb_at(x, line, first + place) : (T)0;             \
        }                                                                                          \
        EBB_EACH_ITEM (item) {                                                                     \
            T sum = 0;                                                                             \
            for (int k = 0; k < OWN_ELEMENTS; k++) {                                               \
                const T next = (T)(sum + ebb_at(tile, item, k));                                   \
                ebb_at(tile, item, k) = mode == EBB_SCAN_EXCLUSIVE ? sum : next;                   \
                sum = next;                                                                        \
            }                                                                                      \
            ebb_at(totals, item) = sum;                                                            \
        }                                                                                          \
        for (int width = 1; width < SCAN_ITEMS; width *= 2) {                                      \
            EBB_EACH_ITEM (item) {                                                                 \
                if (item & width)                                                                  \
                    ebb_at(totals, item) =                                                         \
                        (T)(ebb_at(totals, (item & -width) - 1) + ebb_at(totals, item));           \
            }                                                                                      \
        }                                                                                          \
        EBB_EACH_ITEM (item) {                                                                     \
            if (mode == EBB_SCAN_TOTALS && item == 0)                                              \
                ebb_at(out, line, segment) = ebb_at(totals, SCAN_ITEMS - 1);                       \
            if (mode == EBB_SCAN_TOTALS)                                                           \
                continue;                                                                          \
            const T start = START(T);                                                              \
            for (int place = (int)item; place < SEGMENT && place < left; place += SCAN_ITEMS) {    \
                const int row = place / OWN_ELEMENTS;                                              \
                const T above = row > 0 ? ebb_at(totals, row - 1) : (T)0;                          \
                ebb_at(out, line, first + place) = (T)(start + (above + IN_TILE(place)));          \
            }                                                                                      \
        }                                                                                          \
    }
/* clang-format on */

#define SCANS(T) SCAN_BY_ITEMS(T) SCAN_BY_GROUPS(T)

/* NOLINTEND(bugprone-macro-parentheses) */

SCANS(uint8_t)
SCANS(uint16_t)
SCANS(uint32_t)
SCANS(uint64_t)
SCANS(float)
#if EBB_HAS_F64
SCANS(double)
#endif
