/* Products that CLBlast cannot be left to itself with. */
#include "backends/opencl/handles.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define THREADS 4

static pthread_barrier_t gate;
static atomic_int threads_inside;
static atomic_bool threads_have_met;
static atomic_bool was_clblast_used;

/* CLBlast's calls arrive here, and the library's do not, since it asks the loader itself. The pause
 * lets other threads come in if they can, which makes a rare crash a failure at every run. */
cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *errcode_ret) {
    cl_kernel (*create)(cl_program, const char *, cl_int *);
    void *address = dlsym(RTLD_NEXT, "clCreateKernel");
    memcpy(&create, &address, sizeof address);
    was_clblast_used = true;
    if (++threads_inside > 1)
        threads_have_met = true;
    usleep(100000);
    threads_inside--;
    return create(program, name, errcode_ret);
}

static void *multiply_at_the_gate(void *unused) {
    EBB_SCOPE_ON(s, ebb_local_pool(test_device));
    ebb_array a = ebb_ones(s, EBB_F32, 16, 16);
    ebb_array c = ebb_zeros(s, EBB_F32, 16, 16);
    CHECK_OK(ebb_stream_wait(ebb_array_stream(a)));
    pthread_barrier_wait(&gate);
    CHECK_OK(ebb_matmul(c, a, a));
    CHECK(all_equal(c, 16));
    return unused;
}

static void multiply_together(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&gate, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, multiply_at_the_gate, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK(!threads_have_met);
}

TEST(threads_make_their_first_product_together) {
    CHECK_IN_NEW_PROCESS(multiply_together);
}

static void multiply_unasked(void) {
    setenv("EBB_BLAS", "auto", true);
    pthread_barrier_init(&gate, NULL, 1);
    multiply_at_the_gate(NULL);
    CHECK(!was_clblast_used);
}

TEST(small_product_on_a_cpu_does_not_wait_for_clblast_to_compile) {
    SKIP_IF(device_fact(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU, "a GPU gains from CLBlast");
    CHECK_IN_NEW_PROCESS(multiply_unasked);
}

/* Only the few pages that these views cover are ever touched. */
TEST(product_reaches_past_element_2_to_the_31_of_a_block) {
    const int64_t edge = INT64_C(1) << 31;
    NEEDS_MACHINE(device_fact(CL_DEVICE_MAX_MEM_ALLOC_SIZE) >= 4 * edge + 2 * MIB,
                  "OpenCL buffers of over 8 GiB");
    EBB_SCOPE_ON(s, pool_in(EBB_MODE_FAST));
    ebb_array huge = ebb_acquire(s, EBB_F32, edge + 1024);
    ebb_array beyond = ebb_reshape(ebb_slice(huge, 0, edge + 512, edge + 768), 16, 16);
    ebb_array across = ebb_reshape(ebb_slice(huge, 0, edge - 128, edge + 128), 16, 16);
    EBB_SCOPE_ON(t, pool_in(EBB_MODE_FAST));
    const ebb_array far_views[] = {beyond, across, ebb_transpose(across)};
    for (size_t view = 0; view < COUNT_OF(far_views); view++) {
        for (int far = 0; far < 3; far++) {
            ebb_array operands[3];
            for (int i = 0; i < 3; i++) {
                operands[i] = i == far ? far_views[view] : ebb_acquire(t, EBB_F32, 16, 16);
                CHECK_OK(ebb_fill(operands[i], i + 1));
            }
            CHECK_OK(ebb_matmul(operands[0], operands[1], operands[2]));
            CHECK(all_equal(operands[0], 16 * 2 * 3));
        }
    }
}
