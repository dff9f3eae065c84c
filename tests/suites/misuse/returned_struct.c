/* A function returns a struct that points at memory of its own scope.
 *
 * gcc: is returned from its function
 * check: acquired at [^ ]*returned_struct.c:[0-9]+.*was written after the scope
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*returned_struct.c
 * valgrind: Invalid write.*at [^ ]* main \(returned_struct.c
 */
#include "common.h"

typedef struct {
    size_t length;
    double *values;
} vector;

vector make(ebb_scope outer) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    vector made = {n, ebb_new(s, double, n)};
    return made;
}

int main(void) {
    EBB_SCOPE(s);
    make(s).values[3] = 1;
}
