/* The C side of the Fortran module, whose thread-local data gcc frees early. */
#include "suite/committed.h"
#include "support/test.h"
#include "variables.h"

void ebb_internal_fortran_open(scope_variable *variable);
void ebb_internal_fortran_end(scope_variable *variable);

static void *use_a_spare_pool(void *address) {
    scope_variable older = {.mark = INITIALISED}, newer = older, spare = older;
    ebb_internal_fortran_open(&older);
    ebb_internal_fortran_open(&newer);
    ebb_internal_fortran_end(&older);
    ebb_internal_fortran_open(&spare);
    CHECK(spare.scope.pool != newer.scope.pool);
    *(char **)address = ebb_new(spare.scope, char, MIB);
    ebb_internal_fortran_end(&spare);
    ebb_internal_fortran_end(&newer);
    return NULL;
}

TEST(spare_pool_ends_with_its_thread) {
    char *address;
    run_on_thread(use_a_spare_pool, (void *)&address);
    CHECK(!is_committed(address));
}
