/* Philox4x32-10: Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 * (2011). Its steps are macros, so that they serve vectors of words too.
 *
 * Each of a block's four words has 64 bits of room, where a vector unit leaves its product. The
 * upper half is rubbish until the end. */
#ifndef EBB_OPS_RANDOM_PHILOX_H
#define EBB_OPS_RANDOM_PHILOX_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/random/philox.h");

#include "loops/arithmetic.h"

/* Words 0 and 1 of the counter and of a block are `low`, least significant first. */
typedef struct {
    uint64_t low;
    uint64_t high;
} bits128;

typedef struct {
    uint64_t seed;
    uint64_t sequence;
    uint64_t position;
    uint64_t lowest_integer;
    uint64_t integer_count;
} generator;

#define LOW_32(bits) ((bits)&0xffffffffU)
#define PHILOX_TURNS 10

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
#define PHILOX_START(w, position, sequence) \
    (w[0] = position, w[1] = position >> 32, w[2] = sequence, w[3] = (sequence) >> 32)
#define PHILOX_TURN(Word, product, w, seed, turn)                                         \
    do {                                                                                  \
        const Word left = product(w[0], 0xD2511F53U), right = product(w[2], 0xCD9E8D57U); \
        w[0] = right >> 32 ^ w[1] ^ ((uint32_t)(seed) + turn * 0x9E3779B9U);              \
        w[2] = left >> 32 ^ w[3] ^ ((uint32_t)((seed) >> 32) + turn * 0xBB67AE85U);       \
        w[1] = right;                                                                     \
        w[3] = left;                                                                      \
    } while (0)
#define PHILOX_HALF(w, first) (LOW_32(w[first]) | w[first + 1] << 32)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t low_product(uint64_t a, uint32_t b) {
    return LOW_32(a) * b;
}

static inline bits128 philox(generator from, int64_t block) {
    const uint64_t position = from.position + (uint64_t)block;
    uint64_t w[4];
    PHILOX_START(w, position, from.sequence);
    UNROLLED
    for (uint32_t turn = 0; turn < PHILOX_TURNS; turn++)
        PHILOX_TURN(uint64_t, low_product, w, from.seed, turn);
    bits128 made = {PHILOX_HALF(w, 0), PHILOX_HALF(w, 2)};
    return made;
}

#endif
