/* Spreads each particle's charge over the four corners of its cell. Particles share corners, so
 * they add atomically. */
#ifndef DEPOSIT_H
#define DEPOSIT_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("gallery/deposit.h");

/* Positions are in the unit square, short of its far edges. */
EBB_DEFINE_STRUCT(particles, EBB_ARRAY(float, 1) x, EBB_ARRAY(float, 1) y,
                  EBB_ARRAY(float, 1) charge);

EBB_KERNEL(deposit, (p), EBB_ARRAY(float, 2) density, const EBB_STRUCT(particles) cloud) {
    float y = ebb_at(cloud.y, p) * (float)(density.dims[0] - 1);
    float x = ebb_at(cloud.x, p) * (float)(density.dims[1] - 1);
    int64_t i = (int64_t)y, j = (int64_t)x;
    float down = y - (float)i, across = x - (float)j;
    float charge = ebb_at(cloud.charge, p);
    ebb_atomic_add(ebb_at(density, i, j), charge * (1 - down) * (1 - across));
    ebb_atomic_add(ebb_at(density, i, j + 1), charge * (1 - down) * across);
    ebb_atomic_add(ebb_at(density, i + 1, j), charge * down * (1 - across));
    ebb_atomic_add(ebb_at(density, i + 1, j + 1), charge * down * across);
}

#endif
