#ifndef EBB_OPS_PRIMITIVES_TAKE_H
#define EBB_OPS_PRIMITIVES_TAKE_H

#include "launch/track.h"

#include <stdbool.h>
#include <stdint.h>

/* The CPU's loop, for `count` elements of `size` bytes. Gives false if it skipped an index. */
bool ebb_take_line(ebb_track out, ebb_track x, int64_t x_length, ebb_track indices, bool is_wide,
                   int64_t count, size_t size);

#endif
