/* The limits that the manual states. A text at a limit runs on the CPU, whose calls have no bound
 * of their own, and one past it is refused. */
#include "suites/expressions/common.h"

#include <stdarg.h>

static char text[4 * MIB];
static size_t length;

__attribute__((LIKE_PRINTF(1))) static void append(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    length += (size_t)vsnprintf(text + length, sizeof text - length, format, arguments);
    va_end(arguments);
}

/* The writer's statements set x[0] from x, which is 1000 ones. Its count is of what is limited. */
static void check_limit(void (*write)(int count), int most, double result, const char *message) {
    for (int excess = 0; excess < 3; excess++) {
        EBB_SCOPE(s);
        const ebb_array x = ebb_ones(s, EBB_F64, 1000);
        length = 0;
        write(excess < 2 ? most + excess : 2 * most);
        if (excess)
            CHECK_STICKS(s, ebb_assign(text, x), EBB_ERROR_ARGUMENT, message);
        else if (ebb_assign(text, x) != EBB_OK)
            test_fail(HERE, "%s", ebb_last_error());
        CHECK_EQUAL(ebb_item(ebb_select(x, 0, 0)), excess ? 1 : result);
    }
}

static void write_characters(int count) {
    append("x = %*d", count - 4, 2);
}

static void write_nesting(int count) {
    append("x = ");
    for (int i = 0; i < count; i++)
        append("0 + 1 * (");
    append("x");
    for (int i = 0; i < count; i++)
        append(")");
}

static void write_views(int count) {
    append("x[:300] = 0");
    for (int i = 1; i < count; i++)
        append(" + x[%d:%d]", i, i + 300);
}

static void write_locals(int count) {
    for (int i = 0; i < count; i++)
        append("t%d = x + %d; ", i, i);
    append("x = 0");
    for (int i = 0; i < count; i++)
        append(" + t%d", i);
}

static void write_reductions(int count) {
    for (int i = 0; i < count; i++)
        append("x[%d] = sum(x[100:] + %d);", i, i);
}

TEST(text_has_at_most_16384_bytes) {
    check_limit(write_characters, 16384, 2, "longer than the limit of 16384 bytes");
}

TEST(text_is_nested_at_most_100_deep) {
    check_limit(write_nesting, 100, 1, "nested over 100 deep");
}

TEST(text_has_at_most_160_views) {
    check_limit(write_views, 160, 159, "over 160 different views");
}

TEST(text_has_at_most_256_locals) {
    check_limit(write_locals, 256, 256.0 * 257 / 2, "over 256 locals");
}

TEST(text_has_at_most_8_reductions) {
    check_limit(write_reductions, 8, 900, "over 8 reductions");
}

TEST(text_has_at_most_2048_values) {
    EBB_SCOPE(s);
    const ebb_array x = ebb_ones(s, EBB_F64, 100);
    length = 0;
    append("x");
    for (int i = 0; i < 2040; i++)
        append("+x");
    CHECK(all_equal(ebb_eval(s, text, x), 2041));
    append("+x+x+x+x+x+x+x+x");
    CHECK_RAISES(ebb_eval(s, text, x), EBB_ERROR_ARGUMENT, "over 2048 different values");
}

TEST(list_has_at_most_64_operands) {
    EBB_SCOPE(s);
    ebb_array arrays[65];
    ebb_operand operands[65];
    length = 0;
    for (int i = 0; i < 65; i++) {
        arrays[i] = ebb_ones(s, EBB_F32, 100);
        operands[i] = (ebb_operand){.array = &arrays[i]};
    }
    for (int i = 1; i <= 64; i++)
        append("+$%d", i);
    CHECK_OK(ebb_eval_list_into(arrays[64], text, 64, NULL, operands));
    CHECK(all_equal(arrays[64], 64) &&
          all_equal(ebb_try_eval_list(s, text, 64, NULL, operands), 64));
    CHECK_REFUSED(ebb_try_eval_list(s, text, 65, NULL, operands).dtype, EBB_ERROR_ARGUMENT,
                  "it has 65 operands, and the limit is 64");
}

TEST(runs_of_one_token_are_refused_however_long) {
    static const char *const tokens[] = {"(",    "-", "x**", "sin(",   "x[",
                                         "sum(", "9", "$",   "x[None]"};
    EBB_SCOPE(s);
    const ebb_array x = ebb_ones(s, EBB_F64, 4);
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        for (size_t most = 16000; most < sizeof text; most *= 20) {
            for (length = 0; length < most;)
                append("%s", tokens[i]);
            CHECK_RAISES(ebb_eval(s, text, x), EBB_ERROR_ARGUMENT, "^");
        }
    }
}

TEST(shape_that_no_count_holds_is_refused) {
    EBB_SCOPE(s);
    const ebb_array x = ebb_broadcast(ebb_ones(s, EBB_F32), GIB);
    CHECK_RAISES(ebb_eval(s, "sum(x * x[:, None] * x[:, None, None])", x), EBB_ERROR_ARGUMENT,
                 "has too many elements");
    CHECK_RAISES(ebb_eval(s, "x[None, None, None, None, None, None]", x), EBB_ERROR_ARGUMENT,
                 "at most 6 axes");
}
