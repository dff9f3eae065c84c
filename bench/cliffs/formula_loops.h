/* What the kernels and the plain loops of formulas.h share. */
#ifndef FORMULA_LOOPS_H
#define FORMULA_LOOPS_H

#include "formulas.h"

/* The arrays of the current cell, which have one shape. */
extern ebb_array operands[12], totals;
extern float half_of_one; /* The formulas' s. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */
#define DECLARE_LOOP(name, family, arrays, margin, T, ...) void name##_##T##_by_hand(void);
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#define EACH_FORMULA(MAP, SUM)                                                                     \
    EACH_MAP(MAP, float) EACH_MAP(MAP, double) EACH_MAP_OF_HALVES(MAP)                             \
    EACH_SWAPPED_MAP(MAP, float)                                                                   \
    EACH_SUM(SUM, float) EACH_SUM(SUM, double) EACH_SWAPPED_SUM(SUM, float)
/* clang-format on */

EACH_FORMULA(DECLARE_LOOP, DECLARE_LOOP)

/* The sums of the f32 operands[0], along its last axis. */
void row_totals_by_hand(void);

#endif
