/* What NVRTC compiles is kept on disk. Each run of a program here is a new process. */
#include "kernels/basics.h"
#include "sim/sim.h"
#include "support/scratch.h"

#include <glob.h>

static ebb_status launch_and_check(void) {
    EBB_SCOPE_ON(s, ebb_local_pool("cuda:1"));
    ebb_array out = ebb_zeros(s, EBB_I32, 1);
    const ebb_status status = ebb_launch(number_1d, (1), out);
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
    CHECK(status != EBB_OK || ebb_item(out) == 1);
    return status;
}

/* The simulated NVRTC then fails whatever it is given. */
static void break_the_compiler(void) {
    setenv("SIM_REAL_NVRTC", "/absent/libnvrtc.so", true);
}

static void compile(void) {
    CHECK_OK(launch_and_check());
}

static void expect_a_hit(void) {
    break_the_compiler();
    CHECK_OK(launch_and_check());
}

static void expect_a_miss(void) {
    break_the_compiler();
    CHECK_EQUAL(launch_and_check(), EBB_ERROR_DEVICE);
}

static void expect_a_miss_on_another_card(void) {
    sim_control.architectures[1] = sim_control.architectures[1] == 80 ? 90 : 80;
    expect_a_miss();
}

static void expect_a_miss_with_another_toolkit(void) {
    sim_control.driver_version = 99000;
    setenv("CUDA_HOME", SIM_LIBRARIES "/off-path", true);
    expect_a_miss();
}

static void expect_a_miss_for_another_kernel(void) {
    break_the_compiler();
    CHECK_EQUAL(ebb_compile(number_2d, ebb_pool_stream(ebb_local_pool("cuda:1"))),
                EBB_ERROR_DEVICE);
}

static void damage_the_entries(void) {
    glob_t entries;
    char pattern[100];
    snprintf(pattern, sizeof pattern, "%s/kernels/*", scratch_folder);
    CHECK(glob(pattern, 0, NULL, &entries) == 0);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        CHECK(truncate(entries.gl_pathv[i], 1000) == 0);
    globfree(&entries);
}

static void run_programs(void) {
    CHECK_IN_NEW_PROCESS(expect_a_miss);
    CHECK_IN_NEW_PROCESS(compile);
    CHECK_IN_NEW_PROCESS(expect_a_hit);
    CHECK_IN_NEW_PROCESS(expect_a_miss_on_another_card);
    CHECK_IN_NEW_PROCESS(expect_a_miss_with_another_toolkit);
    CHECK_IN_NEW_PROCESS(expect_a_miss_for_another_kernel);
    damage_the_entries();
    CHECK_IN_NEW_PROCESS(expect_a_miss);
    CHECK_IN_NEW_PROCESS(compile);
    CHECK_IN_NEW_PROCESS(expect_a_hit);
}

TEST(second_run_compiles_only_what_has_changed_or_is_damaged) {
    with_kernel_cache(run_programs);
}
