/* Keeping signal handlers out of a step. The POSIX header has the contracts. */
#ifndef EBB_OS_SIGNALS_H
#define EBB_OS_SIGNALS_H

#ifdef _WIN32
#include "os/windows/signals.h"
#else
#include "os/posix/signals.h"
#endif

#endif
