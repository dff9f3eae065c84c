/* The front end that makes a device's program from a formula. */
#ifndef EBB_LOOPS_GENERATE_H
#define EBB_LOOPS_GENERATE_H

#include "loops/formula.h"
#include "program/program.h"

/* Gives the tables of the formula's kernel of that kind. They are made once, and last for ever. */
ebb_status ebb_generate_kernel(ebb_formula *formula, int kind, ebb_internal_kernel **kernel);

/* For those kernels. */
ebb_front_end ebb_generate_text;

/* The elements of each array in a pack. */
int64_t ebb_pack_lanes(const ebb_formula *formula);

#endif
