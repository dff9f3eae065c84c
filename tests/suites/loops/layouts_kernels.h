#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("suites/loops/layouts_kernels.h");

/* Has each thing that could differ between loops: vector maths, a product that one order of loops
 * can hoist and the other cannot, and a choice. */
EBB_KERNEL(blend, (i, j), EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 2) x,
           const EBB_ARRAY(float, 1) down, const EBB_ARRAY(float, 1) across) {
    const float squares = ebb_at(down, i) * ebb_at(down, i) + ebb_at(across, j) * ebb_at(across, j);
    const float own = ebb_at(x, i, j);
    const float growth = expf(own);
    ebb_at(out, i, j) = sqrt(squares) * tanh(own) + fmax(own, 0.25F) * (own > 9 ? own : growth);
}

#define AROUND(f) (ebb_at(f, i, j + 1) + ebb_at(f, i + 2, j + 1) + ebb_at(f, i + 1, j + 2))

EBB_KERNEL(shallow_water, (i, j), EBB_ARRAY(float, 2) h2, EBB_ARRAY(float, 2) u2,
           EBB_ARRAY(float, 2) v2, const EBB_ARRAY(float, 2) h, const EBB_ARRAY(float, 2) u,
           const EBB_ARRAY(float, 2) v) {
    ebb_at(h2, i + 1, j + 1) = AROUND(h) - 0.5F * AROUND(u);
    ebb_at(u2, i + 1, j + 1) = AROUND(u) - 0.5F * AROUND(v);
    ebb_at(v2, i + 1, j + 1) = AROUND(v) - 0.5F * AROUND(h);
}

EBB_KERNEL(number_points, (i, j, k), EBB_ARRAY(float, 3) out) {
    ebb_at(out, i, j, k) += (float)(10000 * i + 100 * j) + (float)k;
}

/* Where the arrays have no gaps, the first may run as one long row. The others may not. */
EBB_KERNEL(scale_all, (i, j, k), EBB_ARRAY(float, 3) out, const EBB_ARRAY(float, 3) x,
           const EBB_ARRAY(float, 0) factor) {
    ebb_at(out, i, j, k) += ebb_at(factor) * ebb_at(x, i, j, k);
}

EBB_KERNEL(scale_by_last, (i, j, k), EBB_ARRAY(float, 3) out, const EBB_ARRAY(float, 3) x) {
    ebb_at(out, i, j, k) += ebb_at(x, 0, 0, k) * ebb_at(x, i, j, k);
}

static inline float first_of_row(const EBB_ARRAY(float, 3) x, int64_t i, int64_t j) {
    return ebb_at(x, i, j, 0);
}

EBB_KERNEL(scale_by_first, (i, j, k), EBB_ARRAY(float, 3) out, const EBB_ARRAY(float, 3) x) {
    ebb_at(out, i, j, k) += first_of_row(x, i, j) * ebb_at(x, i, j, k);
}

/* For row-major arrays, its first index should be the innermost. */
EBB_KERNEL(shift_down_columns, (j, i), EBB_ARRAY(float, 2) out, const EBB_ARRAY(float, 2) x) {
    ebb_at(out, i + 1, j) += ebb_at(x, i, j + 3);
}

EBB_KERNEL(look_up, (i), EBB_ARRAY(float, 1) out, const EBB_ARRAY(float, 1) x) {
    float own[4] = {ebb_at(x, i), 2 * ebb_at(x, i), 3 * ebb_at(x, i), 4 * ebb_at(x, i)};
    ebb_at(out, i) = own[i * i % 4];
}

/* In place, the first needs its load before its store, and the second after. */
EBB_KERNEL(move_out, (i), EBB_ARRAY(float, 1) out, const EBB_ARRAY(float, 1) x,
           EBB_ARRAY(float, 1) seen) {
    const float before = ebb_at(x, i);
    ebb_at(out, i) = -1;
    ebb_at(seen, i) = before + 1000 * ebb_at(x, i);
}

EBB_KERNEL(swap_parts, (i), EBB_ARRAY(ebb_c64, 1) out, const EBB_ARRAY(ebb_c64, 1) x) {
    const ebb_c64 swapped = {ebb_at(x, i).im, ebb_at(x, i).re + 1};
    ebb_at(out, i) = swapped;
}

EBB_REDUCTION(squares, (i, j, k), float, EBB_SUM, const EBB_ARRAY(float, 3) x) {
    return ebb_at(x, i, j, k) * ebb_at(x, i, j, k);
}

EBB_REDUCTION(weighted, (i, j, k), float, EBB_SUM, const EBB_ARRAY(float, 3) x, float weight) {
    return weight * ebb_at(x, i, j, k) + (float)k;
}

typedef struct {
    int64_t count, most, first_place;
} tally;

static inline tally both_tallies(tally a, tally b) {
    const tally both = {a.count + b.count, a.most > b.most ? a.most : b.most,
                        a.first_place < b.first_place ? a.first_place : b.first_place};
    return both;
}

EBB_REDUCTION(tally_columns, (j, i), tally, both_tallies, EBB_ARRAY(float, 2) visits) {
    ebb_at(visits, i, j) += 1;
    const tally own = {1, i + 1000 * j, i};
    return own;
}
