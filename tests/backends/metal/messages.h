/* Metal, as a user's own C code would reach it. Only once the library has opened the device. */
#ifndef METAL_MESSAGES_H
#define METAL_MESSAGES_H

#include "support/test.h"

#include <dlfcn.h>

typedef struct {
    unsigned long location, length;
} range;

static inline void (*runtime(const char *name))(void) {
    return __extension__(void (*)(void)) dlsym(dlopen("/usr/lib/libobjc.A.dylib", RTLD_NOW), name);
}

static inline void *named(const char *function, const char *name) {
    return ((void *(*)(const char *))runtime(function))(name);
}

#define SELECTOR(name) named("sel_registerName", name)

static inline void *ask(void *receiver, const char *name) {
    return ((void *(*)(void *, void *))runtime("objc_msgSend"))(receiver, SELECTOR(name));
}

static inline void *open_pool(void) {
    return ask(ask(named("objc_getClass", "NSAutoreleasePool"), "alloc"), "init");
}

static inline void *new_queue_on(const char *device) {
    return ask(ask(ebb_stream_native(ebb_local_stream(device)), "device"), "newCommandQueue");
}

static inline void *new_buffer_on(const char *device, size_t bytes, size_t options) {
    return ((void *(*)(void *, void *, size_t, size_t))runtime("objc_msgSend"))(
        ask(ebb_stream_native(ebb_local_stream(device)), "device"),
        SELECTOR("newBufferWithLength:options:"), bytes, options);
}

/* Commits a fill of the array's bytes, and does not wait. */
static inline void fill_natively(void *queue, ebb_array array, uint8_t byte) {
    range bytes = {0, (size_t)ebb_length(array) * ebb_dtype_size(array.dtype)};
    void *buffer = ebb_device_buffer(array, &bytes.location);
    void *pool = open_pool();
    void *batch = ask(queue, "commandBuffer");
    void *blit = ask(batch, "blitCommandEncoder");
    ((void (*)(void *, void *, void *, range, uint8_t))runtime("objc_msgSend"))(
        blit, SELECTOR("fillBuffer:range:value:"), buffer, bytes, byte);
    ask(blit, "endEncoding");
    ask(batch, "commit");
    ask(pool, "drain");
}

#endif
