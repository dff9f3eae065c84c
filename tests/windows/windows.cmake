# The suites for Windows alone, and those of the shared ones that need more than the CPU.

configure_file(windows/suite/widths.h crlf/widths.h @ONLY NEWLINE_STYLE CRLF)
file(GLOB sources CONFIGURE_DEPENDS windows/suite/*.c)
add_executable(test_windows ${sources})
add_executable(test_windows_static ${sources} windows/paths.c windows/disk_cache.c)
foreach(program test_windows test_windows_static)
    target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/crlf ../src)
endforeach()
target_link_libraries(test_windows PRIVATE harness ebbpool::ebbpool Threads::Threads)
target_link_libraries(test_windows_static PRIVATE harness ebbpool::static Threads::Threads)
add_suite(windows/dll COMMAND test_windows)
add_suite(windows/static COMMAND test_windows_static)
set_tests_properties(windows/dll windows/static PROPERTIES RESOURCE_LOCK copies_of_stand_ins)

if(CMAKE_CXX_COMPILER)
    add_library(destructors OBJECT windows/destructors.cpp)
    set_target_properties(destructors PROPERTIES CXX_STANDARD 17)
    target_include_directories(destructors PRIVATE ../include)
    foreach(library ebbpool static)
        # With libstdc++ a DLL destroys the objects. With mingw32's help the program does, later.
        foreach(destroyer dll program)
            set(program test_destructors_${library}_${destroyer})
            add_executable(${program} $<TARGET_OBJECTS:destructors>)
            set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
            target_link_libraries(${program} PRIVATE harness ebbpool::${library} Threads::Threads
                $<$<STREQUAL:${destroyer},program>:mingw32>)
            add_suite(windows/destructors/${library}/${destroyer} COMMAND ${program})
        endforeach()
    endforeach()
endif()

function(add_printing device)
    add_suite(windows/printing/${device} COMMAND ${expect} success
        "widths -26 4294967270    1a( 1099511627776){3} 100%ld"
        ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_windows> ${device} prints_a_long)
endfunction()
add_printing(cpu)

set(stand_ins nvcuda nvrtc64_130_0 nvrtc-builtins64_130 cublas64_13 libopenblas profiler)
set(their_sources driver nvrtc nvrtc cublas openblas profiler)
foreach(name source IN ZIP_LISTS stand_ins their_sources)
    add_library(${name} MODULE windows/stand_ins/${source}.c)
    target_include_directories(${name} PRIVATE ../src ../include)
    set_target_properties(${name} PROPERTIES PREFIX ""
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/stand-ins)
    add_dependencies(test_windows ${name})
    add_dependencies(test_windows_static ${name})
endforeach()

add_executable(unload windows/unload.c)
foreach(library ebbpool static)
    add_library(plugin_${library} SHARED windows/plugin.c)
    target_link_libraries(plugin_${library} PRIVATE ebbpool::${library})
    add_dependencies(unload plugin_${library})
    add_suite(unload/${library} COMMAND unload $<TARGET_FILE_NAME:plugin_${library}>)
endforeach()

set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:ebbpool_command>)
add_suite(command/devices COMMAND ${expect} success "^cpu +the host" ${command} devices)
foreach(name run profile)
    add_suite(command/${name} COMMAND ${expect} failure "${name} needs Linux" ${command} ${name} other)
endforeach()

if(NOT CMAKE_HOST_WIN32)
    add_suite(install ENVIRONMENT CC=${CMAKE_C_COMPILER} TOOLCHAIN=${CMAKE_TOOLCHAIN_FILE}
        OBJDUMP=${CMAKE_OBJDUMP} COMMAND ${CMAKE_CURRENT_LIST_DIR}/install.sh ${PROJECT_BINARY_DIR})
endif()

include(suites/openmp/openmp.cmake)
include(bindings/cpp.cmake)
include(bindings/fortran.cmake)
if(TARGET ebbpool_fortran)
    add_executable(test_fortran_threads windows/fortran_threads.c)
    target_include_directories(test_fortran_threads PRIVATE ../bindings/fortran)
    target_link_libraries(test_fortran_threads PRIVATE harness ebbpool::fortran Threads::Threads)
    add_suite(fortran/threads COMMAND test_fortran_threads)
endif()

# wine passes OpenCL on to this machine's driver, whose printing no Windows program can capture.
if(CMAKE_CROSSCOMPILING)
    add_suite(windows/opencl COMMAND test_windows opencl long_has_32_bits)
    add_printing(opencl)
    add_suite(conformance/opencl/fast COMMAND test_conformance opencl -kernel_prints)
    add_suite(expressions/opencl COMMAND test_expressions opencl)
    add_suite(process/opencl COMMAND test_process opencl)
    add_examples(opencl opencl)
endif()
