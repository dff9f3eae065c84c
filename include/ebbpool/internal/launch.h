/* The host's side of EBB_KERNEL, and what the other kinds of kernel share with it. The layouts are
 * tied to the library's soname.
 *
 * A launch binds its arguments inline. On the CPU it ends in a loop that is compiled with the
 * user's code, in cpu_loops.h. */
#ifndef EBBPOOL_INTERNAL_LAUNCH_H
#define EBBPOOL_INTERNAL_LAUNCH_H

#include <ebbpool/internal/array_types.h>
#include <ebbpool/internal/cpu_loops.h>
#include <ebbpool/internal/loadable.h>
#include <ebbpool/internal/records.h>

struct ebb_internal_team_work;

enum {
    EBB_INTERNAL_OF_POINTS,
    EBB_INTERNAL_OF_GROUPS,
    EBB_INTERNAL_OF_TERMS /* A reduction. */
};

typedef struct ebb_internal_kernel {
    uint8_t kind;
    bool checks_bounds;
    int rank;
    const void *details; /* An ebb_internal_group, an ebb_internal_reducer, or NULL. */
    const ebb_internal_type *parameters;
    size_t form_size;

    /* For the CPU. */
    ebb_internal_loop *loops[EBB_INTERNAL_LOOPS];        /* NULL for those that it lacks. */
    void (*spread)(struct ebb_internal_team_work *work); /* NULL without OpenMP. */
    int64_t parallel_items;

    /* Where its text is. */
    const char *name;
    ebb_internal_origin origin;
    const ebb_internal_record *const *records;

    /* The library fills these in. */
    bool shares_buffers;
    struct ebb_internal_vetting *vetting;
    struct ebb_internal_compiled *compiled;
    int64_t items_worth_threads; /* As its launches on the CPU were timed. 0 before the first. */
    uint64_t short_launches;
} ebb_internal_kernel;

/* One launch. */
typedef struct ebb_internal_job {
    ebb_internal_kernel *kernel;
    ebb_internal_box box;
    const void *arguments; /* What binding kept of the host's arrays, in their struct. */
    char *form;            /* The arguments as the kernel sees them, with the host's addresses. */
    ebb_internal_binding binding;
} ebb_internal_job;

EBB_INTERNAL_API ebb_status ebb_internal_launch(const ebb_internal_job *job, const char *site);

/* False, with nothing done, if the arrays overlap in a way that ebb_internal_launch must settle. */
EBB_INTERNAL_API bool ebb_internal_try_plain_launch(ebb_internal_kernel *kernel, char *form,
                                                    const ebb_internal_box *box, bool is_strided,
                                                    bool are_apart);
EBB_INTERNAL_API ebb_status ebb_internal_compile(ebb_internal_kernel *kernel, ebb_stream *stream);
EBB_INTERNAL_API void ebb_internal_run_share(struct ebb_internal_team_work *work, int thread,
                                             int threads);

/* With this as EBB_PARALLEL_ITEMS, a launch must also take long enough for threads to pay. */
#define EBB_INTERNAL_USUAL_PARALLEL_ITEMS 1024

#ifdef _OPENMP
#include <omp.h>

static inline void ebb_internal_spread(struct ebb_internal_team_work *work) {
    if (omp_get_max_threads() == 1) {
        ebb_internal_run_share(work, 0, 1);
        return;
    }
#pragma omp parallel
    ebb_internal_run_share(work, omp_get_thread_num(), omp_get_num_threads());
}
#define EBB_INTERNAL_SPREAD ebb_internal_spread
#define EBB_INTERNAL_PARALLEL_ITEMS EBB_PARALLEL_ITEMS
#else
#define EBB_INTERNAL_SPREAD EBB_INTERNAL_NULL
#define EBB_INTERNAL_PARALLEL_ITEMS INT64_MAX
#endif

#ifdef EBB_BOUNDS_CHECK
#define EBB_INTERNAL_CHECKS_BOUNDS true
#else
#define EBB_INTERNAL_CHECKS_BOUNDS false
#endif

/* What binding starts from, for a launch that takes its stream from its arrays or that names one.
 */
EBB_INTERNAL_INLINE ebb_internal_binding ebb_internal_start_binding(bool names_stream,
                                                                    ebb_stream *stream) {
    ebb_internal_binding start = {stream, false, false, false, names_stream, 0};
    return start;
}

/* From this many rows on, it pays to ask the library, which may join them or find a better order.
 */
#define EBB_INTERNAL_FEW_ROWS 32

/* A *plain* launch is on the CPU, and has nothing left to check or to order. */
EBB_INTERNAL_INLINE bool ebb_internal_is_plain(ebb_internal_binding binding, ebb_internal_box box) {
    const int64_t *n = box.end;
    ebb_internal_launches *launches = EBB_INTERNAL_POINTER(ebb_internal_launches *, binding.stream);
    return !binding.is_wrong && !binding.needs_care && launches && launches->can_be_inline &&
           (n[0] | n[1] | n[2]) >> 20 == 0 && n[0] * n[1] * n[2] > 0 && !EBB_INTERNAL_CHECKS_BOUNDS;
}

/* A group kernel has 0 `inline_points`, since the library must check it. */
EBB_INTERNAL_INLINE ebb_status ebb_internal_submit(ebb_internal_kernel *kernel,
                                                   ebb_internal_loop *unit_loop,
                                                   int64_t inline_points, bool are_apart,
                                                   ebb_internal_box box, const void *arguments,
                                                   char *form, ebb_internal_binding binding,
                                                   const char *site) {
    if (EBB_INTERNAL_LIKELY(inline_points > 0 && ebb_internal_is_plain(binding, box))) {
        const int64_t rows = box.end[0] * box.end[1];
        const bool is_inline = are_apart && !binding.is_strided && rows < EBB_INTERNAL_FEW_ROWS &&
                               rows * box.end[2] < inline_points;
        const ebb_internal_box copy = box; /* So that `box` need not be in memory. */
        if (EBB_INTERNAL_LIKELY(is_inline))
            unit_loop(form, &copy);
        if (is_inline ||
            ebb_internal_try_plain_launch(kernel, form, &copy, binding.is_strided, are_apart)) {
            ebb_internal_count_launch(
                EBB_INTERNAL_POINTER(ebb_internal_launches *, binding.stream));
            return EBB_OK;
        }
    }
    const ebb_internal_job job = {kernel, box, arguments, form, binding};
    return ebb_internal_launch(&job, site);
}

EBB_INTERNAL_INLINE ebb_internal_box ebb_internal_box_3(int64_t n0, int64_t n1, int64_t n2) {
    ebb_internal_box box = {{0, 0, 0}, {n0, n1, n2}};
    return box;
}

#define ebb_internal_box_2(n1, n2) ebb_internal_box_3(1, n1, n2)
#define ebb_internal_box_1(n2) ebb_internal_box_3(1, 1, n2)

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* `use` is DECLARE or START. A body's first argument is always 0: see maths.h. */
#define EBB_INTERNAL_BODY(use, result, name, indices, ...)                                    \
    EBB_INTERNAL_##use##_BODY(result, ebb_internal_body_##name, EBB_INTERNAL_INDICES indices, \
                              __VA_ARGS__)

#define EBB_INTERNAL_PARAMETER_FORM(owner, read_only, form, name) , form##_host name
#define EBB_INTERNAL_PARAMETER_VALUE(owner, read_only, type, name) , type name
#define EBB_INTERNAL_PARAMETER_SHARED EBB_INTERNAL_DROP

/* What every kind of kernel has: its descriptor, and a function that counts a range's dims. The
 * last arguments are its loops. */
#define EBB_INTERNAL_DESCRIBE_KERNEL(name, rank, form, indices, kind, details, ...)  \
    EBB_INTERNAL_INLINE ebb_internal_kernel *ebb_internal_kernel_##name(void) {      \
        static ebb_internal_kernel ebb_internal_this = {kind,                        \
                                                        EBB_INTERNAL_CHECKS_BOUNDS,  \
                                                        rank,                        \
                                                        details,                     \
                                                        &form##_type,                \
                                                        sizeof(form),                \
                                                        {__VA_ARGS__},               \
                                                        EBB_INTERNAL_SPREAD,         \
                                                        EBB_INTERNAL_PARALLEL_ITEMS, \
                                                        #name,                       \
                                                        EBB_INTERNAL_ORIGIN,         \
                                                        &ebb_internal_records,       \
                                                        false,                       \
                                                        EBB_INTERNAL_NULL,           \
                                                        EBB_INTERNAL_NULL,           \
                                                        0,                           \
                                                        0};                          \
        EBB_INTERNAL_CHECK_MATHS                                                     \
        return &ebb_internal_this;                                                   \
    }                                                                                \
    EBB_INTERNAL_LIST_KERNEL(name)                                                   \
    EBB_INTERNAL_INLINE ebb_internal_box ebb_internal_range_of_##name(               \
        EBB_INTERNAL_INDICES indices) {                                              \
        return ebb_internal_box_##rank indices;                                      \
    }

/* Declares what a launch hands on: ebb_internal_kept, ebb_internal_room and ebb_internal_bound.
 * ebb_internal_reaches has one for each array, and then room for a result's. */
#define EBB_INTERNAL_BIND_ARGUMENTS(form, start, ...)                                     \
    form##_host ebb_internal_kept[1];                                                     \
    char ebb_internal_room[sizeof(form)] __attribute__((aligned(__alignof__(form))));     \
    ebb_internal_binding ebb_internal_bound[1] = {start};                                 \
    ebb_internal_reach ebb_internal_reaches[form##_arrays + 1];                           \
    ebb_internal_reach *ebb_internal_next __attribute__((unused)) = ebb_internal_reaches; \
    EBB_INTERNAL_FIELDS(EBB_INTERNAL_BIND, (form, ), __VA_ARGS__)

#define EBB_INTERNAL_DEFINE_LAUNCH(name, form, inline_points, ...)                           \
    EBB_INTERNAL_INLINE ebb_status ebb_internal_launch_##name(                               \
        const char *ebb_internal_site, ebb_internal_binding ebb_internal_start,              \
        ebb_internal_box ebb_internal_range EBB_INTERNAL_FIELDS(EBB_INTERNAL_PARAMETER, ,    \
                                                                __VA_ARGS__)) {              \
        EBB_INTERNAL_BIND_ARGUMENTS(form, ebb_internal_start, __VA_ARGS__)                   \
        return ebb_internal_submit(                                                          \
            ebb_internal_kernel_##name(), ebb_internal_unit_loop_##name, inline_points,      \
            ebb_internal_are_apart(ebb_internal_reaches, form##_arrays), ebb_internal_range, \
            ebb_internal_kept, ebb_internal_room, *ebb_internal_bound, ebb_internal_site);   \
    }

/* Calls function##name, which takes `first` before the range. `kind` is BY_LAUNCH or BY_REDUCE. */
#define EBB_INTERNAL_CALL_KERNEL(kind, function, name, first, range, ...) \
    EBB_INTERNAL_VET_RANGE(name, range)                                   \
    (EBB_INTERNAL_CHECK_CALL(kind, name, range, __VA_ARGS__)              \
         EBB_INTERNAL_CALLEE(function, name, __VA_ARGS__)(                \
             EBB_INTERNAL_SITE, first, ebb_internal_range_of_##name range, __VA_ARGS__))

/* Calls a macro that defines a kernel with (name, rank, form, indices, the rest...), all expanded.
 */
#define EBB_INTERNAL_DEFINE(define, name, indices, ...)                    \
    EBB_INTERNAL_VET_START(name, indices)                                  \
    EBB_INTERNAL_DEFINE_EXPANDED(define, name, EBB_INTERNAL_COUNT indices, \
                                 ebb_internal_parameters_##name, indices, __VA_ARGS__)
#define EBB_INTERNAL_DEFINE_EXPANDED(define, ...) define(__VA_ARGS__)

/* clang-format off */
#define EBB_INTERNAL_POINT_LOOP(kind, unit, nest, name, form, call)                                \
    EBB_INTERNAL_DEFINE_FAST_LOOP(ebb_internal_##kind##_loop_##name, ebb_internal_any_loop_##name, \
                                  form, ebb_internal_box, EBB_INTERNAL_##unit,                     \
                                  EBB_INTERNAL_##nest(ebb_internal_part) call;)
#define EBB_INTERNAL_DEFINE_POINT_LOOPS(name, rank, form, call)                                    \
    EBB_INTERNAL_DEFINE_LOOP(ebb_internal_any_loop_##name, , form, ebb_internal_box,               \
                             EBB_INTERNAL_NO_UNIT,                                                 \
                             EBB_INTERNAL_NEST_##rank(ebb_internal_part) call;)                    \
    EBB_INTERNAL_POINT_LOOP(unit, LAST_IS_UNIT, NEST_##rank, name, form, call)                     \
    EBB_INTERNAL_IF_FAST(                                                                          \
        EBB_INTERNAL_POINT_LOOP(strided, NO_UNIT, NEST_##rank, name, form, call)                   \
        EBB_INTERNAL_IF_REVERSIBLE_##rank(                                                         \
            EBB_INTERNAL_POINT_LOOP(column, FIRST_IS_UNIT, REVERSED_NEST_##rank, name, form, call)))
#define EBB_INTERNAL_LIST_POINT_LOOPS(name, rank)                                                  \
    ebb_internal_unit_loop_##name, ebb_internal_any_loop_##name,                                   \
    EBB_INTERNAL_IF_FAST(ebb_internal_strided_loop_##name,                                         \
                         EBB_INTERNAL_IF_REVERSIBLE_##rank(ebb_internal_column_loop_##name))
/* clang-format on */

#define EBB_INTERNAL_KERNEL(name, rank, form, indices, ...) \
    EBB_INTERNAL_VET_DECLARATIONS(form, 0, __VA_ARGS__)     \
    EBB_INTERNAL_KERNEL_OF(name, rank, form, indices, EBB_INTERNAL_READ_FIELDS(form, __VA_ARGS__))
#define EBB_INTERNAL_KERNEL_OF(name, rank, form, indices, ...)                                 \
    EBB_INTERNAL_BODY(DECLARE, void, name, indices, EBB_INTERNAL_DECLARATIONS(__VA_ARGS__));   \
    EBB_INTERNAL_DESCRIBE_STRUCT(form, form##_tag, __VA_ARGS__)                                \
    EBB_INTERNAL_DEFINE_TRADE(form, __VA_ARGS__)                                               \
    EBB_INTERNAL_DEFINE_POINT_LOOPS(name, rank, form,                                          \
                                    EBB_INTERNAL_CALL_BODY(name, rank, __VA_ARGS__))           \
    EBB_INTERNAL_DESCRIBE_KERNEL(name, rank, form, indices, EBB_INTERNAL_OF_POINTS,            \
                                 EBB_INTERNAL_NULL, EBB_INTERNAL_LIST_POINT_LOOPS(name, rank)) \
    EBB_INTERNAL_DEFINE_LAUNCH(name, form, EBB_INTERNAL_PARALLEL_ITEMS, __VA_ARGS__)           \
    EBB_INTERNAL_EXPECT_CALLS(BY_LAUNCH, name, rank, __VA_ARGS__)                              \
    EBB_INTERNAL_BODY(START, void, name, indices, EBB_INTERNAL_DECLARATIONS(__VA_ARGS__))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
