/* The CUDA calls that the rivals make. They are found at run time, so that no toolkit is needed to
 * build the benchmarks. */
#ifndef BENCH_CUDA_DRIVER_H
#define BENCH_CUDA_DRIVER_H

#include "bench.h"

/* Makes device 0's primary context current, and tells the driver's allocator to keep its memory. */
void enter_cuda(void);

/* With cuMemAllocAsync, on this thread's stream. */
void allocate_and_free_in_order(size_t bytes);

/* The file name under which ebbpool has opened "nvrtc" or "cublas". The rivals thus use the same
 * version, and find it even if it is off the loader's path. */
const char *toolkit_library(const char *name);

/* For a file's own table `cu` of the functions that it calls. */
#define LOAD(function) load_function(&cu.function, "libcuda.so.1", #function)
#define CALL(function, ...) require(cu.function(__VA_ARGS__) == 0, #function)

#endif
