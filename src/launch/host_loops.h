/* Which of a kernel's loops suits a launch on the CPU. See <ebbpool/internal/cpu_loops.h>. */
#ifndef EBB_LAUNCH_HOST_LOOPS_H
#define EBB_LAUNCH_HOST_LOOPS_H

#include "launch/job.h"

typedef struct {
    int loop;          /* Such as EBB_INTERNAL_BY_ROWS. The kernel has it. */
    bool is_reversed;  /* The range is walked with its first index innermost. */
    bool crosses_rows; /* The loop steps through some array against the order of its elements. */
    bool joins_terms;  /* See ebb_can_join_terms. */
    /* The job's, unless reshape.h has changed it, and maybe the job's form with it. */
    ebb_internal_box box;
    uint64_t gathered; /* See gather.h. */
} ebb_walk;

/* May read the kernel's text, at its first launch that needs that. For a reduction, `is_reversed`
 * depends only on the range and on the order of the arrays' axes, and `loop` is then a dealer. */
ebb_status ebb_choose_walk(const ebb_job *job, ebb_walk *walk);

#endif
