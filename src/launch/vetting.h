/* What a kernel's text shows, as the host read it. It is worked out once, and lasts for ever. */
#ifndef EBB_LAUNCH_VETTING_H
#define EBB_LAUNCH_VETTING_H

#include "text/reader.h"

typedef struct {
    ebb_access access;
    size_t first_word; /* In the form. */
    int rank;
    ebb_dtype dtype;
    int axes[3]; /* The pattern's, or a guess where the text shows none. */
} ebb_vetted_array;

typedef struct ebb_internal_vetting {
    ebb_internal_kernel for_aliases; /* The same kernel, but it `shares_buffers`. */
    /* Unless they are exact, no device runs it, and each array is taken to be used as it is
     * declared. */
    ebb_findings findings;
    /* A fast loop may reorder the loads and stores of different arguments. That does no harm to an
     * update in place if each point has one store, of one number, which needs all its loads. */
    bool updates_in_one_store;
    size_t count;
    ebb_vetted_array arrays[];
} ebb_vetting;

ebb_status ebb_vet_new_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting);

/* Fails if it is a group kernel that breaks a rule. */
static inline ebb_status ebb_vet_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting) {
    *vetting = __atomic_load_n(&kernel->vetting, __ATOMIC_ACQUIRE);
    return *vetting ? EBB_OK : ebb_vet_new_kernel(kernel, vetting);
}

/* Counts the arrays in which the elements of points that are neighbours along one of the kernel's
 * indices lie closer than those of neighbours along another, and those in which they lie farther.
 */
typedef struct {
    int closer;
    int farther;
} ebb_votes;

ebb_votes ebb_compare_indices(const ebb_vetting *vetting, const void *form, int index, int other);

static inline bool ebb_lies_closer_along(const ebb_vetting *vetting, const void *form, int index,
                                         int other) {
    const ebb_votes votes = ebb_compare_indices(vetting, form, index, other);
    return votes.closer > votes.farther;
}

/* An array's dims in a form. Its strides follow them. */
static inline const int64_t *ebb_dims_in(const void *form, const ebb_vetted_array *array) {
    return (const int64_t *)form + array->first_word + 1;
}

#endif
