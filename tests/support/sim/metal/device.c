/* MTLDevice and MTLBuffer. */
#include "sim/metal/face.h"

#include <stdlib.h>

#define MAX_BUFFER_LENGTH ((size_t)16 << 30)

/* A buffer's options. Work treats every buffer as shared and tracked. */
enum {
    PRIVATE = 32,
    UNTRACKED = 256,
    TRACKED = 512
};

METHOD(contents, buffer) {
    return self->address;
}

METHOD(length, buffer) {
    return self->length;
}

METHOD(device_of, buffer) {
    return (uintptr_t)device_numbered(self->device);
}

METHOD(storage_mode, buffer) {
    return self->options >> 4 & 15;
}

METHOD(tracking_mode, buffer) {
    return self->options & UNTRACKED ? 1 : 2;
}

/* Only buffers are held weakly, each by one reference at most. */
void *objc_storeWeak(void **reference, void *target) {
    face_lock();
    if (*reference)
        ((buffer *)*reference)->weak_reference = NULL;
    buffer *held = *reference = expect(target, &buffer_kind);
    if (held->weak_reference)
        gpu_forbid("only one weak reference to a buffer is simulated");
    held->weak_reference = reference;
    face_unlock();
    return target;
}

void *objc_loadWeakRetained(void *const *reference) {
    face_lock();
    void *target = *reference ? retain(*reference) : NULL;
    face_unlock();
    return target;
}

static void dispose_buffer(void *self) {
    const buffer *freed = self;
    if (freed->weak_reference)
        *freed->weak_reference = NULL;
    if (freed->unretained_uses > 0)
        gpu_forbid("a buffer was released while unfinished work declares its use");
    for (last_use *use = freed->last_uses, *next; use; use = next) {
        next = use->next;
        free(use);
    }
    gpu_free(freed->device, false, freed->address);
}

const kind buffer_kind = {"MTLBuffer", sizeof(buffer),
                          (const binding[]){
                              {"contents", contents},
                              {"length", length},
                              {"device", device_of},
                              {"storageMode", storage_mode},
                              {"hazardTrackingMode", tracking_mode},
                              {0},
                          },
                          dispose_buffer};

METHOD(new_buffer, device) {
    size_t size = NEXT(unsigned long);
    unsigned long options = NEXT(unsigned long);
    if (size == 0 || size > MAX_BUFFER_LENGTH)
        gpu_forbid("a buffer cannot have %zu bytes", size);
    if (options != 0 && options != PRIVATE && options != UNTRACKED && options != TRACKED)
        gpu_forbid("a buffer's options %lu are not simulated", options);
    uintptr_t address = gpu_allocate(self->number, GPU_SHARED_MEMORY, size);
    if (!address)
        return 0;
    buffer *made = new_object(&buffer_kind);
    *made = (buffer){made->base, self->number, address, size, .options = options};
    return (uintptr_t)made;
}

METHOD(name, device) {
    return (uintptr_t)autorelease(new_string("simulated Apple GPU"));
}

METHOD(registry_id, device) {
    return ((uintptr_t)self->number + 1) << 32;
}

METHOD(max_buffer_length, device) {
    return MAX_BUFFER_LENGTH;
}

METHOD(allocated_size, device) {
    return sim_count.held_bytes[self->number];
}

METHOD(working_set, device) {
    return sim_control.working_set;
}

static void dispose_device(void *self) {
    gpu_forbid("device %d was released once too often", ((device *)self)->number);
}

static const kind device_kind = {"MTLDevice", sizeof(device),
                                 (const binding[]){
                                     {"name", name},
                                     {"registryID", registry_id},
                                     {"maxBufferLength", max_buffer_length},
                                     {"currentAllocatedSize", allocated_size},
                                     {"recommendedMaxWorkingSetSize", working_set},
                                     {"newCommandQueue", new_queue},
                                     {"newBufferWithLength:options:", new_buffer},
                                     {"newLibraryWithSource:options:error:", new_library},
                                     {"newComputePipelineStateWithFunction:error:", new_pipeline},
                                     {"newSharedEvent", new_event},
                                     {0},
                                 },
                                 dispose_device};

device *device_numbered(int number) {
    static device devices[SIM_DEVICES] = {{{.is = &device_kind, .references = 1}, 0},
                                          {{.is = &device_kind, .references = 1}, 1}};
    return &devices[number];
}

void *MTLCreateSystemDefaultDevice(void) {
    face_lock();
    bool has_one = face_has_loaded("CoreGraphics") && !sim_control.no_default_device;
    void *preferred = has_one ? retain(device_numbered(0)) : NULL;
    face_unlock();
    return preferred;
}

/* The default device is not the first. */
void *MTLCopyAllDevices(void) {
    face_lock();
    array *all = new_object(&array_kind);
    for (int number = SIM_DEVICES; number-- > 0 && !sim_control.no_device_list;)
        all->items[all->count++] = retain(device_numbered(number));
    face_unlock();
    return all;
}
