/* The host's side of EBB_REDUCTION. The layouts are tied to the library's soname. */
#ifndef EBBPOOL_INTERNAL_REDUCTION_H
#define EBBPOOL_INTERNAL_REDUCTION_H

#include <ebbpool/internal/fold.h>
#include <ebbpool/internal/launch.h>

/* The points from number `first` up to `end`, in runs of `length`, which is at most a leaf. The
 * last run may be shorter. Each run gives one result. */
typedef struct ebb_internal_runs {
    ebb_internal_point dims;
    int64_t first;
    int64_t end;
    int64_t length;
    void *results;
    int64_t result_stride;
} ebb_internal_runs;

EBB_INTERNAL_INLINE bool ebb_internal_runs_is_short(const ebb_internal_runs *runs) {
    return runs->dims.k <= EBB_INTERNAL_MOST_SHORT_INDEX;
}

typedef void ebb_internal_fold(const void *form, const ebb_internal_runs *runs);

/* A *dealer* takes the terms of a box with the kernel's first index innermost, and deals them out
 * to `width` lanes, again and again. Each lane starts as its first term.
 *
 * A run along that index goes to adjacent lanes. It starts over at lane 0 unless it fits whole, and
 * so does each `width` of a longer run. */
typedef struct ebb_internal_deal {
    ebb_internal_box box;
    void *lanes;
    int64_t width;
} ebb_internal_deal;

EBB_INTERNAL_INLINE bool ebb_internal_deal_is_short(const ebb_internal_deal *deal) {
    return ebb_internal_box_is_short(&deal->box);
}

typedef void ebb_internal_dealer(const void *form, const ebb_internal_deal *deal);

/* What folds a range with its first index innermost. */
typedef struct ebb_internal_reversal {
    /* As a kernel's loops, but none is by rows. */
    ebb_internal_dealer *dealers[EBB_INTERNAL_LOOPS];
    /* Combines each total with the later term of the same number. */
    void (*pair_up)(void *totals, const void *later, int64_t count);
} ebb_internal_reversal;

typedef struct ebb_internal_reducer {
    ebb_internal_fold *folds[2]; /* EBB_INTERNAL_BY_ROWS and EBB_INTERNAL_ANYHOW. */
    /* Combines neighbours in pairs, again and again, and leaves the result in the first term. */
    void (*merge)(void *terms, int64_t count);
    ebb_dtype dtype;
    int64_t leaf;
    bool is_sum;
    const ebb_internal_reversal *reversal; /* NULL for a range of one dim. */
} ebb_internal_reducer;

#define EBB_INTERNAL_MAX_TERM_BYTES 256

/* A range of fewer points is never reversed. */
#define EBB_INTERNAL_FEW_TERMS 1024

/* With EBB_INTERNAL_MUST, a failure goes to the error handler. */
EBB_INTERNAL_API ebb_status ebb_internal_run_reduction(const ebb_internal_job *job,
                                                       const ebb_array *result,
                                                       ebb_internal_intent intent,
                                                       const char *site);

/* For a plain launch into a scalar, whose arrays are apart. False, with nothing done, on a failure.
 */
EBB_INTERNAL_API bool ebb_internal_try_plain_reduction(ebb_internal_kernel *kernel, char *form,
                                                       const ebb_internal_box *box, bool is_strided,
                                                       void *total);

/* One leaf by rows needs no library. */
EBB_INTERNAL_INLINE bool ebb_internal_reduce_plainly(const ebb_internal_reducer *reducer,
                                                     const ebb_internal_job *job, void *total) {
    const int64_t *n = job->box.end, points = n[0] * n[1] * n[2];
    if (EBB_INTERNAL_LIKELY(!job->binding.is_strided && points <= reducer->leaf &&
                            (!reducer->reversal || points < EBB_INTERNAL_FEW_TERMS))) {
        const ebb_internal_runs run = {{n[0], n[1], n[2]}, 0, points, points, total, 0};
        reducer->folds[EBB_INTERNAL_BY_ROWS](job->form, &run);
        return true;
    }
    const ebb_internal_box copy = job->box;
    return ebb_internal_try_plain_reduction(job->kernel, job->form, &copy, job->binding.is_strided,
                                            total);
}

/* `are_apart` says that no array which the kernel writes overlaps another or the result. */
EBB_INTERNAL_INLINE ebb_status ebb_internal_submit_reduction(
    const ebb_internal_reducer *reducer, bool are_apart, const ebb_internal_job *job,
    const ebb_array *result, ebb_internal_intent intent, const char *site) {
    if (EBB_INTERNAL_LIKELY(are_apart && result->dtype == reducer->dtype && result->rank == 0 &&
                            ebb_internal_is_usable(result, true))) {
        ebb_stream *stream = *EBB_INTERNAL_POINTER(ebb_stream **, result->internal_block);
        ebb_internal_binding binding = job->binding;
        binding.stream = binding.stream ? binding.stream : stream;
        if (EBB_INTERNAL_LIKELY(binding.stream == stream &&
                                ebb_internal_is_plain(binding, job->box) &&
                                ebb_internal_reduce_plainly(reducer, job, result->data))) {
            ebb_internal_count_launch(EBB_INTERNAL_POINTER(ebb_internal_launches *, stream));
            return EBB_OK;
        }
    }
    /* Copies, so that the originals need not be in memory on the way above. */
    const ebb_internal_job whole_job = *job;
    const ebb_array whole_result = *result;
    return ebb_internal_run_reduction(&whole_job, &whole_result, intent, site);
}

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

#define EBB_INTERNAL_SUMS_EBB_INTERNAL_PLUS , true,

#define EBB_INTERNAL_FORWARD_FORM(owner, read_only, form, name) , name
#define EBB_INTERNAL_FORWARD_VALUE EBB_INTERNAL_FORWARD_FORM
#define EBB_INTERNAL_FORWARD_SHARED EBB_INTERNAL_DROP

#define EBB_INTERNAL_LAST_1(i, j, k) k
#define EBB_INTERNAL_LAST_2(i, j, k) j, k
#define EBB_INTERNAL_LAST_3(i, j, k) i, j, k

/* With indices of 32 bits, clang would work out the address of each vector of a turn afresh. */
#ifdef __clang__
#define EBB_INTERNAL_FOLD_INDEX int64_t
#else
#define EBB_INTERNAL_FOLD_INDEX ebb_internal_index
#endif

/* A range of one dim is a single row, which takes far less code. */
#define EBB_INTERNAL_START_1(runs) \
    { 0, 0, runs.first }
#define EBB_INTERNAL_START_2(runs) ebb_internal_point_at(runs.first, runs.dims)
#define EBB_INTERNAL_START_3 EBB_INTERNAL_START_2
#define EBB_INTERNAL_FOLD_1(T, combine, term, context, point, dims, ...) \
    EBB_INTERNAL_FOLD_ROW(EBB_INTERNAL_FOLD_INDEX, T, combine, term, context, point, __VA_ARGS__)
#define EBB_INTERNAL_FOLD_2(...) EBB_INTERNAL_FOLD_ROWS(false, EBB_INTERNAL_FOLD_INDEX, __VA_ARGS__)
#define EBB_INTERNAL_FOLD_3 EBB_INTERNAL_FOLD_2

#define EBB_INTERNAL_FOLD_RUNS(name, rank, T)                                                     \
    ebb_internal_point internal_point = EBB_INTERNAL_START_##rank(ebb_internal_part);             \
    T *internal_out = EBB_INTERNAL_CAST(T *, ebb_internal_part.results);                          \
    for (int64_t internal_start = ebb_internal_part.first, internal_at = 0;                       \
         internal_start < ebb_internal_part.end; internal_start += ebb_internal_part.length,      \
                 internal_at += ebb_internal_part.result_stride) {                                \
        T internal_total;                                                                         \
        EBB_INTERNAL_FOLD_##rank(                                                                 \
            T, ebb_internal_combine_##name, ebb_internal_evaluate_##name, ebb_internal_form,      \
            internal_point, ebb_internal_part.dims,                                               \
            ebb_internal_least(ebb_internal_part.length, ebb_internal_part.end - internal_start), \
            internal_total);                                                                      \
        internal_out[internal_at] = internal_total;                                               \
    }

/* clang-format off */
#define EBB_INTERNAL_DEFINE_FOLDS(name, rank, form, T)                                             \
    EBB_INTERNAL_DEFINE_LOOP(ebb_internal_any_fold_##name, , form, ebb_internal_runs,              \
                             EBB_INTERNAL_NO_UNIT, EBB_INTERNAL_FOLD_RUNS(name, rank, T))          \
    EBB_INTERNAL_DEFINE_FAST_LOOP(ebb_internal_unit_fold_##name, ebb_internal_any_fold_##name,     \
                                  form, ebb_internal_runs, EBB_INTERNAL_LAST_IS_UNIT,              \
                                  EBB_INTERNAL_FOLD_RUNS(name, rank, T))

#define EBB_INTERNAL_DEAL_RUN(axis, name, T, call)                                                 \
    for (int64_t internal_start = ebb_internal_part.box.first[axis], internal_length;              \
         internal_start < ebb_internal_part.box.end[axis]; internal_start += internal_length) {    \
        ebb_internal_box internal_piece;                                                           \
        internal_length = ebb_internal_least(ebb_internal_part.width,                              \
                                             ebb_internal_part.box.end[axis] - internal_start);    \
        internal_piece.first[axis] = internal_start;                                               \
        internal_piece.end[axis] = internal_start + internal_length;                               \
        if (internal_at + internal_length > ebb_internal_part.width) {                             \
            internal_at = 0;                                                                       \
            internal_has_lanes = true;                                                             \
        }                                                                                          \
        T *internal_lane = EBB_INTERNAL_CAST(T *, ebb_internal_part.lanes) + internal_at;          \
        internal_at += internal_length;                                                            \
        if (internal_has_lanes)                                                                    \
            EBB_INTERNAL_INNERMOST_FOR(internal_piece, axis) {                                     \
                *internal_lane = ebb_internal_combine_##name(*internal_lane, call);                \
                internal_lane++;                                                                   \
            }                                                                                      \
        else                                                                                       \
            EBB_INTERNAL_INNERMOST_FOR(internal_piece, axis) *internal_lane++ = call;              \
    }
#define EBB_INTERNAL_DEAL_2(...) EBB_INTERNAL_DEAL_RUN(1, __VA_ARGS__)
#define EBB_INTERNAL_DEAL_3(...) \
    EBB_INTERNAL_FOR(ebb_internal_part.box, 1) EBB_INTERNAL_DEAL_RUN(0, __VA_ARGS__)
#define EBB_INTERNAL_DEAL_TERMS(name, rank, T, call)                                               \
    int64_t internal_at = 0;                                                                       \
    bool internal_has_lanes = false;                                                               \
    EBB_INTERNAL_FOR(ebb_internal_part.box, 2) EBB_INTERNAL_DEAL_##rank(name, T, call)
#define EBB_INTERNAL_FAST_DEALER(kind, unit, name, form, ...)                                      \
    EBB_INTERNAL_DEFINE_FAST_LOOP(ebb_internal_##kind##_dealer_##name,                             \
                                  ebb_internal_any_dealer_##name, form, ebb_internal_deal,         \
                                  EBB_INTERNAL_##unit, __VA_ARGS__)
#define EBB_INTERNAL_DEFINE_DEALERS(name, form, ...)                                               \
    EBB_INTERNAL_DEFINE_LOOP(ebb_internal_any_dealer_##name, , form, ebb_internal_deal,            \
                             EBB_INTERNAL_NO_UNIT, __VA_ARGS__)                                    \
    EBB_INTERNAL_IF_FAST(EBB_INTERNAL_FAST_DEALER(strided, NO_UNIT, name, form, __VA_ARGS__)       \
                         EBB_INTERNAL_FAST_DEALER(column, FIRST_IS_UNIT, name, form, __VA_ARGS__))

#define EBB_INTERNAL_DEFINE_REVERSAL(name, rank, form, T, call)                                    \
    EBB_INTERNAL_DEFINE_DEALERS(name, form, EBB_INTERNAL_DEAL_TERMS(name, rank, T, call))          \
    EBB_INTERNAL_TUNED(dynamic) static void ebb_internal_pairing_##name(                           \
        void *__restrict internal_totals, const void *internal_later, int64_t internal_count) {    \
        T *internal_total = EBB_INTERNAL_CAST(T *, internal_totals);                               \
        const T *internal_term = EBB_INTERNAL_CAST(const T *, internal_later);                     \
        for (int64_t internal_at = 0; internal_at < internal_count; internal_at++)                 \
            internal_total[internal_at] = ebb_internal_combine_##name(internal_total[internal_at], \
                                                                      internal_term[internal_at]); \
    }                                                                                              \
    EBB_INTERNAL_TABLE ebb_internal_reversal ebb_internal_reversal_##name = {                      \
        {EBB_INTERNAL_NULL, ebb_internal_any_dealer_##name,                                        \
         EBB_INTERNAL_IF_FAST(ebb_internal_strided_dealer_##name,                                  \
                              ebb_internal_column_dealer_##name)},                                 \
        ebb_internal_pairing_##name};
/* clang-format on */

#define EBB_INTERNAL_DEFINE_MERGE(name, T)                                                    \
    EBB_INTERNAL_EXACT static inline void ebb_internal_merge_##name(void *internal_list,      \
                                                                    int64_t internal_count) { \
        T *internal_terms = EBB_INTERNAL_CAST(T *, internal_list);                            \
        for (int64_t internal_gap = 1; internal_gap < internal_count; internal_gap *= 2)      \
            for (int64_t internal_at = 0; internal_at + internal_gap < internal_count;        \
                 internal_at += 2 * internal_gap)                                             \
                internal_terms[internal_at] = ebb_internal_combine_##name(                    \
                    internal_terms[internal_at], internal_terms[internal_at + internal_gap]); \
    }

#define EBB_INTERNAL_DEFINE_REDUCE(name, form, T, ...)                                           \
    EBB_INTERNAL_INLINE ebb_status ebb_internal_reduce_with_##name(                              \
        const char *ebb_internal_site, ebb_internal_intent ebb_internal_wish,                    \
        const ebb_array *ebb_internal_result,                                                    \
        ebb_internal_box ebb_internal_range EBB_INTERNAL_FIELDS(EBB_INTERNAL_PARAMETER, ,        \
                                                                __VA_ARGS__)) {                  \
        EBB_INTERNAL_BIND_ARGUMENTS(form, ebb_internal_start_binding(false, EBB_INTERNAL_NULL),  \
                                    __VA_ARGS__)                                                 \
        const ebb_internal_job ebb_internal_this = {ebb_internal_kernel_##name(),                \
                                                    ebb_internal_range, ebb_internal_kept,       \
                                                    ebb_internal_room, *ebb_internal_bound};     \
        *ebb_internal_next = ebb_internal_reach_of(ebb_internal_result, 0, sizeof(T), false);    \
        return ebb_internal_submit_reduction(                                                    \
            &ebb_internal_reducer_##name,                                                        \
            ebb_internal_are_apart(ebb_internal_reaches, form##_arrays + 1), &ebb_internal_this, \
            ebb_internal_result, ebb_internal_wish, ebb_internal_site);                          \
    }                                                                                            \
    EBB_INTERNAL_INLINE ebb_status ebb_internal_reduce_to_##name(                                \
        const char *ebb_internal_site, ebb_array ebb_internal_result,                            \
        ebb_internal_box ebb_internal_range EBB_INTERNAL_FIELDS(EBB_INTERNAL_PARAMETER, ,        \
                                                                __VA_ARGS__)) {                  \
        return ebb_internal_reduce_with_##name(                                                  \
            ebb_internal_site, EBB_INTERNAL_TRY, &ebb_internal_result,                           \
            ebb_internal_range EBB_INTERNAL_FIELDS(EBB_INTERNAL_FORWARD, , __VA_ARGS__));        \
    }                                                                                            \
    EBB_INTERNAL_INLINE ebb_array ebb_internal_reduce_in_##name(                                 \
        const char *ebb_internal_site, ebb_scope ebb_internal_scope,                             \
        ebb_internal_box ebb_internal_range EBB_INTERNAL_FIELDS(EBB_INTERNAL_PARAMETER, ,        \
                                                                __VA_ARGS__)) {                  \
        ebb_array ebb_internal_result =                                                          \
            ebb_internal_acquire(ebb_internal_scope, EBB_INTERNAL_CONSTANT_DTYPE(T), 0,          \
                                 EBB_INTERNAL_NULL, EBB_INTERNAL_MUST, ebb_internal_site);       \
        if (ebb_internal_result.dtype &&                                                         \
            ebb_internal_reduce_with_##name(                                                     \
                ebb_internal_site, EBB_INTERNAL_MUST, &ebb_internal_result,                      \
                ebb_internal_range EBB_INTERNAL_FIELDS(EBB_INTERNAL_FORWARD, , __VA_ARGS__)) !=  \
                EBB_OK)                                                                          \
            __builtin_memset(&ebb_internal_result, 0, sizeof ebb_internal_result);               \
        return ebb_internal_result;                                                              \
    }

#define EBB_INTERNAL_REDUCTION(name, rank, form, indices, ...) \
    EBB_INTERNAL_VET_TERM(__VA_ARGS__, , )                     \
    EBB_INTERNAL_READ_REDUCTION(name, rank, form, indices, __VA_ARGS__)
#define EBB_INTERNAL_READ_REDUCTION(name, rank, form, indices, T, combiner, ...) \
    EBB_INTERNAL_VET_DECLARATIONS(form, 0, __VA_ARGS__)                          \
    EBB_INTERNAL_REDUCTION_OF(name, rank, form, indices, T, combiner,            \
                              EBB_INTERNAL_READ_FIELDS(form, __VA_ARGS__))
#define EBB_INTERNAL_REDUCTION_OF(name, rank, form, indices, T, combiner, ...)                   \
    EBB_INTERNAL_ASSERT(                                                                         \
        sizeof(T) <= EBB_INTERNAL_MAX_TERM_BYTES,                                                \
        "ebbpool: a reduction's type can have up to 256 bytes: reduce its parts in turn");       \
    EBB_INTERNAL_BODY(DECLARE, T, name, indices, EBB_INTERNAL_DECLARATIONS(__VA_ARGS__));        \
    EBB_INTERNAL_DEFINE_COMBINE(name, T, combiner)                                               \
    EBB_INTERNAL_DESCRIBE_STRUCT(form, form##_tag, __VA_ARGS__)                                  \
    EBB_INTERNAL_DEFINE_TRADE(form, __VA_ARGS__)                                                 \
    EBB_INTERNAL_INLINE T ebb_internal_evaluate_##name(form internal_form, int64_t internal_i,   \
                                                       int64_t internal_j, int64_t internal_k) { \
        (void)internal_i, (void)internal_j;                                                      \
        return ebb_internal_body_##name(                                                         \
            0, EBB_INTERNAL_LAST_##rank(internal_i, internal_j, internal_k)                      \
                   EBB_INTERNAL_FIELDS(EBB_INTERNAL_PASS, internal_form, __VA_ARGS__));          \
    }                                                                                            \
    EBB_INTERNAL_DEFINE_FOLDS(name, rank, form, ebb_internal_term_##name)                        \
    EBB_INTERNAL_IF_REVERSIBLE_##rank(                                                           \
        EBB_INTERNAL_DEFINE_REVERSAL(name, rank, form, ebb_internal_term_##name,                 \
                                     EBB_INTERNAL_CALL_BODY(name, rank, __VA_ARGS__)))           \
        EBB_INTERNAL_DEFINE_MERGE(name, ebb_internal_term_##name)                                \
            EBB_INTERNAL_TABLE ebb_internal_reducer ebb_internal_reducer_##name = {              \
                {ebb_internal_unit_fold_##name, ebb_internal_any_fold_##name},                   \
                ebb_internal_merge_##name,                                                       \
                EBB_INTERNAL_CONSTANT_DTYPE(T),                                                  \
                EBB_INTERNAL_LEAF(T),                                                            \
                EBB_INTERNAL_SECOND(EBB_INTERNAL_SUMS_##combiner, false, ),                      \
                EBB_INTERNAL_SECOND(                                                             \
                    EBB_INTERNAL_IF_REVERSIBLE_##rank(, &ebb_internal_reversal_##name),          \
                    EBB_INTERNAL_NULL, )};                                                       \
    EBB_INTERNAL_DESCRIBE_KERNEL(name, rank, form, indices, EBB_INTERNAL_OF_TERMS,               \
                                 &ebb_internal_reducer_##name, EBB_INTERNAL_NULL)                \
    EBB_INTERNAL_DEFINE_REDUCE(name, form, T, __VA_ARGS__)                                       \
    EBB_INTERNAL_EXPECT_CALLS(BY_REDUCE, name, rank, __VA_ARGS__)                                \
    EBB_INTERNAL_BODY(START, T, name, indices, EBB_INTERNAL_DECLARATIONS(__VA_ARGS__))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
