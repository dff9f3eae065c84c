#include "ops/blas/gemv.h"

#include "loops/columns.h"
#include "loops/define.h"
#include "loops/formulas/reductions.h"
#include "loops/plane.h"
#include "ops/builtin.h"

#include "ops/blas/gemv_kernels.h"

EBB_BUILTIN_REDUCTION(gemv_double)
EBB_BUILTIN_REDUCTION(gemv_float)

const ebb_variant ebb_gemv_variants[] = {
    EBB_BUILTIN_VARIANT(EBB_F64, gemv_double), EBB_BUILTIN_VARIANT(EBB_F32, gemv_float), {0}};

/* The sums for this much of y are made at once (`make bench ONLY=cliffs`). */
#define SUMS_BYTES (8 * EBB_KIB)

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */
#define BLEND(ARRAY, NUMBER, To, T)                                                                \
    ARRAY(EBB_UPDATED, T, y) ARRAY(EBB_READ, T, sum)                                               \
    NUMBER(EBB_NUMBER, T, alpha) NUMBER(EBB_NUMBER, T, beta)
#define DEFINE_BLEND(T)                                                                            \
    EBB_MAP(blend_##T, BLEND, T, T, y = alpha * sum + beta * or_zero_##T(beta != 0, y))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_BLEND(double)
DEFINE_BLEND(float)

typedef struct {
    ebb_team_work team;
    const ebb_product *product;
} shared_product;

static void multiply_share(const ebb_team_work *team, int thread, int threads) {
    static const ebb_variant blends[] = {EBB_REAL_VARIANTS(blend), {0}};
    const ebb_product *p = ((const shared_product *)team)->product;
    const ebb_array *y = p->c, *a = p->a, *x = p->b;
    const size_t size = ebb_element_size(y), y_step = (size_t)y->strides[0] * size;
    const size_t a_step = (size_t)a->strides[0] * size;
    const size_t end = (size_t)ebb_share_start_in_row(y->dims[0], thread + 1, threads);
    _Alignas(64) char buffer[SUMS_BYTES];
    const ebb_track sums = {buffer, size, 0};
    for (size_t first = (size_t)ebb_share_start_in_row(y->dims[0], thread, threads), count;
         first < end; first += count) {
        count = ebb_smaller(end - first, SUMS_BYTES / size);
        const ebb_track inputs[] = {
            {(char *)a->data + first * a_step, a_step, (size_t)a->strides[1] * size},
            {x->data, 0, (size_t)x->strides[0] * size}};
        ebb_fold_columns(ebb_find_variant(ebb_dot_variants, y->dtype)->formula, sums, inputs, count,
                         (size_t)a->dims[1]);
        const ebb_track blended[] = {{(char *)y->data + first * y_step, y_step, 0},
                                     sums,
                                     {.data = (char *)&p->factors[0].number},
                                     {.data = (char *)&p->factors[1].number}};
        ebb_map_plane(ebb_find_variant(blends, y->dtype)->formula, blended, count, 1, false);
    }
}

void ebb_gemv_by_columns(ebb_stream *stream, const ebb_product *product) {
    shared_product all = {{.run = multiply_share}, product};
    const ebb_array *a = product->a;
    const size_t size = ebb_element_size(a);
    const ebb_track columns = {a->data, (size_t)a->strides[0] * size, (size_t)a->strides[1] * size};
    ebb_share_columns(&all.team, &columns, (size_t)a->dims[0], (size_t)a->dims[1]);
    ebb_internal_count_launch(&stream->launches);
}
