/* The rivals of bench/launches.c, in OpenCL C. They leave the size of a group to the driver, and so
 * need no test for the end of the range. */
#include "opencl_driver.h"

static const char *source =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void triad(global double *restrict a, global const double *restrict b,\n"
    "                  global const double *restrict c, double s) {\n"
    "    size_t i = get_global_id(0);\n"
    "    a[i] = b[i] + s * c[i];\n"
    "}\n"
    "kernel void stencil(global double *restrict out, global const double *restrict u, long n) {\n"
    "    size_t at = (get_global_id(1) + 1) * n + get_global_id(0) + 1;\n"
    "    out[at] = u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 4 * u[at];\n"
    "}\n"
    "kernel void stencil_3d(global double *restrict out, global const double *restrict u,\n"
    "                       long n) {\n"
    "    size_t row = (get_global_id(2) + 1) * n + get_global_id(1) + 1;\n"
    "    size_t at = row * n + get_global_id(0) + 1;\n"
    "    out[at] = u[at - n * n] + u[at + n * n] + u[at - n] + u[at + n] + u[at - 1] +\n"
    "              u[at + 1] - 6 * u[at];\n"
    "}\n";

static cl_command_queue queue;
static cl_kernel triad_kernel;
static cl_kernel stencil_kernel;
static cl_kernel stencil_3d_kernel;
static cl_mem buffers[3];

static void use(ebb_stream *stream, ebb_array a, ebb_array b, ebb_array c) {
    size_t offset;
    buffers[0] = ebb_device_buffer(a, &offset);
    buffers[1] = ebb_device_buffer(b, &offset);
    buffers[2] = ebb_device_buffer(c, &offset);
    if (queue)
        return;
    queue = ebb_stream_native(stream);
    cl_program program = build_opencl(stream, source);
    triad_kernel = clCreateKernel(program, "triad", NULL);
    stencil_kernel = clCreateKernel(program, "stencil", NULL);
    stencil_3d_kernel = clCreateKernel(program, "stencil_3d", NULL);
}

static void launch(cl_kernel kernel, cl_uint buffer_count, const void *last, cl_uint rank,
                   size_t side) {
    for (cl_uint i = 0; i < buffer_count; i++)
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    clSetKernelArg(kernel, buffer_count, 8, last);
    require(clEnqueueNDRangeKernel(queue, kernel, rank, NULL, (size_t[]){side, side, side}, NULL, 0,
                                   NULL, NULL) == CL_SUCCESS,
            "clEnqueueNDRangeKernel");
}

static void triad(size_t n) {
    launch(triad_kernel, 3, &(double){3}, 1, n);
}

static void stencil(size_t n) {
    launch(stencil_kernel, 2, &n, 2, n - 2);
}

static void stencil_3d(size_t n) {
    launch(stencil_3d_kernel, 2, &n, 3, n - 2);
}

void bench_opencl_kernels(void) {
    if (has_device_with_f64("opencl"))
        bench_launches_on("opencl", &(native_kernels){use, triad, stencil, stencil_3d}, false);
}
