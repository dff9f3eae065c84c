/* The host's side of EBB_KERNEL. The layouts are tied to the library's soname.
 *
 * A launch binds its arguments inline. On the CPU it ends in a loop that is compiled with the
 * user's code, where the body inlines and the user's flags apply. */
#ifndef EBBPOOL_INTERNAL_LAUNCH_H
#define EBBPOOL_INTERNAL_LAUNCH_H

#include <ebbpool/internal/counter.h>
#include <ebbpool/internal/describe.h>
#include <ebbpool/internal/embed.h>

/* Where a macro was expanded in its translation unit. */
typedef struct ebb_internal_origin {
    const char *path;
    int line;
    int order;
    int include_level;
} ebb_internal_origin;

#define EBB_INTERNAL_ORIGIN \
    { __FILE__, __LINE__, EBB_INTERNAL_COUNTER, __INCLUDE_LEVEL__ }

typedef struct ebb_internal_file {
    ebb_internal_origin origin;
    const char *name; /* As it was given to the assembler. */
    const char *text;
    const struct ebb_internal_file *next;
} ebb_internal_file;

/* Those of this translation unit. */
static const ebb_internal_file *ebb_internal_files __attribute__((unused));

/* Early, so that the constructors of C++ globals can launch kernels. */
#define EBB_INTERNAL_KERNEL_FILE(name, function)                                             \
    __attribute__((constructor(101))) static void function(void) {                           \
        static ebb_internal_file ebb_internal_this = {EBB_INTERNAL_ORIGIN, name,             \
                                                      EBB_INTERNAL_NULL, EBB_INTERNAL_NULL}; \
        EBB_INTERNAL_EMBED(ebb_internal_this.text, name);                                    \
        ebb_internal_this.next = ebb_internal_files;                                         \
        ebb_internal_files = &ebb_internal_this;                                             \
    }                                                                                        \
    EBB_INTERNAL_END

/* The indices from `first` up to `end`. A range of fewer than three dims has the last of them. */
typedef struct ebb_internal_box {
    int64_t first[3];
    int64_t end[3];
} ebb_internal_box;

typedef void ebb_internal_loop(const void *form, const ebb_internal_box *box);
struct ebb_internal_job;

typedef struct ebb_internal_kernel {
    const ebb_internal_type *parameters;
    ebb_internal_loop *loops[2]; /* For arrays whose last strides are all 1, and for any. */
    void (*spread)(const struct ebb_internal_job *job); /* NULL without OpenMP. */
    int64_t parallel_items;
    int rank;
    bool checks_bounds;
    size_t form_size;
    const char *name;
    ebb_internal_origin origin;
    const ebb_internal_file *const *files;
    struct ebb_internal_compiled *compiled; /* The library's. */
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
EBB_INTERNAL_API ebb_status ebb_internal_compile(ebb_internal_kernel *kernel, ebb_stream *stream);
EBB_INTERNAL_API void ebb_internal_run_share(const struct ebb_internal_job *job, int thread,
                                             int threads);

#ifdef _OPENMP
#include <omp.h>

static inline void ebb_internal_spread(const struct ebb_internal_job *job) {
#pragma omp parallel
    ebb_internal_run_share(job, omp_get_thread_num(), omp_get_num_threads());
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

/* A small launch on the CPU, with nothing to check, order or share, needs no library. */
EBB_INTERNAL_INLINE ebb_status ebb_internal_submit(ebb_internal_kernel *kernel,
                                                   ebb_internal_loop *unit_loop,
                                                   int64_t parallel_items, ebb_internal_box box,
                                                   const void *arguments, char *form,
                                                   ebb_internal_binding binding, const char *site) {
    const int64_t *n = box.end;
    ebb_internal_launches *launches = EBB_INTERNAL_POINTER(ebb_internal_launches *, binding.stream);
    bool is_plain = !binding.is_wrong && !binding.has_other_streams && !binding.is_strided &&
                    launches && launches->can_be_inline;
    bool is_small = (n[0] | n[1] | n[2]) >> 20 == 0 && n[0] * n[1] * n[2] > 0 &&
                    n[0] * n[1] * n[2] < parallel_items;
    if (EBB_INTERNAL_LIKELY(is_plain && is_small && !EBB_INTERNAL_CHECKS_BOUNDS)) {
        unit_loop(form, &box);
        ebb_internal_count_launch(launches);
        return EBB_OK;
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

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* The compiler tests the arrays for overlap itself. `ivdep` or `omp simd` would spare it that, but
 * with them gcc lets the lanes of a vector share the body's local arrays. */
#define EBB_INTERNAL_FOR(axis)                                        \
    for (int64_t ebb_internal_##axis = ebb_internal_part.first[axis]; \
         ebb_internal_##axis < ebb_internal_part.end[axis]; ebb_internal_##axis++)

/* clang-format off */
#define EBB_INTERNAL_NEST_1(body, ...) EBB_INTERNAL_FOR(2) body(ebb_internal_2 __VA_ARGS__)
#define EBB_INTERNAL_NEST_2(body, ...) EBB_INTERNAL_FOR(1) EBB_INTERNAL_FOR(2) body(ebb_internal_1, ebb_internal_2 __VA_ARGS__)
#define EBB_INTERNAL_NEST_3(body, ...) EBB_INTERNAL_FOR(0) EBB_INTERNAL_FOR(1) EBB_INTERNAL_FOR(2) body(ebb_internal_0, ebb_internal_1, ebb_internal_2 __VA_ARGS__)
/* clang-format on */

#define EBB_INTERNAL_PASS_FORM(owner, read_only, form, name) , owner.name
#define EBB_INTERNAL_PASS_VALUE(owner, read_only, type, name) , owner.name
#define EBB_INTERNAL_PARAMETER_FORM(owner, read_only, form, name) , form##_host name
#define EBB_INTERNAL_PARAMETER_VALUE(owner, read_only, type, name) , type name

/* The copies tell the compiler that no store in the loop changes a dim or a stride. */
#define EBB_INTERNAL_LOOP(function, name, rank, form, prepare, ...)                    \
    __attribute__((flatten)) static inline void function(                              \
        const void *ebb_internal_room, const ebb_internal_box *ebb_internal_indices) { \
        const ebb_internal_box ebb_internal_part = *ebb_internal_indices;              \
        const form ebb_internal_form =                                                 \
            prepare(*EBB_INTERNAL_CAST(const form *, ebb_internal_room));              \
        EBB_INTERNAL_NEST_##rank(                                                      \
            ebb_internal_body_##name,                                                  \
            EBB_INTERNAL_FIELDS(EBB_INTERNAL_PASS, ebb_internal_form, __VA_ARGS__));   \
    }

/* The library's own kernels replace this, to have one for each instruction set. */
#define EBB_INTERNAL_UNIT_LOOP EBB_INTERNAL_LOOP

#define EBB_INTERNAL_KERNEL(name, indices, ...)                                                   \
    EBB_INTERNAL_KERNEL_OF_RANK(name, EBB_INTERNAL_COUNT indices, ebb_internal_parameters_##name, \
                                indices, __VA_ARGS__)
#define EBB_INTERNAL_KERNEL_OF_RANK(...) EBB_INTERNAL_DEFINE_KERNEL(__VA_ARGS__)
#define EBB_INTERNAL_DEFINE_KERNEL(name, rank, form, indices, ...)                               \
    EBB_INTERNAL_BODY(name, indices, __VA_ARGS__);                                               \
    EBB_INTERNAL_DESCRIBE_STRUCT(form, form##_tag, __VA_ARGS__)                                  \
    EBB_INTERNAL_LOOP(ebb_internal_any_loop_##name, name, rank, form, , __VA_ARGS__)             \
    EBB_INTERNAL_UNIT_LOOP(ebb_internal_unit_loop_##name, name, rank, form, form##_unit,         \
                           __VA_ARGS__)                                                          \
    EBB_INTERNAL_INLINE ebb_internal_kernel *ebb_internal_kernel_##name(void) {                  \
        static ebb_internal_kernel ebb_internal_this = {                                         \
            &form##_type,                                                                        \
            {ebb_internal_unit_loop_##name, ebb_internal_any_loop_##name},                       \
            EBB_INTERNAL_SPREAD,                                                                 \
            EBB_INTERNAL_PARALLEL_ITEMS,                                                         \
            rank,                                                                                \
            EBB_INTERNAL_CHECKS_BOUNDS,                                                          \
            sizeof(form),                                                                        \
            #name,                                                                               \
            EBB_INTERNAL_ORIGIN,                                                                 \
            &ebb_internal_files,                                                                 \
            EBB_INTERNAL_NULL};                                                                  \
        return &ebb_internal_this;                                                               \
    }                                                                                            \
    EBB_INTERNAL_INLINE ebb_internal_box ebb_internal_range_of_##name(                           \
        EBB_INTERNAL_INDICES indices) {                                                          \
        return ebb_internal_box_##rank indices;                                                  \
    }                                                                                            \
    EBB_INTERNAL_INLINE ebb_status ebb_internal_launch_##name(                                   \
        const char *ebb_internal_site, ebb_internal_box ebb_internal_range EBB_INTERNAL_FIELDS(  \
                                           EBB_INTERNAL_PARAMETER, , __VA_ARGS__)) {             \
        form##_host ebb_internal_kept[1];                                                        \
        char ebb_internal_room[sizeof(form)] __attribute__((aligned(__alignof__(form))));        \
        ebb_internal_binding ebb_internal_bound[1] = {{EBB_INTERNAL_NULL, false, false, false}}; \
        EBB_INTERNAL_FIELDS(EBB_INTERNAL_BIND, (form, ), __VA_ARGS__)                            \
        return ebb_internal_submit(ebb_internal_kernel_##name(), ebb_internal_unit_loop_##name,  \
                                   EBB_INTERNAL_PARALLEL_ITEMS, ebb_internal_range,              \
                                   ebb_internal_kept, ebb_internal_room, *ebb_internal_bound,    \
                                   ebb_internal_site);                                           \
    }                                                                                            \
    EBB_INTERNAL_BODY(name, indices, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
