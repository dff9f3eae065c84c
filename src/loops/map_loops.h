/* The CPU's loops for a map. define.h explains signatures.
 *
 * The dense loop takes a row in *turns*, of one vector of lanes each. Its last turn ends with the
 * row, and so may overlap the one before it. An input may be the output, so the last turn is worked
 * out first, and is stored last. */
#ifndef EBB_LOOPS_MAP_LOOPS_H
#define EBB_LOOPS_MAP_LOOPS_H

#include "loops/bypass.h"
#include "loops/formula.h"
#include "loops/halves.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements. */
/* clang-format off */

/* No element depends on another, so the compiler need not test the arrays for overlap. A turn must
 * reach the vectoriser as a loop. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define EBB_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define EBB_AS_VECTOR _Pragma("clang loop vectorize(assume_safety) interleave(disable)")
#else
#define EBB_INDEPENDENT _Pragma("GCC ivdep")
#define EBB_AS_VECTOR _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

#define EBB_LOOP_PARAMETERS (const ebb_track tracks[], size_t length, size_t rows)

#define EBB_IS_HALF(T) (EBB_INTERNAL_CONSTANT_DTYPE(T) == EBB_F16)
#define EBB_OR_IS_HALF(role, T, name) || EBB_IS_HALF(T)
#define EBB_HAS_HALVES(signature, To, T) (false signature(EBB_OR_IS_HALF, EBB_INTERNAL_DROP, To, T))

/* A complex number takes two lanes of its parts' size, and a half computes as a float. */
#define EBB_LANE_BYTES(T) (EBB_IS_HALF(T) ? sizeof(float) : _Alignof(T))
#define EBB_LANES(level, To, T)                                                                    \
    (EBB_VECTOR_BYTES_##level /                                                                    \
     (EBB_LANE_BYTES(To) < EBB_LANE_BYTES(T) ? EBB_LANE_BYTES(To) : EBB_LANE_BYTES(T)))

#define EBB_TAKE_ARRAY(role, T, name) ebb_track name##_track = *tracks++;
#define EBB_TAKE_NUMBER(role, T, name)                                                             \
    T name;                                                                                        \
    __builtin_memcpy(&name, tracks++->data, sizeof name);
#define EBB_NEXT_ROW(role, T, name) name##_track.data += name##_track.pitch;

/* A turn reads each array's lanes at NAME_from, and writes them at NAME_to. */
#define EBB_WIDEN(role, T, name)                                                                   \
    value_##T name##_wide[lanes];                                                                  \
    if (has_f16c && EBB_IS_HALF(T) && (role & EBB_READ))                                           \
        ebb_widen_halves(name##_wide, name##_from, lanes);
#define EBB_LOAD(role, T, name)                                                                    \
    value_##T name;                                                                                \
    if (role & EBB_READ)                                                                           \
        name = has_f16c && EBB_IS_HALF(T) ? name##_wide[lane] : widen_##T(name##_from[lane]);
#define EBB_STORE(role, T, name)                                                                   \
    if ((role & EBB_WRITTEN) && has_f16c && EBB_IS_HALF(T))                                        \
        name##_wide[lane] = name;                                                                  \
    else if (role & EBB_WRITTEN)                                                                   \
        name##_to[lane] = narrow_##T(name);
#define EBB_NARROW(role, T, name)                                                                  \
    if (has_f16c && EBB_IS_HALF(T) && (role & EBB_WRITTEN))                                        \
        ebb_narrow_floats(name##_to, name##_wide, lanes);

#define EBB_ONE_LANE const size_t lane = 0;
#define EBB_EACH_LANE EBB_AS_VECTOR for (size_t lane = 0; lane < lanes; lane++)
#define EBB_TURN(aim, each_lane, signature, To, T, ...)                                            \
    {                                                                                              \
        signature(aim, EBB_INTERNAL_DROP, To, T)                                                   \
        signature(EBB_WIDEN, EBB_INTERNAL_DROP, To, T)                                             \
        EBB_##each_lane {                                                                          \
            signature(EBB_LOAD, EBB_INTERNAL_DROP, To, T)                                          \
            __VA_ARGS__;                                                                           \
            signature(EBB_STORE, EBB_INTERNAL_DROP, To, T)                                         \
        }                                                                                          \
        signature(EBB_NARROW, EBB_INTERNAL_DROP, To, T)                                            \
    }

#define EBB_AIM_AT_ELEMENT(role, T, name)                                                          \
    T *name##_from = (T *)(name##_track.data + i * name##_track.step), *name##_to = name##_from;

#define EBB_STRIDED_MAP(level, condition, name, signature, To, T, ...)                             \
    EBB_TARGET_##level __attribute__((flatten, noinline, unused))                                  \
    static void name##_strided_##level EBB_LOOP_PARAMETERS {                                       \
        enum { lanes = 1, has_f16c = EBB_HAS_F16C_##level };                                       \
        signature(EBB_TAKE_ARRAY, EBB_TAKE_NUMBER, To, T)                                          \
        if (!(condition))                                                                          \
            return;                                                                                \
        if (length == 0)                                                                           \
            __builtin_unreachable();                                                               \
        do {                                                                                       \
            EBB_INDEPENDENT for (size_t i = 0; i < length; i++)                                    \
                EBB_TURN(EBB_AIM_AT_ELEMENT, ONE_LANE, signature, To, T, __VA_ARGS__)              \
            signature(EBB_NEXT_ROW, EBB_INTERNAL_DROP, To, T)                                      \
        } while (--rows > 0);                                                                      \
    }

/* NAME_held has an output's last turn, or the lanes of an input that repeats along the row. gcc
 * vectorises a memcpy of each element, but no assignment of structs. */
#define EBB_START_ROW(role, T, name)                                                               \
    T name##_held[lanes];                                                                          \
    char *name##_row = name##_track.data;                                                          \
    const size_t name##_step = role == EBB_READ ? name##_track.step : sizeof(T);                   \
    if (name##_step == 0) {                                                                        \
        EBB_EACH_LANE __builtin_memcpy(&name##_held[lane], name##_row, sizeof(T));                 \
        name##_row = (char *)name##_held;                                                          \
    }
#define EBB_AIM_AT_TURN(role, T, name)                                                             \
    T *name##_from = (T *)(name##_row + i * name##_step), *name##_to = name##_from;
#define EBB_AIM_AT_LAST_TURN(role, T, name)                                                        \
    T *name##_from = (T *)(name##_row + last * name##_step), *name##_to = name##_held;
#define EBB_END_ROW(role, T, name)                                                                 \
    if (role & EBB_WRITTEN)                                                                        \
        EBB_EACH_LANE                                                                              \
            __builtin_memcpy((T *)name##_row + last + lane, &name##_held[lane], sizeof(T));        \
    EBB_NEXT_ROW(role, T, name)

#define EBB_DENSE_MAP(level, condition, name, signature, To, T, ...)                               \
    EBB_TARGET_##level __attribute__((flatten))                                                    \
    static void name##_loop_##level EBB_LOOP_PARAMETERS {                                          \
        enum { lanes = EBB_LANES(level, To, T), has_f16c = EBB_HAS_F16C_##level };                 \
        if (length < lanes) {                                                                      \
            EBB_STRIDED_AT_DENSE_LEVEL(name, signature, To, T)(tracks, length, rows);              \
            return;                                                                                \
        }                                                                                          \
        signature(EBB_TAKE_ARRAY, EBB_TAKE_NUMBER, To, T)                                          \
        if (!(condition))                                                                          \
            return;                                                                                \
        const size_t last = length - lanes;                                                        \
        do {                                                                                       \
            signature(EBB_START_ROW, EBB_INTERNAL_DROP, To, T)                                     \
            EBB_TURN(EBB_AIM_AT_LAST_TURN, EACH_LANE, signature, To, T, __VA_ARGS__)               \
            for (size_t i = 0; i < last; i += lanes)                                               \
                EBB_TURN(EBB_AIM_AT_TURN, EACH_LANE, signature, To, T, __VA_ARGS__)                \
            signature(EBB_END_ROW, EBB_INTERNAL_DROP, To, T)                                       \
        } while (--rows > 0);                                                                      \
    }

#define EBB_AIM_PAST_CACHE(role, T, name)                                                          \
    T *name##_from = (T *)(name##_row + i * name##_step), *name##_to = name##_held;
#define EBB_STORE_PAST_CACHE(role, T, name)                                                        \
    if (role & EBB_WRITTEN)                                                                        \
        ebb_store_past_cache((T *)name##_row + i, name##_held, sizeof name##_held);

#define EBB_BYPASSING_MAP(condition, name, signature, To, T, ...)                                  \
    EBB_TARGET_avx2 __attribute__((flatten, unused))                                               \
    static void name##_bypassing(const ebb_track tracks[], size_t length) {                        \
        enum { lanes = EBB_LANES(avx2, To, T), has_f16c = EBB_HAS_F16C_avx2 };                     \
        signature(EBB_TAKE_ARRAY, EBB_TAKE_NUMBER, To, T)                                          \
        signature(EBB_START_ROW, EBB_INTERNAL_DROP, To, T)                                         \
        _Pragma("GCC unroll 1") for (size_t i = 0; (condition) && i < length; i += lanes) {        \
            EBB_TURN(EBB_AIM_PAST_CACHE, EACH_LANE, signature, To, T, __VA_ARGS__)                 \
            signature(EBB_STORE_PAST_CACHE, EBB_INTERNAL_DROP, To, T)                              \
        }                                                                                          \
    }

#define EBB_OR_IS_UPDATED(role, T, name) || role == EBB_UPDATED

/* Only a formula that updates nothing keeps its bypassing loop, and only one with halves keeps its
 * second strided loop. */
#if EBB_LEVELS > 1
#define EBB_OTHER_MAPS(...)                                                                        \
    EBB_STRIDED_MAP(baseline, __VA_ARGS__) EBB_STRIDED_MAP(avx2, __VA_ARGS__)                      \
    EBB_BYPASSING_MAP(__VA_ARGS__)
#define EBB_BYPASSING_OR_NULL(name, signature)                                                     \
    __builtin_choose_expr(false signature(EBB_OR_IS_UPDATED, EBB_INTERNAL_DROP, , ), NULL,         \
                          name##_bypassing)
#define EBB_STRIDED_AT_DENSE_LEVEL(name, ...)                                                      \
    __builtin_choose_expr(EBB_HAS_HALVES(__VA_ARGS__), name##_strided_avx2, name##_strided_baseline)
#else
#define EBB_OTHER_MAPS(...) EBB_STRIDED_MAP(baseline, __VA_ARGS__)
#define EBB_BYPASSING_OR_NULL(name, signature) NULL
#define EBB_STRIDED_AT_DENSE_LEVEL(name, ...) name##_strided_baseline
#endif

#define EBB_MAP_LOOPS(...)                                                                         \
    EBB_OTHER_MAPS(__VA_ARGS__) EBB_EACH_DENSE_LEVEL(EBB_DENSE_MAP, __VA_ARGS__)
#define EBB_LIST_MAP_LOOPS(name, signature, ...)                                                   \
    EBB_BY_DENSE_LEVEL(name##_strided_baseline, name##_loop),                                      \
    EBB_BASELINE_AND_ABOVE(name##_strided_baseline,                                                \
                           EBB_STRIDED_AT_DENSE_LEVEL(name, signature, __VA_ARGS__)),              \
    EBB_BYPASSING_OR_NULL(name, signature)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
