/* Lending a piece and taking it back, in whichever mode the cache is in. */
#ifndef EBB_CACHE_LOAN_H
#define EBB_CACHE_LOAN_H

#include "cache/lane.h"

typedef struct {
    ebb_stream *stream; /* NULL for the cache's own. */
    size_t bytes;       /* At least 1. */
    size_t alignment;
    const ebb_array
        *shape; /* Of an array. NULL for the malloc family, which finds it by address. */
    const char *site;

    ebb_piece *piece;
    ebb_block block; /* A copy, for the borrower to keep. */
    size_t offset;
    size_t used_before; /* Past this many bytes, the memory is known to be zero. */
} ebb_loan;

/* Takes the lock, and on success keeps it. */
ebb_status ebb_loan_open(ebb_cache *cache, ebb_loan *loan);

/* Fails if it found damage, to this loan or an earlier one. The piece is taken back all the same.
 */
ebb_status ebb_loan_close(ebb_cache *cache, ebb_piece *piece, const ebb_ending *ending);

/* Changes its size where it lies, if it can. */
bool ebb_loan_resize(ebb_cache *cache, ebb_piece *piece, size_t bytes);

#endif
