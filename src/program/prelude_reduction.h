/* A reduction's entry on a device. The library embeds this text, and reads the plan's layout here.
 *
 * A row is cut into *shares*. A *task* is one share of each of a few rows, and a group does its
 * tasks one after another. In a task, `width` items take the points of a share in turn, and then
 * combine their totals in shared memory. On a CPU a group is one item, which folds its points in
 * lanes.
 *
 * If a row has several shares, their totals are partial results, and a second launch of the same
 * entry reduces those. */
#ifndef EBB_PROGRAM_PRELUDE_REDUCTION_H
#define EBB_PROGRAM_PRELUDE_REDUCTION_H

#ifndef EBB_ON_DEVICE
#include <ebbpool/internal/fold.h>
#endif

typedef struct {
    ebb_internal_point dims; /* Of the range. Partial results are one long row. */
    ebb_internal_point pace; /* The point whose number is the width. */
    int64_t rows;
    int64_t row_length;
    int64_t share;  /* Its length in points. A row's last may be shorter. */
    int64_t shares; /* In a row. */
    int64_t width;  /* A power of two. */
    int64_t rows_per_task;
    int64_t tasks;
    int64_t tasks_per_group;
    int64_t reads_partials; /* In place of calling the body. */
    int64_t partials_offset;
    /* The total of a share goes to the element whose number is row * shares + share. */
    ebb_internal_point to_dims;
    ebb_internal_point to_strides;
    int64_t to_offset; /* In bytes, as the other offset is. */
} ebb_internal_plan;

#ifdef EBB_ON_DEVICE

/* What one item does in a task. */
typedef struct {
    int64_t lane;         /* Its place among the items of its share. */
    int64_t share_points; /* 0 for an item past the last row. */
    int64_t first;        /* The number of its own first point. */
    int64_t points;
    int64_t to; /* The offset of the share's total, in elements. */
} ebb_internal_duty;

static inline ebb_internal_duty ebb_internal_duty_of(ebb_internal_plan plan, int64_t task,
                                                     int64_t item) {
    const int64_t row = task / plan.shares * plan.rows_per_task + item / plan.width;
    const int64_t share = task % plan.shares;
    ebb_internal_duty duty;
    duty.lane = item & (plan.width - 1);
    duty.share_points =
        row < plan.rows ? ebb_internal_least(plan.share, plan.row_length - share * plan.share) : 0;
    duty.first = row * plan.row_length + share * plan.share + duty.lane;
    duty.points = (duty.share_points - duty.lane + plan.width - 1) / plan.width;
    duty.to = ebb_internal_offset_of(ebb_internal_point_at(row * plan.shares + share, plan.to_dims),
                                     plan.to_strides);
    return duty;
}

#if EBB_INTERNAL_IS_GPU

/* The loop is unrolled so that several loads are under way at once. */
#define EBB_INTERNAL_ITEMS_LEAF(T) EBB_INTERNAL_DEPTH
#define EBB_INTERNAL_FOLD_ITEMS_LEAF(T, combine, term, context, point, dims, count, result) \
    result = term(context, point.i, point.j, point.k);                                      \
    point = ebb_internal_advance(point, ebb_plan.pace, dims);                               \
    _Pragma("unroll 4") for (int ebb_left = (int)(count)-1; ebb_left > 0; ebb_left--) {     \
        result = combine(result, term(context, point.i, point.j, point.k));                 \
        point = ebb_internal_advance(point, ebb_plan.pace, dims);                           \
    }

#define EBB_INTERNAL_DECLARE_TOTALS(T, items) EBB_INTERNAL_SHARED_STORAGE T ebb_totals[items]

/* Leaves the share's total with its first item. */
#define EBB_INTERNAL_COMBINE_ITEMS(T, combine)                                                \
    for (int ebb_half = (int)ebb_plan.width / 2; ebb_half > 0; ebb_half /= 2) {               \
        if (ebb_duty.lane >= ebb_half && ebb_duty.lane < 2 * ebb_half && ebb_duty.points > 0) \
            ebb_totals[ebb_own_item] = ebb_total;                                             \
        ebb_internal_barrier();                                                               \
        if (ebb_duty.lane < ebb_half && ebb_duty.lane + ebb_half < ebb_duty.share_points)     \
            ebb_total = combine(ebb_total, ebb_totals[ebb_own_item + ebb_half]);              \
    }                                                                                         \
    ebb_internal_barrier()

#else

#define EBB_INTERNAL_ITEMS_LEAF EBB_INTERNAL_LEAF
/* A program may ask to join rows. The library's sums do, whose rows end only at a view's gaps. */
#define EBB_INTERNAL_FOLD_ITEMS_LEAF(...) \
    EBB_INTERNAL_FOLD_ROWS(EBB_INTERNAL_JOINS_ROWS, __VA_ARGS__)
#define EBB_INTERNAL_DECLARE_TOTALS(T, items)
#define EBB_INTERNAL_COMBINE_ITEMS(T, combine)

#endif

#define EBB_INTERNAL_FOLD_DUTY(T, combine, term, context)                                          \
    for (int64_t ebb_done = 0; ebb_done < ebb_duty.points;                                         \
         ebb_done += EBB_INTERNAL_ITEMS_LEAF(T)) {                                                 \
        T ebb_leaf;                                                                                \
        EBB_INTERNAL_FOLD_ITEMS_LEAF(                                                              \
            T, combine, term, context, ebb_point, ebb_plan.dims,                                   \
            ebb_internal_least(EBB_INTERNAL_ITEMS_LEAF(T), ebb_duty.points - ebb_done), ebb_leaf); \
        if (ebb_done > 0)                                                                          \
            ebb_leaf = combine(ebb_total, ebb_leaf);                                               \
        ebb_total = ebb_leaf;                                                                      \
    }

#define EBB_INTERNAL_PARTIAL_AT(partials, i, j, k) partials[k]

#define EBB_INTERNAL_STORE_TOTAL(T, start, number, total) \
    ((EBB_INTERNAL_GLOBAL T *)(start))[number] = total

/* The rest of the entry, once it has ebb_plan, and the buffers ebb_to and ebb_partials. A row's
 * whole total goes to EBB_INTERNAL_STORE_RESULT, which a program may define to change it on the
 * way. */
#define EBB_INTERNAL_REDUCE(T, combine, term, items)                                               \
    EBB_INTERNAL_DECLARE_TOTALS(T, items);                                                         \
    const int64_t ebb_own_item = EBB_INTERNAL_ITEM(x, 0);                                          \
    const int64_t ebb_first_task = EBB_INTERNAL_GROUP(x, 0) * ebb_plan.tasks_per_group;            \
    const int64_t ebb_end_task =                                                                   \
        ebb_internal_least(ebb_first_task + ebb_plan.tasks_per_group, ebb_plan.tasks);             \
    for (int64_t ebb_task = ebb_first_task; ebb_task < ebb_end_task; ebb_task++) {                 \
        const ebb_internal_duty ebb_duty = ebb_internal_duty_of(ebb_plan, ebb_task, ebb_own_item); \
        ebb_internal_point ebb_point = ebb_internal_point_at(ebb_duty.first, ebb_plan.dims);       \
        T ebb_total;                                                                               \
        if (ebb_plan.reads_partials)                                                               \
            EBB_INTERNAL_FOLD_DUTY(                                                                \
                T, combine, EBB_INTERNAL_PARTIAL_AT,                                               \
                ((EBB_INTERNAL_GLOBAL T *)(ebb_partials + ebb_plan.partials_offset)))              \
        else                                                                                       \
            EBB_INTERNAL_FOLD_DUTY(T, combine, term, )                                             \
        EBB_INTERNAL_COMBINE_ITEMS(T, combine);                                                    \
        EBB_INTERNAL_GLOBAL char *ebb_totals_start = ebb_to + ebb_plan.to_offset;                  \
        const bool ebb_has_total = ebb_duty.lane == 0 && ebb_duty.points > 0;                      \
        if (ebb_has_total && ebb_plan.shares > 1)                                                  \
            EBB_INTERNAL_STORE_TOTAL(T, ebb_totals_start, ebb_duty.to, ebb_total);                 \
        else if (ebb_has_total)                                                                    \
            EBB_INTERNAL_STORE_RESULT(T, ebb_totals_start, ebb_duty.to, ebb_total);                \
    }

#endif
#endif
