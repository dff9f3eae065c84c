/* An array is kept in a global.
 *
 * gcc: is stored in field|storing the address of local
 * always: the array's scope has closed
 */
#include "common.h"

ebb_array field;

void prepare(void) {
    EBB_SCOPE(s);
#ifdef WRONG
    field = ebb_acquire(s, EBB_F64, 4);
#else
    field = ebb_array_create("cpu", EBB_F64, 4);
#endif
}

int main(void) {
    prepare();
    if (ebb_fill(field, 1) != EBB_OK)
        return puts(ebb_last_error());
    return ebb_array_destroy(field);
}
