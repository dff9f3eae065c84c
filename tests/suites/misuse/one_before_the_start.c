/* The byte before an array is written.
 *
 * check: byte -1 was written, which is before the start
 * asan: heap-buffer-overflow.*WRITE.*#0 [^#]*one_before_the_start.c
 * valgrind: Invalid write.*at [^ ]* main \(one_before_the_start.c
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
    char *last = ebb_new(s, char, n) + n - 1;
#ifdef WRONG
    *(last - n) = 0;
#else
    *(last - n + 1) = 0;
#endif
}
