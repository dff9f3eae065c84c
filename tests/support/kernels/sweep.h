/* The functions that some devices lack, and get from the library. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/sweep.h");

#define EACH_SUPPLIED(X, x) \
    X(erf(x)) X(erfc(x)) X(expm1(x)) X(log1p(x)) X(cbrt(x)) X(hypot(x, (x) / 3))
#define KEEP(value) ebb_at(out, i, column++) = (value);

EBB_KERNEL(sweep, (i), EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 1) x) {
    int column = 0;
    EACH_SUPPLIED(KEEP, ebb_at(x, i))
}
