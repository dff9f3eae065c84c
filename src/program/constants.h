#ifndef EBB_PROGRAM_CONSTANTS_H
#define EBB_PROGRAM_CONSTANTS_H

#include "backends/backend.h"

/* Writes the integer constants and the types of the standard headers as macros, as the host has
 * them. Each line is a #define or an #undef. A 64-bit integer is spelled as a long, or else as a
 * long long. */
void ebb_write_host_constants(ebb_writer *writer, bool has_wide_long);

/* Likewise PRId64 and its kin, for a printf whose 64-bit integer is a long, or else a long long. */
void ebb_write_conversions(ebb_writer *writer, bool has_wide_long);

/* Whether the dialect's 64-bit integer is `long`. Otherwise it is `long long`. */
bool ebb_has_wide_long(const ebb_dialect *dialect);

#endif
