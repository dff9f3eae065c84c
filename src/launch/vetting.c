#include "launch/vetting.h"

#include "base/error.h"

#include <stdlib.h>

ebb_status ebb_vet_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting) {
    *vetting = __atomic_load_n(&kernel->vetting, __ATOMIC_ACQUIRE);
    if (*vetting)
        return EBB_OK;
    ebb_vetting *made =
        calloc(1, sizeof *made + ebb_array_count(kernel->parameters) * sizeof *made->accesses);
    if (!made)
        return ebb_fail_host_memory();
    const ebb_status status = ebb_study_kernel(kernel, &made->is_exact, made->accesses);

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
