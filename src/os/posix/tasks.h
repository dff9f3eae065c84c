/* The process's threads, as the system sees them. */
#ifndef EBB_OS_POSIX_TASKS_H
#define EBB_OS_POSIX_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

/* False only if the C library has never started a thread. */
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define EBB_HAS_HAD_THREADS (!__libc_single_threaded)
#else
#define EBB_HAS_HAD_THREADS true
#endif

/* 0 if the system does not say. This opens no file: the folder has a link for each thread, and two
 * more. A main thread that has exited stays in it. */
static inline size_t ebb_os_thread_count(void) {
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2 ? folder.st_nlink - 2U : 0;
}

typedef pid_t ebb_thread_id;

/* A thread that has ended, and could be joined, is still there for a moment. */
#ifdef __linux__
#include <sys/syscall.h>

static inline ebb_thread_id ebb_os_thread_id(void) {
    return (ebb_thread_id)syscall(SYS_gettid);
}

static inline bool ebb_os_has_thread(ebb_thread_id id) {
    return id > 0 && syscall(SYS_tgkill, getpid(), id, 0) == 0;
}
#else
static inline ebb_thread_id ebb_os_thread_id(void) {
    return 0;
}

static inline bool ebb_os_has_thread(ebb_thread_id id) {
    (void)id;
    return false;
}
#endif

#endif
