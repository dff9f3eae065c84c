/* Memory, copies and fills of the simulated libcuda.so.1. */
#include "sim/cuda_face.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style. */

static CUresult allocate(CUdeviceptr *address, size_t size, gpu_memory memory) {
    face_check_no_capture("an allocation");
    if (size == 0)
        gpu_forbid("0 bytes were asked for");
    *address = gpu_allocate(face_device(), memory, size);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    ENTER_CONTEXT;
    return allocate(address, size, GPU_DEVICE_MEMORY);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    ENTER_CONTEXT;
    return flags == CU_MEM_ATTACH_GLOBAL ? allocate(address, size, GPU_MANAGED_MEMORY)
                                         : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    ENTER_CONTEXT;
    (void)flags;
    CUdeviceptr address;
    CUresult result = allocate(&address, size, GPU_PINNED_MEMORY);
    *pointer = (void *)address;
    return result;
}

CUresult cuMemFree(CUdeviceptr address) {
    ENTER_CONTEXT;
    face_check_no_capture("a free");
    gpu_free(face_device(), false, address);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *pointer) {
    ENTER_CONTEXT;
    face_check_no_capture("a free");
    gpu_free(face_device(), true, (uintptr_t)pointer);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    ENTER_CONTEXT;
    gpu_memory memory = GPU_DEVICE_MEMORY;
    const bool is_known = gpu_kind_of(address, &memory);
    for (unsigned i = 0; i < count; i++) {
        int *value = values[i];
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *value =
                memory == GPU_PINNED_MEMORY ? CU_MEMORYTYPE_HOST : is_known * CU_MEMORYTYPE_DEVICE;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *value = memory == GPU_MANAGED_MEMORY;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *value = gpu_owner(address);
        else
            gpu_forbid("attribute %d of a pointer is not simulated", attributes[i]);
    }
    return CUDA_SUCCESS;
}

/* The stream-ordered allocator, which only the benchmarks use, and without its pool. */

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    ENTER;
    *pool = (CUmemoryPool)&sim_count.held_bytes[device];
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    ENTER;
    bool known = pool && value && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    return known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream handle) {
    (void)handle;
    return cuMemAlloc(address, size);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
    CUresult result = cuStreamSynchronize(handle);
    return result == CUDA_SUCCESS ? cuMemFree(address) : result;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle) {
    ENTER_CONTEXT;
    return face_submit(handle, (gpu_work){.to = to, .from = from, .width = bytes, .rows = 1});
}

static uintptr_t side(CUmemorytype type, const void *host, CUdeviceptr device) {
    if (type != CU_MEMORYTYPE_HOST && !gpu_knows(device))
        gpu_forbid("pageable memory was passed as the device's");
    return type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream handle) {
    ENTER_CONTEXT;
    if (copy->srcPitch < copy->WidthInBytes || copy->dstPitch < copy->WidthInBytes)
        gpu_forbid("a pitch is less than the width");
    if (sim_control.refuse_pitches)
        return CUDA_ERROR_INVALID_VALUE;
    gpu_work work = {.to_pitch = copy->dstPitch,
                     .from_pitch = copy->srcPitch,
                     .width = copy->WidthInBytes,
                     .rows = copy->Height};
    work.to = side(copy->dstMemoryType, copy->dstHost, copy->dstDevice) +
              copy->dstY * copy->dstPitch + copy->dstXInBytes;
    work.from = side(copy->srcMemoryType, copy->srcHost, copy->srcDevice) +
                copy->srcY * copy->srcPitch + copy->srcXInBytes;
    return face_submit(handle, work);
}

static CUresult set(CUdeviceptr to, size_t pitch, uint32_t value, size_t size, size_t count,
                    size_t rows, CUstream handle) {
    if (!gpu_knows(to) || to % size != 0 || pitch % size != 0)
        gpu_forbid("a memset is misaligned, or outside the driver's memory");
    return face_submit(handle, (gpu_work){.to = to,
                                          .to_pitch = pitch,
                                          .width = count * size,
                                          .rows = rows,
                                          .pattern = value,
                                          .pattern_size = size});
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream handle) {
    ENTER_CONTEXT;
    return set(to, 0, value, 1, count, 1, handle);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream handle) {
    ENTER_CONTEXT;
    return set(to, 0, value, 2, count, 1, handle);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream handle) {
    ENTER_CONTEXT;
    return set(to, 0, value, 4, count, 1, handle);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream handle) {
    ENTER_CONTEXT;
    return set(to, pitch, value, 4, width, height, handle);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
