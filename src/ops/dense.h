/* The short way for small operands on the CPU, whose work can take less time than the general
 * checks and slabs. It runs the same kernels, and leaves whatever is unusual or wrong to the
 * general way. */
#ifndef EBB_OPS_DENSE_H
#define EBB_OPS_DENSE_H

#include "ops/operation.h"

/* Beyond this the general way costs nothing that shows, and a vendor may want the work. */
#define EBB_DENSE_MOST (((int64_t)1 << 16) - 1)

typedef struct {
    ebb_internal_kernel *kernel;
    uint64_t form[32];
} ebb_dense_call;

/* The number of elements, if the array lives, is contiguous, has the model's type, rank and dims,
 * and is on the same stream of the CPU. Else 0. */
static inline int64_t ebb_dense_length(const ebb_array *array, const ebb_array *model) {
    if (!ebb_array_lives(array) || array->dtype != model->dtype || array->rank != model->rank)
        return 0;
    int64_t length = 1;
    for (int axis = array->rank - 1; axis >= 0; length *= array->dims[axis--])
        if (array->dims[axis] != model->dims[axis] || array->strides[axis] != length)
            return 0;
    const ebb_stream *stream = ebb_array_stream_of(array);
    return stream == ebb_array_stream_of(model) && stream->launches.can_be_inline &&
                   length <= EBB_DENSE_MOST
               ? length
               : 0;
}

static inline bool ebb_dense_apart(const ebb_array *a, int64_t a_length, const ebb_array *b,
                                   int64_t b_length) {
    return (uintptr_t)a->data + (size_t)a_length * ebb_internal_size(a->dtype) <=
               (uintptr_t)b->data ||
           (uintptr_t)b->data + (size_t)b_length * ebb_internal_size(b->dtype) <=
               (uintptr_t)a->data;
}

/* Whether an input of element-wise work is dense, and is the output or is apart from it. */
static inline bool ebb_dense_beside(const ebb_array *input, const ebb_array *output,
                                    int64_t length) {
    return ebb_dense_length(input, output) &&
           (input->data == output->data || ebb_dense_apart(input, length, output, length));
}

/* Whether that is a scalar of the type, on the stream of a dense array, and apart from it. */
static inline bool ebb_dense_scalar(const ebb_array *scalar, ebb_dtype dtype,
                                    const ebb_array *array, int64_t length) {
    return ebb_array_lives(scalar) && scalar->dtype == dtype && scalar->rank == 0 &&
           ebb_array_stream_of(scalar) == ebb_array_stream_of(array) &&
           ebb_dense_apart(scalar, 1, array, length);
}

static inline void *ebb_dense_parameter(ebb_dense_call *call, int number) {
    return (char *)call->form + call->kernel->parameters->fields[number].form_offset;
}

/* Sets a parameter of rank 3 to one row. */
static inline void ebb_dense_bind(ebb_dense_call *call, int number, const void *data,
                                  int64_t length) {
    ebb_internal_word *words = ebb_dense_parameter(call, number);
    words[0] = (intptr_t)data;
    words[1] = words[2] = words[4] = words[5] = words[6] = 1;
    words[3] = length;
}

static inline void ebb_dense_run(const ebb_dense_call *call, const ebb_array *output,
                                 int64_t items) {
    ebb_internal_box range = ebb_internal_box_1(items);
    call->kernel->loops[0](call->form, &range);
    ebb_internal_count_launch(&ebb_array_stream_of(output)->launches);
}

#endif
