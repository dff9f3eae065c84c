/* A scope is used after it has closed.
 *
 * always: cannot acquire.*the scope is closed
 */
#include "common.h"

int main(void) {
    ebb_scope s = ebb_checkpoint(ebb_local_pool("cpu"));
    ebb_rewind(s);
#ifndef WRONG
    s = ebb_checkpoint(s.pool);
#endif
    ebb_new(s, double, n)[0] = 1;
    ebb_rewind(s);
}
