/* An alpha or a beta of type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/coefficient.h");

/* The array has one element, or none if the number counts. */
EBB_DEFINE_STRUCT(OF_T(coefficient), EBB_VALUE(T) number, const EBB_ARRAY(T, 1) scalar);

/* On the CPU, the scalar was read before the launch. */
static inline T OF_T(value_of)(EBB_STRUCT(OF_T(coefficient)) given) {
#ifdef EBB_ON_DEVICE
    if (given.scalar.dims[0] > 0)
        return ebb_at(given.scalar, 0);
#endif
    return given.number;
}

#undef COEFFICIENT
#define COEFFICIENT const EBB_STRUCT(OF_T(coefficient))
