#include "backends/opencl/domain.h"

#include "base/error.h"
#include "os/mutex.h"

#include <stdlib.h>

static ebb_mutex lock = EBB_MUTEX_INIT;
static ebb_opencl_domain *domains;

static ebb_opencl_domain *find(ocl_context context) {
    ebb_opencl_domain *domain = domains;
    while (domain && domain->context != context)
        domain = domain->next;
    return domain;
}

/* NULL if the host is out of memory. */
static ebb_opencl_domain *find_or_add_spare(void) {
    ebb_opencl_domain *spare = find(NULL);
    if (spare)
        return spare;
    spare = calloc(1, sizeof *spare);
    if (spare) {
        spare->next = domains;
        domains = spare;
    }
    return spare;
}

ebb_status ebb_opencl_enter_domain(ocl_context context, ebb_opencl_domain **domain) {
    ebb_mutex_lock(&lock);
    ebb_opencl_domain *found = find(context);
    if (!found)
        found = find_or_add_spare();
    if (found && found->users++ == 0)
        found->context = context;
    ebb_mutex_unlock(&lock);
    *domain = found;
    return found ? EBB_OK : ebb_fail_host_memory();
}

void ebb_opencl_leave_domain(ebb_opencl_domain *domain) {
    void (*clear_blas)(void) = NULL;
    ebb_mutex_lock(&lock);
    if (--domain->users == 0) {
        ebb_opencl_release_programs(domain);
        clear_blas = domain->clear_blas;
        domain->clear_blas = NULL;
        domain->context = NULL;
        domain->first_failure = 0;
    }
    ebb_mutex_unlock(&lock);
    /* Outside the lock, because it waits for any thread for which CLBlast is compiling. */
    if (clear_blas)
        clear_blas();
}
