/* What another language's binding uses: its own memory for a result, and the kind of a mistake. */
#include "suites/expressions/common.h"

typedef struct {
    ebb_array array;
    int calls;
} prepared;

static ebb_array give_prepared(void *context, ebb_dtype dtype, int rank, const int64_t *dims) {
    (void)dtype, (void)rank, (void)dims;
    prepared *result = context;
    result->calls++;
    return result->array;
}

static ebb_status square_into(prepared *result, ebb_array x) {
    result->calls = 0;
    return ebb_eval_list_with(give_prepared, result, "$1 * $1", 1, NULL,
                              &(ebb_operand){.array = &x});
}

TEST(maker_is_asked_once_whatever_strides_it_gives) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 1, 2, 3);
    for (int step = 1; step <= 2; step++) {
        prepared result = {.array = ebb_every(ebb_zeros(s, EBB_F32, 3L * step), 0, step)};
        CHECK_OK(square_into(&result, x));
        CHECK_EQUAL(result.calls, 1);
        CHECK_HOLDS(result.array, float, 1, 4, 9);
    }
}

TEST(makers_wrong_array_is_refused_and_not_written) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, float, 1, 2, 3);
    prepared none = {.calls = 0}, too_short = {.array = ebb_zeros(s, EBB_F32, 2)},
             whole = {.array = ebb_zeros(s, EBB_I64, 3)};
    CHECK_FAILS(square_into(&none, x), EBB_ERROR_MEMORY, "no array");
    CHECK_FAILS(square_into(&too_short, x), EBB_ERROR_ARGUMENT, "asked for f32[3]");
    CHECK_FAILS(square_into(&whole, x), EBB_ERROR_ARGUMENT, "asked for f32[3]");
    CHECK(all_equal(too_short.array, 0) && all_equal(whole.array, 0) && none.calls == 1);
}

TEST(each_mistake_has_its_kind) {
    static const struct {
        const char *text;
        ebb_mistake kind;
    } cases[] = {{"x = sqrt(x, x)", EBB_MISTAKE_TYPE},
                 {"x = f32(x)", EBB_MISTAKE_LOSS},
                 {"x = y", EBB_MISTAKE_NAME},
                 {"x = x[2]", EBB_MISTAKE_INDEX},
                 {"x = max(x, axis=1)", EBB_MISTAKE_AXIS},
                 {"x += 300", EBB_MISTAKE_OVERFLOW},
                 {"x +", EBB_MISTAKE_OTHER}};
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = VECTOR(s, int8_t, 1, 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_EQUAL(ebb_assign(cases[i].text, x), EBB_ERROR_ARGUMENT);
        CHECK_EQUAL(ebb_last_mistake(), cases[i].kind);
        ebb_stream_clear_error(ebb_array_stream(x));
    }
}
