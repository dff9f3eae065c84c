/* A device's merge sort. It sorts the keys' ranks together with their positions. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/sort_kernels.h");

#include "ops/primitives/key_order.h"
#include "ops/primitives/plane_kernels.h"

/* A group's tile of the widest keys stays within 16 KiB, which is Metal's limit under shader
 * validation. */
#define SORT_ITEMS 128
#define OWN_SLOTS 8
#define TILE (SORT_ITEMS * OWN_SLOTS)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

#define EACH_OWN_SLOT(slot, end) for (int slot = (int)item; slot < (end); slot += SORT_ITEMS)

static inline int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

/* Sets `split` to how many of the first `taken` results of a merge come from its left run. The runs
 * lie one after the other in RANK, from `first` on. On a tie the left one goes first. */
#define FIND_SPLIT(Index, split, RANK, first, left_count, right_count, taken)            \
    Index split = (taken) > (right_count) ? (taken) - (right_count) : 0;                 \
    for (Index high = (taken) < (left_count) ? (taken) : (left_count); split < high;) {  \
        const Index middle = (split + high) / 2;                                         \
        if (RANK((first) + middle) <= RANK((first) + (left_count) + (taken)-1 - middle)) \
            split = middle + 1;                                                          \
        else                                                                             \
            high = middle;                                                               \
    }
#define IN_LINE(position) ebb_at(old_ranks, line, position)
#define IN_TILE(slot) ebb_at(tile, slot)

/* NOLINTEND(bugprone-macro-parentheses) */

#define OF_T(name) EBB_INTERNAL_JOIN(name##_, T)

#define T uint8_t
#include "ops/primitives/sort_kernels_of_t.h"
#define T uint16_t
#include "ops/primitives/sort_kernels_of_t.h"
#define T uint32_t
#include "ops/primitives/sort_kernels_of_t.h"
#define T uint64_t
#include "ops/primitives/sort_kernels_of_t.h"

/* The last axis holds the words of one element. Without positions, this is a plain copy. */
#define PERMUTE(Word)                                                                   \
    EBB_KERNEL(permute_##Word, (line, place), EBB_ARRAY(Word, 3) to,                    \
               const EBB_ARRAY(Word, 3) from, const EBB_ARRAY(uint32_t, 2) positions) { \
        const int64_t i = to.dims[2] == 1 ? place : place / to.dims[2];                 \
        const int64_t source = positions.dims[1] > 0 ? ebb_at(positions, line, i) : i;  \
        const int64_t word = place - i * to.dims[2];                                    \
        ebb_at(to, line, i, word) = ebb_at(from, line, source, word);                   \
    }

EACH_WORD(PERMUTE)
