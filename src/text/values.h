/* A macro's value as the host recorded it, which is with the library's own macros expanded too. */
#ifndef EBB_TEXT_VALUES_H
#define EBB_TEXT_VALUES_H

#include "text/macros.h"

/* Puts back the names of the maths, in place of what <ebbpool/internal/maths.h> made of them. */
ebb_span ebb_restore_maths(ebb_region *region, ebb_span value);

/* Why a device cannot use the macro's restored value, or NULL. */
const char *ebb_doubt_value(const ebb_macro *macro);

#endif
