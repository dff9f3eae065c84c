/* Names that C leaves to the user, and a device's language takes for itself. */
#ifndef EBB_TEXT_RENAME_H
#define EBB_TEXT_RENAME_H

#include "text/files.h"

#include "backends/backend.h"

/* Writes macros that put "user_" before each such name, so that a field can be called `local`, and
 * a helper `dot`. Macros also catch a name that is pasted together. */
void ebb_write_renamings(ebb_writer *writer, const ebb_file_set *set, const ebb_dialect *dialect);

#endif
