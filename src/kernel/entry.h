/* A kernel's entries on a device, and the arguments that they take.
 *
 * OpenCL 1.2 and Metal cannot be handed pointers inside a struct. So an entry takes one block of
 * plain words, and a buffer for each array, and rebuilds the kernel's parameters from those. */
#ifndef EBB_KERNEL_ENTRY_H
#define EBB_KERNEL_ENTRY_H

#include "backends/backend.h"
#include "base/sizes.h"
#include "base/text.h"

#include <ebbpool/internal/launch.h>

typedef struct {
    ebb_internal_box box;
    uint64_t
        form[EBB_MAX_ARGUMENT_BYTES / sizeof(uint64_t)]; /* As on the host, but with offsets. */
} ebb_argument_block;

static inline size_t ebb_argument_block_size(const ebb_internal_kernel *kernel) {
    return sizeof(ebb_internal_box) + ebb_round_up(kernel->form_size, sizeof(uint64_t));
}

/* One for each array, then one for the report of a kernel that checks bounds. */
size_t ebb_buffer_count(const ebb_internal_kernel *kernel);

ebb_text ebb_entry_name(const ebb_internal_kernel *kernel, bool strided);

void ebb_write_entries(ebb_writer *writer, const ebb_internal_kernel *kernel,
                       const ebb_dialect *dialect);

#endif
