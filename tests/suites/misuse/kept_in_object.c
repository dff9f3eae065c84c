/* A pointer is left in the caller's object.
 *
 * gcc: storing the address of local
 * clang: still referred to by the stack variable
 * check: acquired at [^ ]*kept_in_object.c:[0-9]+.*was written after the scope
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*kept_in_object.c
 * valgrind: Invalid write.*at [^ ]* main \(kept_in_object.c
 */
#include "common.h"

typedef struct {
    int steps;
    float *history;
} solver;

void set_up(ebb_scope outer, solver *it) {
#ifdef WRONG
    EBB_SCOPE_ON(s, outer.pool);
#else
    ebb_scope s = outer;
#endif
    it->history = ebb_new(s, float, n);
}

int main(void) {
    EBB_SCOPE(s);
    solver it = {0};
    set_up(s, &it);
    it.history[it.steps++] = 1;
}
