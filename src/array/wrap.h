#ifndef EBB_ARRAY_WRAP_H
#define EBB_ARRAY_WRAP_H

#include "array/array.h"

/* The arguments of ebb_wrap_on. */
typedef struct {
    ebb_stream *stream;
    ebb_memory memory;
    const void *buffer;
    size_t offset;
    ebb_dtype dtype;
    int rank;
    const int64_t *dims;
    const int64_t *strides;
    ebb_internal_pointee pointee;
} ebb_wrap_request;

/* A failure leaves the null array, and its message says what could not be wrapped. */
ebb_status ebb_array_wrap(ebb_array *array, const ebb_wrap_request *asked, const char *site);

#endif
