/* With EBB_INTERNAL_LOADABLE, a kernel file is compiled by itself into a library that Python opens.
 * That library lists its kernels. Whoever opens it gives each kernel its threads, and each record
 * its file's text. */
#ifndef EBBPOOL_INTERNAL_LOADABLE_H
#define EBBPOOL_INTERNAL_LOADABLE_H

#include <ebbpool/internal/describe.h>
#include <ebbpool/internal/records.h>

typedef struct ebb_internal_listing {
    struct ebb_internal_kernel *kernel;
    int64_t parallel_items;
    const struct ebb_internal_listing *next;
} ebb_internal_listing;

#ifdef EBB_INTERNAL_LOADABLE

/* The only symbol that is looked up. */
__attribute__((visibility("default"))) const ebb_internal_listing *ebb_internal_listed;

#define EBB_INTERNAL_LIST_KERNEL(name)                                                       \
    __attribute__((constructor)) static void ebb_internal_enlist_##name(void) {              \
        static ebb_internal_listing ebb_internal_this;                                       \
        ebb_internal_this = (ebb_internal_listing){ebb_internal_kernel_##name(),             \
                                                   EBB_PARALLEL_ITEMS, ebb_internal_listed}; \
        ebb_internal_listed = &ebb_internal_this;                                            \
    }

/* The assembler would need each file's folder on the include path, and could find a near copy. */
#undef EBB_INTERNAL_EMBED
#define EBB_INTERNAL_EMBED(text, file) (void)0

/* Python must know that an enum takes an integer. To gcc, EBB_INTERNAL_KIND makes it opaque. */
#undef EBB_INTERNAL_CONSTANT_DTYPE
/* clang-format off */
#define EBB_INTERNAL_KIND_OF_VALUE(type, kind) type: EBB_INTERNAL_##kind,
#define EBB_INTERNAL_KIND_BY_VALUE(type)                                              \
    _Generic(*(__typeof__(type) *)0, EBB_INTERNAL_C_TYPES(EBB_INTERNAL_KIND_OF_VALUE) \
             default: EBB_INTERNAL_KIND(type))
/* clang-format on */
#define EBB_INTERNAL_CONSTANT_DTYPE(type)                              \
    EBB_INTERNAL_DTYPE(EBB_INTERNAL_KIND_BY_VALUE(type), sizeof(type), \
                       (unsigned)__builtin_ctz(__alignof__(type)))

#else
#define EBB_INTERNAL_LIST_KERNEL(name)
#endif

#endif
