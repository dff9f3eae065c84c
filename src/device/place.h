/* A *place* is a device and a kind of memory, as a name such as "cuda:1:pinned" gives them. */
#ifndef EBB_DEVICE_PLACE_H
#define EBB_DEVICE_PLACE_H

#include "base/text.h"
#include "device/device.h"

typedef struct {
    const ebb_device *device;
    ebb_memory memory;
} ebb_place;

/* Opens only the back ends that the name needs. */
ebb_status ebb_find_place(const char *name, ebb_place *place);

/* Fails if the device has no such memory. */
ebb_status ebb_place_check(ebb_place place);

/* The name for which ebb_find_place gives this place. */
static inline const char *ebb_place_name(ebb_place place) {
    return place.device->place_names[place.memory];
}

#endif
