/* nrm2, which differs from the other reductions in taking a root at the end. */
#include "ops/norm.h"

#include "builtin/vectors.h"
#include "ops/fold.h"

#include "ops/kernels/norm.h"

const ebb_variant ebb_norm_variants[] = {EBB_REAL_VARIANTS(norm), {0}};

static ebb_status fold_into(void *total, ebb_internal_kernel *kernel, ebb_stream *stream,
                            const ebb_array *x) {
    const int64_t length = ebb_dense_input_length(x);
    if (length == 0)
        return ebb_fold_all(kernel, stream, &(ebb_array){.data = total}, x, NULL);
    ebb_fold_dense(kernel, total, x->data, x->data, length);
    ebb_count_launch_on(x);
    return EBB_OK;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define NORM_ON_HOST(T)                                                                   \
    static ebb_status norm_on_host_##T(T *norm, ebb_stream *stream, const ebb_array *x) { \
        T plain;                                                                          \
        squares_##T scaled = {0, 0, 0};                                                   \
        EBB_TRY(fold_into(&plain, ebb_internal_kernel_plain_squares_##T(), stream, x));   \
        if (is_plain_sum_right_##T(plain))                                                \
            scaled.medium = plain;                                                        \
        else                                                                              \
            EBB_TRY(fold_into(&scaled, ebb_internal_kernel_norm_##T(), stream, x));       \
        *norm = root_of_squares_##T(scaled);                                              \
        return EBB_OK;                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

NORM_ON_HOST(float)
NORM_ON_HOST(double)

ebb_status ebb_find_norm(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                         const ebb_array *x) {
    if (!ebb_stream_is_host(stream))
        return ebb_fold_all(kernel, stream, result, x, NULL);
    return x->dtype == EBB_F32 ? norm_on_host_float(result->data, stream, x)
                               : norm_on_host_double(result->data, stream, x);
}
