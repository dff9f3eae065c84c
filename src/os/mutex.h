/* Mutexes, and other ways to wait for a thread. The POSIX header has the contracts. */
#ifndef EBB_OS_MUTEX_H
#define EBB_OS_MUTEX_H

/* How long a brief wait is: longer than a holder mostly loses its processor for. To give up early
 * costs only speed. */
#define EBB_PATIENCE_NANOSECONDS 50000000

#ifdef _WIN32
#include "os/windows/mutex.h"
#else
#include "os/posix/mutex.h"
#endif

#endif
