#include "ops/blas/libraries.h"

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "os/thread.h"

#include <stdatomic.h>

static struct {
    atomic_bool is_known; /* Set last. */
    bool is_open;
    ebb_text note;
} libraries[EBB_MAX_BACKENDS];

int ebb_blas_number(const ebb_backend *backend) {
    for (int i = 0; ebb_vendor_blas[i]; i++)
        if (ebb_vendor_blas[i]->backend == backend)
            return i;
    return -1;
}

static ebb_status open_library(int number) {
    static const char *const choices[] = {"vendor", "builtin", NULL};
    int choice = 0;
    const char *name = NULL;
    EBB_TRY(ebb_setting_choice("EBB_BLAS", choices, &choice));
    libraries[number].is_open = choice == 0 && ebb_vendor_blas[number]->open(&name) == EBB_OK;
    if (libraries[number].is_open)
        ebb_text_append(&libraries[number].note, "%s", name);
    else
        ebb_text_append(&libraries[number].note, "built in (%s)",
                        choice == 0 ? ebb_last_error() : "EBB_BLAS");
    libraries[number].is_known = true;
    return EBB_OK;
}

ebb_status ebb_open_blas(int number, bool *is_open, const char **note) {
    if (!libraries[number].is_known) {
        ebb_lock(EBB_LOCK_DRIVERS);
        ebb_status status = libraries[number].is_known ? EBB_OK : open_library(number);
        ebb_unlock(EBB_LOCK_DRIVERS);
        EBB_TRY(status);
    }
    *is_open = libraries[number].is_open;
    *note = libraries[number].note.chars;
    return EBB_OK;
}

static const char *blas_of(const ebb_backend *backend) {
    int number = ebb_blas_number(backend);
    bool is_open;
    const char *note = "built in";
    return number < 0 || ebb_open_blas(number, &is_open, &note) == EBB_OK ? note : ebb_last_error();
}

/* Declared with the devices, and defined here since it also tells of each one's BLAS. */
ebb_status ebb_print_devices(FILE *file) {
    if (!file)
        return ebb_fail(EBB_ERROR_ARGUMENT, "cannot list the devices: the file is NULL");
    for (int i = 0; ebb_backends[i]; i++) {
        ebb_device_list devices;
        if (ebb_open_backend(i, &devices) != EBB_OK)
            fprintf(file, "%-9s absent: %s\n", ebb_backends[i]->name, ebb_last_error());
        for (int number = 0; number < devices.count; number++) {
            const ebb_device *device = &devices.first[number];
            fprintf(file, "%-9s %s, %s, BLAS: %s\n", device->name, device->facts.model,
                    ebb_bytes_text(device->facts.memory_bytes).chars, blas_of(device->backend));
        }
    }
    return ebb_check_written(file);
}
