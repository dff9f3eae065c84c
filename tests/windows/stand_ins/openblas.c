#include "backends/cpu/cblas.h"
#include "succeed.h"

unsigned cblas_dgemm(void) {
    return tell("[dgemm]");
}

#define cblas_dgemm unused_cblas_dgemm
#define SUCCEED_WITH_TYPE(type, name, ...) SUCCEED_AS(name)
EBB_CBLAS_FUNCTIONS(SUCCEED_WITH_TYPE)
