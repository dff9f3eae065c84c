// What NVRTC gives a program, for the host's C++ compiler. Like NVRTC, it has no standard header.
#include "kernel.h"

#define __global__
#define __device__

typedef decltype(sizeof 0) size_t;

static struct { unsigned x, y, z; } blockIdx, blockDim, threadIdx;

template <class T> T abs(T x) {
    return x < 0 ? -x : x;
}

extern "C" int printf(const char *, ...);

#define SIM_MATH(name, parameters, ...)          \
    extern "C" double name parameters(double);   \
    inline float name parameters(float) {        \
        return __builtin_##name##f(__VA_ARGS__); \
    }                                            \
    extern "C" float name##f parameters(float);
#define SIM_X(type) (type x)
#define SIM_XY(type) (type x, type y)
#define SIM_XYZ(type) (type x, type y, type z)
#define SIM_XN(type) (type x, int n)
#define SIM_1(name) SIM_MATH(name, SIM_X, x)
#define SIM_2(name) SIM_MATH(name, SIM_XY, x, y)

// clang-format off
SIM_1(acos) SIM_1(acosh) SIM_1(asin) SIM_1(asinh) SIM_1(atan) SIM_1(atanh) SIM_1(cbrt) SIM_1(ceil)
SIM_1(cos) SIM_1(cosh) SIM_1(erf) SIM_1(erfc) SIM_1(exp) SIM_1(exp2) SIM_1(expm1) SIM_1(fabs)
SIM_1(floor) SIM_1(log) SIM_1(log10) SIM_1(log1p) SIM_1(log2) SIM_1(rint) SIM_1(round) SIM_1(sin)
SIM_1(sinh) SIM_1(sqrt) SIM_1(tan) SIM_1(tanh) SIM_1(trunc)
SIM_2(atan2) SIM_2(copysign) SIM_2(fmax) SIM_2(fmin) SIM_2(fmod) SIM_2(hypot) SIM_2(pow)
SIM_MATH(fma, SIM_XYZ, x, y, z) SIM_MATH(ldexp, SIM_XN, x, n)

#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define signbit __builtin_signbit
#define labs __builtin_labs
#define llabs __builtin_llabs
#define atomicExch(address, value) __atomic_exchange_n(address, value, __ATOMIC_RELAXED)

// Backwards, because a GPU promises no order.
#define SIM_FOR(axis, side)                                                   \
    for (blockIdx.axis = grid->end[side]; blockIdx.axis-- > grid->first[side];) \
        for (threadIdx.axis = blockDim.axis; threadIdx.axis-- > 0;)
    // clang-format on

    template <class T>
    constexpr int sim_is_pointer = 0;
template <class T> constexpr int sim_is_pointer<T *> = 1;

template <auto entry, class... Parameters> struct sim_call {
    sim_call(const gpu_grid *grid, Parameters... arguments) {
        blockDim = {grid->group[0], grid->group[1], grid->group[2]};
        SIM_FOR(z, 2) SIM_FOR(y, 1) SIM_FOR(x, 0) entry(arguments...);
    }

    // Braces evaluate the arguments in order.
    static void run(void **arguments, const gpu_grid *grid) {
        sim_call{grid, *static_cast<Parameters *>(*arguments++)...};
    }
};

template <auto entry, class... Parameters>
constexpr gpu_kernel sim_describe(void (*)(Parameters...)) {
    return {sim_call<entry, Parameters...>::run,
            sizeof...(Parameters),
            {{sizeof(Parameters), sim_is_pointer<Parameters>}...}};
}

#define SIM_ENTRY(name) extern "C" const gpu_kernel sim_##name = sim_describe<name>(name);
