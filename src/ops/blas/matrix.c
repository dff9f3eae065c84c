/* gemv and gemm. */
#include "device/workspace.h"
#include "loops/move.h"
#include "ops/blas/batch.h"
#include "ops/blas/gemv.h"
#include "ops/blas/small_product.h"
#include "ops/blas/vendor.h"
#include "ops/builtin.h"
#include "ops/shares.h"

#include "ops/blas/gemm_kernels.h"

/* From this many tiles on, however deep, the CPU uses threads. */
#define PARALLEL_TILES 512

/* Up to this many multiplications, OpenBLAS is slower than small_product.c (`make bench
 * ONLY=gemm-and-random`). Our own kernel is slower at any size, up to this many columns. */
#define SMALL_PRODUCT 8000
#define NARROW_COLUMNS 12

/* From this many rows of c on, a copy of b with contiguous rows pays for itself. */
#define ROWS_WORTH_PACKING 8

/* Widening the rows of a batch of narrow matrices can take 32 times their memory. */
#define MOST_WIDENED_BATCH_BYTES (64 * EBB_MIB)

/* Threads share a batch from this many multiplications on, where starting a product counts as a few
 * hundred (`make bench ONLY=batches`). Beyond the third number, OpenBLAS has threads of its own. */
#define PARALLEL_PRODUCTS (1 << 19)
#define PRODUCTS_OF_A_START 256
#define UNTHREADED_VENDOR_PRODUCT (1 << 18)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */

#define LOOP_AT_LEVEL(level, loop) \
    EBB_AT_LEVEL(level, loop, (const void *form, const ebb_internal_box *box), (form, box))
#define LOOPS(unit_loop, any_loop) \
    {{ebb_spread_over_openmp, PARALLEL_TILES}, .loops = {unit_loop, any_loop}},

/* The loop for any strides must fuse a product with its sum wherever the other loop does. For that
 * it needs AVX2's level, and gains nothing from a higher one. */
#if EBB_LEVELS > 1
#define FUSING_LOOP(loop) LOOP_AT_LEVEL(avx2, loop)
#else
#define FUSING_LOOP(loop)
#endif
#define LOOPS_AT_LEVEL(level, T) \
    LOOPS(ebb_internal_unit_loop_gemm_##T##_##level, ebb_internal_any_loop_gemm_##T##_avx2)

/* Only a GPU runs the two kernels with tiles in shared memory. */
#define BUILTINS_FOR(T)                                                                           \
    EBB_EACH_HIGHER_LEVEL(LOOP_AT_LEVEL, ebb_internal_unit_loop_gemm_##T)                         \
    FUSING_LOOP(ebb_internal_any_loop_gemm_##T)                                                   \
    static const ebb_builtin gemm_##T##_builtin = {                                               \
        ebb_internal_kernel_gemm_##T,                                                             \
        {LOOPS(ebb_internal_unit_loop_gemm_##T, ebb_internal_any_loop_gemm_##T)                   \
             EBB_EACH_HIGHER_LEVEL(LOOPS_AT_LEVEL, T)}};                                          \
    static const ebb_builtin tiled_gemm_##T##_builtin = {.kernel =                                \
                                                             ebb_internal_kernel_tiled_gemm_##T}; \
    static const ebb_builtin deep_gemm_##T##_builtin = {.kernel =                                 \
                                                            ebb_internal_kernel_deep_gemm_##T};

#define VARIANTS(name)                                                                       \
    EBB_BUILTIN_VARIANT(EBB_F64, name##_double), EBB_BUILTIN_VARIANT(EBB_F32, name##_float), \
        EBB_BUILTIN_VARIANT(EBB_C128, name##_ebb_c128),                                      \
        EBB_BUILTIN_VARIANT(EBB_C64, name##_ebb_c64)

/* NOLINTEND(bugprone-macro-parentheses) */

BUILTINS_FOR(double)
BUILTINS_FOR(float)
BUILTINS_FOR(ebb_c128)
BUILTINS_FOR(ebb_c64)

static const ebb_variant gemm_variants[] = {VARIANTS(gemm), {0}};
static const ebb_variant tiled_gemm_variants[] = {VARIANTS(tiled_gemm), {0}};
static const ebb_variant deep_gemm_variants[] = {VARIANTS(deep_gemm), {0}};

/* The operands are c, a, b, alpha and beta. In gemv, c and b have rank 1. */
static ebb_status check_shapes(const ebb_operation *operation, int rank) {
    const ebb_named_array *named_c = &operation->operands[0], *named_b = named_c + 2;
    const ebb_array *c = named_c->array, *a = named_c[1].array, *b = named_b->array;
    for (int i = 0; i < 3; i++)
        if (rank == 1 || operation->operands[i].array->rank < 2)
            EBB_TRY(ebb_check_rank(operation, i, i == 1 ? 2 : rank));
    if (a->dims[a->rank - 1] != b->dims[b->rank - rank])
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "a has %" PRId64 " columns, and %s has %" PRId64 " rows",
                        a->dims[a->rank - 1], named_b->name, b->dims[b->rank - rank]);
    ebb_array wanted = {.dims = {a->dims[0]}, .rank = 1};
    if (rank == 2)
        EBB_TRY(ebb_find_product_shape(&wanted, a, b));
    if (!ebb_have_same_dims(c, &wanted))
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s must be %s", named_c->name,
                        ebb_shape_text(c->dtype, wanted.rank, wanted.dims).chars);
    return EBB_OK;
}

static ebb_array with_last_axis(ebb_array array) {
    array.dims[array.rank] = array.strides[array.rank] = 1;
    array.rank++;
    return array;
}

static int64_t rows_of(const ebb_array *matrices) {
    return matrices->dims[matrices->rank - 2];
}

static int64_t columns_of(const ebb_array *matrices) {
    return matrices->dims[matrices->rank - 1];
}

static ebb_array transposed(ebb_array matrices) {
    ebb_array_exchange_axes(&matrices, matrices.rank - 2, matrices.rank - 1);
    return matrices;
}

/* The stride of an axis of one element says nothing of the order in memory. */
static bool lies_along_columns(const ebb_array *matrices) {
    const int64_t *strides = matrices->strides + matrices->rank - 2;
    return rows_of(matrices) > 1 && columns_of(matrices) > 1 && strides[0] < strides[1];
}

/* The three arrays come first among the kernel's parameters. Then come alpha and beta, and for gemm
 * the batch. */
static ebb_status launch(ebb_job job, const ebb_array arrays[3], const ebb_factor *f,
                         const ebb_batch *batch) {
    return ebb_bind_and_run(job, (const void *[]){&arrays[0], &arrays[1], &arrays[2], &f[0].number,
                                                  &f[0].scalar, &f[1].number, &f[1].scalar, batch});
}

static ebb_job job_for(const ebb_variant *variants, ebb_stream *stream, const ebb_product *p,
                       ebb_internal_box range) {
    return ebb_builtin_job(ebb_find_variant(variants, p->c->dtype)->builtin, stream, range);
}

/* Each point of the range makes a tile of so many rows and columns. */
static ebb_status launch_tiles(const ebb_variant *variants, ebb_stream *stream,
                               const ebb_product *p, int64_t rows, int64_t columns) {
    const ebb_batch batch = ebb_batch_of(p->c, p->a, p->b);
    ebb_array arrays[] = {ebb_matrices_by_offset(p->c), ebb_matrices_by_offset(p->a),
                          ebb_matrices_by_offset(p->b)};
    for (int i = 0; i < 2 && variants == gemm_variants; i++)
        arrays[i] = with_last_axis(arrays[i]);
    const ebb_internal_box range = ebb_internal_box_3(
        batch.count, ebb_divide_up(rows_of(p->c), rows), ebb_divide_up(columns_of(p->c), columns));
    return launch(job_for(variants, stream, p, range), arrays, p->factors, &batch);
}

/* Columns of the copy beyond those of b repeat b's last, so that they raise no exception of their
 * own. */
static ebb_status pack(ebb_stream *stream, ebb_array packed, ebb_array b, bool *is_packed) {
    const int last = b.rank - 1;
    const int64_t columns = b.dims[last], spare = packed.dims[last] - columns;
    packed.dims[last] = columns;
    EBB_TRY(ebb_copy_by_formula(stream, &packed, &b, is_packed));
    if (spare == 0 || !*is_packed)
        return EBB_OK;
    ebb_array_advance(&packed, (size_t)columns * ebb_element_size(&b));
    ebb_array_advance(&b, (size_t)((columns - 1) * b.strides[last]) * ebb_element_size(&b));
    packed.dims[last] = b.dims[last] = spare;
    b.strides[last] = 0;
    return ebb_copy_by_formula(stream, &packed, &b, is_packed);
}

/* The CPU's kernel is five to ten times as fast if the rows of b are contiguous, and as wide as a
 * tile. It gives the same bits either way, so without room for a copy it reads b where it is. */
static ebb_status launch_on_packed_b(ebb_stream *stream, ebb_product p) {
    const ebb_array b = ebb_without_repeats(p.b);
    const int64_t tile_columns = TILE_BYTES / (int64_t)ebb_element_size(&b);
    const bool is_narrow = columns_of(&b) < tile_columns;
    ebb_array wide = b;
    wide.dims[b.rank - 1] = is_narrow ? tile_columns : columns_of(&b);
    size_t bytes;
    ebb_array packed = ebb_array_packed_like(&wide, NULL, &bytes);
    ebb_workspace *workspace = NULL;
    if ((b.strides[b.rank - 1] > 1 || is_narrow) && bytes > 0 &&
        rows_of(p.c) >= ROWS_WORTH_PACKING &&
        (b.rank == 2 || !is_narrow || bytes <= MOST_WIDENED_BATCH_BYTES))
        workspace = ebb_workspace_take_if_possible(stream, bytes);
    bool is_packed = false;
    ebb_status status = EBB_OK;
    if (workspace) {
        ebb_array_place(&packed, &workspace->block, 0);
        status = pack(stream, packed, b, &is_packed);
    }
    p.b = is_packed ? &packed : &b;
    if (status == EBB_OK)
        status = launch_tiles(gemm_variants, stream, &p, TILE_ROWS, tile_columns);
    if (workspace)
        ebb_workspace_put_back(workspace);
    return status;
}

/* The CPU's kernel runs along the rows of b. If the columns of a and b lie along memory, it does
 * the transposed product instead. */
static ebb_status launch_gemm(ebb_stream *stream, const ebb_product *p) {
    const ebb_device_facts *facts = &stream->device->facts;
    if (facts->is_gpu && facts->max_group_items >= (size_t)SIDE * SIDE) {
        const bool is_deep = rows_of(p->b) > MOST_WITHOUT_CARRY;
        const int64_t side = (int64_t)SIDE * OWN(ebb_element_size(p->c));
        return launch_tiles(is_deep ? deep_gemm_variants : tiled_gemm_variants, stream, p, side,
                            side);
    }
    if (!lies_along_columns(p->a) || !lies_along_columns(p->b))
        return launch_on_packed_b(stream, *p);
    const ebb_array turned[] = {transposed(*p->c), transposed(*p->b), transposed(*p->a)};
    return launch_on_packed_b(stream, (ebb_product){turned, turned + 1, turned + 2, p->factors});
}

/* gemv's kernel adds the old y to the first term of each row, so a matrix without columns goes to
 * gemm. On the CPU, so does an alpha of 0: gemm then forms no products, whose overflow would raise
 * an exception. So does a small matrix, which must get the bits of ebb_gemv_if_small. */
static ebb_status launch_gemv(ebb_stream *stream, const ebb_product *p) {
    const ebb_array *a = p->a;
    const ebb_array y_as_column = with_last_axis(*p->c);
    const bool is_on_host = ebb_stream_is_host(stream);
    if (a->dims[1] == 0 ||
        (is_on_host && (ebb_factor_is_zero(&p->factors[0]) || ebb_is_small_gemv(a)))) {
        const ebb_array x_as_column = with_last_axis(*p->b);
        return launch_gemm(stream, &(ebb_product){&y_as_column, a, &x_as_column, p->factors});
    }
    if (is_on_host && lies_along_columns(a) && a->strides[0] > 0) {
        ebb_gemv_by_columns(stream, p);
        return EBB_OK;
    }
    ebb_job job = job_for(ebb_gemv_variants, stream, p, ebb_internal_box_2(a->dims[0], a->dims[1]));
    job.result = p->c;
    job.adjacent_rows = lies_along_columns(a) ? a->dims[0] : 0;
    return launch(job, (ebb_array[]){*a, *p->b, y_as_column}, p->factors, NULL);
}

/* The products of a batch, which the CPU takes one by one. */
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
    return *done || !must_be_done ? EBB_OK : launch_gemm(all->stream, &one);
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

/* Each product goes the way that it would alone, and so has the same bits. If that way is our
 * kernel, this leaves the whole batch to it. */
static ebb_status multiply_one_by_one(host_batch *all, const ebb_coefficient *alpha,
                                      const ebb_coefficient *beta, bool *done) {
    const ebb_product *p = all->whole;
    const ebb_array c = ebb_matrix_in(p->c, 0), a = ebb_matrix_in(p->a, 0),
                    b = ebb_matrix_in(p->b, 0);
    const double each = (double)c.dims[0] * (double)c.dims[1] * (double)b.dims[0];
    const bool is_long =
        (each + PRODUCTS_OF_A_START) * (double)all->batch.count >= PARALLEL_PRODUCTS;
    const bool can_be_small = ebb_plan_small_product(&all->small, &c, alpha, &a, &b, beta);
    if (!can_be_small || each > SMALL_PRODUCT) {
        EBB_TRY(offer_one(all, 0, false, done));
        if (*done)
            ebb_share_pieces(all->batch.count - 1, is_long && each <= UNTHREADED_VENDOR_PRODUCT,
                             offer_the_rest, all);
        if (*done || !can_be_small || c.dims[1] > NARROW_COLUMNS)
            return all->status;
    }
    ebb_share_pieces(all->batch.count, is_long, multiply_small_ones, all);
    *done = true;
    return EBB_OK;
}

static ebb_status multiply_checked(ebb_stream *stream, const ebb_product *p,
                                   const ebb_coefficient *alpha, const ebb_coefficient *beta) {
    const int rank = p->c->rank;
    bool done = false;
    if (rank > 2 && ebb_stream_is_host(stream))
        EBB_TRY(multiply_one_by_one(
            &(host_batch){stream, p, .batch = ebb_batch_of(p->c, p->a, p->b)}, alpha, beta, &done));
    else
        EBB_TRY(ebb_vendor_multiply(stream, p, &done));
    if (done)
        ebb_internal_count_launch(&stream->launches);
    else if (rank == 2 && p->c->dims[1] <= NARROW_COLUMNS)
        done = ebb_gemm_if_small(p->c, alpha, p->a, p->b, beta, SIZE_MAX);
    return done ? EBB_OK : (rank == 1 ? launch_gemv : launch_gemm)(stream, p);
}

static ebb_status multiply(ebb_operation *operation, int rank, const ebb_coefficient *alpha,
                           const ebb_coefficient *beta) {
    ebb_factor factors[2];
    const ebb_product product = {operation->operands[0].array, operation->operands[1].array,
                                 operation->operands[2].array, factors};
    const ebb_variant *picked;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(
        ebb_pick_variant(rank == 1 ? ebb_gemv_variants : gemm_variants, product.c->dtype, &picked));
    EBB_TRY(check_shapes(operation, rank));
    EBB_TRY(ebb_check_coefficient(operation, 3, alpha));
    EBB_TRY(ebb_check_coefficient(operation, 4, beta));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(product.c))
        return EBB_OK;

    EBB_TRY(ebb_operation_start(operation));
    ebb_factor_from(&factors[0], operation, alpha);
    ebb_factor_from(&factors[1], operation, beta);
    if (product.c->rank > 2) {
        const ebb_batch batch = ebb_batch_of(product.c, product.a, product.b);
        ebb_array c = ebb_matrix_in(product.c, 0), a = ebb_matrix_in(product.a, 0);
        const ebb_array b = ebb_matrix_in(product.b, 0);
        if (ebb_join_batch_to_rows(&batch, &c, &a))
            return multiply_checked(operation->stream, &(ebb_product){&c, &a, &b, factors}, alpha,
                                    beta);
    }
    return multiply_checked(operation->stream, &product, alpha, beta);
}

__attribute__((noinline)) static ebb_status any_gemm(const ebb_array *c,
                                                     const ebb_coefficient *alpha,
                                                     const ebb_array *a, const ebb_array *b,
                                                     const ebb_coefficient *beta) {
    ebb_operation operation = {
        "multiply matrices", 1,
        .operands = {
            {"c", c}, {"a", a}, {"b", b}, {"alpha", alpha->scalar}, {"beta", beta->scalar}}};
    return ebb_operation_end(&operation, multiply(&operation, 2, alpha, beta));
}

static ebb_status gemm(const ebb_array *c, const ebb_coefficient *alpha, const ebb_array *a,
                       const ebb_array *b, const ebb_coefficient *beta) {
    return ebb_gemm_if_small(c, alpha, a, b, beta, SMALL_PRODUCT) ? EBB_OK
                                                                  : any_gemm(c, alpha, a, b, beta);
}

/* The parentheses keep the macros of the same names away. */

ebb_status(ebb_gemv)(ebb_array y, ebb_coefficient alpha, ebb_array a, ebb_array x,
                     ebb_coefficient beta) {
    if (ebb_gemv_if_small(&y, &alpha, &a, &x, &beta))
        return EBB_OK;
    ebb_operation operation = {
        "do gemv", 1,
        .operands = {
            {"y", &y}, {"a", &a}, {"x", &x}, {"alpha", alpha.scalar}, {"beta", beta.scalar}}};
    return ebb_operation_end(&operation, multiply(&operation, 1, &alpha, &beta));
}

ebb_status(ebb_gemm)(ebb_array c, ebb_coefficient alpha, ebb_array a, ebb_array b,
                     ebb_coefficient beta) {
    return gemm(&c, &alpha, &a, &b, &beta);
}

ebb_status ebb_matmul(ebb_array c, ebb_array a, ebb_array b) {
    static const ebb_coefficient one = {.re = 1}, zero = {0};
    return gemm(&c, &one, &a, &b, &zero);
}
