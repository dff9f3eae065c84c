/* Common C that some device reads differently, or not at all. */
#ifndef EBB_KERNEL_RESPELL_H
#define EBB_KERNEL_RESPELL_H

#include "base/text.h"

/* Writes a line, and its end. `long long` loses a `long`, also in literals and formats, since it
 * has 128 bits in OpenCL. A compound literal's type goes through the dialect, since C++ has none.
 */
void ebb_write_respelled(ebb_writer *writer, ebb_word line);

#endif
