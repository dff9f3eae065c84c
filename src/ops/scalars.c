#include "ops/operation.h"

#include <ebbpool/ops.h>

ebb_array ebb_internal_scalar(ebb_scope scope, ebb_dtype dtype, ebb_internal_value value,
                              const char *site) {
    ebb_element element;
    ebb_array scalar = {0};
    ebb_status status = ebb_dtype_size(dtype) ? ebb_element_from_value(dtype, value, &element)
                                              : ebb_refuse_shape(dtype, 0, NULL);
    if (status == EBB_OK) {
        scalar = ebb_internal_acquire(scope, dtype, 0, NULL, EBB_INTERNAL_MUST, site);
        if (!ebb_is_alive(scalar))
            return scalar;
        status = ebb_fill_exact(scalar, &element);
    }
    return ebb_result_or_raise(
        status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot make a scalar"), &scalar, site);
}

ebb_array(ebb_scalar)(ebb_scope scope, ebb_dtype dtype, double value) {
    return ebb_internal_scalar(scope, dtype, ebb_internal_of_real(value), NULL);
}
