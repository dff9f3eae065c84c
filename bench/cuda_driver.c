#include "cuda_driver.h"

#include <dlfcn.h>

#define RELEASE_THRESHOLD 4 /* CU_MEMPOOL_ATTR_RELEASE_THRESHOLD */

static struct {
    int (*cuDevicePrimaryCtxRetain)(void **, int);
    int (*cuCtxPushCurrent_v2)(void *);
    int (*cuDeviceGetDefaultMemPool)(void **, int);
    int (*cuMemPoolSetAttribute)(void *, int, void *);
    int (*cuMemAllocAsync)(uint64_t *, size_t, void *);
    int (*cuMemFreeAsync)(uint64_t, void *);
} cu;

static void *stream;

void enter_cuda(void) {
    LOAD(cuDevicePrimaryCtxRetain);
    LOAD(cuCtxPushCurrent_v2);
    LOAD(cuDeviceGetDefaultMemPool);
    LOAD(cuMemPoolSetAttribute);
    LOAD(cuMemAllocAsync);
    LOAD(cuMemFreeAsync);
    void *context;
    void *driver_pool;
    uint64_t keep_all = UINT64_MAX;
    stream = ebb_stream_native(ebb_local_stream("cuda"));
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxPushCurrent_v2, context);
    CALL(cuDeviceGetDefaultMemPool, &driver_pool, 0);
    CALL(cuMemPoolSetAttribute, driver_pool, RELEASE_THRESHOLD, &keep_all);
}

void allocate_and_free_in_order(size_t bytes) {
    uint64_t address;
    CALL(cuMemAllocAsync, &address, bytes, stream);
    CALL(cuMemFreeAsync, address, stream);
}

const char *toolkit_library(const char *name) {
    static char file[32];
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    ebb_array square = ebb_rand(s, EBB_F32, 64, 64); /* Opens NVRTC, as the product opens cuBLAS. */
    require(ebb_matmul(ebb_similar(s, square), square, square) == EBB_OK, "a first product");
    for (int major = 12; major < 100; major++) {
        snprintf(file, sizeof file, "lib%s.so.%d", name, major);
        if (dlopen(file, RTLD_NOW | RTLD_NOLOAD))
            return file;
    }
    require(false, name);
    return NULL;
}
