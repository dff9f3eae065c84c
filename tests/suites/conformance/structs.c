/* Structs of arrays: adapting, binding, copying back and destroying. */
#include "kernels/structs.h"
#include "support/test.h"

/* Each launch of `accumulate` adds -2 * (i + 1) * 10 to total[i]. The table is transposed. */
static model model_on_host(ebb_scope host) {
    model made = {
        2,
        {-1, ebb_acquire(host, EBB_F32, 3), ebb_transpose(ebb_zeros(host, EBB_F32, 2, 3))},
        ebb_ones(host, EBB_F32, 3)};
    CHECK_OK(ebb_upload(made.from.weights, (float[]){1, 2, 3}));
    CHECK_OK(ebb_fill(ebb_select(made.from.table, 1, 1), 10));
    return made;
}

static bool has_totals(ebb_array total, float launch_count) {
    float values[3];
    CHECK_OK(ebb_download(values, total));
    return values[0] == 1 - 20 * launch_count && values[2] == 1 - 60 * launch_count;
}

TEST(kernel_runs_on_an_adapted_struct_without_copying_it) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    const model original = model_on_host(host);
    model adapted = ebb_adapt(s, model, &original);
    ebb_array out = ebb_acquire(s, EBB_F32, 3);
    CHECK(adapted.scale == 2 && adapted.from.sign == -1 && ebb_is_contiguous(adapted.from.table));
    CHECK_EQUAL(ebb_pool_stat(s.pool, EBB_STAT_COPIES), 3);

    uint64_t allocated = allocations(s.pool);
    for (int i = 0; i < 5; i++)
        CHECK_OK(ebb_launch(accumulate, (3), adapted));
    CHECK_OK(ebb_launch(read_model, (3), out, adapted));
    CHECK(ebb_pool_stat(s.pool, EBB_STAT_COPIES) == 3 && allocations(s.pool) == allocated &&
          waits(s.pool) == 0);

    model back = ebb_adapt(host, model, &adapted);
    CHECK(has_totals(back.total, 5) && has_totals(out, 6) && has_totals(original.total, 0));
    CHECK(back.total.data && back.from.sign == -1);
}

TEST(kernel_runs_on_an_owned_struct_that_is_copied_back) {
    EBB_SCOPE(host);
    model original = model_on_host(host);
    model owned;
    CHECK_OK(ebb_struct_create(test_device, model, &owned, &original));
    CHECK_OK(ebb_launch(accumulate, (3), owned));
    owned.scale = 5;
    CHECK_OK(ebb_struct_copy(model, &original, &owned));
    CHECK(original.scale == 5 && has_totals(original.total, 1));

    model stale = owned;
    CHECK_OK(ebb_struct_destroy(model, &owned));
    CHECK_OK(ebb_struct_destroy(model, &owned));
    CHECK_FAILS(ebb_launch(accumulate, (3), stale), EBB_ERROR_LIFETIME,
                "m.from.weights is f32[3]: the array was destroyed");
}

TEST(struct_of_wrapped_arrays_is_launched_on_and_adapted) {
    float weights[] = {1, 2, 3}, table[3][2] = {{0, 10}, {0, 10}, {0, 10}}, totals[] = {1, 1, 1};
    model own = {2,
                 {-1, ebb_wrap(weights, EBB_F32, 3), ebb_wrap(table, EBB_F32, 3, 2)},
                 ebb_wrap(totals, EBB_F32, 3)};
    CHECK_OK(ebb_launch(accumulate, (3), own));
    EBB_SCOPE_ON(s, any_pool());
    model adapted = ebb_adapt(s, model, &own);
    CHECK_OK(ebb_launch(accumulate, (3), adapted));
    CHECK_OK(ebb_struct_copy(model, &own, &adapted));
    CHECK(totals[0] == 1 - 2 * 20 && totals[2] == 1 - 2 * 60);
}

TEST(struct_adapts_in_place) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    model value = model_on_host(host);
    CHECK_OK(ebb_try_adapt(s, model, &value, &value));
    CHECK(ebb_array_stream(value.from.table) == ebb_pool_stream(s.pool) &&
          has_totals(value.total, 0));
    CHECK_OK(
        ebb_struct_create_on(ebb_pool_stream(s.pool), EBB_MEMORY_DEVICE, model, &value, &value));
    CHECK(has_totals(value.total, 0) && ebb_struct_destroy(model, &value) == EBB_OK);
}

TEST(struct_errors_name_the_field_and_change_nothing) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    model right = model_on_host(host);
    model wrong = right;
    model result = {.scale = 9};
    wrong.from.table = ebb_zeros(host, EBB_I32, 3, 2);
    CHECK_FAILS(ebb_try_adapt(s, model, &result, &wrong), EBB_ERROR_ARGUMENT,
                "cannot adapt a model: from.table is i32[3][2] on cpu");
    CHECK_FAILS(ebb_struct_create("abacus", model, &result, &right), EBB_ERROR_ARGUMENT,
                "no such back end");
    CHECK_FAILS(ebb_try_adapt(s, model, &result, (model *)NULL), EBB_ERROR_ARGUMENT, "NULL");
    CHECK(result.scale == 9 && used(s.pool) == 0);
    CHECK_RAISES(result = ebb_adapt(s, model, &wrong), EBB_ERROR_ARGUMENT, "from.table");
    CHECK_FAILS(ebb_launch(accumulate, (3), result), EBB_ERROR_ARGUMENT,
                "m.from.weights is a null array");

    model adapted = ebb_adapt(s, model, &right);
    CHECK_FAILS(ebb_struct_destroy(model, &adapted), EBB_ERROR_ARGUMENT,
                "from.weights: it belongs to a scope");
    wrong = adapted;
    wrong.scale = 3;
    wrong.from.weights = ebb_zeros(s, EBB_F32, 3);
    wrong.total = ebb_zeros(s, EBB_F32, 4);
    CHECK_FAILS(ebb_struct_copy(model, &right, &wrong), EBB_ERROR_ARGUMENT, "total is f32[4]");
    CHECK(right.scale == 2 && *(float *)right.from.weights.data == 1);
    CHECK_FAILS(ebb_stream_wait(ebb_array_stream(right.total)), EBB_ERROR_ARGUMENT,
                "cannot copy a model");
    if (!device_is("cpu")) {
        adapted.total = right.total;
        CHECK_FAILS(ebb_launch(accumulate, (3), adapted), EBB_ERROR_ARGUMENT, "m.total is on cpu");
    }
}

TEST(failed_struct_copy_is_reported_once_over_all_its_streams) {
    EBB_SCOPE(host);
    EBB_SCOPE_ON(s, any_pool());
    model from = model_on_host(host);
    model to = from;
    to.total = ebb_zeros(s, EBB_F32, 4);
    CHECK(ebb_struct_copy(model, &to, &from) != EBB_OK);
    CHECK_FAILS(ebb_stream_wait(ebb_array_stream(to.total)), EBB_ERROR_ARGUMENT, "cannot copy");
    CHECK_OK(ebb_stream_wait(ebb_array_stream(to.from.weights)));
}

TEST(kernel_with_too_many_arguments_says_the_size_and_the_limit) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array one = ebb_ones(s, EBB_I32, 1, 1, 1, 1, 1, 1);
    four few = {one, one, one, one};
    twenty many = {few, few, few, few, few};
    ebb_status status = ebb_launch(forty_arrays, (1), many, many);
    if (device_is("cpu"))
        CHECK(status == EBB_OK && ebb_item(one) == 2);
    else /* A block of 6 words, and for each array 13 and a buffer. */
        CHECK_FAILS(status, EBB_ERROR_UNSUPPORTED, "take 4528 bytes, and the device's limit is ");
}
