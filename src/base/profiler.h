/* Ranges for a profiler that attaches by NVTX, as Nsight Systems does. */
#ifndef EBB_BASE_PROFILER_H
#define EBB_BASE_PROFILER_H

#include <ebbpool/base.h>

/* Both are NULL unless a profiler is attached. */
extern int (*ebb_profiler_push)(const char *name);
extern int (*ebb_profiler_pop)(void);

/* Attaches the profiler that the environment names, on the first call. This is called before any
 * stream opens, so whoever has a stream may read the two pointers above. */
void ebb_profiler_look(void);

static inline ebb_status ebb_profiler_leave(ebb_status status) {
    ebb_profiler_pop();
    return status;
}

/* Evaluates a status inside a range. */
#define EBB_PROFILED(name, status)           \
    (EBB_INTERNAL_LIKELY(!ebb_profiler_push) \
         ? (status)                          \
         : (ebb_profiler_push(name), ebb_profiler_leave(status)))

#endif
