/* Right for the host, and wrong for every device. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/broken.h");

#include "kernels/shared.h"

EBB_KERNEL(broken, (i), EBB_ARRAY(int32_t, 1) out) {
    ebb_at(out, i) = KNOWN_TO_THE_HOST_ONLY;
}
enum {
    BROKEN_LINE = __LINE__ - 3
};
