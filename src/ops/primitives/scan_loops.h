/* The CPU's innermost loops for scans. */
#ifndef EBB_OPS_PRIMITIVES_SCAN_LOOPS_H
#define EBB_OPS_PRIMITIVES_SCAN_LOOPS_H

#include "launch/track.h"
#include "loops/levels.h"

#include <stdbool.h>
#include <stdint.h>

/* How far a line has come. Each word holds one element, and starts as 0. */
typedef struct {
    uint64_t before; /* The sum of the earlier segments. */
    uint64_t within; /* The sum of this segment so far. */
} ebb_running_sums;

/* A piece of one segment of each of several lines, without gaps along them. Only the last piece of
 * a line may have a length that is no multiple of 8. */
typedef struct {
    ebb_track out, x;
    size_t lines, length;
    ebb_running_sums *sums; /* One for each line. */
    int mode;
    bool ends_segment;
    bool bypasses_cache; /* Then each line of `out` is aligned to 32 bytes. */
} ebb_scan_piece;

typedef void ebb_scan_loop(const ebb_scan_piece *piece);

/* By ebb_summand_class. All levels give the same bits. */
extern ebb_scan_loop *const ebb_scan_loops[][EBB_LEVELS];

#endif
