#ifndef EBB_PROGRAM_CONSTANTS_H
#define EBB_PROGRAM_CONSTANTS_H

#include "base/text.h"

/* Writes the integer constants and the types of the standard headers, as the host has them. An #if
 * takes a name that is not defined for 0, so one that was left out would be no error. */
void ebb_write_host_constants(ebb_writer *writer);

#endif
