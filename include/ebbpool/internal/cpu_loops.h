/* The loops that run a kernel's body on the CPU. They are compiled with the user's code, so that
 * the body inlines. The layouts are tied to the library's soname.
 *
 * A compiler knows less than a launch does: not that the arrays are apart, nor which strides are 1,
 * nor what the processor has. So each kernel has one loop that assumes nothing, and some *fast*
 * ones that assume all three. src/launch/host_loops.c chooses among them. All give the same bits.
 */
#ifndef EBBPOOL_INTERNAL_CPU_LOOPS_H
#define EBBPOOL_INTERNAL_CPU_LOOPS_H

#include <ebbpool/internal/describe.h>

/* The indices from `first` up to `end`. A range of fewer than three dims has the last of them. */
typedef struct ebb_internal_box {
    int64_t first[3];
    int64_t end[3];
} ebb_internal_box;

/* Whether the indices fit in 32 bits, with room to step past the last. */
#define EBB_INTERNAL_MOST_SHORT_INDEX (INT32_MAX - 1024)

EBB_INTERNAL_INLINE bool ebb_internal_box_is_short(const ebb_internal_box *box) {
    return (box->end[0] | box->end[1] | box->end[2]) <= EBB_INTERNAL_MOST_SHORT_INDEX;
}

typedef void ebb_internal_loop(const void *form, const ebb_internal_box *box);

/* A kernel's loops. Each further one would take a user's file a quarter longer to compile. */
enum {
    EBB_INTERNAL_BY_ROWS,    /* Fast, for arrays whose last strides are 1. */
    EBB_INTERNAL_ANYHOW,     /* For any arrays. */
    EBB_INTERNAL_STRIDED,    /* Fast, for any strides. */
    EBB_INTERNAL_BY_COLUMNS, /* Fast, for first strides of 1. Its first index is the innermost. */
    EBB_INTERNAL_LOOPS
};

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */

/* Which products gcc fuses with sums depends on the loop around them. So it may fuse none, unless
 * the user has given up exact results. A fast loop is built as at -O3, which would undo -Ofast.
 *
 * A short copy that became a call of memcpy would stall the loads after it. Maths that was sunk
 * into the branch that uses it would not vectorise. */
#if EBB_INTERNAL_IS_GCC && defined(__OPTIMIZE__) && !defined(EBB_INTERNAL_LIBRARY)
#ifdef __FAST_MATH__
#define EBB_INTERNAL_EXACT
#define EBB_INTERNAL_LEVEL "tree-vectorize"
#else
#define EBB_INTERNAL_EXACT __attribute__((optimize("fp-contract=off")))
#define EBB_INTERNAL_LEVEL "O3", "fp-contract=off"
#endif
#define EBB_INTERNAL_TUNED(cost_model)                                          \
    __attribute__((optimize(EBB_INTERNAL_LEVEL, "vect-cost-model=" #cost_model, \
                            "no-tree-loop-distribute-patterns", "no-tree-sink", \
                            "align-loops=32")))
#else
#define EBB_INTERNAL_EXACT
#define EBB_INTERNAL_TUNED(cost_model)
#endif

/* gcc so overrates the cost of strided loads that it would leave even a loop of exp scalar. */
#define EBB_INTERNAL_TUNED_FOR_EBB_INTERNAL_NO_UNIT EBB_INTERNAL_TUNED(unlimited)
#define EBB_INTERNAL_TUNED_FOR_EBB_INTERNAL_FIRST_IS_UNIT EBB_INTERNAL_TUNED(dynamic)
#define EBB_INTERNAL_TUNED_FOR_EBB_INTERNAL_LAST_IS_UNIT EBB_INTERNAL_TUNED(dynamic)

#if defined(EBB_INTERNAL_MISALIGNS_AVX) && defined(__AVX__)
#error \
    "ebbpool: gcc for Windows misaligns AVX. Add -Wa,-muse-unaligned-vector-move -DEBB_UNALIGNED_VECTOR_MOVES"
#endif

/* AVX2 without FMA gives the bits of SSE2. */
#if defined(__x86_64__) && defined(EBB_INTERNAL_HAS_CPU_SUPPORTS) && \
    !defined(EBB_INTERNAL_MISALIGNS_AVX) && !defined(__AVX2__)
#define EBB_INTERNAL_WIDE __attribute__((target("avx2")))
#define EBB_INTERNAL_CAN_BE_WIDE EBB_INTERNAL_LIKELY(__builtin_cpu_supports("avx2"))
#else
#define EBB_INTERNAL_WIDE
#define EBB_INTERNAL_CAN_BE_WIDE true
#endif

/* Both of these define `function(form, extent)`. Their last arguments are its statements, which see
 * copies of those two as ebb_internal_form and ebb_internal_part. The copies tell the compiler that
 * no store in the loop changes a dim or a stride. Only a fast loop may call `otherwise` instead. */
#define EBB_INTERNAL_DEFINE_LOOP(function, otherwise, form, Extent, unit, ...)       \
    EBB_INTERNAL_EXACT __attribute__((flatten, unused)) static inline void function( \
        const void *ebb_internal_room, const Extent *ebb_internal_extent) {          \
        typedef int64_t ebb_internal_index __attribute__((unused));                  \
        const Extent ebb_internal_part = *ebb_internal_extent;                       \
        const form ebb_internal_form = form##_unit(EBB_INTERNAL_GIVEN(form), unit);  \
        __VA_ARGS__                                                                  \
    }
#define EBB_INTERNAL_GIVEN(form) *EBB_INTERNAL_CAST(const form *, ebb_internal_room)

/* Without optimisation, with bounds checks or under gcc's sanitizers, fast loops would only be
 * slower to build. The library compiles its own kernels' loops for each instruction set. */
#if !defined(__OPTIMIZE__) || defined(EBB_BOUNDS_CHECK) || defined(__SANITIZE_ADDRESS__) || \
    defined(__SANITIZE_THREAD__) || defined(EBB_INTERNAL_LIBRARY)

#define EBB_INTERNAL_IF_FAST EBB_INTERNAL_DROP
#define EBB_INTERNAL_DEFINE_FAST_LOOP EBB_INTERNAL_DEFINE_LOOP

#else

#define EBB_INTERNAL_IF_FAST EBB_INTERNAL_UNWRAP

/* Compilers believe `restrict` only of a function's parameters. So the form's addresses are taken
 * out, passed as such parameters, and put back in. `ivdep` or `omp simd` would be simpler, but with
 * them gcc lets the lanes of a vector share the body's local arrays.
 *
 * The innermost index counts in 32 bits, since AVX2 cannot turn a longer one into a float. */
#define EBB_INTERNAL_DEFINE_FAST_LOOP(function, otherwise, form, Extent, unit, ...)          \
    EBB_INTERNAL_TUNED_FOR_##unit EBB_INTERNAL_WIDE                                          \
        __attribute__((flatten, noinline, unused)) static void function##_apart(             \
            const void *ebb_internal_room, const Extent *ebb_internal_extent,                \
            EBB_INTERNAL_EACH_ADDRESS(EBB_INTERNAL_RESTRICTED)) {                            \
        void *ebb_internal_all[] = {EBB_INTERNAL_EACH_ADDRESS(EBB_INTERNAL_ADDRESS_NUMBER)}; \
        typedef int32_t ebb_internal_index __attribute__((unused));                          \
        const Extent ebb_internal_part = *ebb_internal_extent;                               \
        const form ebb_internal_form =                                                       \
            form##_trade(form##_unit(EBB_INTERNAL_GIVEN(form), unit), ebb_internal_all, 0);  \
        __VA_ARGS__                                                                          \
    }                                                                                        \
    __attribute__((unused)) static inline void function(const void *ebb_internal_room,       \
                                                        const Extent *ebb_internal_extent) { \
        void *ebb_internal_all[EBB_INTERNAL_MAX_ADDRESSES] = {EBB_INTERNAL_NULL};            \
        form##_trade(EBB_INTERNAL_GIVEN(form), ebb_internal_all, 0);                         \
        if (EBB_INTERNAL_CAN_BE_WIDE && Extent##_is_short(ebb_internal_extent))              \
            function##_apart(ebb_internal_room, ebb_internal_extent,                         \
                             EBB_INTERNAL_EACH_ADDRESS(EBB_INTERNAL_LISTED));                \
        else                                                                                 \
            otherwise(ebb_internal_room, ebb_internal_extent);                               \
    }

#endif

/* clang-format off */
#define EBB_INTERNAL_EACH_ADDRESS(X) \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7),                                                \
    X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#define EBB_INTERNAL_RESTRICTED(number) void *__restrict ebb_internal_address_##number
#define EBB_INTERNAL_ADDRESS_NUMBER(number) ebb_internal_address_##number
#define EBB_INTERNAL_LISTED(number) ebb_internal_all[number]

#define EBB_INTERNAL_FOR(box, axis)                                                                \
    for (int64_t ebb_internal_##axis = (box).first[axis]; ebb_internal_##axis < (box).end[axis];   \
         ebb_internal_##axis++)
#define EBB_INTERNAL_INNERMOST_FOR(box, axis)                                                      \
    EBB_INTERNAL_ONE_VECTOR_AT_A_TIME                                                              \
    for (ebb_internal_index                                                                        \
             ebb_internal_##axis = EBB_INTERNAL_CAST(ebb_internal_index, (box).first[axis]),       \
             ebb_internal_end = EBB_INTERNAL_CAST(ebb_internal_index, (box).end[axis]);            \
         ebb_internal_##axis < ebb_internal_end; ebb_internal_##axis++)
#define EBB_INTERNAL_NEST_1(box) EBB_INTERNAL_INNERMOST_FOR(box, 2)
#define EBB_INTERNAL_NEST_2(box) EBB_INTERNAL_FOR(box, 1) EBB_INTERNAL_NEST_1(box)
#define EBB_INTERNAL_NEST_3(box) EBB_INTERNAL_FOR(box, 0) EBB_INTERNAL_NEST_2(box)
#define EBB_INTERNAL_REVERSED_NEST_2(box) \
    EBB_INTERNAL_FOR(box, 2) EBB_INTERNAL_INNERMOST_FOR(box, 1)
#define EBB_INTERNAL_REVERSED_NEST_3(box) \
    EBB_INTERNAL_FOR(box, 2) EBB_INTERNAL_FOR(box, 1) EBB_INTERNAL_INNERMOST_FOR(box, 0)

/* The indices inside a nest. */
#define EBB_INTERNAL_POINT_1 ebb_internal_2
#define EBB_INTERNAL_POINT_2 ebb_internal_1, ebb_internal_2
#define EBB_INTERNAL_POINT_3 ebb_internal_0, ebb_internal_1, ebb_internal_2

/* A range of one dim has no other order. */
#define EBB_INTERNAL_IF_REVERSIBLE_1 EBB_INTERNAL_DROP
#define EBB_INTERNAL_IF_REVERSIBLE_2 EBB_INTERNAL_UNWRAP
#define EBB_INTERNAL_IF_REVERSIBLE_3 EBB_INTERNAL_UNWRAP
/* clang-format on */

#define EBB_INTERNAL_PASS_FORM(owner, read_only, form, name) , owner.name
#define EBB_INTERNAL_PASS_VALUE(owner, read_only, type, name) , owner.name

/* Calls the body for the point of a nest. */
#define EBB_INTERNAL_CALL_BODY(name, rank, ...)                                \
    ebb_internal_body_##name(0, EBB_INTERNAL_POINT_##rank EBB_INTERNAL_FIELDS( \
                                    EBB_INTERNAL_PASS, ebb_internal_form, __VA_ARGS__))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
