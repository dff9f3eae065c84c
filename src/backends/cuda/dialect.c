/* How CUDA spells the kernel language. */
#include "backends/dialects.h"
#include "base/embedded.h"

static void write_dialect(ebb_writer *writer) {
    EBB_WRITE_EMBEDDED(writer, "src/backends/cuda/dialect.h");
}

/* The reserved words are the names that NVRTC declares unasked, and C's headers do not. */
const ebb_dialect ebb_cuda_dialect = {
    .write = write_dialect,
    .entry = "extern \"C\" __global__ void EBB_INTERNAL_ENTRY_ATTRIBUTE",
    .reserved = EBB_CPP_WORDS
    /* Maths */
    "cospi cospif sinpi sinpif sincos sincosf sincospi sincospif exp10 exp10f erfcinv erfcinvf "
    "erfcx erfcxf erfinv erfinvf fdividef j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf "
    "cyl_bessel_* norm normf norm3d norm3df norm4d norm4df normcdf normcdff normcdfinv "
    "normcdfinvf rcbrt rcbrtf rhypot rhypotf rnorm rnormf rnorm3d rnorm3df rnorm4d rnorm4df "
    "rsqrt rsqrtf saturate max min umax umin llmax llmin ullmax ullmin "
    /* Other functions, types and namespaces */
    "atomicAdd atomicSub atomicExch atomicMin atomicMax atomicInc atomicDec atomicCAS atomicAnd "
    "atomicOr atomicXor clock clock64 clock_t dim3 warpSize make_* longlong* ulonglong* "
    "tex1D* tex2D* tex3D* texCubemap* surf1D* surf2D* surf3D* surfCubemap* cuda* nv std",
    .own_words = "",
    .is_cpp = true,
    .has_hosts_char = true,
    .has_hosts_long = true,
};
