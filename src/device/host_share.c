#include "device/host_share.h"

#include "base/error.h"
#include "os/system.h"
#include "os/thread.h"

#include <stdatomic.h>

/* Under EBB_LOCK_LISTS, as is each device's managed_bytes. */
static size_t taken_bytes;

/* Remembered, because asking is a system call, and a cache asks at every allocation. */
static size_t host_bytes(void) {
    static atomic_size_t known;
    if (known == 0)
        known = ebb_os_physical_memory();
    return known;
}

size_t ebb_host_share_limit(ebb_place place) {
    bool is_managed = place.memory == EBB_MEMORY_MANAGED;
    return host_bytes() + (is_managed ? place.device->facts.memory_bytes : 0);
}

/* How much of the host's memory one more block would need. */
static size_t share_of(ebb_place place, size_t size) {
    if (place.memory == EBB_MEMORY_PINNED)
        return size;
    size_t device_bytes = place.device->facts.memory_bytes;
    size_t device_room = device_bytes - ebb_smaller(place.device->managed_bytes, device_bytes);
    return size - ebb_smaller(size, device_room);
}

static void count_managed(ebb_place place, size_t change) {
    if (place.memory == EBB_MEMORY_MANAGED)
        ((ebb_device *)place.device)->managed_bytes += change;
}

ebb_status ebb_host_share_take(ebb_place place, size_t size) {
    if (place.memory == EBB_MEMORY_DEVICE)
        return EBB_OK;
    ebb_lock(EBB_LOCK_LISTS);
    size_t taken = taken_bytes;
    size_t share = share_of(place, size);
    bool fits = share <= host_bytes() - taken;
    if (fits) {
        taken_bytes += share;
        count_managed(place, size);
    }
    ebb_unlock(EBB_LOCK_LISTS);
    if (fits)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_MEMORY,
                    "the host has only %s, and pinned and managed memory take %s of it already",
                    ebb_bytes_text(host_bytes()).chars, ebb_bytes_text(taken).chars);
}

void ebb_host_share_give_back(ebb_place place, size_t size) {
    if (place.memory == EBB_MEMORY_DEVICE)
        return;
    ebb_lock(EBB_LOCK_LISTS);
    count_managed(place, -size);
    taken_bytes -= share_of(place, size);
    ebb_unlock(EBB_LOCK_LISTS);
}
