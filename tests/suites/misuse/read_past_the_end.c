/* An element past the end is read.
 *
 * asan: heap-buffer-overflow.*READ.*#0 [^#]*read_past_the_end.c
 * valgrind: Invalid read.*at [^ ]* main \(read_past_the_end.c
 */
#include "common.h"

int main(void) {
    EBB_SCOPE(s);
    const double *x = ebb_ones(s, EBB_F64, n).data;
    size_t count = n;
#ifdef WRONG
    count++;
#endif
    for (size_t i = 0; i < count; i++)
        sink += x[i];
}
