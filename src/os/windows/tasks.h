/* Windows starts threads of its own in any process, so a count would tell nothing. */
#ifndef EBB_OS_WINDOWS_TASKS_H
#define EBB_OS_WINDOWS_TASKS_H

#include <stdbool.h>
#include <stddef.h>

#define EBB_HAS_HAD_THREADS true

typedef int ebb_thread_id;

static inline size_t ebb_os_thread_count(void) {
    return 0;
}

static inline ebb_thread_id ebb_os_thread_id(void) {
    return 0;
}

static inline bool ebb_os_has_thread(ebb_thread_id id) {
    (void)id;
    return false;
}

#endif
