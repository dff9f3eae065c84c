/* Memory from a cache is written after it was freed, when it would have been reused.
 *
 * check: byte 5 was written after ebb_cache_free had released it
 * asan: heap-use-after-free.*WRITE.*#0 [^#]*cached_written_after_free.c
 * valgrind: Invalid write.*at [^ ]* main \(cached_written_after_free.c
 */
#include "common.h"

int main(void) {
    char *x = ebb_global_malloc(n);
    ebb_global_free(x);
    char *y = ebb_global_malloc(n);
#ifdef WRONG
    x[5] = 1;
#else
    y[5] = 1;
#endif
    ebb_global_free(y);
}
