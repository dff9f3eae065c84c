/* Combining terms, on the host and on devices alike. Device compilers read this file too.
 *
 * The points of a range are numbered in row-major order. On a CPU they are folded in *leaves*:
 * consecutive points, dealt out in turn to *lanes* of partial results. The lanes fill a few vector
 * registers, so the loop vectorises although no compiler may reorder a sum of floats. */
#ifndef EBBPOOL_INTERNAL_FOLD_H
#define EBBPOOL_INTERNAL_FOLD_H

#ifndef EBB_ON_DEVICE
#include <ebbpool/internal/each.h>
#include <ebbpool/internal/numbers.h>
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* A NaN on the left is unequal to itself, and one on the right fails the comparison. */
#define EBB_INTERNAL_PLUS(a, b) ((a) + (b))
#define EBB_INTERNAL_LESSER(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define EBB_INTERNAL_GREATER(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))

/* What stands in for a combiner where C's operator does not serve a type. */
#define EBB_INTERNAL_INSTEAD_OF_EBB_INTERNAL_PLUS_ebb_c64 , EBB_INTERNAL_PLUS_PARTS,
#define EBB_INTERNAL_INSTEAD_OF_EBB_INTERNAL_PLUS_ebb_c128 , EBB_INTERNAL_PLUS_PARTS,
#define EBB_INTERNAL_PLUS_PARTS(a, b) \
    { (a).re + (b).re, (a).im + (b).im }

#define EBB_INTERNAL_DEFINE_COMBINE(name, T, combiner)                                  \
    typedef T ebb_internal_term_##name;                                                 \
    static inline T ebb_internal_combine_##name(T internal_a, T internal_b) {           \
        T internal_both = EBB_INTERNAL_SECOND(EBB_INTERNAL_INSTEAD_OF_##combiner##_##T, \
                                              combiner, )(internal_a, internal_b);      \
        return internal_both;                                                           \
    }

/* Three indices, or the dims of a range. A range of fewer dims has the last of them. */
typedef struct ebb_internal_point {
    int64_t i, j, k;
} ebb_internal_point;

/* The point that has a number. Most are in the first row, and need no division. */
static inline ebb_internal_point ebb_internal_point_at(int64_t number, ebb_internal_point dims) {
    ebb_internal_point point = {0, 0, number};
    if (number >= dims.k) {
        point.j = number / dims.k;
        point.k = number % dims.k;
    }
    if (point.j >= dims.j) {
        point.i = point.j / dims.j;
        point.j %= dims.j;
    }
    return point;
}

/* The point whose number is the sum of the numbers of two points. */
static inline ebb_internal_point
ebb_internal_advance(ebb_internal_point point, ebb_internal_point step, ebb_internal_point dims) {
    ebb_internal_point next = {point.i + step.i, point.j + step.j, point.k + step.k};
    if (next.k >= dims.k) {
        next.k -= dims.k;
        next.j++;
    }
    if (next.j >= dims.j) {
        next.j -= dims.j;
        next.i++;
    }
    return next;
}

static inline int64_t ebb_internal_offset_of(ebb_internal_point point, ebb_internal_point strides) {
    return point.i * strides.i + point.j * strides.j + point.k * strides.k;
}

static inline int64_t ebb_internal_least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* The step past the next points, of which `left` remain: up to `most_rows` whole rows of one plane,
 * or else a part of one row. Its k is the length of those rows, and its j is one less than their
 * number. */
static inline ebb_internal_point ebb_internal_next_rows(ebb_internal_point point,
                                                        ebb_internal_point dims, int64_t left,
                                                        int64_t most_rows) {
    ebb_internal_point step = {0, 0, ebb_internal_least(left, dims.k - point.k)};
    if (step.k == dims.k) {
        const int64_t rows = left < most_rows * dims.k ? left / dims.k : most_rows;
        step.j = ebb_internal_least(rows, dims.j - point.j) - 1;
    }
    return step;
}

/* The most terms that are added up one after another. It bounds the rounding error. */
#define EBB_INTERNAL_DEPTH 64

/* 256 bytes of floats or doubles: enough vectors to hide the latency of an addition. */
#define EBB_INTERNAL_LANES_OF_SIZE(size) (size <= 4 ? 64 : size <= 8 ? 32 : size <= 16 ? 16 : 8)
#define EBB_INTERNAL_LANES(T) EBB_INTERNAL_LANES_OF_SIZE(sizeof(T))
#define EBB_INTERNAL_LEAF(T) (EBB_INTERNAL_DEPTH * EBB_INTERNAL_LANES(T))

/* Fewer terms than this are quicker one by one (`make bench ONLY=cliffs`). */
#define EBB_INTERNAL_TERMS_WORTH_LANES 16

/* Rows of fewer points than this are *brief*. They give the bits of one long row, so a launch may
 * join them where they have no gaps. `make bench ONLY=cliffs` has set both numbers. */
#define EBB_INTERNAL_BRIEF_ROW(lanes) (2 * (lanes))
#define EBB_INTERNAL_BRIEF_ROWS_AT_ONCE 8

/* Sets `result` to the terms of `count` points combined, and moves `point` past them. The count is
 * from 1 to a leaf, and `term(context, i, j, k)` gives a term. The type `Index` holds any k.
 *
 * A user's combiner has no identity, so the first terms fill the lanes. What is left of a row after
 * its whole turns waits in a queue, until enough has gathered there for more turns. If it
 * `joins_rows`, the next row first completes the turn that waits. The points then go to the same
 * lanes as they would in one long row. */
/* clang-format off */
#define EBB_INTERNAL_FOLD_ROWS(joins_rows, Index, T, combine, term, context, point, dims,          \
                               count, result)                                                      \
    do {                                                                                           \
        typedef Index internal_index;                                                              \
        enum { internal_width = EBB_INTERNAL_LANES(T) };                                           \
        T internal_lanes[internal_width];                                                          \
        T internal_queue[internal_width + EBB_INTERNAL_BRIEF_ROWS_AT_ONCE *                        \
                                              EBB_INTERNAL_BRIEF_ROW(internal_width)];             \
        EBB_INTERNAL_SEEM_SET(&internal_queue[0]);                                                 \
        int64_t internal_queued = 0;                                                               \
        bool internal_has_lanes = false;                                                           \
        int64_t internal_left = count;                                                             \
        if (!joins_rows && dims.k < EBB_INTERNAL_BRIEF_ROW(internal_width) &&                      \
            point.k + internal_left > dims.k)                                                      \
            EBB_INTERNAL_FOLD_BRIEF_ROWS(combine, term, context, point, dims)                      \
        while (internal_left > 0) {                                                                \
            ebb_internal_point internal_run = {                                                    \
                0, 0, ebb_internal_least(internal_left, dims.k - point.k)};                        \
            if (joins_rows && internal_queued > 0)                                                 \
                internal_run.k =                                                                   \
                    ebb_internal_least(internal_run.k, internal_width - internal_queued);          \
            const int64_t internal_end = point.k + internal_run.k;                                 \
            int64_t internal_k = point.k;                                                          \
            if (!internal_has_lanes && internal_run.k >= internal_width) {                         \
                EBB_INTERNAL_FIRST_TURN(term, context, point)                                      \
                internal_has_lanes = true;                                                         \
            }                                                                                      \
            if (internal_has_lanes)                                                                \
                EBB_INTERNAL_WHOLE_TURNS(combine, term, context, point, internal_end)              \
            if (internal_k < internal_end) {                                                       \
                EBB_INTERNAL_SOME_LANES(internal_end - internal_k)                                 \
                    EBB_INTERNAL_QUEUED = EBB_INTERNAL_LANES_TERM(term, context, point);           \
                internal_queued += internal_end - internal_k;                                      \
            }                                                                                      \
            internal_left -= internal_run.k;                                                       \
            point = ebb_internal_advance(point, internal_run, dims);                               \
            if (internal_queued >= (joins_rows ? 1 : 4) * internal_width || internal_left == 0)    \
                EBB_INTERNAL_DRAIN_QUEUE(combine)                                                  \
        }                                                                                          \
        int64_t internal_k = 0;                                                                    \
        EBB_INTERNAL_FINISH_LEAF(T, combine, EBB_INTERNAL_FROM_QUEUE, , point, internal_queued, result)\
    } while (0)

/* As EBB_INTERNAL_FOLD_ROWS that joins rows, to the bit, for points that lie in one row. It needs
 * no queue. */
#define EBB_INTERNAL_FOLD_ROW(Index, T, combine, term, context, point, count, result)              \
    do {                                                                                           \
        typedef Index internal_index;                                                              \
        enum { internal_width = EBB_INTERNAL_LANES(T) };                                           \
        int64_t internal_k = point.k;                                                              \
        point.k += count;                                                                          \
        T internal_lanes[internal_width];                                                          \
        const bool internal_has_lanes = internal_k + internal_width <= point.k;                    \
        if (internal_has_lanes) {                                                                  \
            EBB_INTERNAL_FIRST_TURN(term, context, point)                                          \
            EBB_INTERNAL_WHOLE_TURNS(combine, term, context, point, point.k)                       \
        }                                                                                          \
        EBB_INTERNAL_FINISH_LEAF(T, combine, term, context, point, point.k, result)                \
    } while (0)

/* All their terms go through the queue, in order. */
#define EBB_INTERNAL_FOLD_BRIEF_ROWS(combine, term, context, point, dims)                          \
    while (internal_left > 0) {                                                                    \
        const ebb_internal_point internal_step =                                                   \
            ebb_internal_next_rows(point, dims, internal_left, EBB_INTERNAL_BRIEF_ROWS_AT_ONCE);   \
        int64_t internal_k = point.k;                                                              \
        for (ebb_internal_point internal_row = point; internal_row.j <= point.j + internal_step.j; \
             internal_row.j++, internal_queued += internal_step.k)                                 \
            EBB_INTERNAL_SOME_LANES(internal_step.k)                                               \
                EBB_INTERNAL_QUEUED = EBB_INTERNAL_LANES_TERM(term, context, internal_row);        \
        internal_left -= (internal_step.j + 1) * internal_step.k;                                  \
        point = ebb_internal_advance(point, internal_step, dims);                                  \
        if (internal_queued < internal_width)                                                      \
            continue;                                                                              \
        internal_k = 0;                                                                            \
        if (!internal_has_lanes) {                                                                 \
            EBB_INTERNAL_FIRST_TURN(EBB_INTERNAL_FROM_QUEUE, , point)                              \
        }                                                                                          \
        internal_has_lanes = true;                                                                 \
        EBB_INTERNAL_WHOLE_TURNS(combine, EBB_INTERNAL_FROM_QUEUE, , point, internal_queued)       \
        internal_queued -= internal_k;                                                             \
        EBB_INTERNAL_SOME_LANES(internal_queued)                                                   \
            internal_queue[internal_lane] = internal_queue[internal_k + internal_lane];            \
    }
#define EBB_INTERNAL_FROM_QUEUE(context, i, j, k) internal_queue[k]

#define EBB_INTERNAL_FIRST_TURN(term, context, point)                                              \
    EBB_INTERNAL_EACH_LANE(internal_width)                                                         \
        EBB_INTERNAL_LANE = EBB_INTERNAL_LANES_TERM(term, context, point);                         \
    internal_k += internal_width;
#define EBB_INTERNAL_WHOLE_TURNS(combine, term, context, point, end)                               \
    for (; internal_k + internal_width <= end; internal_k += internal_width) {                     \
        EBB_INTERNAL_KEEP_LOOP                                                                     \
        EBB_INTERNAL_BEFORE_TURN                                                                   \
        EBB_INTERNAL_EACH_LANE(internal_width)                                                     \
            EBB_INTERNAL_LANE =                                                                    \
                combine(EBB_INTERNAL_LANE, EBB_INTERNAL_LANES_TERM(term, context, point));         \
    }

#define EBB_INTERNAL_EACH_LANE(count)                                                              \
    for (int64_t internal_lane = 0; internal_lane < (count); internal_lane++)
#define EBB_INTERNAL_SOME_LANES(count) EBB_INTERNAL_ONE_VECTOR_AT_A_TIME EBB_INTERNAL_EACH_LANE(count)
#define EBB_INTERNAL_LANE internal_lanes[internal_lane]
#define EBB_INTERNAL_QUEUED internal_queue[internal_queued + internal_lane]
#define EBB_INTERNAL_LANES_TERM(term, context, point)                                              \
    term(context, point.i, point.j,                                                                \
         EBB_INTERNAL_CAST(internal_index, internal_k) +                                           \
             EBB_INTERNAL_CAST(internal_index, internal_lane))

/* Leaves fewer terms in the queue than there are lanes. */
#define EBB_INTERNAL_DRAIN_QUEUE(combine)                                                          \
    for (; internal_queued >= internal_width; internal_has_lanes = true) {                         \
        internal_queued -= internal_width;                                                         \
        if (internal_has_lanes)                                                                    \
            EBB_INTERNAL_EACH_LANE(internal_width)                                                 \
                EBB_INTERNAL_LANE = combine(EBB_INTERNAL_LANE, EBB_INTERNAL_QUEUED);               \
        else                                                                                       \
            EBB_INTERNAL_EACH_LANE(internal_width)                                                 \
                EBB_INTERNAL_LANE = EBB_INTERNAL_QUEUED;                                           \
    }

#define EBB_INTERNAL_FEW_LANES(count) EBB_INTERNAL_BEFORE_FEW_LANES EBB_INTERNAL_EACH_LANE(count)
#define EBB_INTERNAL_ONE_VECTOR(count) EBB_INTERNAL_BEFORE_ONE_VECTOR EBB_INTERNAL_EACH_LANE(count)
#define EBB_INTERNAL_OF_EIGHT internal_eight[internal_lane]
#define EBB_INTERNAL_OF_FOUR internal_four[internal_lane]

/* Combines the second half of the lanes that are left into the first. */
#define EBB_INTERNAL_HALVE(combine, half)                                                          \
    EBB_INTERNAL_FEW_LANES(half < internal_width ? half : 0)                                       \
        EBB_INTERNAL_LANE =                                                                        \
            combine(EBB_INTERNAL_LANE, internal_lanes[internal_lane + half % internal_width]);

/* Combines the lanes with the terms from internal_k up to `end`, which are too few for a turn. Those
 * go eight at a time, and the last ones singly, which do not wait for the rest. No lane is chosen at
 * run time, since a vector's load would stall behind a single lane's store. */
#define EBB_INTERNAL_FINISH_LEAF(T, combine, term, context, point, end, result)                    \
    EBB_INTERNAL_SEEM_SET(&result);                                                                \
    const bool internal_has_result =                                                               \
        internal_has_lanes || end - internal_k >= EBB_INTERNAL_TERMS_WORTH_LANES;                  \
    if (internal_has_result) {                                                                     \
        T internal_eight[8], internal_four[4];                                                     \
        if (internal_has_lanes) {                                                                  \
            EBB_INTERNAL_HALVE(combine, 32)                                                        \
            EBB_INTERNAL_HALVE(combine, 16)                                                        \
            EBB_INTERNAL_HALVE(combine, 8)                                                         \
            EBB_INTERNAL_FEW_LANES(8) EBB_INTERNAL_OF_EIGHT = EBB_INTERNAL_LANE;                   \
        } else {                                                                                   \
            EBB_INTERNAL_FEW_LANES(8)                                                              \
                EBB_INTERNAL_OF_EIGHT = EBB_INTERNAL_LANES_TERM(term, context, point);             \
            internal_k += 8;                                                                       \
        }                                                                                          \
        EBB_INTERNAL_NEVER_UNROLL                                                                  \
        for (; internal_k + 8 <= end; internal_k += 8) {                                           \
            EBB_INTERNAL_KEEP_LOOP                                                                 \
            EBB_INTERNAL_FEW_LANES(8)                                                              \
                EBB_INTERNAL_OF_EIGHT =                                                            \
                    combine(EBB_INTERNAL_OF_EIGHT, EBB_INTERNAL_LANES_TERM(term, context, point)); \
        }                                                                                          \
        EBB_INTERNAL_ONE_VECTOR(4)                                                                 \
            EBB_INTERNAL_OF_FOUR =                                                                 \
                combine(EBB_INTERNAL_OF_EIGHT, internal_eight[internal_lane + 4]);                 \
        result = combine(combine(internal_four[0], internal_four[2]),                              \
                         combine(internal_four[1], internal_four[3]));                             \
    }                                                                                              \
    if (internal_k < end) {                                                                        \
        T internal_last = term(context, point.i, point.j, internal_k);                             \
        EBB_INTERNAL_NEVER_UNROLL                                                                  \
        for (internal_k++; internal_k < end; internal_k++) {                                       \
            EBB_INTERNAL_KEEP_LOOP                                                                 \
            internal_last = combine(internal_last, term(context, point.i, point.j, internal_k));   \
        }                                                                                          \
        if (internal_has_result)                                                                   \
            internal_last = combine(result, internal_last);                                        \
        result = internal_last;                                                                    \
    }
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
