/* How the macros take and name operands. No device has a part in that, so these use the CPU. */
#include "suites/expressions/common.h"

#include <complex.h>
#include <math.h>

typedef struct {
    ebb_array u;
    double rate;
    unsigned steps : 3;
} state;

TEST(operands_are_named_as_the_call_spells_them) {
    EBB_SCOPE(s);
    const ebb_array w[] = {VECTOR(s, float, 1, 2), VECTOR(s, float, 10, 20)}, *last = &w[1];
    const state now = {VECTOR(s, float, 100, 200), 2, 0}, *p = &now;
    const int k = 1;
    CHECK_HOLDS(ebb_eval(s, "now.u + p->rate * w[k]", now.u, p->rate, w[k]), float, 120, 240);
    CHECK_HOLDS(ebb_eval(s, "(*p).u - *last", (*p).u, *last), float, 90, 180);
    CHECK_HOLDS(ebb_eval(s, "p -> u * w[k-1]", p->u, w[k - 1]), float, 100, 400);
    CHECK_HOLDS(ebb_eval(s, "w[0][k] + w[k][:k]", w[0], w[k], k), float, 12);
}

TEST(longest_spelling_wins_and_a_call_is_a_function) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, float, 1, 4), x2 = VECTOR(s, float, 10, 20), sum = x2;
    const double pi = 3;
    CHECK_HOLDS(ebb_eval(s, "x2 - x", x, x2), float, 9, 16);
    CHECK_HOLDS(ebb_eval(s, "sum (sum) * pi", sum, pi), float, 90);
}

TEST(any_operand_can_be_named_by_its_place) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, int32_t, 1, 2, 3);
    CHECK_HOLDS(ebb_eval(s, "$1 * $2 + $3 + x[0]", ebb_slice(x, 0, 1, 3), 1 + 1, ',', x), int32_t,
                5 + ',', 7 + ',');
    CHECK_HOLDS(ebb_eval(s, "$1 + $2", ebb_eval(s, "x * x", x), strlen("\"(,")), int32_t, 4, 7, 12);
}

#define SCALE 3
#define BOTH x, y
#define ADD_SCALED(to, factor, from) ebb_assign("$1 += $2 * $3", to, factor, from)
#define ASSIGN(...) ebb_assign(__VA_ARGS__)

TEST(wrapper_macros_work_by_places_and_are_told_so) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, float, 1, 2), y = VECTOR(s, float, 0, 0);
    CHECK_OK(ebb_assign("y += SCALE * x", y, SCALE, x));
    CHECK_OK(ADD_SCALED(y, SCALE, x));
    CHECK_OK(ASSIGN("y += x", y, x));
    CHECK_OK(ebb_assign("$2 += $1", BOTH));
    CHECK_STICKS(s, ASSIGN("y += SCALE * x", y, SCALE, x), EBB_ERROR_ARGUMENT, "its place, as $2");
    CHECK_HOLDS(y, float, 8, 16);
}

static int calls;

static ebb_array counted(ebb_array array) {
    calls++;
    return array;
}

static ebb_scope counted_scope(ebb_scope s) {
    calls++;
    return s;
}

TEST(every_argument_is_evaluated_once) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, float, 1, 2), y = ebb_similar(s, x);
    const char *const texts[] = {"$1 * $2", "$1 + $2", "$1 -= $2"}, *const *text = texts;
    int n = 2;
    calls = 0;
    CHECK_HOLDS(ebb_eval(counted_scope(s), *text++, counted(x), n++), float, 2, 4);
    ebb_eval_into(counted(y), *text++, counted(x), n++);
    ebb_assign(*text++, counted(y), n++);
    CHECK_HOLDS(y, float, 0, 1);
    CHECK(calls == 5 && n == 5 && text == texts + 3);
}

TEST(c_numbers_of_any_type_are_weak) {
    EBB_SCOPE(s);
    enum {
        FOUR = 4
    };
    const ebb_array i = VECTOR(s, int8_t, 1), x = VECTOR(s, float, 1);
    const state now = {.steps = 5};
    const signed char a = -1;
    const unsigned short b = 2;
    volatile size_t c = 3;
    const bool yes = true;
    CHECK_HOLDS(ebb_eval(s, "i + a + b + c + FOUR + now.steps + yes + $8 + $9", i, a, b, c, FOUR,
                         now.steps, yes, 6LL, 7U),
                int8_t, 28);
    CHECK_HOLDS(ebb_eval(s, "x + $2 + $3 + $4", x, 0.5F, 0.25, 0.125L), float, 1.875F);
    CHECK_HOLDS(ebb_eval(s, "i * $2", i, 0.5F), double, 0.5);
    CHECK_HOLDS(ebb_eval(s, "yes", yes), bool, true);
    CHECK_HOLDS(ebb_eval(s, "$1", UINT64_MAX), uint64_t, UINT64_MAX);
    CHECK_HOLDS(ebb_eval(s, "$1", INT64_MIN), int64_t, INT64_MIN);
}

#if defined(__FLT16_MAX__) && defined(__SIZEOF_INT128__) && !defined(__clang__)
TEST(the_compilers_own_real_types_stay_real) {
    EBB_SCOPE(s);
    __extension__ const _Float16 half = 0.5;
    __extension__ const _Float64 wide = 2;
    __extension__ const __int128 huge = 4;
    CHECK_HOLDS(ebb_eval(s, "half + wide + huge", half, wide, huge), double, 6.5);
}
#endif

TEST(complex_numbers_of_c_and_of_the_library_keep_both_parts) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, float, 2);
    const float complex a = 1 + 2 * I;
    const double complex b = 10 + 20 * I;
    const ebb_c64 c = {100, 200};
    const ebb_c128 d = {1000, 2000};
    CHECK_HOLDS(ebb_eval(s, "x * (a + b + c + d)", x, a, b, c, d), ebb_c64, {2222, 4444});
}

TEST(complex_number_to_the_power_of_0_is_1) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, float, 0, INFINITY, 3);
    const ebb_c64 unit = {0, 1};
    const ebb_array z = ebb_eval(s, "x * unit", x, unit);
    CHECK_HOLDS(ebb_eval(s, "z ** 0", z), ebb_c64, {1, 0}, {1, 0}, {1, 0});
    CHECK_HOLDS(ebb_eval(s, "sum(z ** 0)", z), ebb_c64, {3, 0});
}

TEST(call_may_have_no_operands) {
    EBB_SCOPE(s);
    const ebb_array grid = ebb_acquire(s, EBB_I32, 2, 3);
    CHECK_HOLDS(ebb_eval(s, "2 ** 10 - 1"), int64_t, 1023);
    CHECK_OK(ebb_eval_into(grid, "10 * index(0) + index(-1)"));
    CHECK_HOLDS(grid, int32_t, 0, 1, 2, 10, 11, 12);
}

TEST(macro_takes_32_operands) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, int64_t, 1);
    char text[256] = "x";
    for (int i = 2; i <= 32; i++)
        sprintf(text + strlen(text), "+$%d", i);
    CHECK_HOLDS(ebb_eval(s, text, x, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
                         20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32),
                int64_t, 32 * 33 / 2);
}

TEST(list_may_name_some_operands_or_none) {
    EBB_SCOPE(s);
    const ebb_array x = VECTOR(s, float, 1, 2);
    const ebb_operand operands[] = {{.array = &x}, {.dtype = EBB_F64, .number.real = 3}};
    CHECK_HOLDS(ebb_try_eval_list(s, "$1 * $2", 2, NULL, operands), float, 3, 6);
    CHECK_HOLDS(ebb_try_eval_list(s, "$1 + k", 2, (const char *[]){NULL, "k"}, operands), float, 4,
                5);
    CHECK_HOLDS(ebb_try_eval_list(s, "a - b", 2, (const char *[]){"a", "b"}, operands), float, -2,
                -1);
    CHECK_HOLDS(ebb_try_eval_list(s, "a - b", 2, (const char *[]){"b", "a"}, operands), float, 2,
                1);
}
