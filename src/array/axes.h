/* Stepping through arrays of one shape together, along as few axes as their strides allow. */
#ifndef EBB_ARRAY_AXES_H
#define EBB_ARRAY_AXES_H

#include "array/array.h"

#define EBB_MAX_TOGETHER 3

typedef struct {
    size_t count;
    size_t pitches[EBB_MAX_TOGETHER]; /* In bytes, for each array. */
    size_t index;
} ebb_axis;

typedef struct {
    int rank;
    ebb_axis
        axes[EBB_MAX_RANK]; /* By the first array's pitch, least first. None has a count of 1. */
} ebb_axes;

/* The arrays are neither empty nor bits. An array of rank 0 gets a pitch of 0 along every axis.
 * Axes along which the first array repeats come last. */
void ebb_axes_merge(ebb_axes *merged, const ebb_array *const arrays[], int count);

void ebb_axes_insert(ebb_axes *into, int number, ebb_axis axis);
ebb_axis ebb_axes_remove(ebb_axes *from, int number);
void ebb_axes_move(ebb_axes *among, int from, int to);

/* The number of the axis with the highest count, of those from `first` on. */
int ebb_longest_axis(const ebb_axes *among, int first);

/* Moves each array's offset to the next position. After the last position, moves the offsets back
 * to the first, and gives false. */
bool ebb_axes_step(ebb_axes *along, size_t *const offsets[], int count);

/* Whether two arrays that live share a byte. Views that interleave do not. */
bool ebb_arrays_overlap(const ebb_array *a, const ebb_array *b);

#endif
