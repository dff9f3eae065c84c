/* Pooled memory is passed to realloc.
 *
 * gcc: realloc. called on unallocated
 * clang: Argument to realloc\(\)
 * asan: double-free
 * valgrind: Invalid free
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
    char *x = ebb_new(s, char, n);
    memset(x, 1, n);
#ifdef WRONG
    x = realloc(x, 2 * n);
#else
    x = memcpy(ebb_new(s, char, 2 * n), x, n);
#endif
    sink = x[0];
}
