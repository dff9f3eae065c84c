/* Memory from a cache is freed twice.
 *
 * always: freed already
 */
#include "common.h"

int main(void) {
    void *x = ebb_malloc(n);
    ebb_free(x);
#ifdef WRONG
    ebb_free(x);
#endif
}
