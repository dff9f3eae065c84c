#include "ops/blas/gemm.h"

#include "device/workspace.h"
#include "loops/move.h"

#include "ops/blas/gemm_kernels.h"

/* From this many tiles on, however deep, the CPU uses threads. */
#define PARALLEL_TILES 512

/* From this many rows of c on, a copy of b with contiguous rows pays for itself. */
#define ROWS_WORTH_PACKING 8

/* Widening the rows of a batch of narrow matrices can take 32 times their memory. */
#define MOST_WIDENED_BATCH_BYTES (64 * EBB_MIB)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */

#define LOOP_AT_LEVEL(level, loop) \
    EBB_AT_LEVEL(level, loop, (const void *form, const ebb_internal_box *box), (form, box))
#define LOOPS(unit_loop, any_loop) \
    {{ebb_spread_over_threads, PARALLEL_TILES}, .loops = {unit_loop, any_loop}},

/* The loop for any strides must fuse a product with its sum wherever the other loop does. For that
 * it needs AVX2's level, and gains nothing from a higher one. */
#if EBB_LEVELS > 1
#define FUSING_LOOP(loop) LOOP_AT_LEVEL(avx2, loop)
#else
#define FUSING_LOOP(loop)
#endif
#define LOOPS_AT_LEVEL(level, T) \
    LOOPS(ebb_internal_unit_loop_gemm_##T##_##level, ebb_internal_any_loop_gemm_##T##_avx2)

#define BUILTINS_FOR(T)                                                         \
    EBB_EACH_HIGHER_LEVEL(LOOP_AT_LEVEL, ebb_internal_unit_loop_gemm_##T)       \
    FUSING_LOOP(ebb_internal_any_loop_gemm_##T)                                 \
    static const ebb_builtin gemm_##T##_builtin = {                             \
        ebb_internal_kernel_gemm_##T,                                           \
        {LOOPS(ebb_internal_unit_loop_gemm_##T, ebb_internal_any_loop_gemm_##T) \
             EBB_EACH_HIGHER_LEVEL(LOOPS_AT_LEVEL, T)}};

/* NOLINTEND(bugprone-macro-parentheses) */

BUILTINS_FOR(double)
BUILTINS_FOR(float)
BUILTINS_FOR(ebb_c128)
BUILTINS_FOR(ebb_c64)

const ebb_variant ebb_gemm_variants[] = {EBB_GEMM_VARIANTS(gemm), {0}};

static ebb_array transposed(ebb_array matrices) {
    ebb_array_exchange_axes(&matrices, matrices.rank - 2, matrices.rank - 1);
    return matrices;
}

/* Each point of the range makes a tile of so many rows and columns. */
static ebb_status launch_tiles(const ebb_variant *variants, ebb_stream *stream,
                               const ebb_product *p, int64_t rows, int64_t columns) {
    const ebb_batch batch = ebb_batch_of(p->c, p->a, p->b);
    ebb_array arrays[] = {ebb_matrices_by_offset(p->c), ebb_matrices_by_offset(p->a),
                          ebb_matrices_by_offset(p->b)};
    for (int i = 0; i < 2 && variants == ebb_gemm_variants; i++)
        arrays[i] = ebb_with_last_axis(arrays[i]);
    const ebb_internal_box range =
        ebb_internal_box_3(batch.count, ebb_divide_up(ebb_rows_of(p->c), rows),
                           ebb_divide_up(ebb_columns_of(p->c), columns));
    return ebb_launch_product(ebb_product_job(variants, stream, p, range), arrays, p->factors,
                              &batch);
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
    const bool is_narrow = ebb_columns_of(&b) < tile_columns;
    ebb_array wide = b;
    wide.dims[b.rank - 1] = is_narrow ? tile_columns : ebb_columns_of(&b);
    size_t bytes;
    ebb_array packed = ebb_array_packed_like(&wide, NULL, &bytes);
    ebb_workspace *workspace = NULL;
    if ((b.strides[b.rank - 1] > 1 || is_narrow) && bytes > 0 &&
        ebb_rows_of(p.c) >= ROWS_WORTH_PACKING &&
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
        status = launch_tiles(ebb_gemm_variants, stream, &p, TILE_ROWS, tile_columns);
    if (workspace)
        ebb_workspace_put_back(workspace);
    return status;
}

/* The CPU's kernel runs along the rows of b. If the columns of a and b lie along memory, it does
 * the transposed product instead. */
ebb_status ebb_launch_gemm(ebb_stream *stream, const ebb_product *p) {
    const ebb_device_facts *facts = &stream->device->facts;
    if (facts->is_gpu && facts->max_group_items >= (size_t)SIDE * SIDE) {
        const bool is_deep = ebb_rows_of(p->b) > MOST_WITHOUT_CARRY;
        const int64_t side = (int64_t)SIDE * OWN(ebb_element_size(p->c));
        return launch_tiles(is_deep ? ebb_deep_gemm_variants : ebb_tiled_gemm_variants, stream, p,
                            side, side);
    }
    if (!ebb_lies_along_columns(p->a) || !ebb_lies_along_columns(p->b))
        return launch_on_packed_b(stream, *p);
    const ebb_array turned[] = {transposed(*p->c), transposed(*p->b), transposed(*p->a)};
    return launch_on_packed_b(stream, (ebb_product){turned, turned + 1, turned + 2, p->factors});
}
