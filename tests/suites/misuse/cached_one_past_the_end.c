/* Byte 100 of 100 from a cache is written.
 *
 * check: u8\[100\] on cpu.*byte 100 was written, which is past the end
 * asan: heap-buffer-overflow.*WRITE.*#0 [^#]*cached_one_past_the_end.c
 * valgrind: Invalid write.*at [^ ]* main \(cached_one_past_the_end.c
 */
#include "common.h"

int main(void) {
    unsigned char *x = ebb_global_malloc(n);
#ifdef WRONG
    x[n] = 0;
#else
    x[n - 1] = 0;
#endif
    ebb_global_free(x);
}
