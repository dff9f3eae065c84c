#include "device/device.h"

#include "base/error.h"
#include "base/library.h"
#include "os/thread.h"
#include "os/timer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    _Atomic(const ebb_device *) devices; /* Set last, once the rest is ready. */
    int count;
    bool loaded;
    bool touched; /* The driver has been entered, so a forked child must stay out of it. */
    unsigned fork_depth;
} driver_state;

const char *const ebb_memory_names[] = {"device", "pinned", "managed", NULL};

static driver_state drivers[EBB_MAX_BACKENDS];
static atomic_bool exiting;

/* The timer thread may be inside a driver, which is about to be torn down. */
static void note_exit(void) {
    exiting = true;
    ebb_timer_stop();
}

static ebb_status refuse_child(const ebb_backend *backend) {
    return ebb_fail(EBB_ERROR_UNAVAILABLE,
                    "this process was forked after %s was opened, and the driver does not survive "
                    "a fork. Fork before the first use, or start a new process",
                    backend->name);
}

static void name_device(ebb_device *device) {
    char name[sizeof device->name];
    snprintf(name, sizeof name, ebb_device_has(device, EBB_TRAIT_HOST) ? "%s" : "%s:%d",
             device->backend->name, device->number);
    memcpy(device->name, name, sizeof name);
    for (int memory = 0; ebb_memory_names[memory]; memory++)
        snprintf(device->place_names[memory], sizeof device->place_names[memory],
                 memory == EBB_MEMORY_DEVICE ? "%s" : "%s:%.7s", name, ebb_memory_names[memory]);
}

static ebb_status list_devices(const ebb_backend *backend, driver_state *driver) {
    ebb_device *devices = calloc((size_t)driver->count, sizeof *devices);
    if (!devices)
        return ebb_fail_host_memory();
    for (int i = 0; i < driver->count; i++) {
        ebb_device *device = &devices[i];
        *device = (ebb_device){.backend = backend, .number = i, .fork_depth = driver->fork_depth};
        name_device(device);
        ebb_status status = backend->describe(i, &device->facts);
        if (status != EBB_OK) {
            free(devices);
            return status;
        }
    }
    driver->devices = devices;
    return EBB_OK;
}

static ebb_status load_driver(const ebb_backend *backend, driver_state *driver) {
    bool is_host = backend->traits & EBB_TRAIT_HOST;
    if (driver->touched && driver->fork_depth != ebb_fork_depth())
        return refuse_child(backend);
    if (driver->loaded)
        return EBB_OK;
    driver->fork_depth = ebb_fork_depth();
    driver->touched = !is_host;
    ebb_status status = backend->open(&driver->count);
    driver->loaded = status == EBB_OK;
    driver->touched = driver->loaded && !is_host;
    /* Registered after the driver's own exit handlers, so that it runs before any that share
     * the C library's list. */
    if (driver->touched)
        ebb_at_process_exit(note_exit);
    return status;
}

ebb_status ebb_open_backend(int index, ebb_device_list *devices) {
    driver_state *driver = &drivers[index];
    ebb_status status = EBB_OK;
    if (!driver->devices) {
        ebb_stay_loaded();
        ebb_lock(EBB_LOCK_DRIVERS);
        status = load_driver(ebb_backends[index], driver);
        if (status == EBB_OK && !driver->devices)
            status = list_devices(ebb_backends[index], driver);
        ebb_unlock(EBB_LOCK_DRIVERS);
    }
    *devices = status == EBB_OK ? (ebb_device_list){driver->devices, driver->count}
                                : (ebb_device_list){NULL, 0};
    return status;
}

ebb_status ebb_device_check_addresses(const ebb_device *device) {
    if (ebb_device_has(device, EBB_TRAIT_ADDRESSES))
        return EBB_OK;
    return ebb_fail(EBB_ERROR_UNSUPPORTED,
                    "%s memory has no address. Use ebb_acquire, and ebb_device_buffer for its "
                    "buffer and offset",
                    device->backend->name);
}

bool ebb_device_is_inherited(const ebb_device *device) {
    return !ebb_device_has(device, EBB_TRAIT_HOST) && device->fork_depth != ebb_fork_depth();
}

ebb_status ebb_device_check_process(const ebb_device *device) {
    return ebb_device_is_inherited(device) ? refuse_child(device->backend) : EBB_OK;
}

bool ebb_device_is_reachable(const ebb_device *device) {
    return ebb_device_has(device, EBB_TRAIT_HOST) ||
           (!exiting && !ebb_has_exit_ended_threads() && !ebb_device_is_inherited(device));
}

ebb_status ebb_device_check_reachable(const ebb_device *device) {
    if (ebb_device_is_reachable(device))
        return EBB_OK;
    EBB_TRY(ebb_device_check_process(device));
    return ebb_fail(
        EBB_ERROR_UNAVAILABLE,
        "the process is exiting, and the driver may be gone. Finish with %s before main returns",
        device->name);
}

void ebb_device_call_at_thread_exit(const ebb_device *device, void *(*function)(void *),
                                    void *argument) {
    bool has_driver = !ebb_device_has(device, EBB_TRAIT_HOST) && ebb_device_is_reachable(device);
    if (has_driver)
        ebb_call_beyond_thread_exit(function, argument);
    else
        function(argument);
}

int ebb_device_count(void) {
    int count = 0;
    for (int i = 0; ebb_backends[i]; i++) {
        ebb_device_list devices;
        ebb_open_backend(i, &devices);
        count += devices.count;
    }
    return count;
}

const char *ebb_device_name(int index) {
    for (int i = 0; index >= 0 && ebb_backends[i]; i++) {
        ebb_device_list devices;
        ebb_open_backend(i, &devices);
        if (index < devices.count)
            return devices.first[index].name;
        index -= devices.count;
    }
    return NULL;
}
