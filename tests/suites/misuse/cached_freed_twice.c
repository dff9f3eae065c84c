/* Memory from a cache is freed twice.
 *
 * always: freed already
 */
#include "common.h"

int main(void) {
    void *x = ebb_global_malloc(n);
    ebb_global_free(x);
#ifdef WRONG
    ebb_global_free(x);
#endif
}
