/* The domain of an OpenCL queue: what we keep for its context while a queue of ours uses it.
 *
 * A kernel holds a reference to its context. So when a borrowed context's last queue closes, the
 * kernels that were built in it are released. The library's compiled functions outlast it,
 * though, so the record stays. It serves the next context that comes, in which each of its programs
 * is built again at its first launch. A process that makes a context for each job thus keeps only
 * as many records as it has contexts at once. */
#ifndef EBB_BACKENDS_OPENCL_DOMAIN_H
#define EBB_BACKENDS_OPENCL_DOMAIN_H

#include "backends/opencl/calls.h"

typedef struct ebb_opencl_domain {
    struct ebb_opencl_domain *next;
    ocl_context context; /* NULL while the record is spare. */
    size_t users;
    _Atomic int first_failure; /* The error of a command that failed in the context, or 0. */
    struct ebb_opencl_program *programs; /* Under EBB_LOCK_LISTS, while it has users. */
    /* Set once CLBlast has been called in the context. Makes it release what it built there. */
    void (*clear_blas)(void);
} ebb_opencl_domain;

/* Finds or makes the context's domain, and counts one more user of it. The caller keeps the context
 * alive until it has left the domain. */
ebb_status ebb_opencl_enter_domain(ocl_context context, ebb_opencl_domain **domain);
void ebb_opencl_leave_domain(ebb_opencl_domain *domain);

/* Releases the kernels of all the programs of a domain that has no user. */
void ebb_opencl_release_programs(const ebb_opencl_domain *domain);

static inline ocl_context ebb_opencl_context_of(const ebb_queue *queue) {
    const ebb_opencl_domain *domain = queue->domain;
    return domain->context;
}

#endif
