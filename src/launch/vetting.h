/* What a kernel's text shows, as the host read it. It is worked out once, and lasts for ever. */
#ifndef EBB_LAUNCH_VETTING_H
#define EBB_LAUNCH_VETTING_H

#include "text/reader.h"

typedef struct ebb_internal_vetting {
    ebb_internal_kernel for_aliases; /* The same kernel, but it `shares_buffers`. */
    bool is_exact;         /* Otherwise the text could not be read, and no device runs it. */
    ebb_access accesses[]; /* One for each array. */
} ebb_vetting;

/* Fails if it is a group kernel that breaks a rule. */
ebb_status ebb_vet_kernel(ebb_internal_kernel *kernel, ebb_vetting **vetting);

#endif
