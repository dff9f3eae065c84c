/* Kernels whose arguments may overlap. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/aliases.h");

#ifndef EBB_ON_DEVICE
#include <assert.h>
#endif

/* A field of the library's own text has this name too. */
#define width 2

static inline int32_t at(const EBB_ARRAY(int32_t, 1) array, int64_t place) {
    return ebb_at(array, place);
}

EBB_REDUCTION(reverse_and_scale, (i), int32_t, EBB_SUM, EBB_ARRAY(int32_t, 1) out,
              const EBB_ARRAY(int32_t, 1) in, EBB_ARRAY(int32_t, 0) factor) {
    ebb_at(out, i) = at(in, in.dims[0] - 1 - i) * ebb_at(factor);
#if !defined(EBB_ON_DEVICE) && defined(TRACE)
    assert(i >= 0);
#endif
    return width * ebb_at(factor);
}

#undef width

/* Reads through one parameter what it has written through another. */
EBB_KERNEL(write_and_read_back, (i), EBB_ARRAY(int32_t, 1) out, const EBB_ARRAY(int32_t, 1) in,
           EBB_ARRAY(int32_t, 1) seen) {
    ebb_at(out, i) = 2 * at(in, i);
    ebb_at(seen, i) = at(in, i);
}
