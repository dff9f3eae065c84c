/* CUB's sum, in a library of its own, so that the benchmarks run without the CUDA runtime. */
#include <cub/device/device_reduce.cuh>

/* With no scratch, it only sets *scratch_bytes. Gives 0 on success. */
extern "C" int cub_sum(void *scratch, size_t *scratch_bytes, const float *x, float *sum, int n,
                       cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, *scratch_bytes, x, sum, n, stream);
}
