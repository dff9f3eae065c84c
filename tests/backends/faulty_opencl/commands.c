/* Commands that fail after they were queued, while clFinish succeeds. */
#include "backends/faulty_opencl/driver.h"
#include "backends/opencl/handles.h"
#include "kernels/basics.h"

/* A context of its own, so that the device's is not spoilt for later tests. */
static ebb_stream *stream_in(handles h) {
    cl_command_queue queue = clCreateCommandQueue(h.context, h.device, 0, NULL);
    ebb_stream *stream = ebb_stream_borrow("opencl", queue);
    CHECK(stream && clReleaseCommandQueue(queue) == CL_SUCCESS);
    return stream;
}

static void release(handles h) {
    CHECK_CL(clReleaseCommandQueue(h.queue));
    CHECK_CL(clReleaseContext(h.context));
}

static ebb_array three_floats(ebb_stream *stream) {
    return ebb_array_create_on(stream, EBB_MEMORY_DEVICE, EBB_F32, 3);
}

static ebb_status use_each_command(const char *doomed_call) {
    handles h = new_context();
    ebb_stream *stream = stream_in(h);
    float values[3] = {1, 2, 3};
    mock.doomed_call = doomed_call;
    ebb_array x = three_floats(stream);
    ebb_array y = three_floats(stream);
    CHECK(ebb_fill(y, 0) == EBB_OK && ebb_upload(x, values) == EBB_OK);
    CHECK(ebb_copy(y, x) == EBB_OK && ebb_launch(axpy, (3), y, 1, x) == EBB_OK);
    ebb_status status = ebb_download(values, y);
    CHECK(!mock.doomed_call && values[2] == 6);
    if (status != EBB_OK)
        CHECK_FAILS(ebb_stream_wait(stream), EBB_ERROR_DEVICE_LOST, "with OpenCL error -5");
    CHECK(ebb_array_destroy(x) == EBB_OK && ebb_array_destroy(y) == EBB_OK);
    CHECK_OK(ebb_stream_destroy(stream));
    release(h);
    return status;
}

TEST(failed_command_of_any_kind_fails_every_wait_until_there_is_a_new_context) {
    const char *calls[] = {"clEnqueueMigrateMemObjects", "clEnqueueFillBuffer",
                           "clEnqueueWriteBuffer",       "clEnqueueCopyBuffer",
                           "clEnqueueNDRangeKernel",     "clEnqueueReadBuffer"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        CHECK_EQUAL(use_each_command(calls[i]), EBB_ERROR_DEVICE_LOST);
    CHECK_OK(use_each_command(NULL));
}

TEST(failure_long_before_the_wait_is_reported_and_few_events_are_kept) {
    handles h = new_context();
    ebb_stream *stream = stream_in(h);
    long events_before = mock.live_events;
    ebb_array x = three_floats(stream);
    mock.doomed_call = "clEnqueueFillBuffer";
    for (int i = 0; i < 10000; i++) {
        CHECK_OK(ebb_fill(x, i));
        CHECK_BETWEEN(mock.live_events - events_before, 0, 4096);
    }
    CHECK_FAILS(ebb_stream_wait(stream), EBB_ERROR_DEVICE_LOST, "with OpenCL error -5");
    CHECK_EQUAL(mock.live_events, events_before);
    CHECK(ebb_array_destroy(x) == EBB_OK && ebb_stream_destroy(stream) == EBB_OK);
    release(h);
}

TEST(failure_reaches_the_stream_that_follows) {
    for (int ends_first = 0; ends_first < 2; ends_first++) {
        handles h = new_context();
        ebb_stream *leader = stream_in(h);
        ebb_stream *follower = stream_in(h);
        ebb_array x = three_floats(leader);
        ebb_array copy = three_floats(follower);
        mock.doomed_call = "clEnqueueFillBuffer";
        CHECK(ebb_fill(x, 7) == EBB_OK && ebb_copy(copy, x) == EBB_OK);
        if (!ends_first)
            CHECK_FAILS(ebb_stream_wait(follower), EBB_ERROR_DEVICE_LOST, "error -5");
        CHECK(ebb_array_destroy(x) == EBB_OK && ebb_stream_destroy(leader) == EBB_OK);
        CHECK_FAILS(ebb_stream_wait(follower), EBB_ERROR_DEVICE_LOST, "error -5");
        CHECK(ebb_array_destroy(copy) == EBB_OK && ebb_stream_destroy(follower) == EBB_OK);
        release(h);
    }
}
