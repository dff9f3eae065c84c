/* Names that C leaves to the user, and a device's language takes for itself. */
#ifndef EBB_TEXT_RENAME_H
#define EBB_TEXT_RENAME_H

#include "text/outline.h"

/* Gives macros that put "user_" before each such name that the code declares, so that a field can
 * be called `local`, and a helper `dot`. Macros also reach the entries, which name the user's
 * types. */
const char *ebb_rename(const ebb_outline *outline, const ebb_dialect *dialect);

#endif
