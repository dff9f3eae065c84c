#ifndef EBB_LOOPS_FORMULAS_CONVERSIONS_H
#define EBB_LOOPS_FORMULAS_CONVERSIONS_H

#include "loops/formula.h"

/* The variants that convert from that type, by the output's type. NULL unless it is a number or a
 * bool. */
const ebb_variant *ebb_conversions_from(ebb_dtype dtype);

#endif
