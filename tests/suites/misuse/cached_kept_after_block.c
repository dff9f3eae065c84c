/* The data of an array that was created in a cached block is written after the block.
 *
 * check: acquired at [^ ]*cached_kept_after_block.c:[0-9]+.*after the cached block at.*EBB_UNCACHED
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*cached_kept_after_block.c
 * valgrind: Invalid write.*at [^ ]* main \(cached_kept_after_block.c
 */
#include "common.h"

int main(void) {
    ebb_array kept;
    {
        EBB_CACHED(ebb_global_cache("cpu"));
#ifndef WRONG
        EBB_UNCACHED();
#endif
        kept = ebb_array_create("cpu", EBB_F64, n);
    }
    *(double *)kept.data = 1;
    ebb_array_destroy(kept);
}
