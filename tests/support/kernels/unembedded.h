/* Includes a header that devices do not have. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/unembedded.h");

#include <time.h>

EBB_KERNEL(with_foreign_header, (i), EBB_ARRAY(int32_t, 1) out) {
    ebb_at(out, i) = 1;
}
