/* A kernel's entries on a device, and the arguments that they take.
 *
 * OpenCL 1.2 and Metal cannot be handed pointers inside a struct. So an entry takes one block of
 * plain words, and a buffer for each array, and rebuilds the kernel's parameters from those. */
#ifndef EBB_PROGRAM_ENTRY_H
#define EBB_PROGRAM_ENTRY_H

#include "program/fields.h"
#include "program/prelude_reduction.h"
#include "program/program.h"

/* The form is as on the host, but with offsets in place of addresses. A reduction's plan follows
 * it. */
typedef struct {
    ebb_internal_box box;
    uint64_t form[EBB_MAX_ARGUMENT_BYTES / sizeof(uint64_t)];
} ebb_argument_block;

static inline size_t ebb_form_words(const ebb_internal_kernel *kernel) {
    return (kernel->form_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static inline size_t ebb_argument_block_size(const ebb_internal_kernel *kernel) {
    return sizeof(ebb_internal_box) + ebb_form_words(kernel) * sizeof(uint64_t) +
           (ebb_reducer_of(kernel) ? sizeof(ebb_internal_plan) : 0);
}

/* In a kernel that `shares_buffers`, all the arrays that lie in one buffer are reached through its
 * first slot. An array's word is then offset * EBB_MOST_SHARED_BUFFERS + slot. */
#define EBB_MOST_SHARED_BUFFERS 32

/* Where a reduction writes, and where it reads partial results. */
#define EBB_REDUCTION_BUFFERS 2

/* One for each array, then one for the report of a kernel that checks bounds, then a reduction's.
 */
size_t ebb_buffer_count(const ebb_internal_kernel *kernel);

/* The most items that a reduction's group has: a power of two, whose terms fit in shared memory. */
size_t ebb_reduction_group_items(const ebb_internal_kernel *kernel, const ebb_device *device);

/* Whether a launch over that many points takes the second of the kernel's entries. */
bool ebb_needs_general_entry(const ebb_internal_kernel *kernel, const ebb_device *device,
                             bool is_strided, int64_t points);

ebb_text ebb_entry_name(const ebb_internal_kernel *kernel, bool is_general);

void ebb_write_entries(ebb_writer *writer, const ebb_internal_kernel *kernel,
                       const ebb_device *device);

#endif
