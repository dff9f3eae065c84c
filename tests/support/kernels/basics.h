/* Kernels for the tests of ranges, indexing and arguments. */
#ifndef KERNELS_BASICS_H
#define KERNELS_BASICS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/basics.h");

/* These add, so that a point that runs twice shows. */

EBB_KERNEL(number_1d, (i), EBB_ARRAY(int32_t, 1) out) {
    ebb_at(out, i) += (int32_t)(1 + i);
}

EBB_KERNEL(number_2d, (i, j), EBB_ARRAY(int32_t, 2) out) {
    ebb_at(out, i, j) += (int32_t)(1 + i * out.dims[1] + j);
}

EBB_KERNEL(number_3d, (i, j, k), EBB_ARRAY(int32_t, 3) out) {
    ebb_at(out, i, j, k) += (int32_t)(1 + (i * out.dims[1] + j) * out.dims[2] + k);
}

EBB_KERNEL(axpy, (i), EBB_ARRAY(float, 1) y, float a, const EBB_ARRAY(float, 1) x) {
    ebb_at(y, i) += a * ebb_at(x, i);
}

/* Keeps the indices of the range's last point. */
EBB_KERNEL(note_last, (i, j, k), EBB_ARRAY(int64_t, 1) last, int64_t end_i, int64_t end_j,
           int64_t end_k) {
    if (i + 1 == end_i && j + 1 == end_j && k + 1 == end_k) {
        ebb_at(last, 0) += i;
        ebb_at(last, 1) += j;
        ebb_at(last, 2) += k;
    }
}

EBB_KERNEL(pick, (i), EBB_ARRAY(int32_t, 1) out, const EBB_ARRAY(int32_t, 0) scalar,
           const EBB_ARRAY(int32_t, 4) four, const EBB_ARRAY(int32_t, 5) five,
           const EBB_ARRAY(int32_t, 6) six) {
    ebb_at(out, i) = ebb_at(scalar);
    ebb_at(out, i + 1) = ebb_at(four, 1, 0, 1, 1);
    ebb_at(out, i + 2) = ebb_at(five, 0, 1, 1, 0, 1);
    ebb_at(out, i + 3) = ebb_at(six, 1, 1, 0, 1, 0, 1);
    ebb_at(out, i + 4) = (int32_t)(100 * six.strides[0] + six.strides[5]);
}

/* C's own integers, each with a value that needs all of its bits. */
EBB_DEFINE_STRUCT(tally, EBB_ARRAY(size_t, 1) sizes, long long offset);

static inline size_t size_at(const EBB_ARRAY(uint64_t, 1) sizes, size_t at) {
    return ebb_at(sizes, (int64_t)at);
}

EBB_KERNEL(echo_integers, (i), short a, EBB_ARRAY(long, 1) longs, unsigned b, unsigned int const c,
           long d, unsigned char e, unsigned long long int f, ptrdiff_t g, size_t h,
           EBB_STRUCT(tally) t, EBB_ARRAY(unsigned short, 1) const shorts,
           EBB_ARRAY(unsigned long long, 0) last) {
    ebb_at(longs, i) = a;
    ebb_at(longs, i + 1) = (long)b + c;
    ebb_at(longs, i + 2) = d + e;
    ebb_at(longs, i + 3) = g + t.offset;
    ebb_at(longs, i + 4) = ebb_at(shorts, i);
    ebb_at(t.sizes, i + 1) = size_at(t.sizes, 0) + h;
    ebb_at(last) = f + 2;
}

enum edge {
    OPEN,
    CLOSED = 7
};

typedef struct {
    int16_t tag;
    bool is_alive;
    float place[3];
} particle;

EBB_DEFINE_ELEMENT(particle);

/* The order leaves gaps between them. */
EBB_KERNEL(echo, (i), int8_t a, EBB_ARRAY(int64_t, 1) out, uint8_t b, int16_t c, bool d, uint16_t e,
           int f, uint32_t g, int64_t h, const uint64_t k, float l, float m, EBB_VALUE(enum edge) n,
           ebb_c64 o, EBB_VALUE(particle) p, EBB_ARRAY(particle, 1) particles,
           EBB_ARRAY(bool, 1) flags) {
    const int64_t values[] = {a,
                              b,
                              c,
                              d,
                              e,
                              f,
                              g,
                              h,
                              (int64_t)(k >> 1),
                              (int64_t)(4 * l),
                              (int64_t)(m - 1e7F),
                              n,
                              (int64_t)o.im,
                              p.tag};
    for (int at = 0; at < out.dims[0]; at++)
        ebb_at(out, at) = values[at];
    ebb_at(particles, i + 1) = p;
    ebb_at(flags, i + 1) = p.is_alive;
}

#if EBB_HAS_F64
EBB_KERNEL(add_f64, (i), EBB_ARRAY(double, 1) y, bool gap, double a) {
    ebb_at(y, i) += a + gap;
}
#endif

EBB_KERNEL(without_arrays, (i), int64_t value) {
    (void)i, (void)value;
}

#endif

EBB_KERNEL(pick_from_local_array, (i), EBB_ARRAY(float, 1) x) {
    float table[4];
    table[0] = table[1] = table[2] = table[3] = (float)i;
    table[i % 4] = 0;
    ebb_at(x, i) = table[i / 4 % 4];
}
