/* Pools and scopes that several threads get hold of. */
#include "support/test.h"

static void *misuse_scope(void *shared) {
    const ebb_scope scope = *(ebb_scope *)shared;
    const char *const reason = "belongs to another thread";
    CHECK_REFUSED(ebb_try_acquire(scope, EBB_F32, 8).dtype, EBB_ERROR_STATE, reason);
    CHECK_REFUSED(ebb_try_checkpoint(scope.pool).pool, EBB_ERROR_STATE, reason);
    CHECK_RAISES(ebb_zeros(scope, EBB_F32, 8), EBB_ERROR_STATE, reason);
    CHECK_RAISES(ebb_pool_twin(scope.pool), EBB_ERROR_STATE, reason);
    CHECK_RAISES(ebb_rewind(scope), EBB_ERROR_STATE, reason);
    return NULL;
}

TEST(warm_scope_of_a_threads_pool_refuses_other_threads) {
    ebb_pool *pool = ebb_local_pool(test_device);
    for (int pass = 0; pass < 10; pass++)
        take_and_rewind(pool, KIB);
    ebb_scope scope = ebb_checkpoint(pool);
    take_and_rewind(pool, KIB);
    run_on_thread(misuse_scope, &scope);
    CHECK(ebb_scope_is_open(scope) && used(pool) == 0);
    ebb_rewind(scope);
}

typedef struct {
    ebb_scope scope;
    ebb_array arrays[6];
    int count;
} travelling_task;

static void *take_a_turn(void *argument) {
    travelling_task *task = argument;
    ebb_array taken = task->arrays[task->count++] = ebb_acquire(task->scope, EBB_F32, 100);
    CHECK_OK(ebb_fill(taken, task->count));
    for (int pass = 0; pass < 100 * task->count; pass++) {
        EBB_SCRATCH(beside, task->scope);
        EBB_SCOPE_ON(inner, task->scope.pool);
    }
    return NULL;
}

TEST(created_pool_moves_between_threads_with_a_scope_open) {
    travelling_task task = {.scope = ebb_checkpoint(any_pool())};
    while (task.count < (int)COUNT_OF(task.arrays)) {
        run_on_thread(take_a_turn, &task);
        take_a_turn(&task);
    }
    for (int i = 0; i < task.count; i++)
        CHECK(all_equal(task.arrays[i], i + 1));
    ebb_rewind(task.scope);
    CHECK_EQUAL(used(task.scope.pool), 0);
}
