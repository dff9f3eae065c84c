#include "launch/vetting.h"

#include "array/dtype.h"
#include "base/error.h"

#include <stdlib.h>

static ebb_status add_array(const ebb_leaf *leaf, void *context) {
    ebb_vetting *vetting = context;
    const ebb_internal_type *type = leaf->field->type;
    vetting->arrays[vetting->count++] =
        (ebb_vetted_array){{true, !leaf->read_only, .pattern = EBB_NO_PATTERN},
                           ebb_array_words_at(leaf->form_offset, type->rank).data,
                           type->rank,
                           .dtype = type->dtype};
    return EBB_OK;
}

/* Where no index stands by itself, they most likely go in order along the array's last axes. */
static void guess_axes(ebb_vetted_array *array, int kernel_rank) {
    bool shows_any = false;
    for (int index = 0; index < kernel_rank; index++)
        shows_any |= array->access.pattern.axes[index] >= 0;
    for (int index = 0; index < kernel_rank; index++)
        array->axes[index] =
            shows_any ? array->access.pattern.axes[index] : array->rank - kernel_rank + index;
}

static bool has_parts(ebb_dtype dtype) {
    return ebb_dtype_kind(dtype) == EBB_INTERNAL_OPAQUE ||
           ebb_dtype_kind(dtype) == EBB_INTERNAL_COMPLEX;
}

static ebb_status study(const ebb_internal_kernel *kernel, ebb_vetting *vetting) {
    ebb_each_array(kernel->parameters, add_array, vetting);
    ebb_access accesses[vetting->count + 1];
    EBB_TRY(ebb_study_kernel(kernel, &vetting->findings, accesses));
    vetting->updates_in_one_store =
        kernel->kind == EBB_INTERNAL_OF_POINTS && vetting->findings.writes_only_at_end;
    for (size_t i = 0; i < vetting->count; i++) {
        ebb_vetted_array *array = &vetting->arrays[i];
        if (vetting->findings.is_exact)
            array->access = accesses[i];
        guess_axes(array, kernel->rank);
        if (array->access.is_written && has_parts(array->dtype))
            vetting->updates_in_one_store = false;
    }
    return EBB_OK;
}

ebb_status ebb_vet_new_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting) {
    ebb_vetting *made =
        calloc(1, sizeof *made + ebb_array_count(kernel->parameters) * sizeof *made->arrays);
    if (!made)
        return ebb_fail_host_memory();
    const ebb_status status = study(kernel, made);

    ebb_lock(EBB_LOCK_LISTS);
    made->for_aliases = *kernel;
    made->for_aliases.shares_buffers = true;
    made->for_aliases.compiled = NULL;
    *vetting = kernel->vetting ? kernel->vetting : made;
    if (status == EBB_OK)
        __atomic_store_n(&kernel->vetting, *vetting, __ATOMIC_RELEASE);
    ebb_unlock(EBB_LOCK_LISTS);
    if (status != EBB_OK || *vetting != made)
        free(made);
    return status;
}

/* Only the order of the axes counts, and not their gaps, since a reduction's bits depend on
 * this. */
ebb_votes ebb_compare_indices(const ebb_vetting *vetting, const void *form, int index, int other) {
    ebb_votes votes = {0, 0};
    for (const ebb_vetted_array *array = vetting->arrays; array < vetting->arrays + vetting->count;
         array++) {
        const int64_t *dims = ebb_dims_in(form, array), *strides = dims + array->rank;
        const int first = array->axes[index], second = array->axes[other];
        if (first < 0 || second < 0 || dims[first] == 1 || dims[second] == 1 ||
            strides[first] == 0 || strides[second] == 0)
            continue;
        votes.closer += strides[first] < strides[second];
        votes.farther += strides[first] >= strides[second];
    }
    return votes;
}
