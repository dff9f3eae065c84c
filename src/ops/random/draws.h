/* The code that draws numbers, for each distribution and type. */
#ifndef EBB_OPS_RANDOM_DRAWS_H
#define EBB_OPS_RANDOM_DRAWS_H

#include "ops/builtin.h"

#include "ops/random/generator.h"

/* From this many blocks on, a second thread pays (`make bench ONLY=threads`). */
#define EBB_PARALLEL_BLOCKS (1 << 14)

extern const ebb_variant ebb_uniform_variants[], ebb_normal_variants[], ebb_integer_variants[];

#endif
