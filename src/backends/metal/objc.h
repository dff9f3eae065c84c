/* The Objective-C runtime, and every message that this back end sends.
 *
 * We own what a method returns if its name starts with alloc, init or new. Any other object lasts
 * only until the innermost autorelease pool is drained, unless it is retained. A message to NULL
 * does nothing. */
#ifndef EBB_BACKENDS_METAL_OBJC_H
#define EBB_BACKENDS_METAL_OBJC_H

#include "base/error.h"

typedef struct objc_object *objc_id;
typedef struct objc_selector *objc_sel;
typedef signed char objc_bool;

/* These two are passed by value. */
typedef struct {
    size_t width, height, depth;
} mtl_size;

typedef struct {
    size_t location, length;
} ns_range;

/* A block that reads one argument, an object, and captures one pointer, as clang's ABI for blocks
 * lays it out. Whoever keeps it makes a copy. */
typedef struct objc_block {
    void *block_class;
    int flags;
    int reserved;
    void (*invoke)(const struct objc_block *self, objc_id argument);
    const struct objc_block_descriptor *descriptor;
    void *captured;
} objc_block;

enum {
    EBB_NS_UTF8 = 4,
    EBB_MTL_SHARED_AND_TRACKED = 0, /* A buffer's default options. */
    EBB_MTL_STORAGE_SHARED = 0,
    EBB_MTL_HAZARDS_TRACKED = 2,
    EBB_MTL_STATUS_COMPLETED = 4,
    EBB_MTL_STATUS_ERROR = 5,
    EBB_MTL_ERROR_ACCESS_REVOKED = 4,
    EBB_MTL_ERROR_OUT_OF_MEMORY = 8,
    EBB_MTL_USAGE_READ_AND_WRITE = 3,
    EBB_MTL_MATH_SAFE = 0,
    EBB_MTL_FUNCTIONS_PRECISE = 1,
    EBB_MTL_LANGUAGE_2_4 = 2 << 16 | 4
};

/* clang-format off */
#define SELF objc_id, objc_sel
#define EBB_SELECTORS(X)                                                                           \
    X(objc_id, alloc, "alloc", SELF)                                                               \
    X(objc_id, init, "init", SELF)                                                                 \
    X(objc_id, retain, "retain", SELF)                                                             \
    X(void, release, "release", SELF)                                                              \
    X(void, drain, "drain", SELF)                                                                  \
    X(objc_bool, responds_to, "respondsToSelector:", SELF, objc_sel)                               \
    X(objc_id, init_string, "initWithCString:encoding:", SELF, const char *, size_t)               \
    X(const char *, text, "UTF8String", SELF)                                                      \
    X(objc_id, description, "localizedDescription", SELF)                                          \
    X(long, code, "code", SELF)                                                                    \
    X(size_t, count, "count", SELF)                                                                \
    X(objc_id, element, "objectAtIndex:", SELF, size_t)                                            \
    /* A device. */                                                                                \
    X(objc_id, name, "name", SELF)                                                                 \
    X(uint64_t, registry_id, "registryID", SELF)                                                   \
    X(size_t, max_buffer_length, "maxBufferLength", SELF)                                          \
    X(size_t, allocated_size, "currentAllocatedSize", SELF)                                        \
    X(uint64_t, working_set, "recommendedMaxWorkingSetSize", SELF)                                 \
    X(objc_id, new_queue, "newCommandQueue", SELF)                                                 \
    X(objc_id, new_buffer, "newBufferWithLength:options:", SELF, size_t, size_t)                   \
    X(objc_id, new_library, "newLibraryWithSource:options:error:", SELF, objc_id, objc_id, objc_id *) \
    X(objc_id, new_pipeline, "newComputePipelineStateWithFunction:error:", SELF, objc_id, objc_id *) \
    X(objc_id, new_event, "newSharedEvent", SELF)                                                  \
    /* What it makes. */                                                                           \
    X(void *, contents, "contents", SELF)                                                          \
    X(size_t, length, "length", SELF)                                                              \
    X(size_t, storage_mode, "storageMode", SELF)                                                   \
    X(size_t, tracking_mode, "hazardTrackingMode", SELF)                                           \
    X(void, set_fast_math, "setFastMathEnabled:", SELF, objc_bool)                                 \
    X(void, set_math_mode, "setMathMode:", SELF, long)                                             \
    X(void, set_math_functions, "setMathFloatingPointFunctions:", SELF, long)                      \
    X(void, set_language, "setLanguageVersion:", SELF, size_t)                                     \
    X(objc_id, new_function, "newFunctionWithName:", SELF, objc_id)                                \
    X(size_t, max_group_items, "maxTotalThreadsPerThreadgroup", SELF)                              \
    X(uint64_t, signalled, "signaledValue", SELF)                                                  \
    X(void, set_signalled, "setSignaledValue:", SELF, uint64_t)                                    \
    X(void, notify, "notifyListener:atValue:block:", SELF, objc_id, uint64_t, const objc_block *)  \
    X(objc_id, device, "device", SELF)                                                             \
    X(objc_id, command_buffer, "commandBuffer", SELF)                                              \
    /* A command buffer. */                                                                        \
    X(objc_id, compute_encoder, "computeCommandEncoder", SELF)                                     \
    X(objc_id, blit_encoder, "blitCommandEncoder", SELF)                                           \
    X(void, signal, "encodeSignalEvent:value:", SELF, objc_id, uint64_t)                           \
    X(void, on_completion, "addCompletedHandler:", SELF, const objc_block *)                       \
    X(void, enqueue, "enqueue", SELF)                                                              \
    X(void, commit, "commit", SELF)                                                                \
    X(void, wait, "waitUntilCompleted", SELF)                                                      \
    X(size_t, status, "status", SELF)                                                              \
    X(objc_id, error, "error", SELF)                                                               \
    /* Its encoders. */                                                                            \
    X(void, end_encoding, "endEncoding", SELF)                                                     \
    X(void, fill, "fillBuffer:range:value:", SELF, objc_id, ns_range, uint8_t)                     \
    X(void, copy, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", SELF,            \
      objc_id, size_t, objc_id, size_t, size_t)                                                    \
    X(void, set_pipeline, "setComputePipelineState:", SELF, objc_id)                               \
    X(void, set_buffer, "setBuffer:offset:atIndex:", SELF, objc_id, size_t, size_t)                \
    X(void, set_bytes, "setBytes:length:atIndex:", SELF, const void *, size_t, size_t)             \
    X(void, use_buffers, "useResources:count:usage:", SELF, const objc_id *, size_t, size_t)       \
    X(void, dispatch, "dispatchThreadgroups:threadsPerThreadgroup:", SELF, mtl_size, mtl_size)
/* clang-format on */

#define METHOD_TYPE(result, name, selector, ...) typedef result ebb_objc_##name(__VA_ARGS__);
#define SELECTOR_FIELD(result, name, ...) objc_sel name;

EBB_SELECTORS(METHOD_TYPE)

typedef struct {
    void (*send)(void); /* objc_msgSend, which must be called as the method's own type. */
    objc_id (*store_weak)(objc_id *reference, objc_id object);
    objc_id (*load_weak_retained)(objc_id *reference);
    objc_id (*default_device)(void);
    objc_id (*all_devices)(void);
    void *stack_block_class;
    objc_id pool_class;
    objc_id string_class;
    objc_id options_class;
    objc_id listener_class;
    struct {
        EBB_SELECTORS(SELECTOR_FIELD)
    } selectors;
} ebb_objc_runtime;

extern ebb_objc_runtime ebb_objc;

/* A message without arguments, and one with. */
#define ASK(receiver, name) ((ebb_objc_##name *)ebb_objc.send)(receiver, ebb_objc.selectors.name)
#define SEND(receiver, name, ...) \
    ((ebb_objc_##name *)ebb_objc.send)(receiver, ebb_objc.selectors.name, __VA_ARGS__)

ebb_status ebb_objc_load(void);

static inline void ebb_objc_drain_pool(const objc_id *pool) {
    ASK(*pool, drain);
}

/* A declaration, for each entry to the back end. A plain C thread has no pool of its own. */
#define AUTORELEASE_POOL                                                       \
    const objc_id pool __attribute__((cleanup(ebb_objc_drain_pool), unused)) = \
        ASK(ASK(ebb_objc.pool_class, alloc), init)

objc_block ebb_objc_block(void (*invoke)(const objc_block *, objc_id), void *captured);

/* The caller releases it. NULL if the text is not UTF-8. */
objc_id ebb_objc_new_string(const char *text);

/* Of an NSError, which may be NULL. */
const char *ebb_objc_error_text(objc_id error);

#endif
