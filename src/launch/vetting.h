/* What a kernel's text shows, as the host read it. It is worked out once, and lasts for ever. */
#ifndef EBB_LAUNCH_VETTING_H
#define EBB_LAUNCH_VETTING_H

#include "text/reader.h"

typedef struct {
    ebb_access access;
    size_t first_word; /* In the form. */
    int rank;
    int64_t element_size;
} ebb_vetted_array;

typedef struct ebb_internal_vetting {
    ebb_internal_kernel for_aliases; /* The same kernel, but it `shares_buffers`. */
    /* Otherwise the text could not be read, so no device runs it, and each array is taken to be
     * used as it is declared. */
    bool is_exact;
    size_t count;
    ebb_vetted_array arrays[];
} ebb_vetting;

/* Fails if it is a group kernel that breaks a rule. */
ebb_status ebb_vet_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting);

/* Whether, in most arrays, the elements of points that are neighbours along one of the kernel's
 * indices lie closer than those of neighbours along another. */
bool ebb_lies_closer_along(const ebb_vetting *vetting, const void *form, int index, int other);

#endif
