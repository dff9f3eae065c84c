/* Pooled memory is passed to free.
 *
 * gcc: free. called on unallocated
 * clang: Argument to free\(\)
 * asan: double-free
 * valgrind: Invalid free
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
    char *x = ebb_new(s, char, n);
    x[0] = 1;
#ifdef WRONG
    free(x);
#endif
}
