/* Loading vendor libraries at run time. They are never unloaded. */
#ifndef EBB_BASE_LIBRARY_H
#define EBB_BASE_LIBRARY_H

#include "os/library_names.h"
#include "os/loader.h"

#include <ebbpool/base.h>

/* Opens the first of the files that loads, and finds every symbol in it. Both lists end in a NULL
 * name. If none loads, the message ends with the advice. */
ebb_status ebb_load_library(const char *const *files, const ebb_symbol *symbols,
                            const char *advice);

#endif
