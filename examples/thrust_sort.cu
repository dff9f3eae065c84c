// A kernel of your own and a Thrust sort, on pool memory. Thrust's temporaries come from the pool
// too, so a warm pass neither allocates nor waits until it reads its answer.
#include <ebbpool.hpp>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

__global__ void shuffle(ebb::span<unsigned> keys) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < keys.size())
        keys[i] = static_cast<unsigned>(i * 7919 % keys.size());
}

__global__ void count_misplaced(ebb::span<const unsigned> keys, unsigned *count) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < keys.size() && keys[i] != i)
        atomicAdd(count, 1);
}

// Memory is reused in stream order, so there is nothing to do when Thrust gives it back.
struct scope_allocator {
    using value_type = char;
    const ebb::scope &from;

    char *allocate(std::ptrdiff_t bytes) {
        return from.acquire<char>(bytes).data();
    }
    void deallocate(char *, size_t) {
    }
};

static double misplaced_after_sort(size_t n) {
    ebb::scope s("cuda");
    auto stream = static_cast<cudaStream_t>(ebb_stream_native(ebb_pool_stream(s.pool)));
    ebb::span<unsigned> keys = s.acquire<unsigned>(n);
    ebb_array count = ebb_zeros(s, EBB_U32);
    auto blocks = static_cast<unsigned>((n + 255) / 256);

    shuffle<<<blocks, 256, 0, stream>>>(keys);
    scope_allocator temporaries{s};
    thrust::sort(thrust::cuda::par_nosync(temporaries).on(stream), keys.begin(), keys.end());
    count_misplaced<<<blocks, 256, 0, stream>>>(keys,
                                                static_cast<unsigned *>(ebb_device_pointer(count)));
    if (cudaError_t failure = cudaGetLastError())
        throw std::runtime_error(cudaGetErrorString(failure));
    return ebb_item(count);
}

int main() try {
    ebb::throw_on_error();
    const size_t n = size_t{1} << 22;
    double misplaced = misplaced_after_sort(n);
    uint64_t warm = ebb_pool_stat(ebb_local_pool("cuda"), EBB_STAT_ALLOCATIONS);
    for (int pass = 0; pass < 10; pass++)
        misplaced += misplaced_after_sort(n);
    bool has_grown = ebb_pool_stat(ebb_local_pool("cuda"), EBB_STAT_ALLOCATIONS) != warm;
    printf("%g keys are misplaced, and the warm pool has %s\n", misplaced,
           has_grown ? "grown" : "not grown");
    return misplaced != 0 || has_grown;
} catch (const std::exception &failure) {
    fprintf(stderr, "%s\n", failure.what());
    return 1;
}
