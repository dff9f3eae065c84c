/* What operations refuse, and how they treat streams and empty arrays. */
#include "suites/operations/samples.h"

#include <locale.h>

TEST(mismatches_show_both_sides_and_write_nothing) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array out = ebb_ones(s, EBB_F32, 2, 3);
    ebb_array square = ebb_ones(s, EBB_F32, 3, 3);
    ebb_array row = ebb_select(out, 0, 0);
    ebb_array half = ebb_ones(s, EBB_F16, 2, 3);
    ebb_array whole = ebb_ones(s, EBB_I32);
    CHECK_FAILS(ebb_add(out, out, square), EBB_ERROR_ARGUMENT, "the dims of out and b differ");
    CHECK_CONTAINS(ebb_last_error(), "cannot add (out is f32[2][3] on ");
    CHECK_CONTAINS(ebb_last_error(), "b is f32[3][3] on ");
    CHECK_FAILS(ebb_multiply(out, half, out), EBB_ERROR_ARGUMENT, "the types of out and a differ");
    CHECK_FAILS(ebb_divide(whole, whole, whole), EBB_ERROR_UNSUPPORTED,
                "it takes f64, f32, f16, bf16, c128 or c64, and not i32");
    CHECK_FAILS(ebb_convert(out, ebb_trues(s, 2, 3)), EBB_ERROR_UNSUPPORTED, "not bit");
    CHECK_FAILS(ebb_negate(out, (ebb_array){0}), EBB_ERROR_ARGUMENT, "a is a null array");
    CHECK_FAILS(ebb_axpy(out, ebb_ones(s, EBB_F16), out), EBB_ERROR_ARGUMENT,
                "the types of y and alpha differ");
    CHECK_FAILS(ebb_axpy(out, 1, square), EBB_ERROR_ARGUMENT, "the dims of y and x differ");
    CHECK_FAILS(ebb_scal(out, square), EBB_ERROR_ARGUMENT, "alpha must have rank 0");
    CHECK_FAILS(ebb_scal(out, I), EBB_ERROR_ARGUMENT, "alpha has an imaginary part");
    CHECK_FAILS(ebb_matmul(square, out, out), EBB_ERROR_ARGUMENT,
                "a has 3 columns, and b has 2 rows");
    CHECK_FAILS(ebb_matmul(out, square, square), EBB_ERROR_ARGUMENT, "c must be f32[3][3]");
    CHECK_FAILS(ebb_gemv(row, 1, square, square, 0), EBB_ERROR_ARGUMENT, "x must have rank 1");
    CHECK_FAILS(ebb_sum_into(whole, whole), EBB_ERROR_ARGUMENT, "the result must be i64");
    CHECK_FAILS(ebb_sum_into(row, square), EBB_ERROR_ARGUMENT, "the result must have rank 0");

    uint64_t before = used(s.pool);
    CHECK_RAISES(ebb_dot(s, out, square), EBB_ERROR_ARGUMENT, "the dims of x and y differ");
    CHECK_CONTAINS(ebb_last_error(), "refusals.c:");
    CHECK_RAISES(ebb_max(s, ebb_slice(out, 0, 0, 0)), EBB_ERROR_ARGUMENT, "x is empty");
    CHECK_RAISES(ebb_count_trues(s, out), EBB_ERROR_UNSUPPORTED, "it takes bit or bool");
    CHECK_RAISES(ebb_scalar(s, EBB_I8, 0.5), EBB_ERROR_ARGUMENT, "i8 cannot hold 0.5");
    CHECK_RAISES(ebb_scalar(s, 7, 1), EBB_ERROR_ARGUMENT, "not an element type");
    CHECK_FAILS(ebb_stream_wait(ebb_pool_stream(s.pool)), EBB_ERROR_ARGUMENT, "cannot add");
    CHECK(used(s.pool) == before && launches(s.pool) == 0 && all_equal(out, 1) &&
          all_equal(square, 1));
}

TEST(operands_that_are_dead_or_elsewhere_are_refused) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_ones(s, EBB_F32, 3);
    ebb_scope inner = ebb_checkpoint(s.pool);
    ebb_array stale = ebb_scalar(inner, EBB_F32, 2);
    ebb_rewind(inner);
    CHECK_FAILS(ebb_scal(x, stale), EBB_ERROR_LIFETIME, "alpha: the array's scope has closed");
    if (!device_is("cpu")) {
        CHECK_FAILS(ebb_add(x, x, ebb_ones(host, EBB_F32, 3)), EBB_ERROR_ARGUMENT,
                    "b is on cpu, and the first array is on ");
        CHECK_RAISES(ebb_sum(host, x), EBB_ERROR_ARGUMENT, "the first array is on cpu");
    }
}

TEST(illegal_overlaps_are_refused) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array a = ebb_ones(s, EBB_F32, 4, 4);
    ebb_array row = ebb_select(a, 0, 1);
    ebb_array element = ebb_select(row, 0, 2);
    CHECK_FAILS(ebb_add(a, a, ebb_transpose(a)), EBB_ERROR_ARGUMENT, "out overlaps b");
    CHECK_FAILS(ebb_multiply(a, a, element), EBB_ERROR_ARGUMENT, "out overlaps b");
    CHECK_FAILS(ebb_scal(row, element), EBB_ERROR_ARGUMENT, "x overlaps alpha");
    CHECK_FAILS(ebb_rot(row, row, 1, 0), EBB_ERROR_ARGUMENT, "x overlaps y");
    CHECK_FAILS(ebb_matmul(a, a, ebb_similar(s, a)), EBB_ERROR_ARGUMENT, "c overlaps a");
    CHECK_FAILS(ebb_sum_into(element, a), EBB_ERROR_ARGUMENT, "the result overlaps x");
    CHECK_FAILS(ebb_rotg(element, ebb_ones(s, EBB_F32), ebb_ones(s, EBB_F32), element),
                EBB_ERROR_ARGUMENT, "a overlaps s");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(all_equal(a, 1));
}

static ebb_array choose_view(bench b, ebb_array all, shape of) {
    ebb_array view = choose(b, 2) ? ebb_transpose(all) : all;
    for (int axis = 0; axis < 2; axis++) {
        int64_t step = 1 + choose(b, 3);
        int64_t span = (of.dims[axis] - 1) * step + 1;
        int64_t start = choose(b, view.dims[axis] - span + 1);
        view = ebb_every(ebb_slice(view, axis, start, start + span), axis, step);
    }
    return view;
}

TEST(views_are_refused_exactly_if_they_share_a_byte) {
    SKIP_IF(!device_is("cpu"), "overlap is decided on the host, alike for every device");
    OPEN_BENCH(b, pool_in(EBB_MODE_FAST), 0);
    int refused = 0;
    for (int trial = 0; trial < 3000; trial++) {
        EBB_SCOPE_ON(s, b.device.pool);
        ebb_array all = ebb_zeros(s, EBB_U32, 12, 12);
        shape of = choose_shape(b, 2, 4);
        ebb_array out = choose_view(b, ebb_reinterpret(all, EBB_U16), of);
        ebb_array in = choose_view(b, all, of);
        CHECK_OK(ebb_fill(out, 1));
        bool shares = ebb_item(ebb_max(s, in)) > 0;
        CHECK_EQUAL(ebb_convert(out, in), shares ? EBB_ERROR_ARGUMENT : EBB_OK);
        ebb_stream_clear_error(ebb_pool_stream(s.pool));
        refused += shares;
    }
    CHECK(refused > 300 && refused < 2700);
}

/* A search through the elements would not end. Nothing is launched, so they need no memory. */
TEST(overlap_of_interleaved_views_is_decided_whatever_their_length) {
    const int64_t length = (int64_t)1 << 46;
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    ebb_array all = ebb_acquire(s, EBB_F32, 100);
    all.dims[0] = 8 * length;
    ebb_array even = ebb_slice(ebb_every(all, 0, 4), 0, 0, length);
    ebb_array odd = ebb_every(ebb_slice(all, 0, 1, 6 * length), 0, 6);
    CHECK_FAILS(ebb_rot(even, odd, ebb_select(odd, 0, 5), 0), EBB_ERROR_ARGUMENT, "y overlaps c");
}

TEST(operations_order_the_streams_of_their_operands) {
    EBB_SCOPE_ON(s, any_pool());
    EBB_SCOPE_ON(t, any_pool());
    ebb_array y = ebb_ones(s, EBB_F32, 70);
    ebb_array alpha = ebb_scalar(t, EBB_F32, 2);
    CHECK_OK(ebb_scal(y, alpha));
    CHECK_OK(ebb_fill(alpha, 100));
    CHECK_OK(ebb_dot_into(alpha, y, y));
    CHECK_OK(ebb_fill(y, 0));
    CHECK(all_equal(y, 0) && ebb_item(alpha) == 280);

    CHECK(ebb_upload(y, NULL) != EBB_OK);
    CHECK_RAISES(ebb_item(ebb_sum(t, y)), EBB_ERROR_ARGUMENT, "cannot upload");
}

static const char *printed(ebb_array array) {
    FILE *file = open_printed();
    CHECK_OK(ebb_print(array, file));
    return close_printed(file);
}

#define CHECK_PRINTS(array, text) \
    CHECK_CONTAINS(text "\n", printed(array)), CHECK(strlen(printed(array)) == sizeof(text))

#ifdef _WIN32
#define GERMAN "German"
#define HAS_GERMAN true
#else
#define GERMAN "de_DE"
#define HAS_GERMAN getenv("LOCPATH")
#endif

static void print_under_a_decimal_comma(void) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array pair = ebb_acquire(s, EBB_F32, 2);
    CHECK(setlocale(LC_ALL, GERMAN) && ebb_upload(pair, (float[]){0.1F, 1.125F}) == EBB_OK);
    CHECK_PRINTS(pair, "[0.1, 1.125]");
    CHECK_PRINTS(ebb_eval(s, "minimum(pair,1)+minimum(2,pair)*0+.25e1+1.", pair), "[3.6, 4.5]");
    CHECK_CONTAINS(localeconv()->decimal_point, ",");
}

TEST(arrays_are_printed_alike_in_any_locale) {
    SKIP_IF(!HAS_GERMAN, "LOCPATH names no folder with the locale de_DE");
    CHECK_IN_NEW_PROCESS(print_under_a_decimal_comma);
}

TEST(arrays_are_printed_with_the_digits_that_they_need) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array pairs = ebb_acquire(s, EBB_C64, 2);
    CHECK_OK(ebb_upload(pairs, (float[]){1, -2.5F, 0, 0.1F}));
    if (REAL == EBB_F64)
        CHECK_PRINTS(ebb_scalar(s, EBB_F64, 0.1 + 0.2), "0.30000000000000004");
    CHECK_PRINTS(ebb_scalar(s, EBB_F32, 30000), "30000");
    CHECK_PRINTS(ebb_scalar(s, EBB_I64, -0x1p63), "-9223372036854775808");
    CHECK_PRINTS(ebb_ones(s, EBB_U8, 2, 2), "[[1, 1], [1, 1]]");
    CHECK_PRINTS(pairs, "[1-2.5i, 0+0.1i]");
    CHECK_PRINTS(ebb_trues(s, 2), "[true, true]");
    CHECK_PRINTS(ebb_zeros(s, EBB_F16, 2, 0), "[[], []]");
    CHECK_FAILS(ebb_print(pairs, NULL), EBB_ERROR_ARGUMENT, "the file is NULL");
}

TEST(small_call_passes_on_the_failure_of_another_pools_stream) {
    EBB_SCOPE_ON(s, any_pool());
    EBB_SCOPE_ON(other, any_pool());
    ebb_stream *stream = ebb_pool_stream(s.pool);
    ebb_array x = ebb_ones(other, EBB_F32, 4);
    ebb_array out = ebb_zeros(s, EBB_F32, 4);
    CHECK(ebb_add(out, x, x) == EBB_OK && ebb_item(ebb_sum(s, x)) == 4 && all_equal(out, 2));
    for (int is_sum = 0; is_sum < 2; is_sum++) {
        CHECK_FAILS(ebb_add(x, x, ebb_slice(x, 0, 0, 3)), EBB_ERROR_ARGUMENT, "dims");
        CHECK(is_sum ? ebb_sum(s, x).dtype == EBB_F32 : ebb_add(out, x, x) == EBB_OK);
        CHECK_EQUAL(ebb_stream_wait(stream), EBB_ERROR_ARGUMENT);
        ebb_stream_clear_error(ebb_pool_stream(other.pool));
    }
}
