/* A *program* is what a device compiles for one kernel: flat text, which defines the kernel's body
 * in the kernel language, and the tables of an ebb_internal_kernel, which describe its parameters.
 *
 * A *front end* makes the text. One reads C headers (src/text), and one generates it from a formula
 * (src/loops). Nothing in this folder knows which it was. */
#ifndef EBB_PROGRAM_PROGRAM_H
#define EBB_PROGRAM_PROGRAM_H

#include "device/stream.h"

#include <ebbpool/internal/groups.h>
#include <ebbpool/internal/reduction.h>

/* Gives text with no #include, for the caller to free. */
typedef ebb_status ebb_front_end(const ebb_internal_kernel *kernel, const ebb_stream *stream,
                                 char **text);

/* NULL for a kernel of another kind. */

static inline const ebb_internal_group *ebb_group_of(const ebb_internal_kernel *kernel) {
    return kernel->kind == EBB_INTERNAL_OF_GROUPS ? kernel->details : NULL;
}

static inline const ebb_internal_reducer *ebb_reducer_of(const ebb_internal_kernel *kernel) {
    return kernel->kind == EBB_INTERNAL_OF_TERMS ? kernel->details : NULL;
}

static inline size_t ebb_group_items(const ebb_internal_group *group) {
    return (size_t)(group->sides[0] * group->sides[1] * group->sides[2]);
}

#endif
