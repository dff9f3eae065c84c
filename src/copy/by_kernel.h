/* Fills and copies within one device, each as one launch. They count as no launch in statistics.
 *
 * The general forms set *done if they took the work. They leave it to the driver where that needs
 * only one call and is as fast, and where the kernel cannot be had: the device has no compiler, or
 * a graph is being captured before the kernel's first use. */
#ifndef EBB_COPY_BY_KERNEL_H
#define EBB_COPY_BY_KERNEL_H

#include "array/array.h"

/* The arrays live, and are neither empty nor bits. Those of a copy share no byte. */
ebb_status ebb_fill_by_kernel(const ebb_array *array, const void *element, bool *done);
ebb_status ebb_copy_by_kernel(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                              bool *done);

/* For contiguous, aligned memory of the CPU. */
void ebb_fill_dense_64(void *data, int64_t length, uint64_t word);
void ebb_fill_dense_32(void *data, int64_t length, uint32_t word);

#endif
