/* What we use of DLPack's binary interface. A test holds it against DLPack's own header. */
#ifndef EBB_ARRAY_DLPACK_LAYOUT_H
#define EBB_ARRAY_DLPACK_LAYOUT_H

#include <stdint.h>

/* clang-format off */
#define EBB_DLPACK_CONSTANTS(X)                                                                    \
    X(DLPACK_MAJOR_VERSION, 1)                                                                     \
    X(DLPACK_FLAG_BITMASK_READ_ONLY, 1)                                                            \
    X(DLPACK_FLAG_BITMASK_IS_COPIED, 2)                                                            \
    X(kDLCPU, 1)                                                                                   \
    X(kDLCUDA, 2)                                                                                  \
    X(kDLCUDAHost, 3)                                                                              \
    X(kDLOpenCL, 4)                                                                                \
    X(kDLMetal, 8)                                                                                 \
    X(kDLCUDAManaged, 13)                                                                          \
    X(kDLInt, 0)                                                                                   \
    X(kDLUInt, 1)                                                                                  \
    X(kDLFloat, 2)                                                                                 \
    X(kDLBfloat, 4)                                                                                \
    X(kDLComplex, 5)                                                                               \
    X(kDLBool, 6)

#define EBB_DLPACK_ENUMERATOR(name, value) EBB_##name = (value),
enum { EBB_DLPACK_CONSTANTS(EBB_DLPACK_ENUMERATOR) };
/* clang-format on */

struct DLManagedTensorVersioned;

/* A DLManagedTensorVersioned. In another major version, only the first four fields hold. */
typedef struct __attribute__((may_alias)) {
    uint32_t major_version;
    uint32_t minor_version;
    void *owner;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;

    void *buffer;
    int32_t device_kind;
    int32_t device_number;
    int32_t rank;
    uint8_t type_code;
    uint8_t type_bits;
    uint16_t type_lanes;
    int64_t *dims;
    int64_t *strides;
    uint64_t offset;
} ebb_tensor;

#endif
