/* The kernels' ebb_f16_from_float, for one number and for each width of vector that gcc may ask for
 * (see <ebbpool/internal/dialect.h>). */
#include "launch/vector_abi.h"

#include <ebbpool/kernel.h>

#ifdef EBB_INTERNAL_HAS_VECTOR_ABI

#include <immintrin.h>

/* Every processor with AVX2 has F16C. */
#define WITH_F16C __attribute__((target("avx2,f16c")))

WITH_F16C static uint16_t narrow_by_f16c(float value) {
    return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT);
}

static uint16_t narrow(float value) {
    return __builtin_cpu_supports("avx2") ? narrow_by_f16c(value) : ebb_f16_from_float(value).bits;
}

static __m128i narrow_eight(__m128 first, __m128 second) {
    uint16_t halves[8];
    for (int lane = 0; lane < 4; lane++) {
        halves[lane] = narrow(first[lane]);
        halves[4 + lane] = narrow(second[lane]);
    }
    return _mm_loadu_si128((const void *)halves);
}

#define NARROW_EIGHT(floats) _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT)
/* At -O0, gcc warns of its own macro for the form with no mask. */
#define NARROW_SIXTEEN(floats) _mm512_maskz_cvtps_ph(UINT16_MAX, floats, _MM_FROUND_TO_NEAREST_INT)

EXPORT("ebb_internal_maths_narrow", TARGET(sse2), uint16_t, narrow_one, (float value),
       narrow(value))
EXPORT("_ZGVbN8v_ebb_internal_maths_narrow", TARGET(sse2), __m128i, narrow_for_sse2,
       (__m128 first, __m128 second), narrow_eight(first, second))
EXPORT("_ZGVcN8v_ebb_internal_maths_narrow", TARGET(avx), __m128i, narrow_for_avx, (__m256 all),
       narrow_eight(_mm256_castps256_ps128(all), _mm256_extractf128_ps(all, 1)))
EXPORT("_ZGVdN16v_ebb_internal_maths_narrow", WITH_F16C, __m256i, narrow_for_avx2,
       (__m256 first, __m256 second), _mm256_set_m128i(NARROW_EIGHT(second), NARROW_EIGHT(first)))
EXPORT("_ZGVeN32v_ebb_internal_maths_narrow", TARGET(avx512f), __m512i, narrow_for_avx512f,
       (__m512 first, __m512 second),
       _mm512_inserti64x4(_mm512_castsi256_si512(NARROW_SIXTEEN(first)), NARROW_SIXTEEN(second), 1))

#endif
