/* C that is not C++, or not OpenCL C. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/idioms.h");

#ifndef max
#define max(a, b) ((a) > (b) ? (a) : (b))
#endif
EBB_KERNEL_SETTING(max(a, b));

typedef struct {
    float x, y, z;
} float3;

typedef uint8_t uint8;
typedef float uint3;

EBB_CONSTANT float extremes[] = {0, INFINITY};

static inline float3 upwards(float z) {
    return (float3){0, 0, z};
}

static inline void add_to(EBB_LOCAL float *device, float constant, float thread) {
    *device += constant * thread;
}

/* Its name is one of OpenCL's, and each line is C that some device would misread. */
EBB_KERNEL(step, (i), EBB_ARRAY(int64_t, 1) out, float x) {
    unsigned long long hash = (unsigned long long)i + 2;
    float3 sideways = {.x = 1, .y = 0, .z = 0};
    add_to(&sideways.x, 2, 1.5F);
    ebb_at(out, 0) = (int64_t)(hash * 0x9E3779B97F4A7C15ULL >> 40);
    ebb_at(out, 1) = (int64_t)(~0llu >> 60) + max(UINT32_C(1), UINT_MAX);
    ebb_at(out, 2) = (int64_t)(upwards(3).z + sideways.x + (float)isinf(extremes[i + 1]));
    ebb_at(out, 3) = (int64_t)(sizeof pow(x, 1.5) + sizeof fmax(0.5, x) + sizeof abs((int16_t)i));
}
