/* What we keep of a user's context, and for how long. */
#include "backends/opencl/handles.h"

#include <unistd.h>

static cl_uint references(cl_context context) {
    cl_uint count;
    CHECK_CL(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* A driver's own threads may let go of finished commands a little later. */
static void end_context_as_its_last_owner(handles h) {
    CHECK_CL(clFinish(h.queue));
    CHECK_CL(clReleaseCommandQueue(h.queue));
    for (int tries = 0; tries < 2000 && references(h.context) > 1; tries++)
        usleep(5000);
    CHECK_EQUAL(references(h.context), 1);
    CHECK_CL(clReleaseContext(h.context));
}

static void run_job(ebb_stream *stream, bool multiplies) {
    ebb_pool *pool = ebb_pool_create_on(stream, EBB_MEMORY_DEVICE);
    {
        EBB_SCOPE_ON(s, pool);
        ebb_array a = ebb_ones(s, EBB_F32, 16, 16);
        ebb_array c = ebb_zeros(s, EBB_F32, 16, 16);
        CHECK_OK(multiplies ? ebb_matmul(c, a, a) : ebb_add(c, a, a));
        CHECK(all_equal(c, multiplies ? 16 : 2));
    }
    CHECK_OK(ebb_pool_destroy(pool));
}

/* Each later job runs kernels that were first compiled in a context that has ended. */
TEST(borrowed_context_is_let_go_with_its_last_stream) {
    for (int job = 0; job < 3; job++) {
        handles h = new_context();
        ebb_stream *stream = ebb_stream_borrow(test_device, h.queue);
        run_job(stream, job == 1);
        CHECK_OK(ebb_stream_destroy(stream));
        end_context_as_its_last_owner(h);
    }
}

TEST(context_keeps_its_kernels_until_no_stream_is_left_and_can_be_borrowed_again) {
    handles h = new_context();
    handles other = new_context();
    ebb_stream *first = ebb_stream_borrow(test_device, h.queue);
    ebb_stream *second = ebb_stream_borrow(test_device, h.queue);
    ebb_stream *elsewhere = ebb_stream_borrow(test_device, other.queue);
    run_job(first, false);
    CHECK_OK(ebb_stream_destroy(first));
    run_job(elsewhere, false);
    run_job(second, false);
    CHECK_OK(ebb_stream_destroy(second));
    run_job(elsewhere, false);
    CHECK_OK(ebb_stream_destroy(elsewhere));
    ebb_stream *again = ebb_stream_borrow(test_device, h.queue);
    run_job(again, false);
    CHECK_OK(ebb_stream_destroy(again));
    end_context_as_its_last_owner(h);
    end_context_as_its_last_owner(other);
}
