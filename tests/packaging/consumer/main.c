#include <ebbpool.h>

int main(void) {
    EBB_SCOPE(s);
    double *values = ebb_new(s, double, 100);
    values[99] = ebb_item(ebb_ones(s, EBB_F16));
    return values[99] != 1;
}
