#include "ops/blas/host_batch.h"

#include "ops/blas/gemm.h"
#include "ops/blas/small_product.h"
#include "ops/shares.h"

/* Threads share a batch from this many multiplications on, where starting a product counts as a few
 * hundred (`make bench ONLY=batches`). Beyond the third number, OpenBLAS has threads of its own. */
#define PARALLEL_PRODUCTS (1 << 19)
#define PRODUCTS_OF_A_START 256
#define UNTHREADED_VENDOR_PRODUCT (1 << 18)

typedef struct {
    ebb_stream *stream;
    const ebb_product *whole;
    ebb_batch batch;
    ebb_small_product small;
    _Atomic ebb_status status;
} host_batch;

static void multiply_small_ones(void *context, int64_t first, int64_t end) {
    const host_batch *all = context;
    for (int64_t number = first; number < end; number++) {
        const ebb_offsets at = ebb_offsets_in(all->batch, number);
        ebb_run_small_product(&all->small, at.c, at.a, at.b);
    }
}

static ebb_status offer_one(const host_batch *all, int64_t number, bool must_be_done, bool *done) {
    const ebb_offsets at = ebb_offsets_in(all->batch, number);
    const ebb_product *whole = all->whole;
    const ebb_array arrays[] = {ebb_matrix_in(whole->c, at.c), ebb_matrix_in(whole->a, at.a),
                                ebb_matrix_in(whole->b, at.b)};
    const ebb_product one = {arrays, arrays + 1, arrays + 2, whole->factors};
    EBB_TRY(ebb_vendor_multiply(all->stream, &one, done));
    return *done || !must_be_done ? EBB_OK : ebb_launch_gemm(all->stream, &one);
}

/* The vendor has taken product 0, and seldom declines another. */
static void offer_the_rest(void *context, int64_t first, int64_t end) {
    host_batch *all = context;
    for (int64_t number = first + 1; number <= end && all->status == EBB_OK; number++) {
        bool done = false;
        const ebb_status status = offer_one(all, number, true, &done);
        if (status != EBB_OK)
            all->status = status;
    }
}

ebb_status ebb_multiply_one_by_one(ebb_stream *stream, const ebb_product *p,
                                   const ebb_coefficient *alpha, const ebb_coefficient *beta,
                                   bool *done) {
    host_batch all = {stream, p, .batch = ebb_batch_of(p->c, p->a, p->b)};
    const ebb_array c = ebb_matrix_in(p->c, 0), a = ebb_matrix_in(p->a, 0),
                    b = ebb_matrix_in(p->b, 0);
    const double each = (double)c.dims[0] * (double)c.dims[1] * (double)b.dims[0];
    const bool is_long =
        (each + PRODUCTS_OF_A_START) * (double)all.batch.count >= PARALLEL_PRODUCTS;
    const bool can_be_small = ebb_plan_small_product(&all.small, &c, alpha, &a, &b, beta);
    if (!can_be_small || each > EBB_SMALL_PRODUCT) {
        EBB_TRY(offer_one(&all, 0, false, done));
        if (*done)
            ebb_share_pieces(all.batch.count - 1, is_long && each <= UNTHREADED_VENDOR_PRODUCT,
                             offer_the_rest, &all);
        if (*done || !can_be_small || c.dims[1] > EBB_NARROW_COLUMNS)
            return all.status;
    }
    ebb_share_pieces(all.batch.count, is_long, multiply_small_ones, &all);
    *done = true;
    return EBB_OK;
}
