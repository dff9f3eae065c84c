/* The process's threads, as the system sees them. The POSIX header has the contracts. */
#ifndef EBB_OS_TASKS_H
#define EBB_OS_TASKS_H

#include "os/posix/tasks.h"

#endif
