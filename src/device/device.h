/* The devices of this process. Each lasts for ever once its back end has opened. */
#ifndef EBB_DEVICE_DEVICE_H
#define EBB_DEVICE_DEVICE_H

#include "backends/backend.h"

typedef struct {
    const ebb_backend *backend;
    int number;
    unsigned fork_depth; /* Of the process that opened the driver. */
    char name[24];
    char place_names[EBB_MEMORY_MANAGED + 1][32]; /* By kind of memory. */
    ebb_device_facts facts;
    size_t managed_bytes; /* The one field that changes. See host_share.h. */
} ebb_device;

typedef struct {
    const ebb_device *first;
    int count;
} ebb_device_list;

/* Indexed by ebb_memory, and ending in NULL. */
extern const char *const ebb_memory_names[];

/* Opens a back end, by its index in ebb_backends, unless it is open already. */
ebb_status ebb_open_backend(int index, ebb_device_list *devices);

static inline bool ebb_device_has(const ebb_device *device, unsigned trait) {
    return (device->backend->traits & trait) != 0;
}

/* Fails if the device's memory cannot be reached by a pointer. */
ebb_status ebb_device_check_addresses(const ebb_device *device);

/* A device is *inherited* in a child forked after its driver opened. The check fails for one. */
bool ebb_device_is_inherited(const ebb_device *device);
ebb_status ebb_device_check_process(const ebb_device *device);

/* Whether the driver may be called: not for an inherited device, nor once the process exits. */
bool ebb_device_is_reachable(const ebb_device *device);
ebb_status ebb_device_check_reachable(const ebb_device *device);

/* Calls a function that may enter the driver, from a thread that is exiting. A driver's C++
 * thread-locals are destroyed by then, so the call is made on a new thread, and waited for. */
void ebb_device_call_at_thread_exit(const ebb_device *device, void *(*function)(void *),
                                    void *argument);

#endif
