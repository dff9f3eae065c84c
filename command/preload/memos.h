/* *Memos* are answers that were slow to find, by a hash of their questions. They have a fixed room,
 * so any may be forgotten. They take no lock. */
#ifndef EBB_PRELOAD_MEMOS_H
#define EBB_PRELOAD_MEMOS_H

#include "os/sizes.h"

#include <stdint.h>

/* The hash of a list, from that of its start and its last word. */
static inline uint64_t hash_on(uint64_t hash, uint64_t word) {
    hash = (hash + word + 1) * EBB_HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

/* An answer is never 0, which stands for none. */
uint64_t recall(uint64_t question);
void remember(uint64_t question, uint64_t answer);

/* The start for the hash of a question about loaded code. It changes when a library is unloaded,
 * since another may then get its addresses. */
uint64_t hash_of_loaded_code(void);

#endif
