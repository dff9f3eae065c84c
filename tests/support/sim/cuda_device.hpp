// What NVRTC gives a program, for the host's C++ compiler. Like NVRTC, it has no standard header.
#include "kernel.h"

#define __global__
#define __device__
#define __shared__ SIM_SHARED
#define __launch_bounds__(items)
#define __syncthreads() sim_place.barrier()

typedef decltype(sizeof 0) size_t;

struct sim_triple {
    unsigned x, y, z;
};
#define SIM_TRIPLE(name) (sim_triple{sim_place.name[0], sim_place.name[1], sim_place.name[2]})
#define blockIdx SIM_TRIPLE(group)
#define blockDim SIM_TRIPLE(sides)
#define threadIdx SIM_TRIPLE(item)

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

// Two of the functions that CUDA has, and C's headers do not.
inline float rsqrt(float x) { return 1 / sqrt(x); }
inline float cospi(float x) { return cos(3.14159265F * x); }

#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define signbit __builtin_signbit
#define labs __builtin_labs
#define llabs __builtin_llabs

template <class T> T atomicAdd(T *word, T value) {
    return sim_replace(word, *word + value);
}
template <class T> T atomicMin(T *word, T value) {
    return sim_replace(word, value < *word ? value : *word);
}
template <class T> T atomicMax(T *word, T value) {
    return sim_replace(word, value > *word ? value : *word);
}
template <class T> T atomicExch(T *word, T value) {
    return sim_replace(word, value);
}
template <class T> T atomicCAS(T *word, T expected, T desired) {
    return sim_replace(word, *word == expected ? desired : *word);
}
// clang-format on

template <class T> constexpr int sim_is_pointer = 0;
template <class T> constexpr int sim_is_pointer<T *> = 1;

template <auto entry, class... Parameters> struct sim_call {
    sim_call(int first, int count, int step, Parameters... arguments) {
        sim_run_items(first, count, step, [&] { entry(arguments...); });
    }

    // Braces evaluate the arguments in order.
    static void run(void **arguments, int first, int count, int step) {
        sim_call{first, count, step, *static_cast<Parameters *>(*arguments++)...};
    }
};

template <auto entry, class... Parameters>
constexpr gpu_kernel sim_describe(void (*)(Parameters...)) {
    return {sim_call<entry, Parameters...>::run,
            SIM_LIBRARY,
            0,
            sizeof...(Parameters),
            {{sizeof(Parameters), sim_is_pointer<Parameters>}...}};
}

#define SIM_ENTRY(name) extern "C" const gpu_kernel sim_##name = sim_describe<name>(name);

// NVRTC takes 1.0F / 0.0F for a constant expression, and the host's compilers do not.
#define constexpr const
