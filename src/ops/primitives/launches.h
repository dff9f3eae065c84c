/* Launching the primitives' kernels, which only devices run. The CPU has loops of its own. */
#ifndef EBB_OPS_PRIMITIVES_LAUNCHES_H
#define EBB_OPS_PRIMITIVES_LAUNCHES_H

#include "ops/builtin.h"

#include "ops/primitives/plane_kernels.h"

typedef ebb_internal_kernel *ebb_kernel_finder(void);

#define EBB_KERNEL_NAMED(name) ebb_internal_kernel_##name

/* For a table of kernels, which ebb_size_class indexes. */
#define EBB_FOR_INTEGER_SIZES(name)                                      \
    EBB_KERNEL_NAMED(name##_uint8_t), EBB_KERNEL_NAMED(name##_uint16_t), \
        EBB_KERNEL_NAMED(name##_uint32_t), EBB_KERNEL_NAMED(name##_uint64_t)
#define EBB_FOR_WORD_SIZES(name) EBB_FOR_INTEGER_SIZES(name), EBB_KERNEL_NAMED(name##_widest_word)

static inline int ebb_size_class(const ebb_array *array) {
    return __builtin_ctzll(ebb_element_size(array));
}

static inline ebb_internal_box ebb_range_over(const ebb_array *plane) {
    const bool turns = LIES_ACROSS(*plane);
    return ebb_internal_box_2(plane->dims[turns], plane->dims[!turns]);
}

/* The rest are the addresses of the arguments. */
#define EBB_QUEUE_KERNEL(finder, stream, range, ...)                                     \
    ebb_bind_and_run(ebb_builtin_job(&(ebb_builtin){.kernel = (finder)}, stream, range), \
                     (const void *[]){__VA_ARGS__})

#endif
