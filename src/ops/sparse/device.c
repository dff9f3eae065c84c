/* A product by a kernel. */
#include "ops/faults.h"
#include "ops/sparse/pattern.h"

#include "ops/sparse/product_kernels.h"

/* A warp of NVIDIA's, and a SIMD group of Apple's. */
#define LOG_OF_MOST_LANES 5

/* Only a GPU runs the group kernel. */
#define BUILTINS_FOR(T)                                              \
    EBB_INDEXING_BUILTIN(sparse_product_##T)                         \
    static const ebb_builtin sparse_vector_product_##T##_builtin = { \
        .kernel = ebb_internal_kernel_sparse_vector_product_##T};

#define VARIANTS(name)                                                                       \
    EBB_BUILTIN_VARIANT(EBB_F64, name##_double), EBB_BUILTIN_VARIANT(EBB_F32, name##_float), \
        EBB_BUILTIN_VARIANT(EBB_C128, name##_ebb_c128),                                      \
        EBB_BUILTIN_VARIANT(EBB_C64, name##_ebb_c64)

BUILTINS_FOR(double)
BUILTINS_FOR(float)
BUILTINS_FOR(ebb_c128)
BUILTINS_FOR(ebb_c64)

static const ebb_variant point_variants[] = {VARIANTS(sparse_product), {0}};
static const ebb_variant group_variants[] = {VARIANTS(sparse_vector_product), {0}};

/* As many as get an entry each, in a row of the mean length. */
static int32_t choose_log_lanes(const ebb_sparse *a) {
    const int64_t mean_length = ebb_entry_count(a) / ebb_rows_of_blocks(a);
    int32_t log_lanes = 0;
    while (log_lanes < LOG_OF_MOST_LANES && 2 << log_lanes <= mean_length)
        log_lanes++;
    return log_lanes;
}

static ebb_status launch(const ebb_sparse_product *p, const ebb_array *faults) {
    const ebb_device_facts *facts = &p->stream->device->facts;
    const int64_t rows = p->out.dims[0], columns = p->out.dims[1];
    const bool has_groups = facts->is_gpu && facts->max_group_items >= GROUP_ITEMS && columns == 1;
    const int32_t log_lanes = choose_log_lanes(&p->a);
    const ebb_job job = ebb_builtin_job(
        ebb_find_variant(has_groups ? group_variants : point_variants, p->out.dtype)->builtin,
        p->stream,
        has_groups ? ebb_internal_box_1(ebb_divide_up(rows, GROUP_ITEMS >> log_lanes))
                   : ebb_internal_box_2(rows, columns));
    const ebb_pattern_arguments pattern = ebb_pattern_of(&p->a);
    return ebb_bind_and_run(job,
                            (const void *[]){&p->out, EBB_PATTERN_ARGUMENTS(pattern), &p->a.values,
                                             &p->dense, &p->alpha.number, &p->alpha.scalar,
                                             &p->beta.number, &p->beta.scalar, faults, &log_lanes});
}

ebb_status ebb_multiply_by_kernel(const ebb_sparse_product *product) {
    ebb_fault_watch watch;
    EBB_TRY(ebb_start_watch(&watch, product->stream));
    return ebb_end_watch(&watch, launch(product, &watch.faults));
}
