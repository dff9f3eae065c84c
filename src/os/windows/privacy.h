/* Who may write to a file. */
#ifndef EBB_OS_WINDOWS_PRIVACY_H
#define EBB_OS_WINDOWS_PRIVACY_H

#include <stdbool.h>
#include <windows.h>

/* For a new file or folder that only this user may use. NULL if Windows does not say who that is.
 */
SECURITY_ATTRIBUTES *ebb_private_attributes(void);

/* Whether the owner, and all who may write, are this user, the system or its administrators. The
 * handle needs READ_CONTROL. */
bool ebb_is_private(HANDLE file);

#endif
