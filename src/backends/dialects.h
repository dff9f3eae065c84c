/* The dialect of each back end that compiles kernels. */
#ifndef EBB_BACKENDS_DIALECTS_H
#define EBB_BACKENDS_DIALECTS_H

#include "backends/backend.h"

/* The keywords of C++ that are plausible names in C, and that no macro of a dialect needs. */
#define EBB_CPP_WORDS                                                                           \
    "catch class concept delete explicit export friend mutable namespace new operator private " \
    "protected public requires template this throw try typename using virtual "

extern const ebb_dialect ebb_cuda_dialect;
extern const ebb_dialect ebb_metal_dialect;
extern const ebb_dialect ebb_opencl_dialect;

#endif
