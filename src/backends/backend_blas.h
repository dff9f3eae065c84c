/* The contract with a back end's vendor BLAS. Only the operations refer to it, so a program that
 * uses none links none. Like backend.h, whose rules it follows, it is not installed. */
#ifndef EBB_BACKENDS_BACKEND_BLAS_H
#define EBB_BACKENDS_BACKEND_BLAS_H

#include "backends/backend.h"

#include <ebbpool/dtype.h>

typedef enum ebb_blas_routine {
    EBB_BLAS_GEMV, /**< c = alpha * op(a) b + beta * c, where a as it is stored is m by n. */
    EBB_BLAS_GEMM  /**< c = alpha * op(a) op(b) + beta * c, where c is m by n. */
} ebb_blas_routine;

/** Matrices are column-major. */
typedef struct ebb_blas_operand {
    const ebb_block *block;
    size_t offset; /**< In bytes, and a multiple of the element's size. */
    int stride;    /**< Of a vector, or from one column to the next. */
    bool transposed;
    int64_t batch_stride; /**< From one matrix to the next. 0 for an input that repeats. */
} ebb_blas_operand;

/** No dim is 0, and only gemm has complex types. */
typedef struct ebb_blas_call {
    ebb_blas_routine routine;
    ebb_dtype dtype;
    int m, n, k;
    int batch_count; /**< Of gemm's products. 0 for a single one. */
    ebb_blas_operand a, b, c;
    const void *alpha; /**< An element. */
    const void *beta;
    bool scalars_on_device;   /**< Whether those two are the device's addresses. */
    const ebb_block *scratch; /**< The call may use its first scratch_bytes. */
    size_t scratch_bytes;
} ebb_blas_call;

/** `create`, `measure` and `run` may decline a call by answering EBB_ERROR_UNSUPPORTED, with or
 *  without a message. Our own kernel then does the work. */
typedef struct ebb_blas {
    const ebb_backend *backend;
    unsigned routines; /**< Bit r is set if it offers routine r. */
    bool takes_device_scalars;
    bool takes_batches;

    /** Loads the library, and names it. Called once. */
    ebb_status (*open)(const char **name);
    /** Optional. Makes and ends what a stream keeps, which is used by one thread at a time. */
    ebb_status (*create)(const ebb_queue *queue, void **handle);
    void (*destroy)(const ebb_queue *queue, void *handle);
    /** Optional. Sets the call's scratch_bytes. */
    ebb_status (*measure)(const ebb_queue *queue, ebb_blas_call *call);
    /** Neither waits nor allocates on the device. If beta is 0, c is not read. */
    ebb_status (*run)(const ebb_queue *queue, void *handle, const ebb_blas_call *call);
} ebb_blas;

/** Ends in NULL. */
extern const ebb_blas *const ebb_vendor_blas[EBB_MAX_BACKENDS + 1];

static inline void *ebb_blas_address(const ebb_blas_operand *operand) {
    return (char *)operand->block->handle + operand->offset;
}

#endif
