/* The rules of a group kernel's body that no compiler enforces.
 *
 * On the CPU, the code outside the blocks of EBB_EACH_ITEM runs once, and a block is a loop. On a
 * device every item runs all of the body, with variables of its own. The two agree only if:
 *  - no block is left by `return` or `goto`, or stands inside another;
 *  - no block assigns to a variable that was declared outside it;
 *  - no array is written outside a block. */
#ifndef EBB_TEXT_PHASES_H
#define EBB_TEXT_PHASES_H

#include <ebbpool/internal/launch.h>

/* Fails where the embedded text plainly breaks a rule. It does not see into macros or helpers, and
 * passes a kernel that is not embedded. */
ebb_status ebb_check_phases(const ebb_internal_kernel *kernel);

#endif
