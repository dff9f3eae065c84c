#ifndef EBB_PROGRAM_CONSTANTS_H
#define EBB_PROGRAM_CONSTANTS_H

#include "base/text.h"

/* Writes the integer constants and the types of the standard headers as macros, as the host has
 * them. Each line is a #define or an #undef. */
void ebb_write_host_constants(ebb_writer *writer);

#endif
