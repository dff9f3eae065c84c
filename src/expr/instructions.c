#include "expr/instructions.h"

#include "os/sizes.h"

#include <math.h>
#include <string.h>

#ifdef __AVX2__
#define VECTOR_BYTES 32
/* No compiler does this after a call that has passed vectors. The caller's SSE would be slow. */
#define CLEAR_UPPER_HALVES() __builtin_ia32_vzeroupper()
#define LEAVE_AS_IT_IS(value) __asm__ volatile("" : "=x"(value))
#define KEEP_IN_ORDER(value) __asm__ volatile("" : "+x"(value))
#define BLEND(mask, a, b) __builtin_ia32_blendvps256(b, a, mask)
#define STORE_PAST_CACHE(to, value) __asm__ volatile("vmovntps %1, %0" : "=m"(to) : "x"(value))
#else
#define VECTOR_BYTES 16
#define CLEAR_UPPER_HALVES() (void)0
#define LEAVE_AS_IT_IS(value) ((value) = (vector){0})
#define KEEP_IN_ORDER(value) (void)0
#define BLEND(mask, a, b) \
    (((bits_float)(mask) & (bits_float)(a)) | (~(bits_float)(mask) & (bits_float)(b)))
#define STORE_PAST_CACHE(to, value) (to) = (value)
#endif

/* Windows' own calling convention would pass vectors in memory. */
#ifdef __x86_64__
#define PASSING_VECTORS __attribute__((sysv_abi))
#else
#define PASSING_VECTORS
#endif

/* As many as the calling conventions of x86-64 and AArch64 pass in registers. */
#define VECTORS 8

const size_t ebb_turn_bytes = VECTORS * VECTOR_BYTES;

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

typedef union {
    char *start;
    float as_float;
    double as_double;
} operand;

/* An instruction with its operands filled in, which saves each turn two loads for each. */
typedef struct bound bound;
#define PARAMETERS                                                                           \
    const bound *self, size_t offset, vector r0, vector r1, vector r2, vector r3, vector r4, \
        vector r5, vector r6, vector r7
typedef PASSING_VECTORS void handler(PARAMETERS);
struct bound {
    handler *run;
    operand operands[EBB_INSTRUCTION_OPERANDS];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements. */
/* clang-format off */

/* The extremes are those of arithmetic.h. */
#define DEFINE_TYPE(T, Bits, root)                                                                 \
    typedef T vector_##T __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(T)), may_alias));\
    typedef Bits bits_##T __attribute__((vector_size(VECTOR_BYTES)));                              \
    EBB_INTERNAL_INLINE vector_##T chosen_##T(vector_##T mask, vector_##T a, vector_##T b) {       \
        return (vector_##T)BLEND((vector)mask, (vector)a, (vector)b);                              \
    }                                                                                              \
    EBB_INTERNAL_INLINE vector_##T extreme_##T(bool is_maximum, vector_##T r, vector_##T a) {      \
        return chosen_##T((vector_##T)((is_maximum ? a > r : a < r) | (a != a)), a, r);            \
    }                                                                                              \
    EBB_INTERNAL_INLINE vector_##T magnitude_##T(vector_##T r) {                                   \
        return (vector_##T)((bits_##T)r & ~(bits_##T) - (vector_##T){0});                          \
    }                                                                                              \
    EBB_INTERNAL_INLINE vector_##T root_##T(vector_##T r) {                                        \
        vector_##T roots;                                                                          \
        for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(T); lane++)                             \
            roots[lane] = root(r[lane]);                                                           \
        return roots;                                                                              \
    }
DEFINE_TYPE(float, int32_t, sqrtf) /* NOLINT(misc-redundant-expression): that finds NaN. */
DEFINE_TYPE(double, int64_t, sqrt) /* NOLINT(misc-redundant-expression) */

/* An action changes one vector r of the accumulator. `n` is the number of its operand. */
#define ARRAY(T, n)  ((vector_##T *)(given[n].start + offset))[i]
#define NUMBER(T, n) (given[n].as_##T - (vector_##T){0})

#define NOTHING(T, n)              (void)r
#define LOAD(T, n)                 r = ARRAY(T, n)
#define STORE(T, n)                ARRAY(T, n) = r
#define STORE_AND_STOP(T, n)       STORE(T, n)
#define TALLY_AND_STOP(T, n)       ((vector_##T *)given[n].start)[i] += r
#define BYPASS_AND_STOP(T, n)      STORE_PAST_CACHE(ARRAY(T, n), r)
#define ADD(T, n)                  r += ARRAY(T, n)
#define ADD_NUMBER(T, n)           r += NUMBER(T, n)
#define SUBTRACT(T, n)             r -= ARRAY(T, n)
#define SUBTRACT_NUMBER(T, n)      r -= NUMBER(T, n)
#define SUBTRACT_FROM(T, n)        r = ARRAY(T, n) - r
#define SUBTRACT_FROM_NUMBER(T, n) r = NUMBER(T, n) - r
#define MULTIPLY(T, n)             r *= ARRAY(T, n)
#define MULTIPLY_NUMBER(T, n)      r *= NUMBER(T, n)
#define DIVIDE(T, n)               r /= ARRAY(T, n)
#define DIVIDE_NUMBER(T, n)        r /= NUMBER(T, n)
#define DIVIDE_INTO(T, n)          r = ARRAY(T, n) / r
#define DIVIDE_INTO_NUMBER(T, n)   r = NUMBER(T, n) / r
#define MINIMUM(T, n)              r = extreme_##T(false, r, ARRAY(T, n))
#define MINIMUM_NUMBER(T, n)       r = extreme_##T(false, r, NUMBER(T, n))
#define MAXIMUM(T, n)              r = extreme_##T(true, r, ARRAY(T, n))
#define MAXIMUM_NUMBER(T, n)       r = extreme_##T(true, r, NUMBER(T, n))
#define LESS(T, n)                 r = (vector_##T)(r < ARRAY(T, n))
#define LESS_NUMBER(T, n)          r = (vector_##T)(r < NUMBER(T, n))
#define GREATER(T, n)              r = (vector_##T)(r > ARRAY(T, n))
#define GREATER_NUMBER(T, n)       r = (vector_##T)(r > NUMBER(T, n))
#define AT_MOST(T, n)              r = (vector_##T)(r <= ARRAY(T, n))
#define AT_MOST_NUMBER(T, n)       r = (vector_##T)(r <= NUMBER(T, n))
#define AT_LEAST(T, n)             r = (vector_##T)(r >= ARRAY(T, n))
#define AT_LEAST_NUMBER(T, n)      r = (vector_##T)(r >= NUMBER(T, n))
#define EQUAL(T, n)                r = (vector_##T)(r == ARRAY(T, n))
#define EQUAL_NUMBER(T, n)         r = (vector_##T)(r == NUMBER(T, n))
#define SQUARE(T, n)               r *= r
#define NEGATE(T, n)               r = -r
#define MAGNITUDE(T, n)            r = magnitude_##T(r)
#define ROOT(T, n)                 r = root_##T(r)
#define ADD_PRODUCT(T, n)          r += ARRAY(T, n) * ARRAY(T, n + 1)
#define ADD_MULTIPLE(T, n)         r += ARRAY(T, n) * NUMBER(T, n + 1)
#define SUBTRACT_PRODUCT(T, n)     r -= ARRAY(T, n) * ARRAY(T, n + 1)
#define SUBTRACT_MULTIPLE(T, n)    r -= ARRAY(T, n) * NUMBER(T, n + 1)
#define CHOOSE(T, n)                 r = chosen_##T(r, ARRAY(T, n), ARRAY(T, n + 1))
#define CHOOSE_ARRAY_OR_NUMBER(T, n) r = chosen_##T(r, ARRAY(T, n), NUMBER(T, n + 1))
#define CHOOSE_NUMBER_OR_ARRAY(T, n) r = chosen_##T(r, NUMBER(T, n), ARRAY(T, n + 1))
#define CHOOSE_NUMBERS(T, n)         r = chosen_##T(r, NUMBER(T, n), NUMBER(T, n + 1))

/* Each of the commonest actions can be paired with each of the commonest that follow. */
#define ALONE(X, T, first) X(T, first, NOTHING)
#define OR_ENDING(X, T, first) ALONE(X, T, first)                                                  \
    X(T, first, STORE_AND_STOP) X(T, first, BYPASS_AND_STOP) X(T, first, TALLY_AND_STOP)
#define PAIRED_BRIEFLY(X, T, first)                                                                \
    OR_ENDING(X, T, first) X(T, first, STORE) X(T, first, SQUARE)                                  \
    X(T, first, ADD) X(T, first, SUBTRACT) X(T, first, MULTIPLY)                                   \
    X(T, first, ADD_NUMBER) X(T, first, SUBTRACT_NUMBER) X(T, first, MULTIPLY_NUMBER)
#define PAIRED(X, T, first)                                                                        \
    PAIRED_BRIEFLY(X, T, first) X(T, first, ADD_PRODUCT) X(T, first, SUBTRACT_PRODUCT)             \
    X(T, first, ADD_MULTIPLE) X(T, first, SUBTRACT_MULTIPLE)
#define EACH_INSTRUCTION(X, T)                                                                     \
    PAIRED(X, T, LOAD)          PAIRED(X, T, SQUARE)                                               \
    PAIRED(X, T, ADD)           PAIRED(X, T, ADD_NUMBER)                                           \
    PAIRED(X, T, SUBTRACT)      PAIRED(X, T, SUBTRACT_NUMBER)                                      \
    PAIRED(X, T, MULTIPLY)      PAIRED(X, T, MULTIPLY_NUMBER)                                      \
    PAIRED_BRIEFLY(X, T, ADD_PRODUCT)  PAIRED_BRIEFLY(X, T, SUBTRACT_PRODUCT)                      \
    PAIRED_BRIEFLY(X, T, ADD_MULTIPLE) PAIRED_BRIEFLY(X, T, SUBTRACT_MULTIPLE)                     \
    X(T, STORE, LOAD)                                                                              \
    ALONE(X, T, STORE)          ALONE(X, T, STORE_AND_STOP)                                        \
    ALONE(X, T, BYPASS_AND_STOP) ALONE(X, T, TALLY_AND_STOP)                                       \
    ALONE(X, T, SUBTRACT_FROM)  ALONE(X, T, SUBTRACT_FROM_NUMBER)                                  \
    ALONE(X, T, DIVIDE)         ALONE(X, T, DIVIDE_NUMBER)                                         \
    ALONE(X, T, DIVIDE_INTO)    ALONE(X, T, DIVIDE_INTO_NUMBER)                                    \
    ALONE(X, T, MINIMUM)        OR_ENDING(X, T, MINIMUM_NUMBER)                                    \
    ALONE(X, T, MAXIMUM)        OR_ENDING(X, T, MAXIMUM_NUMBER)                                    \
    ALONE(X, T, LESS)           ALONE(X, T, LESS_NUMBER)                                           \
    ALONE(X, T, GREATER)        ALONE(X, T, GREATER_NUMBER)                                        \
    ALONE(X, T, AT_MOST)        ALONE(X, T, AT_MOST_NUMBER)                                        \
    ALONE(X, T, AT_LEAST)       ALONE(X, T, AT_LEAST_NUMBER)                                       \
    ALONE(X, T, EQUAL)          ALONE(X, T, EQUAL_NUMBER)                                          \
    OR_ENDING(X, T, CHOOSE)     OR_ENDING(X, T, CHOOSE_ARRAY_OR_NUMBER)                            \
    ALONE(X, T, CHOOSE_NUMBERS) OR_ENDING(X, T, CHOOSE_NUMBER_OR_ARRAY)                            \
    ALONE(X, T, NEGATE)         ALONE(X, T, MAGNITUDE)          ALONE(X, T, ROOT)

#define DEFINE_HANDLER(T, first, second)                                                           \
    static PASSING_VECTORS void first##_##second##_##T##_handler(PARAMETERS) {                     \
        const operand given[] __attribute__((unused)) = {self->operands[0], self->operands[1],     \
                                                         self->operands[2]};                       \
        vector all[] = {r0, r1, r2, r3, r4, r5, r6, r7};                                           \
        _Pragma("GCC unroll 8") for (int i = 0; i < VECTORS; i++) {                                \
            vector_##T r = (vector_##T)all[i];                                                     \
            first(T, 0);                                                                           \
            second(T, EBB_COUNT_OPERANDS(EBB_DO_##first));                                         \
            KEEP_IN_ORDER(r);                                                                      \
            all[i] = (vector)r;                                                                    \
        }                                                                                          \
        if (!stops(EBB_DO_##first) && !stops(EBB_DO_##second))                                     \
            self[1].run(self + 1, offset, all[0], all[1], all[2], all[3], all[4], all[5], all[6],  \
                        all[7]);                                                                   \
    }
#define LIST_HANDLER(T, first, second)                                                             \
    {first##_##second##_##T##_handler, EBB_DO_##first, EBB_DO_##second},

EBB_INTERNAL_INLINE bool stops(ebb_action action) {
    return action >= EBB_DO_STORE_AND_STOP && action <= EBB_DO_TALLY_AND_STOP;
}

EACH_INSTRUCTION(DEFINE_HANDLER, float)
EACH_INSTRUCTION(DEFINE_HANDLER, double)

static const struct {
    handler *run;
    ebb_action first, second;
} handlers[] = {EACH_INSTRUCTION(LIST_HANDLER, float) EACH_INSTRUCTION(LIST_HANDLER, double)};

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

ebb_handler *ebb_find_handler(ebb_dtype dtype, ebb_action first, ebb_action second) {
    const size_t count = EBB_COUNT_OF(handlers) / 2, start = dtype == EBB_F64 ? count : 0;
    for (size_t i = start; i < start + count; i++)
        if (handlers[i].first == first && handlers[i].second == second)
            return (ebb_handler *)handlers[i].run;
    return NULL;
}

/* In whole vectors, or the first tally would wait for narrower stores. */
void ebb_clear_tallies(void *tallies, size_t size) {
    for (int i = 0; i < VECTORS; i++)
        if (size == sizeof(float))
            ((vector_float *)tallies)[i] = -(vector_float){0};
        else
            ((vector_double *)tallies)[i] = -(vector_double){0};
}

/* A chain starts with a load, so the accumulator may hold anything. Clearing it would show. */
EBB_INTERNAL_INLINE void run_turn(const bound *first, size_t offset) {
    vector r[VECTORS];
    _Pragma("GCC unroll 8") for (int i = 0; i < VECTORS; i++) LEAVE_AS_IT_IS(r[i]);
    first->run(first, offset, r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]);
}

void ebb_run_chain(const ebb_instruction *chain, int count, ebb_handler *ending,
                   const ebb_step_place places[], size_t bytes) {
    bound list[count];
    _Pragma("GCC unroll 1") for (int i = 0; i < count; i++) {
        list[i].run = (handler *)chain[i].handler;
        for (int n = 0; n < EBB_INSTRUCTION_OPERANDS; n++)
            memcpy(&list[i].operands[n], (const char *)places + chain[i].offsets[n],
                   sizeof(operand));
    }
    list[count - 1].run = (handler *)ending;
    const size_t last = bytes - ebb_turn_bytes;
    _Pragma("GCC unroll 1") for (size_t offset = 0; offset < last; offset += ebb_turn_bytes)
        run_turn(list, offset);
    run_turn(list, last);
    CLEAR_UPPER_HALVES();
}
