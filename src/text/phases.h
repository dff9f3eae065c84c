/* The rules of a group kernel's body that no compiler enforces.
 *
 * On the CPU, the code outside the blocks of EBB_EACH_ITEM runs once, and a block is a loop. On a
 * device every item runs all of the body, with variables of its own. The two agree only if:
 *  - no jump enters or leaves a block, and no block stands inside another;
 *  - no block changes a variable that was declared outside it;
 *  - nothing is written to an array, or printed, outside a block. */
#ifndef EBB_TEXT_PHASES_H
#define EBB_TEXT_PHASES_H

#include "text/uses.h"

/* Fails where a group kernel breaks a rule, itself or through a helper. */
ebb_status ebb_check_phases(const ebb_uses *uses);

/* Respells each block that needs no barrier before it, since no item can have read an array after
 * the last one. */
void ebb_spare_barriers(const ebb_outline *outline);

#endif
