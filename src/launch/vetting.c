#include "launch/vetting.h"

#include "base/error.h"

#include <stdlib.h>

static ebb_status add_array(const ebb_leaf *leaf, void *context) {
    ebb_vetting *vetting = context;
    const ebb_internal_type *type = leaf->field->type;
    vetting->arrays[vetting->count++] =
        (ebb_vetted_array){{true, !leaf->read_only, false, EBB_NO_PATTERN},
                           ebb_array_words_at(leaf->form_offset, type->rank).data,
                           type->rank,
                           (int64_t)ebb_internal_size(type->dtype)};
    return EBB_OK;
}

static ebb_status study(const ebb_internal_kernel *kernel, ebb_vetting *vetting) {
    ebb_each_array(kernel->parameters, add_array, vetting);
    ebb_access accesses[vetting->count + 1];
    EBB_TRY(ebb_study_kernel(kernel, &vetting->is_exact, accesses));
    for (size_t i = 0; i < vetting->count && vetting->is_exact; i++)
        vetting->arrays[i].access = accesses[i];
    return EBB_OK;
}

ebb_status ebb_vet_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting) {
    *vetting = __atomic_load_n(&kernel->vetting, __ATOMIC_ACQUIRE);
    if (*vetting)
        return EBB_OK;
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
bool ebb_lies_closer_along(const ebb_vetting *vetting, const void *form, int index, int other) {
    int votes = 0;
    for (const ebb_vetted_array *array = vetting->arrays; array < vetting->arrays + vetting->count;
         array++) {
        const int64_t *strides = (const int64_t *)form + array->first_word + 1 + array->rank;
        const int *axes = array->access.pattern.axes;
        if (axes[index] >= 0 && axes[other] >= 0 && strides[axes[index]] > 0 &&
            strides[axes[other]] > 0)
            votes += strides[axes[index]] < strides[axes[other]] ? 1 : -1;
    }
    return votes > 0;
}
