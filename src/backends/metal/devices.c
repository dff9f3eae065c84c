/* Finding the GPUs, and what is made once for them. */
#include "backends/metal/metal.h"

/* Never released. */
static struct {
    objc_id id;
    objc_id placeholder;
} devices[EBB_METAL_MAX_DEVICES];
static objc_id listener;

bool ebb_metal_are_same(objc_id device, objc_id other) {
    return ASK(device, registry_id) == ASK(other, registry_id);
}

static void add_device(objc_id device, int *count) {
    for (int i = 0; i < *count; i++)
        if (ebb_metal_are_same(device, devices[i].id))
            return;
    objc_id placeholder = *count < EBB_METAL_MAX_DEVICES
                              ? SEND(device, new_buffer, 256, EBB_MTL_SHARED_AND_TRACKED)
                              : NULL;
    if (!placeholder)
        return;
    devices[*count].id = ASK(device, retain);
    devices[(*count)++].placeholder = placeholder;
}

/* In a virtual machine, either way of asking may find nothing. */
ebb_status ebb_metal_open(int *device_count) {
    EBB_TRY(ebb_objc_load());
    AUTORELEASE_POOL;
    objc_id preferred = ebb_objc.default_device();
    objc_id all = ebb_objc.all_devices();
    *device_count = 0;
    add_device(preferred, device_count);
    for (size_t i = 0; i < ASK(all, count); i++)
        add_device(SEND(all, element, i), device_count);
    ASK(preferred, release);
    ASK(all, release);
    if (*device_count == 0)
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "Metal sees no GPU");
    listener = ASK(ASK(ebb_objc.listener_class, alloc), init);
    return listener ? EBB_OK : ebb_fail(EBB_ERROR_DEVICE, "Metal would make no event listener");
}

objc_id ebb_metal_listener(void) {
    return listener;
}

objc_id ebb_metal_placeholder(const ebb_queue *queue) {
    return devices[queue->device].placeholder;
}

objc_id ebb_metal_device(int number) {
    return devices[number].id;
}
