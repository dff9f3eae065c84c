#include "page_faults.h"

#include <sys/resource.h>

long count_page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}
