/* Our memory and queues among a user's own OpenCL calls. */
#include "backends/opencl/handles.h"

static void triple(handles h, ebb_array array) {
    const char *source =
        "kernel void triple(global float *x, ulong first) { x[first + get_global_id(0)] *= 3; }";
    cl_program program = clCreateProgramWithSource(h.context, 1, &source, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 1, &h.device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "triple", NULL);
    size_t offset;
    cl_mem buffer = ebb_device_buffer(array, &offset);
    cl_ulong first = offset / sizeof(float);
    size_t length = (size_t)ebb_length(array);
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof first, &first));
    CHECK_CL(clEnqueueNDRangeKernel(h.queue, kernel, 1, NULL, &length, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static double last_of(ebb_array array) {
    return ebb_item(ebb_select(array, 0, array.dims[0] - 1));
}

TEST(own_kernel_runs_on_pool_memory) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_array before = ebb_ones(s, EBB_F32, 64);
    ebb_array x = ebb_ones(s, EBB_F32, 64);
    triple(handles_of(ebb_array_stream(x)), x);
    CHECK(last_of(x) == 3 && last_of(before) == 1);
}

TEST(array_after_three_bytes_can_be_a_sub_buffer) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_acquire(s, EBB_U8, 3);
    ebb_array five = ebb_ones(s, EBB_F32, 5);
    float values[5];
    cl_buffer_region region = {.size = sizeof values};
    cl_mem buffer = ebb_device_buffer(five, &region.origin);
    cl_int error;
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    CHECK_CL(error);
    CHECK_CL(clEnqueueReadBuffer(ebb_stream_native(ebb_array_stream(five)), part, CL_TRUE, 0,
                                 sizeof values, values, 0, NULL, NULL));
    CHECK(region.origin > 0 && values[4] == 1);
    clReleaseMemObject(part);
}

TEST(joined_queue_sees_our_work_and_we_see_its) {
    EBB_SCOPE_ON(s, any_pool());
    ebb_stream *stream = ebb_pool_stream(s.pool);
    handles foreign = handles_of(stream);
    foreign.queue = clCreateCommandQueue(foreign.context, foreign.device, 0, NULL);
    ebb_array x = ebb_ones(s, EBB_F32, 4 * MIB);
    CHECK_OK(ebb_stream_join(stream, foreign.queue));
    triple(foreign, x);
    CHECK_OK(ebb_stream_join(stream, foreign.queue));
    CHECK_EQUAL(last_of(x), 3);
    clReleaseCommandQueue(foreign.queue);
}

TEST(borrowed_queue_brings_its_own_context) {
    EBB_SCOPE_ON(ours, any_pool());
    handles h = new_context();
    ebb_stream *stream = ebb_stream_borrow(test_device, h.queue);
    ebb_pool *pool = ebb_pool_create_on(stream, EBB_MEMORY_DEVICE);
    {
        EBB_SCOPE_ON(s, pool);
        ebb_array x = ebb_acquire(s, EBB_F32, 64);
        CHECK_OK(ebb_copy(x, ebb_ones(ours, EBB_F32, 64)));
        triple(h, x);
        CHECK_EQUAL(last_of(x), 3);
    }
    CHECK_FAILS(ebb_stream_join(ebb_pool_stream(ours.pool), h.queue), EBB_ERROR_ARGUMENT,
                "another context");
    CHECK(ebb_pool_destroy(pool) == EBB_OK && ebb_stream_destroy(stream) == EBB_OK);
    CHECK_CL(clReleaseCommandQueue(h.queue));
    CHECK_CL(clReleaseContext(h.context));
}

TEST(unsuitable_queues_are_refused) {
    handles h = handles_of(ebb_local_stream(test_device));
    cl_command_queue unordered =
        clCreateCommandQueue(h.context, h.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    CHECK_REFUSED(ebb_stream_borrow(test_device, unordered), EBB_ERROR_ARGUMENT, "out of order");
    CHECK_REFUSED(ebb_stream_borrow(test_device, NULL), EBB_ERROR_ARGUMENT, "NULL");
    clReleaseCommandQueue(unordered);
}

TEST(array_larger_than_any_buffer_is_refused) {
    EBB_SCOPE_ON(s, any_pool());
    int64_t largest = device_fact(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    CHECK_RAISES(ebb_acquire(s, EBB_U8, largest + 1), EBB_ERROR_MEMORY, "in one piece");
}

TEST(f64_and_alignment_are_as_the_driver_says) {
    CHECK_EQUAL(ebb_device_supports(test_device, EBB_F64),
                device_fact(CL_DEVICE_DOUBLE_FP_CONFIG) != 0);
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    cl_uint bits;
    CHECK_CL(clGetDeviceInfo(handles_of(ebb_pool_stream(s.pool)).device,
                             CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL));
    ebb_acquire(s, EBB_U8, 1);
    CHECK_EQUAL(position_of(ebb_acquire(s, EBB_U8, 1)), bits / 8 > 256 ? bits / 8 : 256);
}

TEST(own_buffer_and_its_sub_buffer_are_wrapped_and_known_to_overlap) {
    ebb_stream *stream = ebb_local_stream(test_device);
    handles h = handles_of(stream);
    const int64_t length = 2048;
    cl_mem whole = clCreateBuffer(h.context, CL_MEM_READ_WRITE, 4 * 4096, NULL, NULL);
    const cl_buffer_region region = {4096, 2 * 4096};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    ebb_array low = ebb_wrap_on(stream, EBB_MEMORY_DEVICE, whole, 0, EBB_F32, 1, &length, NULL);
    ebb_array high = ebb_wrap_on(stream, EBB_MEMORY_DEVICE, part, 0, EBB_F32, 1, &length, NULL);
    CHECK(ebb_fill(low, 1) == EBB_OK && ebb_fill(high, 2) == EBB_OK);
    triple(h, high);
    CHECK(last_of(low) == 6 && last_of(ebb_slice(low, 0, 0, 1024)) == 1);
    CHECK_FAILS(ebb_add(low, high, high), EBB_ERROR_ARGUMENT, "overlaps");
    ebb_stream_clear_error(stream);
    CHECK_RAISES(ebb_wrap_on(stream, EBB_MEMORY_DEVICE, part, 4, EBB_F32, 1, &length, NULL),
                 EBB_ERROR_ARGUMENT, "the buffer has only 8192");
    CHECK_OK(ebb_stream_wait(stream));
    clReleaseMemObject(part);
    clReleaseMemObject(whole);
}

TEST(buffer_of_another_context_is_not_wrapped) {
    handles other = new_context();
    cl_mem buffer = clCreateBuffer(other.context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    CHECK_RAISES(ebb_wrap_on(ebb_local_stream(test_device), EBB_MEMORY_DEVICE, buffer, 0, EBB_F32,
                             0, NULL, NULL),
                 EBB_ERROR_ARGUMENT, "another context");
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(other.queue);
    clReleaseContext(other.context);
}
