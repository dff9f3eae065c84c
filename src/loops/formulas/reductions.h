/* The folds, by the type of their inputs. */
#ifndef EBB_LOOPS_FORMULAS_REDUCTIONS_H
#define EBB_LOOPS_FORMULAS_REDUCTIONS_H

#include "loops/formula.h"

/* The variants for bits have no formula. */
extern const ebb_variant ebb_sum_variants[], ebb_count_variants[];
extern const ebb_variant ebb_min_variants[], ebb_max_variants[];
extern const ebb_variant ebb_asum_variants[], ebb_dot_variants[];

/* Only for the types that products have, so integers have 64 bits. */
extern const ebb_variant ebb_product_variants[];

/* The two sums of squares of arithmetic.h. A device stores the root of the scaled one. */
extern const ebb_variant ebb_scaled_square_variants[], ebb_plain_square_variants[];

#endif
