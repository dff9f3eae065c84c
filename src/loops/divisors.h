/* Dividing a row of integers by one number, as a product and two shifts for each: Granlund and
 * Montgomery, "Division by invariant integers using multiplication" (1994). */
#ifndef EBB_LOOPS_DIVISORS_H
#define EBB_LOOPS_DIVISORS_H

#include "loops/formula.h"

/* A loop that gives what the step floor_divide does, or else remainder, for one dense row whose
 * divisor has a step of 0. NULL unless the type is an integer of 32 or 64 bits. */
ebb_loop *ebb_loop_for_one_divisor(ebb_dtype dtype, bool gives_remainders);

#endif
