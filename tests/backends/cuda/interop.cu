// A user's own kernel and a cuBLAS call on pool memory, through the runtime API. Needs a real GPU.
// It takes the name of the memory, such as "cuda:pinned".
#include <ebbpool.h>

#include <cublas_v2.h>
#include <cuda_runtime.h>

__global__ void count_up(double *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] = i;
}

static double sum_of_indices(cublasHandle_t blas, ebb_pool *pool, int n) {
    EBB_SCOPE_ON(s, pool);
    auto stream = static_cast<cudaStream_t>(ebb_stream_native(ebb_pool_stream(pool)));
    double *x = ebb_new(s, double, n);
    auto ones = static_cast<double *>(ebb_device_pointer(ebb_ones(s, EBB_F64, n)));
    ebb_array sum = ebb_acquire(s, EBB_F64);
    count_up<<<(n + 255) / 256, 256, 0, stream>>>(x, n);
    cublasSetStream(blas, stream);
    cublasDdot(blas, n, x, 1, ones, 1, static_cast<double *>(ebb_device_pointer(sum)));
    return ebb_item(sum);
}

int main(int argc, char **argv) {
    cublasHandle_t blas;
    if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS)
        return 1;
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    ebb_pool *pool = ebb_local_pool(argc > 1 ? argv[1] : "cuda");
    int wrong = 0;
    for (int n = 1; n <= 1000000; n *= 10)
        wrong += sum_of_indices(blas, pool, n) != n * (n - 1.0) / 2;
    cublasDestroy(blas);
    printf("%d wrong\n", wrong);
    return wrong != 0;
}
