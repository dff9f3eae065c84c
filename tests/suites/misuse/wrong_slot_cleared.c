/* A pointer is left in the caller's list, and its neighbour is cleared instead.
 *
 * gcc: wrong_slot_cleared.c:9:.*in fill, memory of a scope is stored
 */
#include "common.h"

void fill(double **list) {
    EBB_SCOPE(s);
    *list = ebb_new(s, double, n);
    list[1] = NULL;
#ifndef WRONG
    list[0] = NULL;
#endif
}

int main(void) {
    double *list[2];
    fill(list);
    return list[1] != NULL;
}
