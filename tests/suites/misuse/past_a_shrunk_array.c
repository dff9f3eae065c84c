/* A write lands in what an array gave up when it shrank.
 *
 * check: byte 80 was written, which is past the end of its 80 bytes
 * asan: heap-buffer-overflow
 * valgrind: Invalid write
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
    double *values = ebb_new(s, double, 1000);
    values = ebb_renew(s, values, 1000, 10);
#ifdef WRONG
    values[10] = 1;
#endif
    values[9] = 1;

    /* One array that keeps growing is no gathering. */
    for (size_t count = 10; count < 2100; count++)
        values = ebb_renew(s, values, count, count + 1);
    return values[9] != 1;
}
