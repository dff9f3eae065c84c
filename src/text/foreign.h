/* A kernel that only ever runs on the CPU may use a macro of the host's own code, which can hide
 * any use of its indices and arrays. No device compiles it, but the CPU must not trust its text. */
#ifndef EBB_TEXT_FOREIGN_H
#define EBB_TEXT_FOREIGN_H

#include "text/outline.h"

/* Whether some function has a name that neither the language nor the code seems to declare. */
bool ebb_has_foreign_name(const ebb_outline *outline);

#endif
