# The Metal back end: on a Mac the real thing, and elsewhere on the simulated GPU.

if(APPLE)
    file(APPEND ${skips} "not run: the suites on Metal. To run them: make gpu-check\n")
    return()
endif()
add_executable(test_no_metal packaging/no_metal.c)
target_link_libraries(test_no_metal PRIVATE harness ebbpool::ebbpool Threads::Threads)
add_suite(no-metal COMMAND test_no_metal)
if(NOT EBB_CLANG)
    skip("the Metal back end on the simulated GPU, which needs clang")
    return()
endif()

# It is preloaded, ahead of any sanitizer, so it must use none.
file(GLOB face CONFIGURE_DEPENDS support/sim/metal/*.c)
add_library(simulated_metal SHARED support/sim/gpu.c support/sim/groups.c support/sim/compile.c ${face})
target_compile_options(simulated_metal PRIVATE -fno-sanitize=all)
target_link_options(simulated_metal PRIVATE -fno-sanitize=all LINKER:-Bsymbolic-functions)
target_link_libraries(simulated_metal PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set(on_metal LD_PRELOAD=$<TARGET_FILE:simulated_metal>
    ASAN_OPTIONS=allocator_may_return_null=1:use_sigaltstack=0:verify_asan_link_order=0)

add_suite(shader-check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/backends/simulated_mac/shader_check.sh)
add_device(simulated-metal metal ${on_metal})
add_suite(process/simulated-metal ENVIRONMENT ${on_metal} COMMAND test_process metal)
add_suite(demo/simulated-metal ENVIRONMENT ${on_metal} COMMAND demo --quick)
add_suite(native/simulated-metal ENVIRONMENT ${on_metal} COMMAND test_metal metal)
add_test_program(backends/simulated_mac ebbpool::ebbpool simulated_metal)
add_suite(simulated-mac ENVIRONMENT ${on_metal} COMMAND test_simulated_mac metal)
if(NOT sanitized)
    add_rehearsal(metal metal default ${on_metal})
endif()
