/* The process's threads, as the system sees them. The POSIX header has the contracts. */
#ifndef EBB_OS_TASKS_H
#define EBB_OS_TASKS_H

#ifdef _WIN32
#include "os/windows/tasks.h"
#else
#include "os/posix/tasks.h"
#endif

#endif
