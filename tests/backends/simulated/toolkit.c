/* Finding NVRTC and cuBLAS. A process opens each only once, so each case gets a new one. */
#include "kernels/basics.h"
#include "sim/sim.h"
#include "support/test.h"

static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};

static void expect_toolkit(int major) {
    EBB_SCOPE_ON(s, ebb_local_pool("cuda:1"));
    ebb_array out = ebb_zeros(s, EBB_I32, 1);
    CHECK(ebb_launch(number_1d, (1), out) == EBB_OK && ebb_item(out) == 1);
    ebb_array x = ebb_ones(s, EBB_F64, 3);
    ebb_array y = ebb_acquire(s, EBB_F64, 1);
    CHECK(ebb_gemv(y, 1, ebb_reshape(x, 1, 3), x, 0) == EBB_OK && ebb_item(y) == 3);
    CHECK_EQUAL(sim_count.blas_version, major);
}

/* Runs a case in a process that starts with one more variable, or with another value of it. */
static void run_with(const char *variable, const char *value, void (*body)(void)) {
    const char *old = getenv(variable);
    char *kept = old ? strdup(old) : NULL;
    setenv(variable, value, 1);
    int status = run_in_child(body, false);
    CHECK((kept ? setenv(variable, kept, 1) : unsetenv(variable)) == 0);
    free(kept);
    if (status != 0)
        test_fail(HERE, "with %s set, the child said:\n%s", variable, child_output);
}

static void use_the_toolkit_off_the_path(void) {
    sim_control.driver_version = 99000;
    expect_toolkit(99);
}

TEST(toolkit_is_found_by_a_variable_and_nvrtc_finds_its_builtins) {
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        run_with(variables[i], SIM_LIBRARIES "/off-path", use_the_toolkit_off_the_path);
}

static void use_new_cards(void) {
    expect_toolkit(13);
}

static void use_a_volta(void) {
    sim_control.architectures[1] = 70;
    expect_toolkit(12);
}

static void use_an_old_driver(void) {
    sim_control.driver_version = 12040;
    expect_toolkit(12);
}

TEST(toolkit_version_suits_the_driver_and_the_cards) {
    const char *both = SIM_LIBRARIES ":" SIM_LIBRARIES "/12";
    run_with("LD_LIBRARY_PATH", both, use_new_cards);
    run_with("LD_LIBRARY_PATH", both, use_a_volta);
    run_with("LD_LIBRARY_PATH", both, use_an_old_driver);
}
