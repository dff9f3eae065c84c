/* Variables of which each thread has its own.
 *
 *     static EBB_THREAD_LOCAL(int) depth = {1};
 *     EBB_OWN(depth)++;
 *
 * With glibc, the shared library compiles these as initial-exec, so keep their total under 128
 * bytes: dlopen has little room for such variables. Elsewhere they have the default model. musl has
 * no such room at all, and the static library may be linked into a plug-in, all of whose own
 * thread-local data would then need that room too. */
#ifndef EBB_OS_THREAD_LOCAL_H
#define EBB_OS_THREAD_LOCAL_H

/* The struct keeps code from using a variable without EBB_OWN. */
#define EBB_THREAD_LOCAL(type) \
    EBB_THREAD_STORAGE struct { type value; }
#define EBB_OWN(variable) (EBB_THREADS_COPY(variable).value)

#ifdef _WIN32
#include "os/windows/thread_local.h"
#else
#define EBB_THREAD_STORAGE _Thread_local
#define EBB_THREADS_COPY(variable) (variable)
#endif

#endif
