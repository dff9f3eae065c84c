/* Each primitive works along one axis. A *line* is the elements along that axis, and a *plane* is a
 * matrix whose rows are lines. Most views are one plane, since their other axes merge. */
#ifndef EBB_OPS_PRIMITIVES_PLANES_H
#define EBB_OPS_PRIMITIVES_PLANES_H

#include "array/array.h"
#include "launch/track.h"

/* Gets the same lines of two arrays. */
typedef ebb_status ebb_plane_visitor(void *context, const ebb_array *a, const ebb_array *b);

/* The arrays have the same dims but for that axis, and no other dim is 0. With a `word` other than
 * 0, they have one type, and each element counts as several words of that size, in lines of their
 * own. */
ebb_status ebb_each_plane(const ebb_array *a, const ebb_array *b, int axis, ebb_dtype word,
                          ebb_plane_visitor *visit, void *context);

/* Its one line, with elements of a type of the same size. */
static inline ebb_array ebb_plane_of_vector(const ebb_array *vector, ebb_dtype dtype) {
    ebb_array plane = *vector;
    plane.dtype = dtype;
    plane.rank = 2;
    plane.dims[0] = plane.strides[0] = 1;
    plane.dims[1] = vector->dims[0];
    plane.strides[1] = vector->strides[0];
    return plane;
}

/* The widest word that makes up the elements of two arrays of one type, and is aligned in both. */
ebb_dtype ebb_common_word(const ebb_array *a, const ebb_array *b);

/* With a third axis, along the words of each element. */
ebb_array ebb_plane_in_words(ebb_array plane, ebb_dtype word);

/* What a plane of that many elements takes of a workspace. */
static inline size_t ebb_scratch_bytes(ebb_dtype dtype, int64_t elements) {
    return ebb_round_up((size_t)elements * ebb_internal_size(dtype), 256);
}

/* A row-major plane at that offset of a workspace. Moves the offset past it. */
ebb_array ebb_scratch_plane(ebb_block *block, size_t *offset, ebb_dtype dtype, int64_t lines,
                            int64_t length);

/* Of a plane, or of a vector, on the CPU. */
static inline ebb_track ebb_track_of_plane(const ebb_array *plane) {
    const size_t size = ebb_element_size(plane);
    return (ebb_track){plane->data, (size_t)plane->strides[plane->rank - 1] * size,
                       (size_t)plane->strides[0] * size};
}

static inline ebb_track ebb_track_from(ebb_track track, int64_t line, int64_t position) {
    track.data += (size_t)line * track.pitch + (size_t)position * track.step;
    return track;
}

/* How the CPU moves elements between two planes: a *strip* of positions at a time, line after
 * line, so that lines which lie side by side find the strip still in the cache. Where they have no
 * gaps between them, they count as one line of larger elements. */
typedef struct {
    int64_t length;
    int64_t lines;
    size_t size; /* Of an element. */
} ebb_strips;

#define EBB_STRIP_LENGTH 256

static inline ebb_strips ebb_strips_of(const ebb_array *a, const ebb_array *b) {
    const size_t size = ebb_element_size(a);
    if (a->dims[0] == 1 || (a->strides[0] == 1 && b->strides[0] == 1))
        return (ebb_strips){INT64_MAX, 1, (size_t)a->dims[0] * size};
    return (ebb_strips){EBB_STRIP_LENGTH, a->dims[0], size};
}

/* Stands before a loop that gains too little from unrolling to be worth its time to build. */
#define ROLLED _Pragma("GCC unroll 1")

/* Expands a statement that returns, for each common size as a constant, and for any other. */
#define EBB_WITH_CONSTANT_SIZE(size, RETURN) \
    switch (size) {                          \
    case 1:                                  \
        RETURN(1);                           \
    case 2:                                  \
        RETURN(2);                           \
    case 4:                                  \
        RETURN(4);                           \
    case 8:                                  \
        RETURN(8);                           \
    case 12:                                 \
        RETURN(12);                          \
    case 16:                                 \
        RETURN(16);                          \
    case 24:                                 \
        RETURN(24);                          \
    default:                                 \
        RETURN(size);                        \
    }

#endif
