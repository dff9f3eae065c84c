/* A scope that closes itself is also rewound by hand.
 *
 * always: cannot rewind.*the scope is closed
 */
#include "common.h"

int main(void) {
#ifdef WRONG
    EBB_SCOPE(s);
#else
    ebb_scope s = ebb_checkpoint(ebb_local_pool("cpu"));
#endif
    ebb_new(s, double, n)[0] = 1;
    ebb_rewind(s);
}
