/* Builds the kernels that copy and fill. Barriers launch one too. */
#include "backends/metal/metal.h"
#include "backends/metal/transfer_kernels.h"
#include "os/mutex.h"

#include <ebbpool/internal/embed.h>

ebb_status ebb_metal_transfer_kernels(const ebb_queue *queue, const ebb_function **kernels) {
    static ebb_mutex lock = EBB_MUTEX_INIT;
    static ebb_function functions[EBB_METAL_MAX_DEVICES][EBB_ENTRIES];
    static bool are_built[EBB_METAL_MAX_DEVICES];
    static const char *const entries[EBB_ENTRIES] = {
        [EBB_METAL_COPY] = "ebb_copy", [EBB_METAL_FILL] = "ebb_fill"};
    const char *source;
    EBB_INTERNAL_EMBED(source, EBB_ROOT "src/backends/metal/transfer_kernels.h");
    *kernels = functions[queue->device];
    ebb_mutex_lock(&lock);
    ebb_status status = are_built[queue->device]
                            ? EBB_OK
                            : ebb_metal_compile(queue, source, entries, functions[queue->device]);
    are_built[queue->device] = status == EBB_OK;
    ebb_mutex_unlock(&lock);
    return status;
}

ebb_status ebb_metal_idle_grid(const ebb_queue *queue, ebb_grid *grid) {
    static const transfer_job no_units = {.unit = 1};
    static void *const no_buffer = NULL;
    const ebb_function *kernels;
    EBB_TRY(ebb_metal_transfer_kernels(queue, &kernels));
    *grid = (ebb_grid){.function = &kernels[EBB_METAL_FILL],
                       .groups = {1, 1, 1},
                       .group = {1, 1, 1},
                       .block = &no_units,
                       .block_size = sizeof no_units,
                       .buffers = &no_buffer,
                       .buffer_count = 1};
    return EBB_OK;
}
