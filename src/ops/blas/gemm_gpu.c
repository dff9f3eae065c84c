/* The GPU's kernels for gemm. They have a file of their own, which is built with less effort, since
 * their loops for the CPU never run. */
#include "ops/blas/gemm.h"

#include "ops/blas/gemm_kernels.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */
#define BUILTIN(name) \
    static const ebb_builtin name##_builtin = {.kernel = ebb_internal_kernel_##name};
#define BUILTINS_FOR(T) BUILTIN(tiled_gemm_##T) BUILTIN(deep_gemm_##T)
/* NOLINTEND(bugprone-macro-parentheses) */

BUILTINS_FOR(double)
BUILTINS_FOR(float)
BUILTINS_FOR(ebb_c128)
BUILTINS_FOR(ebb_c64)

const ebb_variant ebb_tiled_gemm_variants[] = {EBB_GEMM_VARIANTS(tiled_gemm), {0}};
const ebb_variant ebb_deep_gemm_variants[] = {EBB_GEMM_VARIANTS(deep_gemm), {0}};
