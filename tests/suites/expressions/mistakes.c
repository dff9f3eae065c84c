/* A mistake is shown with a caret and a cure, and writes nothing. */
#include "suites/expressions/common.h"

typedef struct {
    const char *text, *marks, *message;
} mistake;

/* Each follows "y = 1; ", which must not run. The operands are in check_mistake. */
static const mistake mistakes[] = {
    /* clang-format off */
    {"x = rat * x",
     "    ^~~", "the name rat is unknown. Did you mean rate?"},
    {"x = sinf(x)",
     "    ^~~~", "the function sinf is unknown. Did you mean sin?"},
    {"x = float(i)",
     "    ^~~~~", "Write f32(...)"},
    {"x = square(x)",
     "    ^~~~~~", "Write x**2"},
    {"x = sigmoid(x)",
     "    ^~~~~~~", "the function sigmoid is unknown. The nearest is "},
    {"t = x; t[0] = 1",
     "       ^", "a local is a value, and cannot be indexed"},
    {"x = x[x < 0]",
     "      ^~~~~", "For a mask, use where(mask, a, b)"},
    {"x = sum(m, axis=(0, 1))",
     "                ^", "For several axes, join them with ebb_reshape"},
    {"i = abs(-9223372036854775808)",
     "    ^~~", "i64 cannot hold 9.22337203685478e+18"},
    {"i = where(x > 0, 2**31, 0)",
     "^", "lossy, from i64 to i32"},
    {"x = $9",
     "    ^~", "there is no such operand. The first is $1, and the call has 2"},
    {"t = x",
     "^", "the local t is unused"},
    {"rate = 1",
     "^~~~", "a C number cannot be assigned to. Pass an ebb_scalar"},
    {"x + 1",
     "  ^", "a statement needs =, +=, -=, *= or /= here"},
    {"x = (x + 1",
     "          ^", ") is expected at the end"},
    {"x = 0.5f * x",
     "    ^~~~", "a number has no suffix"},
    {"x = 010",
     "    ^~~", "an integer has no leading 0"},
    {"x = x > 0 && x < 1",
     "           ^", "Write (a < b) & (b < c), | or ~"},
    {"x = not x",
     "    ^~~", "Write (a < b) & (b < c), | or ~"},
    {"x = 0 < x < 1",
     "          ^", "comparisons cannot be chained"},
    {"x = x > 0 ? x : 0",
     "          ^", "Write where(condition, a, b)"},
    {"x = x ^ 2",
     "      ^", "For a power, write **"},
    {"x = max(x, 0)",
     "           ^", "For two values, use maximum"},
    {"x = cumsum(x)",
     "    ^~~~~~", "Write a call of ebb_scan"},
    {"x = where(x, 1)",
     "    ^~~~~", "where takes 3 arguments"},
    {"x = real(z ** rate)",
     "           ^~", "a complex number takes only a literal whole power"},
    {"x = z < 1",
     "      ^", "< takes no c64. Use real(...), imag(...) or abs(...)"},
    {"i = i ** -1",
     "      ^~", "an integer has no negative powers. Write -1.0"},
    {"i = i + 2 ** 31",
     "      ^", "i32 cannot hold 2147483648. Give the array a wider type"},
    {"x = n ** 40",
     "      ^~", "i64 cannot hold 1.21576654590569e+19. Make one side a float"},
    {"i = x",
     "^", "lossy, from f32 to i32. If that is meant, write i32(...)"},
    {"i /= 2",
     "^", "lossy, from f64 to i32"},
    {"x = z",
     "^", "write real(...)"},
    {"x = m",
     "    ^", "the shapes (4) and (2, 3) do not broadcast"},
    {"x[0] = 1",
     "^~~~", "the target has the shape (), and the statements share (4)"},
    {"x = x[n + 1]",
     "      ^~~~~", "the index 4 is out of range for an axis of 4 elements"},
    {"x = x[::-1]",
     "      ^~~~", "the step of a slice must be positive, and is -1"},
    {"x = x[i]",
     "      ^", "an index must be a literal or a C integer"},
    {"x = x[0, 0]",
     "         ^", "there are too many indices for an array of rank 1"},
    {"x = index(1)",
     "    ^~~~~~~~", "there is no axis 1 in a shape of rank 1"},
    {"x = y[0]",
     "    ^~~~", "what an earlier statement writes"},
    {"total = sum(x) / max(x)",
     "                 ^~~", "a statement has at most one reduction"},
    {"total = sum(x); x /= total",
     "                     ^~~~~", "the result of a reduction cannot be read in the same call"},
    {"total = sum(x, axis=1)",
     "        ^~~", "there is no axis 1 in a shape of rank 1"},
    {"total = sum(x[:1])",
     "        ^~~", "this reduces the shape (1), and the statements share (4)"},
    {"total = sum(x); x[0] = min(y, axis=0)",
     "                       ^~~", "must spell the same axis and keepdims"},
    {"x -= mean(x)",
     "     ^~~~", "takes a second pass. Give that statement a call of its own"},
    /* clang-format on */
};

static bool has_word(const char *text, const char *word) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !strchr(letters, at[-1])) && strspn(at, letters) == strlen(word))
            return true;
    return false;
}

static void check_mistake(ebb_scope s, mistake given) {
    static const char *const names[] = {"y", "x", "i", "z", "m", "total", "rate", "n"};
    const ebb_array arrays[] = {ebb_zeros(s, EBB_F32, 4),    ebb_zeros(s, EBB_F32, 4),
                                ebb_zeros(s, EBB_I32, 4),    ebb_zeros(s, EBB_C64, 4),
                                ebb_zeros(s, EBB_F32, 2, 3), ebb_zeros(s, EBB_F32)};
    ebb_operand all[] = {[6] = {.dtype = EBB_F64}, {.dtype = EBB_I64, .number.integer = 3}};
    char text[128], shown[256];
    snprintf(text, sizeof text, "y = 1; %s", given.text);
    snprintf(shown, sizeof shown, "\n    %s\n           %s", text, given.marks);
    const char *used_names[COUNT_OF(all)];
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i].array = i < COUNT_OF(arrays) ? &arrays[i] : NULL;
        used_names[count] = names[i];
        all[count] = all[i];
        count += has_word(text, names[i]) || (strstr(text, "rat ") && all[i].dtype == EBB_F64);
    }
    CHECK_STICKS(s, ebb_assign_list(text, count, used_names, all), EBB_ERROR_ARGUMENT,
                 given.message);
    const char *lines = strchr(ebb_last_error(), '\n');
    if (!lines || strcmp(lines, shown) != 0)
        test_fail(HERE, "%s\nshould end in%s", ebb_last_error(), shown);
    CHECK(all_equal(arrays[0], 0));
}

TEST(each_mistake_has_its_caret_and_its_cure) {
    ebb_pool *pool = any_pool();
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        EBB_SCOPE_ON(s, pool);
        check_mistake(s, mistakes[i]);
    }
}

TEST(unused_operand_is_named) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_zeros(s, EBB_F32, 4), y = ebb_zeros(s, EBB_F32, 4);
    CHECK_STICKS(s, ebb_assign("y = 1", y, x), EBB_ERROR_ARGUMENT, "the operand x ($2) is unused");
    CHECK_STICKS(s, ebb_assign("yy = x", y, x), EBB_ERROR_ARGUMENT, "Did you mean y?");
    CHECK(all_equal(y, 0));
}

TEST(caret_in_a_long_text_stays_under_its_part) {
    EBB_SCOPE_ON(s, any_pool());
    char text[512] = "";
    for (int i = 0; i < 61; i++)
        sprintf(text + strlen(text), i == 30 ? "oops +\n" : "1 +\t");
    CHECK(!ebb_try_eval_list(s, text, 0, NULL, NULL).dtype);
    const char *line = strchr(ebb_last_error(), '\n'), *marks = strrchr(ebb_last_error(), '\n');
    CHECK(line && strstr(line, "oops") - line == strstr(marks, "^~~~") - marks);
    CHECK(strstr(line, "    ...") && strstr(line, "...\n"));
}

TEST(refused_eval_takes_no_memory_and_reaches_the_handler) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_zeros(s, EBB_F32, 4), none = ebb_acquire(s, EBB_F32, 0);
    const uint64_t before = used(s.pool);
    CHECK_RAISES(ebb_eval(s, "x + x[1:]", x), EBB_ERROR_ARGUMENT, "mistakes.c:");
    CHECK_RAISES(ebb_eval(s, "min(none)", none), EBB_ERROR_ARGUMENT, "its terms are empty");
    CHECK_EQUAL(used(s.pool), before);
    CHECK_OK(ebb_stream_wait(ebb_pool_stream(s.pool)));
}

TEST(dead_null_and_foreign_arrays_are_refused_by_name_cold_and_warm) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array y = ebb_zeros(s, EBB_F32, 4), bits = ebb_trues(s, 4), null = {0};
    const ebb_scope inner = ebb_checkpoint(s.pool);
    const ebb_array x = ebb_zeros(inner, EBB_F32, 4);
    for (int is_dead = 0; is_dead < 2; is_dead++) {
        CHECK_EQUAL(ebb_eval_into(y, "x", x), is_dead ? EBB_ERROR_LIFETIME : EBB_OK);
        if (!is_dead)
            ebb_rewind(inner);
    }
    CHECK_STICKS(s, ebb_assign("y = x + 1", y, x), EBB_ERROR_LIFETIME, "expression: x: ");
    CHECK_STICKS(s, ebb_eval_into(x, "y + 1", y), EBB_ERROR_LIFETIME, "expression: out: ");
    CHECK_STICKS(s, ebb_assign("y = null", y, null), EBB_ERROR_ARGUMENT, "expression: null: ");
    CHECK_STICKS(s, ebb_eval_into(null, "y", y), EBB_ERROR_ARGUMENT, "expression: out: ");
    CHECK_STICKS(s, ebb_assign("y = bits", y, bits), EBB_ERROR_ARGUMENT, "and not bit");
    CHECK_RAISES(ebb_eval(inner, "y + 1", y), EBB_ERROR_LIFETIME, "scope");
    CHECK(all_equal(y, 0));
}

TEST(broadcast_view_is_no_target) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array y = ebb_zeros(s, EBB_F32, 4), one = ebb_zeros(s, EBB_F32);
    const ebb_array repeated = ebb_broadcast(one, 4);
    CHECK_STICKS(s, ebb_assign("y = 1; repeated = 1", y, repeated), EBB_ERROR_ARGUMENT,
                 "y = 1; repeated = 1\n           ^~~~~~~~");
    CHECK_STICKS(s, ebb_eval_into(repeated, "1"), EBB_ERROR_ARGUMENT, "can only be read");
    CHECK(all_equal(y, 0) && all_equal(one, 0));
}

TEST(array_from_a_pointer_to_const_is_only_read) {
    static const float table[] = {1, 2};
    EBB_SCOPE(s);
    const ebb_array fixed = ebb_wrap(table, EBB_F32, 2), y = ebb_zeros(s, EBB_F32, 2);
    CHECK_OK(ebb_assign("y += fixed", y, fixed));
    CHECK_STICKS(s, ebb_assign("y += 1; fixed[:] = y", y, fixed), EBB_ERROR_ARGUMENT,
                 "only be read");
    CHECK_STICKS(s, ebb_eval_into(fixed, "y", y), EBB_ERROR_ARGUMENT, "only be read");
    CHECK_HOLDS(y, float, 1, 2);
}

TEST(arrays_on_two_devices_are_refused) {
    SKIP_IF(device_is("cpu"), "it needs a second device");
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array x = ebb_ones(host, EBB_F32, 4), y = ebb_zeros(s, EBB_F32, 4);
    CHECK_STICKS(s, ebb_eval_into(y, "x", x), EBB_ERROR_ARGUMENT, "cpu");
    CHECK_RAISES(ebb_eval(host, "y", y), EBB_ERROR_ARGUMENT, "cpu");
    CHECK(all_equal(y, 0));
}

TEST(bad_lists_are_refused) {
    EBB_SCOPE_ON(s, any_pool());
    const ebb_array y = ebb_zeros(s, EBB_F32, 4);
    const ebb_operand narrow = {.dtype = EBB_F32};
    CHECK_STICKS(s, ebb_eval_list_into(y, NULL, 0, NULL, NULL), EBB_ERROR_ARGUMENT, "text is NULL");
    CHECK_STICKS(s, ebb_eval_list_into(y, "$1", 1, NULL, NULL), EBB_ERROR_ARGUMENT,
                 "operands is NULL");
    CHECK_STICKS(s, ebb_eval_list_into(y, "$1", -1, NULL, &narrow), EBB_ERROR_ARGUMENT,
                 "-1 operands");
    CHECK_STICKS(s, ebb_eval_list_into(y, "$1", 1, NULL, &narrow), EBB_ERROR_ARGUMENT,
                 "$1 is neither an array nor a number");
}
