/* A pointer is written after a rewind by hand, just before the program ends.
 *
 * check: acquired at [^ ]*written_after_rewind.c:[0-9]+.*was written after the scope
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*written_after_rewind.c
 * valgrind: Invalid write.*at [^ ]* main \(written_after_rewind.c
 */
#include "common.h"

int main(void) {
    ebb_scope s = ebb_checkpoint(ebb_local_pool("cpu"));
    int *x = ebb_new(s, int, n);
#ifdef WRONG
    ebb_rewind(s);
    x[5] = 1;
#else
    x[5] = 1;
    ebb_rewind(s);
#endif
}
