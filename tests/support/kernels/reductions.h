/* Reductions of every combiner, rank and size of term. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/reductions.h");

/* Each point has a term of its own, and notes that it ran. */
static inline int64_t term_at(int64_t i, int64_t j, int64_t k) {
    return 1 + i * 1000003 + j * 1009 + k;
}

EBB_REDUCTION(visit, (i, j, k), int64_t, EBB_SUM, EBB_ARRAY(int32_t, 3) visits) {
    ebb_at(visits, i, j, k) += 1;
    return term_at(i, j, k);
}

EBB_REDUCTION(total, (i), float, EBB_SUM, const EBB_ARRAY(float, 1) x) {
    return ebb_at(x, i);
}

EBB_REDUCTION(row_totals, (i, j), float, EBB_SUM, const EBB_ARRAY(float, 2) x) {
    return ebb_at(x, i, j);
}

EBB_REDUCTION(squares, (i), float, EBB_SUM, const EBB_ARRAY(float, 1) x) {
    return ebb_at(x, i) * ebb_at(x, i);
}

EBB_REDUCTION(lowest, (i), float, EBB_MIN, const EBB_ARRAY(float, 1) x) {
    return ebb_at(x, i);
}

EBB_REDUCTION(highest, (i), int8_t, EBB_MAX, int64_t peak) {
    return i == peak ? -3 : -100;
}

EBB_REDUCTION(complex_total, (i), ebb_c64, EBB_SUM, float scale) {
    ebb_c64 term = {scale * (float)i, -scale};
    return term;
}

/* The result may be the scalar. */
EBB_REDUCTION(double_in_place, (i), float, EBB_SUM, EBB_ARRAY(float, 1) out,
              const EBB_ARRAY(float, 1) x, const EBB_ARRAY(float, 0) offset) {
    ebb_at(out, i) = 2 * ebb_at(x, i);
    return ebb_at(x, i) + ebb_at(offset);
}

/* The largest term that there can be. */
typedef struct {
    int32_t counts[64];
} census;

static inline census merge_counts(census a, census b) {
    for (int i = 0; i < 64; i++)
        a.counts[i] += b.counts[i];
    return a;
}

EBB_REDUCTION(count_remainders, (i), census, merge_counts, int modulus) {
    census one = {{0}};
    one.counts[i % modulus] = 1;
    return one;
}
