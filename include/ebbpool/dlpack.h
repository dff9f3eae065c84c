/* Exchanging arrays with NumPy, PyTorch, CuPy and others, by version 1 of DLPack. No element is
 * copied, and no call here orders any work: see docs/wrapping.md.
 *
 * DLPack's own header is not needed, and may be included too. These calls never abort. A failure
 * gives the null array or NULL, and ebb_last_error says why. */
#ifndef EBBPOOL_DLPACK_H
#define EBBPOOL_DLPACK_H

#include <ebbpool/array.h>

struct DLManagedTensorVersioned;

/** Wraps a tensor, as ebb_wrap_on would. The stream must be on the tensor's device, or NULL
 *  for this thread's. The caller still owns the tensor, and releases it after the array's last use.
 *  Refuses a read-only tensor. */
EBB_INTERNAL_API ebb_array ebb_from_dlpack(const struct DLManagedTensorVersioned *tensor,
                                           ebb_stream *stream);

/** The same, but gives a read-only array, and takes a read-only tensor too. */
EBB_INTERNAL_API ebb_array ebb_from_dlpack_to_read(const struct DLManagedTensorVersioned *tensor,
                                                   ebb_stream *stream);

/** A new tensor over the array's memory, which must outlive the tensor's use. */
EBB_INTERNAL_API struct DLManagedTensorVersioned *ebb_to_dlpack(ebb_array array);

/** The same, for a created array that is in no cached block, or a view of one. On success the
 *  tensor owns the array, and its deleter destroys it. From then on, ebb_array_destroy and a second
 * move are refused. */
EBB_INTERNAL_API struct DLManagedTensorVersioned *ebb_move_to_dlpack(ebb_array array);

/** Calls the deleter of any tensor. NULL is ignored. */
EBB_INTERNAL_API void ebb_dlpack_release(struct DLManagedTensorVersioned *tensor);

#endif
