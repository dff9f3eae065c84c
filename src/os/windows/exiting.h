#ifndef EBB_OS_WINDOWS_EXITING_H
#define EBB_OS_WINDOWS_EXITING_H

#include <windows.h>

/* Whether the process is exiting, and so has ended all its other threads. ntdll.dll exports it, and
 * no header declares it. */
BOOLEAN NTAPI RtlDllShutdownInProgress(void);

#endif
