/* The short way for small operands on the CPU, whose work can take less time than the general
 * checks and slabs. It runs the same kernels, and leaves whatever is unusual or wrong to the
 * general way. */
#ifndef EBB_BUILTIN_DENSE_H
#define EBB_BUILTIN_DENSE_H

#include "kernel/job.h"

/* Beyond this many elements the general way costs nothing that shows. */
#define EBB_DENSE_MOST (1 << 16)

EBB_INTERNAL_INLINE bool ebb_dense_is_usable(const ebb_array *array, bool is_written) {
    return array->internal_lifetime && ebb_internal_is_usable(array, is_written);
}

/* The number of elements, if the array is usable, contiguous and small, and is on the CPU. Else 0.
 * It says nothing useful of bits. */
EBB_INTERNAL_INLINE int64_t ebb_dense_length_for(const ebb_array *array, bool is_written) {
    if (!ebb_dense_is_usable(array, is_written) ||
        !ebb_array_stream_of(array)->launches.can_be_inline)
        return 0;
    int64_t length = 1;
    _Pragma("GCC unroll 1") for (int64_t axis = array->rank - 1; axis >= 0; axis--) {
        if (array->strides[axis] != length)
            return 0;
        length *= array->dims[axis];
    }
    return length <= EBB_DENSE_MOST ? length : 0;
}

EBB_INTERNAL_INLINE int64_t ebb_dense_input_length(const ebb_array *array) {
    return ebb_dense_length_for(array, false);
}

EBB_INTERNAL_INLINE int64_t ebb_dense_output_length(const ebb_array *array) {
    return ebb_dense_length_for(array, true);
}

/* Whether an array lives, and has the type, dims, strides and stream of a dense one. */
EBB_INTERNAL_INLINE bool ebb_dense_alike(const ebb_array *array, const ebb_array *dense) {
    if (array->dtype != dense->dtype || array->rank != dense->rank || !ebb_array_lives(array) ||
        ebb_array_stream_of(array) != ebb_array_stream_of(dense))
        return false;
    _Pragma("GCC unroll 1") for (int64_t axis = dense->rank - 1; axis >= 0; axis--) {
        if (array->dims[axis] != dense->dims[axis] || array->strides[axis] != dense->strides[axis])
            return false;
    }
    return true;
}

/* For arrays whose type is valid. */
EBB_INTERNAL_INLINE size_t ebb_dense_bytes(const ebb_array *array, int64_t length) {
    return (size_t)length * (array->dtype << 8 >> 24);
}

EBB_INTERNAL_INLINE bool ebb_dense_apart(const ebb_array *a, int64_t a_length, const ebb_array *b,
                                         int64_t b_length) {
    return (uintptr_t)a->data + ebb_dense_bytes(a, a_length) <= (uintptr_t)b->data ||
           (uintptr_t)b->data + ebb_dense_bytes(b, b_length) <= (uintptr_t)a->data;
}

/* Whether an input of element-wise work is like its dense output, and is it or is apart from it. */
EBB_INTERNAL_INLINE bool ebb_dense_beside(const ebb_array *input, const ebb_array *output,
                                          int64_t length) {
    return ebb_dense_alike(input, output) &&
           (input->data == output->data || ebb_dense_apart(input, length, output, length));
}

/* Whether that is a scalar of the type, on the stream of a dense array, and apart from it. */
EBB_INTERNAL_INLINE bool ebb_dense_scalar(const ebb_array *scalar, bool is_written, ebb_dtype dtype,
                                          const ebb_array *array, int64_t length) {
    return scalar->dtype == dtype && scalar->rank == 0 && ebb_dense_is_usable(scalar, is_written) &&
           ebb_array_stream_of(scalar) == ebb_array_stream_of(array) &&
           ebb_dense_apart(scalar, 1, array, length);
}

/* The form of a kernel of elements.h. */
typedef struct __attribute__((may_alias)) {
    struct {
        ebb_internal_word data, dims[EBB_MAX_RANK], strides[EBB_MAX_RANK];
    } views[4]; /* The last leaves room for the other parameters. */
} ebb_dense_form;

/* Makes a view one row. This sets only what a CPU's loop uses. The loop copies the rest too, which
 * is why `in_packs` is an int: not every byte is a valid bool. */
EBB_INTERNAL_INLINE void ebb_dense_bind(ebb_dense_form *form, int number, const void *data) {
    form->views[number].data = (intptr_t)data;
    form->views[number].strides[3] = form->views[number].strides[4] = 0;
    form->views[number].strides[5] = 1;
}

EBB_INTERNAL_INLINE void *ebb_dense_parameter(ebb_dense_form *form,
                                              const ebb_internal_kernel *kernel, int number) {
    return (char *)form + kernel->parameters->fields[number].form_offset;
}

EBB_INTERNAL_INLINE void ebb_dense_run(const ebb_internal_kernel *kernel, const void *form,
                                       int64_t items) {
    const ebb_internal_box range = ebb_internal_box_1(items);
    kernel->loops[0](form, &range);
}

EBB_INTERNAL_INLINE void ebb_count_launch_on(const ebb_array *array) {
    ebb_internal_count_launch(&ebb_array_stream_of(array)->launches);
}

#endif
