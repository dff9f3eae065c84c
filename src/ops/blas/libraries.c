#include "ops/blas/libraries.h"

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "os/thread.h"

#include <stdatomic.h>

static struct {
    atomic_bool is_known; /* Set last. */
    ebb_blas_state state;
} libraries[EBB_MAX_BACKENDS];

int ebb_blas_number(const ebb_backend *backend) {
    for (int i = 0; ebb_vendor_blas[i]; i++)
        if (ebb_vendor_blas[i]->backend == backend)
            return i;
    return -1;
}

static ebb_status open_library(int number) {
    enum {
        AUTO,
        VENDOR,
        BUILTIN
    };
    static const char *const choices[] = {"auto", "vendor", "builtin", NULL};
    ebb_blas_state *state = &libraries[number].state;
    int choice = AUTO;
    const char *name = NULL;
    EBB_TRY(ebb_setting_choice("EBB_BLAS", choices, &choice));
    state->takes_all = choice == VENDOR;
    state->is_open = choice != BUILTIN && ebb_vendor_blas[number]->open(&name) == EBB_OK;
    if (state->is_open)
        ebb_text_append(&state->note, "%s", name);
    else
        ebb_text_append(&state->note, "built in (%s)",
                        choice == BUILTIN ? "EBB_BLAS" : ebb_last_error());
    libraries[number].is_known = true;
    return EBB_OK;
}

ebb_status ebb_open_blas(int number, const ebb_blas_state **state) {
    if (!libraries[number].is_known) {
        ebb_lock(EBB_LOCK_DRIVERS);
        ebb_status status = libraries[number].is_known ? EBB_OK : open_library(number);
        ebb_unlock(EBB_LOCK_DRIVERS);
        EBB_TRY(status);
    }
    *state = &libraries[number].state;
    return EBB_OK;
}

static void print_blas(FILE *file, const ebb_device *device) {
    const int number = ebb_blas_number(device->backend);
    const size_t least = device->facts.least_vendor_product;
    const ebb_blas_state *state;
    if (number < 0)
        fputs("built in", file);
    else if (ebb_open_blas(number, &state) != EBB_OK)
        fputs(ebb_last_error(), file);
    else if (!state->is_open || state->takes_all || least == 0)
        fputs(state->note.chars, file);
    else
        fprintf(file, least == SIZE_MAX ? "built in (%s is no faster)" : "%s, for large products",
                state->note.chars);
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
            fprintf(file, "%-9s %s, %s, BLAS: ", device->name, device->facts.model,
                    ebb_bytes_text(device->facts.memory_bytes).chars);
            print_blas(file, device);
            fputc('\n', file);
        }
    }
    return ebb_check_written(file);
}
