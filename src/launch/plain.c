/* Plain launches, whose arguments the inline path has checked. These skip all that launch.c does.
 */
#include "launch/host.h"
#include "launch/overlaps.h"

bool ebb_internal_try_plain_launch(ebb_internal_kernel *kernel, char *form,
                                   const ebb_internal_box *box, bool is_strided, bool are_apart) {
    ebb_job job = {kernel, *box, .form = form, .binding.is_strided = is_strided};
    if (!are_apart) {
        ebb_vetting *vetting;
        bool is_in_place;
        if (ebb_vet_kernel(kernel, &vetting) != EBB_OK ||
            !ebb_overlaps_only_in_place(vetting, form, &is_in_place))
            return false;
        job.has_aliases =
            is_in_place ? !vetting->updates_in_one_store : !vetting->findings.shows_all;
    }
    return ebb_job_run_on_host(&job) == EBB_OK;
}

bool ebb_internal_try_plain_reduction(ebb_internal_kernel *kernel, char *form,
                                      const ebb_internal_box *box, bool is_strided, void *total) {
    const ebb_array result = {total, .dtype = ebb_reducer_of(kernel)->dtype};
    const ebb_job job = {kernel, *box, .form = form, .binding.is_strided = is_strided,
                         .result = &result};
    return ebb_job_run_on_host(&job) == EBB_OK;
}
