/* Work space is kept in a static variable from one call to the next.
 *
 * gcc: storing the address of local|is stored in work
 * clang: still referred to by the static
 * check: acquired at [^ ]*kept_in_static.c:[0-9]+.*was written after the scope
 * asan: heap-use-after-free
 * valgrind: Invalid write
 */
#include "common.h"

void step(void) {
#ifdef WRONG
    static double *work;
#else
    double *work = NULL;
#endif
    EBB_SCOPE(s);
    if (!work)
        work = ebb_new(s, double, n);
    work[0] = 1;
    sink = work[0];
}

int main(void) {
    step();
    step();
}
