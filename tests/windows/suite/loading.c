/* Finding the vendors' DLLs. Each test puts stand-ins in a folder whose name is in no code page,
 * and has a new process look for them. The stand-ins print their calls. */
#include "support/test.h"

#include <assert.h>
#include <inttypes.h>
#include <wchar.h>
#include <widths.h>
#include <windows.h>

#define FOLDER L"\u6771\u4eac \u00e9\u0416"

typedef struct {
    wchar_t chars[1024];
} path;

static path joined(path folder, const wchar_t *name) {
    wcscat(wcscat(folder.chars, L"\\"), name);
    return folder;
}

static path beside_program(const wchar_t *name) {
    path program;
    CHECK(GetModuleFileNameW(NULL, program.chars, COUNT_OF(program.chars)));
    *wcsrchr(program.chars, L'\\') = L'\0';
    return joined(program, name);
}

static path subfolder(path folder, const wchar_t *name) {
    CreateDirectoryW(folder.chars, NULL);
    folder = joined(folder, name);
    CreateDirectoryW(folder.chars, NULL);
    return folder;
}

static path scratch(const wchar_t *name) {
    return subfolder(beside_program(FOLDER), name);
}

/* A copy from an earlier run may be in use. */
static path with_stand_in(path folder, const wchar_t *name) {
    const path copy = joined(folder, name);
    CHECK(CopyFileW(joined(beside_program(L"stand-ins"), name).chars, copy.chars, FALSE) ||
          GetLastError() == ERROR_SHARING_VIOLATION);
    return folder;
}

static void set(const wchar_t *variable, const wchar_t *value) {
    CHECK(SetEnvironmentVariableW(variable, value));
}

static void put_driver_on_path(void) {
    path folders = {L"C:\\absent;;"};
    set(L"PATH", wcscat(folders.chars, with_stand_in(scratch(L"driver"), L"nvcuda.dll").chars));
    set(L"CUDA_HOME", L"");
    set(L"CONDA_PREFIX", L"");
}

static void launch_on(const char *device) {
    EBB_SCOPE_ON(s, ebb_local_pool(device));
    ebb_array longs = ebb_acquire(s, EBB_I32, 3);
    CHECK_OK(ebb_launch(measure_widths, (1), ebb_acquire(s, EBB_I64, WIDTH_COUNT), longs, 1, 1));
    fputs("[launched]", stderr);
    CHECK(strcmp(device, "cuda") == 0 || ebb_host_pointer(longs));
}

#define NEEDS_NO_DRIVER                                                               \
    NEEDS_MACHINE(!LoadLibraryExW(L"nvcuda.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32), \
                  "no driver of NVIDIA's")

#define TEST_OF_LOADING(name, output)         \
    static void name##_body(void);            \
    TEST(name) {                              \
        NEEDS_NO_DRIVER;                      \
        CHECK_IN_NEW_PROCESS(name##_body);    \
        CHECK_CONTAINS(child_output, output); \
    }                                         \
    static void name##_body(void)

static void use_toolkit(path root, path folder) {
    with_stand_in(with_stand_in(folder, L"nvrtc64_130_0.dll"), L"nvrtc-builtins64_130.dll");
    with_stand_in(folder, L"cublas64_13.dll");
    put_driver_on_path();
    set(L"CUDA_PATH", root.chars);
}

TEST_OF_LOADING(toolkit_is_found_through_cuda_path_on_first_use, "[compile][launch][launched]") {
    use_toolkit(scratch(L"new"), subfolder(joined(scratch(L"new"), L"bin"), L"x64"));
    CHECK(!GetModuleHandleW(L"nvcuda.dll") && ebb_local_pool("cuda"));
    CHECK(!GetModuleHandleW(L"nvrtc64_130_0.dll"));
    launch_on("cuda");
    CHECK(GetModuleHandleW(L"nvrtc-builtins64_130.dll") && !GetModuleHandleW(L"cublas64_13.dll"));
    CHECK_CONTAINS(device_listing(), "BLAS: cuBLAS");
}

TEST_OF_LOADING(cudas_printf_gets_the_hosts_widths, "widths %d %u %5x %lld %llu %\" \"lld\"") {
    use_toolkit(scratch(L"old"), subfolder(scratch(L"old"), L"bin"));
    CHECK_OK(ebb_compile(print_widths, ebb_pool_stream(ebb_local_pool("cuda"))));
}

static void launch_with_the_disk_cache(void) {
    use_toolkit(scratch(L"old"), subfolder(scratch(L"old"), L"bin"));
    setenv("EBB_KERNEL_CACHE", "auto", 1);
    set(L"EBB_KERNEL_CACHE_FOLDER", joined(scratch(L"caches"), L"kernels").chars);
    launch_on("cuda");
}

TEST(second_run_compiles_nothing) {
    NEEDS_NO_DRIVER;
    for (int run = 0; run < 2; run++)
        CHECK_IN_NEW_PROCESS(launch_with_the_disk_cache);
    CHECK(strstr(child_output, "[launch][launched]") && !strstr(child_output, "[compile]"));
}

TEST_OF_LOADING(host_touches_managed_memory_only_once_the_gpu_is_idle, "[launched][idle]") {
    use_toolkit(scratch(L"old"), subfolder(scratch(L"old"), L"bin"));
    launch_on("cuda:managed");
}

TEST_OF_LOADING(openblas_is_found_on_path, "[dgemm]") {
    set(L"PATH", with_stand_in(scratch(L"blas"), L"libopenblas.dll").chars);
    setenv("EBB_BLAS", "vendor", 1);
    EBB_SCOPE(s);
    ebb_array a = ebb_ones(s, EBB_F64, 200, 200);
    CHECK_OK(ebb_gemm(ebb_similar(s, a), 1, a, a, 0));
}

TEST_OF_LOADING(folder_on_path_may_have_forward_slashes, "[found]") {
    path folder = with_stand_in(scratch(L"driver"), L"nvcuda.dll");
    for (wchar_t *slash = folder.chars; (slash = wcschr(slash, L'\\'));)
        *slash = L'/';
    set(L"PATH", folder.chars);
    CHECK(ebb_local_pool("cuda"));
    fputs("[found]", stderr);
}

TEST_OF_LOADING(profiler_gets_ranges, "<ebbpool: allocate><measure_widths>[launched]") {
    const path folder = with_stand_in(scratch(L"tool"), L"profiler.dll");
    set(L"NVTX_INJECTION64_PATH", joined(folder, L"profiler.dll").chars);
    launch_on("cpu");
}

TEST_OF_LOADING(nothing_is_loaded_from_the_current_folder, "nvcuda.dll: ") {
    const path folder = scratch(L"current");
    with_stand_in(with_stand_in(folder, L"nvcuda.dll"), L"libopenblas.dll");
    CHECK(SetCurrentDirectoryW(with_stand_in(folder, L"profiler.dll").chars));
    set(L"PATH", L".;;..\\current;C:;Z:");
    set(L"NVTX_INJECTION64_PATH", L".\\profiler.dll");
    fputs(device_listing(), stderr);
    launch_on("cpu");
    CHECK(!GetModuleHandleW(L"nvcuda.dll") && !GetModuleHandleW(L"libopenblas.dll"));
    CHECK(!GetModuleHandleW(L"profiler.dll"));
}

/* NVIDIA's own compiler for Windows has the host's `long`. No kernel runs. */
static void compile_with_nvidias_compiler(void) {
    put_driver_on_path();
    setenv("CUDA_PATH", getenv("TEST_CUDA_PATH"), 1);
    launch_on("cuda");
    EBB_SCOPE_ON(s, ebb_local_pool("cuda"));
    ebb_array x = ebb_acquire(s, EBB_I64, 1000);
    ebb_array real = ebb_acquire(s, EBB_F64, 1000);
    CHECK(ebb_add_at(x, ebb_similar(s, x), ebb_similar(s, x)) == EBB_OK && ebb_sort(x) == EBB_OK);
    CHECK_OK(ebb_fill_randint(x, 0, INT64_MAX));
    CHECK(ebb_is_alive(ebb_eval(s, "sum((x << 40) // 3 + real)", x, real)));
}

TEST(nvidias_compiler_agrees_on_the_widths_of_integers) {
    SKIP_IF(!getenv("TEST_CUDA_PATH"), "TEST_CUDA_PATH names no toolkit for Windows");
    CHECK_IN_NEW_PROCESS(compile_with_nvidias_compiler);
}
