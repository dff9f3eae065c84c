/* A pointer is kept in a global, and written after its memory would have been reused.
 *
 * gcc: storing the address of local
 * clang: still referred to by the global
 * check: acquired at [^ ]*kept_in_global.c:[0-9]+.*was written after the scope
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*kept_in_global.c
 * valgrind: Invalid write.*at [^ ]* main \(kept_in_global.c
 */
#include "common.h"

double *cache;

void prepare(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    cache = ebb_new(s, double, n);
}

int main(void) {
    EBB_SCOPE(s);
    prepare(s);
    double *other = ebb_new(s, double, n);
    other[0] = 1;
    cache[0] = 2;
    cache = NULL;
}
