#include "ops/primitives/compress.h"

#include "loops/levels.h"

#if EBB_LEVELS > 1

#include <ebbpool/base.h>
#include <immintrin.h>

/* How far ahead x is fetched (`make bench ONLY=primitives`). */
#define PREFETCH_BYTES 2048

/* Digit d of an entry, in base 16, is the number of the d-th bit that is set in its index. */
#define DIGIT(bits, k) \
    ((uint32_t)((bits) >> (k)&1) * (k) << 4 * __builtin_popcount((bits) & ((1 << (k)) - 1)))
#define ENTRY(bits)                                                                      \
    DIGIT(bits, 1) | DIGIT(bits, 2) | DIGIT(bits, 3) | DIGIT(bits, 4) | DIGIT(bits, 5) | \
        DIGIT(bits, 6) | DIGIT(bits, 7),
#define ENTRIES_4(first) ENTRY(first) ENTRY((first) + 1) ENTRY((first) + 2) ENTRY((first) + 3)
#define ENTRIES_16(first) \
    ENTRIES_4(first) ENTRIES_4((first) + 4) ENTRIES_4((first) + 8) ENTRIES_4((first) + 12)
#define ENTRIES_64(first) \
    ENTRIES_16(first) ENTRIES_16((first) + 16) ENTRIES_16((first) + 32) ENTRIES_16((first) + 48)

static const uint32_t kept_lanes[256] = {ENTRIES_64(0) ENTRIES_64(64) ENTRIES_64(128)
                                             ENTRIES_64(192)};

/* A turn takes four vectors of eight lanes. An element of 8 bytes is two lanes, and so gets its
 * byte of the mask twice. */
EBB_TARGET_avx2 EBB_INTERNAL_INLINE ebb_progress compress(char *out, int64_t room, const char *x,
                                                          const char *mask, int64_t length,
                                                          size_t size) {
    const int64_t turn = 4 * (int64_t)(sizeof(__m256i) / size);
    const __m256i digits = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    size_t bytes = 0;
    int64_t read = 0;
    for (; read + turn <= length && (int64_t)(bytes / size) + turn <= room; read += turn) {
        const void *flags = mask + read;
        const __m256i zeros = _mm256_setzero_si256();
        uint32_t trues = ~(uint32_t)_mm256_movemask_epi8(
            size == 4 ? _mm256_cmpeq_epi8(_mm256_loadu_si256(flags), zeros)
                      : _mm256_cmpeq_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128(flags)), zeros));
        const __m256i *vectors = (const void *)(x + (size_t)read * size);
        __builtin_prefetch((const char *)vectors + PREFETCH_BYTES);
        __builtin_prefetch((const char *)vectors + PREFETCH_BYTES + 64);
        for (int k = 0; k < 4; k++, trues >>= 8) {
            const __m256i lanes =
                _mm256_srlv_epi32(_mm256_set1_epi32((int)kept_lanes[trues % 256]), digits);
            _mm256_storeu_si256((void *)(out + bytes), _mm256_permutevar8x32_epi32(
                                                           _mm256_loadu_si256(vectors + k), lanes));
            bytes += 4 * (size_t)__builtin_popcount(trues % 256);
        }
    }
    return (ebb_progress){read, (int64_t)(bytes / size)};
}

EBB_TARGET_avx2 static ebb_progress compress_with_avx2(char *out, int64_t room, const char *x,
                                                       const char *mask, int64_t length,
                                                       size_t size) {
    return size == 4 ? compress(out, room, x, mask, length, 4)
                     : compress(out, room, x, mask, length, 8);
}

#endif

ebb_progress ebb_compress(ebb_track out, int64_t room, ebb_track x, ebb_track mask, int64_t length,
                          size_t size) {
#if EBB_LEVELS > 1
    if (ebb_level > 0 && (size == 4 || size == 8) && out.step == size && x.step == size &&
        mask.step == 1)
        return compress_with_avx2(out.data, room, x.data, mask.data, length, size);
#else
    (void)out, (void)room, (void)x, (void)mask, (void)length, (void)size;
#endif
    return (ebb_progress){0, 0};
}
