/* The macros that define formulas, each as a static ebb_formula called NAME_formula.
 *
 * A formula's *signature* is a macro that lists its parameters, given the types of its output and
 * its input. The formula names them, as values of the types in which arithmetic.h computes. */
#ifndef EBB_LOOPS_DEFINE_H
#define EBB_LOOPS_DEFINE_H

#include "loops/map_loops.h"

#include "loops/arithmetic.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements. */

#define EBB_UNARY(ARRAY, NUMBER, To, T) ARRAY(EBB_WRITTEN, To, out) ARRAY(EBB_READ, T, a)
#define EBB_BINARY(ARRAY, NUMBER, To, T) EBB_UNARY(ARRAY, NUMBER, To, T) ARRAY(EBB_READ, T, b)

/* The last argument is a statement, such as `out = a + b`. */
#define EBB_MAP(name, signature, To, T, ...) \
    EBB_QUOTED_MAP(name, signature, To, T, #__VA_ARGS__, __VA_ARGS__)

/* The same, under a condition on the numbers. The CPU tests it once, and not in the loop. */
#define EBB_MAP_IF(condition, name, signature, To, T, ...)                                    \
    EBB_QUOTED_MAP_IF(condition, name, signature, To, T, "if (" #condition ") " #__VA_ARGS__, \
                      __VA_ARGS__)

/* A map that is only a step of expressions, and has no loop that bypasses the cache. A scalar one
 * is too irregular to gain from vectors. */
#define EBB_STEP(name, signature, To, T, ...) \
    EBB_QUOTED_STEP(name, signature, To, T, #__VA_ARGS__, __VA_ARGS__)
#define EBB_SCALAR_STEP(name, signature, To, T, ...)                     \
    EBB_STRIDED_MAP(baseline, true, name, signature, To, T, __VA_ARGS__) \
    EBB_FORMULA(name, signature, To, T, "#define MAP " #__VA_ARGS__,     \
                EBB_AT_EVERY_LEVEL(name##_strided_baseline),             \
                EBB_AT_EVERY_LEVEL(name##_strided_baseline), NULL, NULL)

/* `combine` is an expression of two terms, a and b. `term` may also name an element as it is in
 * memory, such as stored_a. */
#define EBB_FOLD(name, signature, Result, T, combine, term)          \
    EBB_QUOTED_FOLD(name, signature, Result, T, EBB_WITHOUT_COLUMNS, \
                    "#define COMBINE " #combine "\n#define TERM " #term, combine, term)

/* The same, for a fold that may also be taken along an axis. */
#define EBB_AXIS_FOLD(name, signature, Result, T, combine, term)  \
    EBB_QUOTED_FOLD(name, signature, Result, T, EBB_WITH_COLUMNS, \
                    "#define COMBINE " #combine "\n#define TERM " #term, combine, term)

#define EBB_VARIANT(dtype, name) \
    { dtype, .formula = &name##_formula }
#define EBB_REAL_VARIANTS(name) \
    EBB_VARIANT(EBB_F64, name##_double), EBB_VARIANT(EBB_F32, name##_float)
#define EBB_FLOAT_VARIANTS(name)                                   \
    EBB_REAL_VARIANTS(name), EBB_VARIANT(EBB_F16, name##_ebb_f16), \
        EBB_VARIANT(EBB_BF16, name##_ebb_bf16)
#define EBB_COMPLEX_VARIANTS(name) \
    EBB_VARIANT(EBB_C128, name##_ebb_c128), EBB_VARIANT(EBB_C64, name##_ebb_c64)
#define EBB_SIGNED_VARIANTS(name, int)                                                  \
    EBB_VARIANT(EBB_I64, name##_##int##64_t), EBB_VARIANT(EBB_I32, name##_##int##32_t), \
        EBB_VARIANT(EBB_I16, name##_##int##16_t), EBB_VARIANT(EBB_I8, name##_##int##8_t)
#define EBB_UNSIGNED_VARIANTS(name)                                               \
    EBB_VARIANT(EBB_U64, name##_uint64_t), EBB_VARIANT(EBB_U32, name##_uint32_t), \
        EBB_VARIANT(EBB_U16, name##_uint16_t), EBB_VARIANT(EBB_U8, name##_uint8_t)

/* With `uint` for `int`, signed integers share the formulas of unsigned ones. */
#define EBB_INTEGER_VARIANTS(name, int) EBB_SIGNED_VARIANTS(name, int), EBB_UNSIGNED_VARIANTS(name)

/* The rest is how those are made. A formula is quoted by the first macro that gets it, before the
 * host's own macros, such as isnan, can change it. */

#define EBB_DESCRIBE_PARAMETER(role, T, name) \
    {role, false, EBB_INTERNAL_CONSTANT_DTYPE(T), #T, #name, NULL},
#define EBB_COUNT_PARAMETER(role, T, name) +1
#define EBB_COUNT_ARRAYS(signature) (0 signature(EBB_COUNT_PARAMETER, EBB_INTERNAL_DROP, , ))

#define EBB_FORMULA(name, signature, To, T, text, ...)                                            \
    static const ebb_parameter name##_parameters[] = {                                            \
        signature(EBB_DESCRIBE_PARAMETER, EBB_DESCRIBE_PARAMETER, To, T)};                        \
    _Static_assert(sizeof name##_parameters <= EBB_MOST_PARAMETERS * sizeof(ebb_parameter),       \
                   #name);                                                                        \
    static ebb_formula name##_formula = {__VA_ARGS__,                                             \
                                         #name,                                                   \
                                         name##_parameters,                                       \
                                         EBB_COUNT_ARRAYS(signature),                             \
                                         0 signature(EBB_INTERNAL_DROP, EBB_COUNT_PARAMETER, , ), \
                                         .definitions = text};

/* For a loop that waits for memory, or spends its time on the ends of rows, and so gains nothing
 * beyond AVX2. */
#if EBB_LEVELS > 1
#define EBB_MEMORY_TARGET EBB_TARGET_avx2
#define EBB_AT_MEMORY_LEVEL(...) EBB_AT_LEVEL(avx2, __VA_ARGS__)
#define EBB_BY_MEMORY_LEVEL(otherwise, function) \
    { otherwise, function##_avx2, function##_avx2 }
#else
#define EBB_MEMORY_TARGET
#define EBB_AT_MEMORY_LEVEL(...) EBB_AT_LEVEL(baseline, __VA_ARGS__)
#define EBB_BY_MEMORY_LEVEL EBB_BY_DENSE_LEVEL
#endif

/* These compile a fold's inline function NAME_loop. A strided loop for AVX2 is kept only for floats
 * and doubles, since it takes long to compile. */
#define EBB_LOOPS(name)                                                                    \
    __attribute__((flatten)) static void name##_strided EBB_LOOP_PARAMETERS {              \
        name##_loop(tracks, length, rows, false);                                          \
    }                                                                                      \
    EBB_MEMORY_TARGET                                                                      \
    __attribute__((flatten, unused)) static void name##_wide_strided EBB_LOOP_PARAMETERS { \
        name##_loop(tracks, length, rows, false);                                          \
    }                                                                                      \
    EBB_EACH_DENSE_LEVEL(EBB_AT_LEVEL, name##_loop, EBB_LOOP_PARAMETERS,                   \
                         (tracks, length, rows, true))
#define EBB_IS_FLOAT_OR_DOUBLE(T) \
    (EBB_INTERNAL_CONSTANT_DTYPE(T) == EBB_F32 || EBB_INTERNAL_CONSTANT_DTYPE(T) == EBB_F64)
#define EBB_LIST_LOOPS(name, T)                      \
    EBB_BY_DENSE_LEVEL(name##_strided, name##_loop), \
        EBB_BASELINE_AND_ABOVE(                      \
            name##_strided,                          \
            __builtin_choose_expr(EBB_IS_FLOAT_OR_DOUBLE(T), name##_wide_strided, name##_strided))

/* Hiding a row's length stops the compiler from hoisting the setup for every possible length out of
 * the loop over rows. Most calls have one row, and need little of that setup. */
#define EBB_HIDE_FROM_OPTIMISER(value) __asm__ volatile("" : "+r"(value))

/* A constant step is what lets a loop vectorise. */
EBB_INTERNAL_INLINE ebb_track ebb_take_track(const ebb_track *given, bool is_dense, size_t size) {
    return (ebb_track){given->data, is_dense ? size : given->step, given->pitch};
}

#define EBB_ELEMENT(T, track, row, i) \
    (*(T *)((track).data + (size_t)(row) * (track).pitch + (size_t)(i) * (track).step))

/* clang-format off */
#define EBB_QUOTED_MAP(...) EBB_QUOTED_MAP_IF(true, __VA_ARGS__)
#define EBB_QUOTED_MAP_IF(condition, name, signature, To, T, text, ...)                            \
    EBB_MAP_LOOPS(condition, name, signature, To, T, __VA_ARGS__)                                  \
    EBB_FORMULA(name, signature, To, T, "#define MAP " text,                                       \
                EBB_LIST_MAP_LOOPS(name, signature, To, T), NULL)

#define EBB_QUOTED_STEP(name, signature, To, T, text, ...)                                         \
    EBB_MAP_LOOPS(true, name, signature, To, T, __VA_ARGS__)                                       \
    EBB_FORMULA(name, signature, To, T, "#define MAP " text,                                       \
                EBB_BY_DENSE_LEVEL(name##_strided_baseline, name##_loop),                          \
                EBB_AT_EVERY_LEVEL(name##_strided_baseline), NULL, NULL)

#define EBB_LOAD_NEXT(role, T, name)                                                               \
    const T stored_##name = EBB_ELEMENT(T, *inputs, j, k);                                         \
    const value_##T name __attribute__((unused)) = widen_##T(stored_##name);                       \
    inputs++;

#define EBB_TAKE_INPUTS(signature, T, is_dense)                                                    \
    ebb_track inputs[EBB_COUNT_ARRAYS(signature)];                                                 \
    UNROLLED for (int n = 0; n < EBB_COUNT_ARRAYS(signature); n++)                                 \
        inputs[n] = ebb_take_track(&tracks[1 + n], is_dense, sizeof(T))

#define EBB_WITHOUT_COLUMNS_DEFINE EBB_INTERNAL_DROP
#define EBB_WITHOUT_COLUMNS_LIST(name) .merge_columns = NULL

/* Four rows at a time, so that the totals are loaded and stored a quarter as often. Dense columns
 * go in whole vectors, of which the last may overlap the one before it. */
#define EBB_EACH_COLUMN EBB_INDEPENDENT for (int64_t k = 0; k < (int64_t)columns; k++)
#define EBB_TAKE_COLUMNS(signature, T, is_dense)                                                   \
    const ebb_track inputs[] = {ebb_take_track(given, is_dense, sizeof(T)),                        \
                                ebb_take_track(given + EBB_COUNT_ARRAYS(signature) - 1, true, 0)}
#define EBB_COLUMN_PARAMETERS (void *out, const ebb_track *given, size_t columns, size_t rows)
#define EBB_WITH_COLUMNS_DEFINE(name, signature, Result, T)                                        \
    EBB_INTERNAL_INLINE void name##_fold_columns(Result *totals, const ebb_track inputs[2],        \
                                                 size_t columns, size_t rows) {                    \
        int64_t row = 1;                                                                           \
        EBB_EACH_COLUMN totals[k] = name##_term(inputs, 0, 0, k);                                  \
        for (; row + 4 <= (int64_t)rows; row += 4) {                                               \
            EBB_EACH_COLUMN {                                                                      \
                Result total = totals[k];                                                          \
                UNROLLED for (int n = 0; n < 4; n++)                                               \
                    total = ebb_internal_combine_##name(total,                                     \
                                                        name##_term(inputs, 0, row + n, k));       \
                totals[k] = total;                                                                 \
            }                                                                                      \
        }                                                                                          \
        _Pragma("GCC unroll 1") for (; row < (int64_t)rows; row++) {                               \
            EBB_EACH_COLUMN                                                                        \
                totals[k] = ebb_internal_combine_##name(totals[k],                                 \
                                                        name##_term(inputs, 0, row, k));           \
        }                                                                                          \
    }                                                                                              \
    __attribute__((flatten, noinline)) static void name##_strided_columns EBB_COLUMN_PARAMETERS {  \
        EBB_TAKE_COLUMNS(signature, T, false);                                                     \
        name##_fold_columns(out, inputs, columns, rows);                                           \
    }                                                                                              \
    EBB_INTERNAL_INLINE void name##_columns EBB_COLUMN_PARAMETERS {                                \
        enum { lanes = EBB_VECTOR_BYTES_baseline / _Alignof(T) };                                  \
        if (columns < lanes) {                                                                     \
            name##_strided_columns(out, given, columns, rows);                                     \
            return;                                                                                \
        }                                                                                          \
        EBB_TAKE_COLUMNS(signature, T, true);                                                      \
        name##_fold_columns(out, inputs, columns & -(size_t)lanes, rows);                          \
        if (columns % lanes == 0)                                                                  \
            return;                                                                                \
        const size_t last = columns - lanes;                                                       \
        Result held[lanes];                                                                        \
        EBB_EACH_LANE held[lane] = name##_term(inputs, 0, 0, (int64_t)(last + lane));              \
        _Pragma("GCC unroll 1") for (int64_t row = 1; row < (int64_t)rows; row++) {                \
            EBB_EACH_LANE held[lane] = ebb_internal_combine_##name(                                \
                held[lane], name##_term(inputs, 0, row, (int64_t)(last + lane)));                  \
        }                                                                                          \
        __builtin_memcpy((Result *)out + last, held, sizeof held);                                 \
    }                                                                                              \
    EBB_AT_MEMORY_LEVEL(name##_columns, EBB_COLUMN_PARAMETERS, (out, given, columns, rows))        \
    static void name##_merge_columns(void *out, const void *later, size_t columns) {               \
        Result *totals = out;                                                                      \
        EBB_EACH_COLUMN                                                                            \
            totals[k] = ebb_internal_combine_##name(totals[k], ((const Result *)later)[k]);        \
    }
#define EBB_WITH_COLUMNS_LIST(name)                                                                \
    EBB_BY_MEMORY_LEVEL(name##_strided_columns, name##_columns), name##_strided_columns,           \
        name##_merge_columns

#define EBB_REDUCER(name, Result)                                                                  \
    {.merge = ebb_internal_merge_##name, .dtype = EBB_INTERNAL_CONSTANT_DTYPE(Result),             \
     .leaf = EBB_INTERNAL_LEAF(Result)}

#define EBB_QUOTED_FOLD(name, signature, Result, T, columns, text, combine, term)                  \
    static inline Result ebb_internal_combine_##name(Result a, Result b) {                         \
        return combine;                                                                            \
    }                                                                                              \
    EBB_INTERNAL_INLINE Result name##_term(const ebb_track *inputs,                                \
                                           int64_t i __attribute__((unused)), int64_t j,           \
                                           int64_t k) {                                            \
        signature(EBB_LOAD_NEXT, EBB_INTERNAL_DROP, Result, T)                                     \
        return term;                                                                               \
    }                                                                                              \
    EBB_INTERNAL_INLINE void name##_loop(const ebb_track tracks[], size_t length, size_t rows,     \
                                         bool is_dense) {                                          \
        size_t row = 0;                                                                            \
        do {                                                                                       \
            EBB_HIDE_FROM_OPTIMISER(length);                                                       \
            EBB_TAKE_INPUTS(signature, T, is_dense);                                               \
            ebb_internal_point point = {0, (int64_t)row, 0};                                       \
            Result total;                                                                          \
            EBB_INTERNAL_FOLD_ROW(int64_t, Result, ebb_internal_combine_##name, name##_term,       \
                                  inputs, point, (int64_t)length, total);                          \
            EBB_ELEMENT(Result, tracks[0], row, 0) = total;                                        \
        } while (++row < rows);                                                                    \
    }                                                                                              \
    EBB_INTERNAL_INLINE void name##_join(const ebb_track tracks[], size_t length, size_t column,   \
                                         size_t count) {                                           \
        EBB_TAKE_INPUTS(signature, T, true);                                                       \
        const ebb_internal_point dims = {1, INT64_MAX, (int64_t)length};                           \
        ebb_internal_point point = {0, 0, (int64_t)column};                                        \
        Result total;                                                                              \
        EBB_INTERNAL_FOLD_ROWS(ebb_does_order_matter(EBB_INTERNAL_CONSTANT_DTYPE(T)), int64_t,     \
                               Result, ebb_internal_combine_##name, name##_term, inputs, point,    \
                               dims, (int64_t)count, total);                                       \
        EBB_ELEMENT(Result, tracks[0], 0, 0) = total;                                              \
    }                                                                                              \
    EBB_LOOPS(name)                                                                                \
    EBB_AT_MEMORY_LEVEL(name##_join,                                                               \
                        (const ebb_track tracks[], size_t length, size_t column, size_t count),    \
                        (tracks, length, column, count))                                           \
    columns##_DEFINE(name, signature, Result, T)                                                   \
    EBB_INTERNAL_DEFINE_MERGE(name, Result)                                                        \
    static const ebb_fold name##_fold = {EBB_REDUCER(name, Result),                                \
                                         EBB_BY_MEMORY_LEVEL(NULL, name##_join),                   \
                                         columns##_LIST(name)};                                    \
    EBB_FORMULA(name, signature, Result, T, "#define RESULT " #Result "\n" text,                   \
                EBB_LIST_LOOPS(name, T), NULL, &name##_fold)
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
