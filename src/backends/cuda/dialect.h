/* The kernel language in NVRTC's C++. See ebb_dialect in backend.h. */
#define EBB_CONSTANT static __device__ const
#define EBB_INTERNAL_GLOBAL
#define EBB_INTERNAL_TYPEOF(value) decltype(+(value))
#define EBB_INTERNAL_LITERAL(type) type
#define EBB_INTERNAL_CLAIM(flag) (atomicExch(flag, 1) == 0)
#define EBB_INTERNAL_BLOCK(type, name) const type name
#define EBB_INTERNAL_BUFFER(name, number) char *name
#define EBB_INTERNAL_POSITION(axis, number) \
    ((int64_t)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define EBB_INTERNAL_IS_WHOLE(number, end) false

#define restrict __restrict__
/* NVRTC has no math.h, and before 12.3 it has no __builtin_bit_cast either. */
#define INFINITY (1.0F / 0.0F)
#define NAN (0.0F / 0.0F)
#define abs(x) abs((int)(x))

#define atan2(x, y) atan2(EBB_INTERNAL_ALIKE(x, y))
#define copysign(x, y) copysign(EBB_INTERNAL_ALIKE(x, y))
#define fmax(x, y) fmax(EBB_INTERNAL_ALIKE(x, y))
#define fmin(x, y) fmin(EBB_INTERNAL_ALIKE(x, y))
#define fmod(x, y) fmod(EBB_INTERNAL_ALIKE(x, y))
#define hypot(x, y) hypot(EBB_INTERNAL_ALIKE(x, y))
#define pow(x, y) pow(EBB_INTERNAL_ALIKE(x, y))
