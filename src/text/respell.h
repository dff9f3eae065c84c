/* Common C that some device reads differently, or not at all. */
#ifndef EBB_TEXT_RESPELL_H
#define EBB_TEXT_RESPELL_H

#include "text/tokens.h"

#include "backends/backend.h"

/* Stands in for what a device cannot match. It is an error wherever it is evaluated, in code as an
 * unknown name and in an #if as a division by zero, and the compiler's message shows the reason. */
#define EBB_REFUSAL(reason) "(1 / ebb_" #reason ")"

/* Writes one token, and the space before it.
 *  - `long long` loses a `long`, also in literals and formats, since it has 128 bits in OpenCL.
 *  - A compound literal's type goes through the dialect, since C++ has no such literals.
 *  - A name that the dialect needs for itself gets "user_" before it. */
void ebb_write_respelled(ebb_writer *writer, const ebb_token *token, const ebb_dialect *dialect);

#endif
