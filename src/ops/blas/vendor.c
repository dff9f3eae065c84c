#include "ops/blas/vendor.h"

#include "device/workspace.h"
#include "ops/blas/batch.h"
#include "ops/blas/libraries.h"
#include "ops/fill.h"

#include <limits.h>

/* If one coefficient is a device scalar, the other is put on the device too. The places for those
 * lie this many bytes apart, after the vendor's scratch. */
#define SLOT ((size_t)256)

/* Complex elements may be aligned only to their parts. */
static bool is_aligned(const ebb_array *array) {
    return ebb_array_alignment(array) >= ebb_internal_size(array->dtype);
}

static bool take_operand(ebb_blas_operand *operand, const ebb_array *array, int64_t stride,
                         bool transposed) {
    *operand = (ebb_blas_operand){array->internal_block, array->internal_offset, (int)stride,
                                  transposed, 0};
    return stride <= INT_MAX && is_aligned(array);
}

/* Vendors work out an element's place in 32 bits too, and take no stride of 0. */
static bool take_vector(ebb_blas_operand *operand, const ebb_array *array) {
    int64_t length = array->dims[array->rank - 1];
    int64_t stride = length > 1 ? array->strides[array->rank - 1] : 1;
    return stride > 0 && length * stride <= INT_MAX && take_operand(operand, array, stride, false);
}

/* Column-major, if the given axis runs along memory. */
static bool lies_along(const ebb_array *matrix, int axis, int64_t *leading) {
    int64_t height = matrix->dims[axis];
    *leading = matrix->dims[1 - axis] > 1 ? matrix->strides[1 - axis] : height;
    return (height == 1 || matrix->strides[axis] == 1) && *leading >= height;
}

/* `rows` is the axis that the vendor is to take for the rows. */
static bool take_matrix(ebb_blas_operand *operand, const ebb_array *matrix, int rows) {
    int64_t leading;
    bool as_it_is = lies_along(matrix, rows, &leading);
    return matrix->dims[0] <= INT_MAX && matrix->dims[1] <= INT_MAX &&
           (as_it_is || lies_along(matrix, 1 - rows, &leading)) &&
           take_operand(operand, matrix, leading, !as_it_is);
}

static bool is_vendor_faster(const ebb_device *device, const ebb_blas_call *call) {
    const double depth = call->routine == EBB_BLAS_GEMM ? call->k : 1;
    return depth * call->m * call->n >= (double)device->facts.least_vendor_product;
}

static ebb_status find_vendor(const ebb_stream *stream, const ebb_blas_call *call,
                              const ebb_blas **blas) {
    int number = ebb_blas_number(stream->device->backend);
    const ebb_blas *offer = number < 0 ? NULL : ebb_vendor_blas[number];
    const ebb_blas_state *state;
    *blas = NULL;
    if (!offer || !(offer->routines >> call->routine & 1) ||
        (call->scalars_on_device && !offer->takes_device_scalars) ||
        (call->batch_count > 0 && !offer->takes_batches))
        return EBB_OK;
    EBB_TRY(ebb_open_blas(number, &state));
    if (state->is_open && (state->takes_all || is_vendor_faster(stream->device, call)))
        *blas = offer;
    return EBB_OK;
}

/* The caller holds the stream's lock. */
static ebb_status run_with_handle(const ebb_blas *blas, ebb_stream *stream,
                                  const ebb_blas_call *call) {
    if (!stream->blas) {
        EBB_TRY(ebb_stream_check_live(stream));
        EBB_TRY(blas->create(&stream->queue, &stream->blas));
        stream->destroy_blas = blas->destroy;
    }
    return blas->run(&stream->queue, stream->blas, call);
}

static ebb_status run(const ebb_blas *blas, ebb_stream *stream, const ebb_blas_call *call) {
    if (!blas->create)
        return blas->run(&stream->queue, NULL, call);
    ebb_mutex_lock(&stream->lock);
    ebb_status status = run_with_handle(blas, stream, call);
    ebb_mutex_unlock(&stream->lock);
    return status;
}

/* A fill takes its value along, so a graph that captured it needs nothing of the host's. */
static ebb_status place_on_device(const ebb_factor *factor, ebb_block *block, size_t offset,
                                  const void **address) {
    ebb_array slot = ebb_scratch_vector(block, offset, factor->scalar.dtype, 1);
    const ebb_array *place = ebb_factor_is_on_device(factor) ? &factor->scalar : &slot;
    *address = ebb_block_address(place->internal_block, place->internal_offset);
    return place == &slot ? ebb_fill_element(&slot, &factor->number) : EBB_OK;
}

static ebb_status run_in(const ebb_blas *blas, ebb_block *scratch, ebb_blas_call *call,
                         const ebb_factor *factors) {
    size_t slots = ebb_round_up(call->scratch_bytes, SLOT);
    call->scratch = scratch;
    if (call->scalars_on_device) {
        EBB_TRY(place_on_device(&factors[0], scratch, slots, &call->alpha));
        EBB_TRY(place_on_device(&factors[1], scratch, slots + SLOT, &call->beta));
    }
    return run(blas, scratch->stream, call);
}

static ebb_status measure_and_run(const ebb_blas *blas, ebb_stream *stream, ebb_blas_call *call,
                                  const ebb_factor *factors) {
    if (blas->measure)
        EBB_TRY(blas->measure(&stream->queue, call));
    if (call->scratch_bytes == 0 && !call->scalars_on_device)
        return run(blas, stream, call);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(stream, call->scratch_bytes + 3 * SLOT, &workspace));
    ebb_status status = run_in(blas, &workspace->block, call, factors);
    ebb_workspace_put_back(workspace);
    return status;
}

static ebb_status offer(ebb_stream *stream, ebb_blas_call *call, const ebb_factor *factors,
                        bool *done) {
    const ebb_blas *blas;
    EBB_TRY(find_vendor(stream, call, &blas));
    ebb_status status = blas ? measure_and_run(blas, stream, call, factors) : EBB_ERROR_UNSUPPORTED;
    *done = status != EBB_ERROR_UNSUPPORTED; /* With that status, the vendor declines the call. */
    return *done ? status : EBB_OK;
}

static bool take_gemv(ebb_blas_call *call, const ebb_product *p) {
    if (!take_matrix(&call->a, p->a, 0))
        return false;
    call->m = (int)p->a->dims[call->a.transposed];
    call->n = (int)p->a->dims[!call->a.transposed];
    return take_vector(&call->b, p->b) && take_vector(&call->c, p->c);
}

/* A row-major c is its own transpose to the vendor, and that is the product of b's and a's. */
static bool take_matrices(ebb_blas_call *call, const ebb_product *p, ebb_offsets steps) {
    if (!take_matrix(&call->c, p->c, 0))
        return false;
    int rows = call->c.transposed;
    call->c.transposed = false;
    call->m = (int)p->c->dims[rows];
    call->n = (int)p->c->dims[1 - rows];
    call->k = (int)p->b->dims[0];
    if (!take_matrix(&call->a, rows ? p->b : p->a, rows) ||
        !take_matrix(&call->b, rows ? p->a : p->b, rows))
        return false;
    call->c.batch_stride = steps.c;
    call->a.batch_stride = rows ? steps.b : steps.a;
    call->b.batch_stride = rows ? steps.a : steps.b;
    return true;
}

static bool take_gemm(ebb_blas_call *call, const ebb_product *p) {
    if (p->c->rank == 2)
        return take_matrices(call, p, (ebb_offsets){0});
    const ebb_batch batch = ebb_batch_of(p->c, p->a, p->b);
    const ebb_array first[] = {ebb_matrix_in(p->c, 0), ebb_matrix_in(p->a, 0),
                               ebb_matrix_in(p->b, 0)};
    call->batch_count = (int)batch.count;
    return batch.rank == 1 && batch.count <= INT_MAX &&
           take_matrices(call, &(ebb_product){first, first + 1, first + 2, NULL}, batch.steps[0]);
}

ebb_status ebb_vendor_multiply(ebb_stream *stream, const ebb_product *product, bool *done) {
    const ebb_factor *factors = product->factors;
    bool is_gemv = product->c->rank == 1;
    ebb_blas_call call = {is_gemv ? EBB_BLAS_GEMV : EBB_BLAS_GEMM, product->c->dtype,
                          .alpha = &factors[0].number, .beta = &factors[1].number,
                          .scalars_on_device = ebb_factor_is_on_device(&factors[0]) ||
                                               ebb_factor_is_on_device(&factors[1])};
    /* Vendors differ on whether an alpha of 0 drops a NaN. */
    bool adds_nothing = ebb_array_is_empty(product->b) || ebb_factor_is_zero(&factors[0]);
    if (adds_nothing || !is_aligned(&factors[0].scalar) || !is_aligned(&factors[1].scalar) ||
        !(is_gemv ? take_gemv : take_gemm)(&call, product))
        return EBB_OK;
    const ebb_array *operands[] = {product->c, product->a, product->b, &factors[0].scalar,
                                   &factors[1].scalar};
    EBB_TRY(ebb_arrays_enter_capture(stream, operands, EBB_COUNT_OF(operands)));
    return offer(stream, &call, factors, done);
}
