/* Byte 100 of a 100-byte array is written.
 *
 * check: u8\[100\] on cpu, acquired at.*byte 100 was written, which is past the end
 * asan: heap-buffer-overflow.*WRITE.*#0 [^#]*one_past_the_end.c
 * valgrind: Invalid write.*at [^ ]* main \(one_past_the_end.c
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
    unsigned char *x = ebb_new(s, unsigned char, n);
#ifdef WRONG
    x[n] = 0;
#else
    x[n - 1] = 0;
#endif
}
