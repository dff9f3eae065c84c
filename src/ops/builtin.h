/* The library's own kernels, for work that no formula describes. They are written as a user's are.
 * On the CPU they have loops for each instruction set, and the threads of the program's OpenMP. */
#ifndef EBB_OPS_BUILTIN_H
#define EBB_OPS_BUILTIN_H

#include "launch/bind.h"
#include "launch/threads.h"
#include "loops/formula.h"
#include "text/reader.h"

typedef struct ebb_builtin {
    ebb_internal_kernel *(*kernel)(void);
    ebb_host_code host_code[EBB_LEVELS];
} ebb_builtin;

/* For ebb_bind_and_run. */
static inline ebb_job ebb_builtin_job(const ebb_builtin *builtin, ebb_stream *stream,
                                      ebb_internal_box range) {
    return (ebb_job){builtin->kernel(), range, .binding.stream = stream,
                     .front_end = ebb_read_kernel_files,
                     .host_code = &builtin->host_code[ebb_level]};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names. */

#define EBB_BUILTIN_VARIANT(dtype, name) \
    { dtype, .builtin = &name##_builtin }

/* Defines NAME_builtin for a reduction. Its arrays are only read, so they need not be apart. */
#define EBB_BUILTIN_REDUCTION(name)                                                         \
    EBB_INTERNAL_INLINE void name##_fold(const void *room, const ebb_internal_runs *runs) { \
        const ebb_internal_parameters_##name form = ebb_internal_parameters_##name##_unit(  \
            *(const ebb_internal_parameters_##name *)room, EBB_INTERNAL_LAST_IS_UNIT);      \
        ebb_internal_any_fold_##name(&form, runs);                                          \
    }                                                                                       \
    EBB_EACH_HIGHER_LEVEL(EBB_AT_LEVEL, name##_fold,                                        \
                          (const void *room, const ebb_internal_runs *runs), (room, runs))  \
    static const ebb_builtin name##_builtin = {                                             \
        ebb_internal_kernel_##name,                                                         \
        {EBB_FOLDS(ebb_internal_unit_fold_##name, name)                                     \
             EBB_EACH_HIGHER_LEVEL(EBB_FOLDS_AT_LEVEL, name)}};
#define EBB_FOLDS(unit_fold, name)                     \
    {{ebb_spread_over_threads, EBB_PARALLEL_ELEMENTS}, \
     .folds = {unit_fold, ebb_internal_any_fold_##name}},
#define EBB_FOLDS_AT_LEVEL(level, name) EBB_FOLDS(name##_fold_##level, name)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
