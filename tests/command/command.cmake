# The ebbpool command. Its libraries cannot be preloaded into sanitized programs.
set(ebbpool_command $<TARGET_FILE:ebbpool_command>)
if(NOT TARGET ebbpool_run)
    add_suite(command/elsewhere COMMAND ${expect} failure "needs Linux with glibc"
        ${CMAKE_CROSSCOMPILING_EMULATOR} ${ebbpool_command} run true)
    return()
elseif(sanitized OR CMAKE_CROSSCOMPILING)
    return()
endif()

add_test_program(command/preloaded ebbpool::ebbpool)
target_compile_options(test_preloaded PRIVATE -fno-builtin)
target_link_libraries(test_preloaded PRIVATE ${CMAKE_DL_LIBS})
foreach(mode fast track check off)
    add_suite(command/family/${mode} ENVIRONMENT EBB_MODE=${mode}
        COMMAND ebbpool_command run $<TARGET_FILE:test_preloaded>)
endforeach()
add_suite(command/family/profile COMMAND ebbpool_command profile $<TARGET_FILE:test_preloaded>)
add_suite(command/conformance COMMAND ebbpool_command run --threshold=4K $<TARGET_FILE:test_conformance> cpu)

add_suite(command/tour COMMAND ${expect} success "plain.c:[0-9]+ in relax"
    ${PROJECT_SOURCE_DIR}/examples/porting/tour.sh ${PROJECT_BINARY_DIR} cpu 1024 20)

add_executable(patterns command/programs/patterns.c)
target_compile_options(patterns PRIVATE -g)
target_link_libraries(patterns PRIVATE Threads::Threads)

add_executable(footprints command/programs/footprints.c)
target_compile_options(footprints PRIVATE -fno-builtin)
target_link_libraries(footprints PRIVATE Threads::Threads)

add_executable(habits command/programs/habits.c)
add_library(habits_plugin MODULE command/programs/habits_plugin.c)
set_target_properties(habits PROPERTIES ENABLE_EXPORTS ON)
target_link_options(habits PRIVATE LINKER:-z,now) # Binding lazily takes kilobytes of stack.
target_link_options(habits_plugin PRIVATE LINKER:-z,initfirst)
foreach(target habits habits_plugin)
    target_compile_options(${target} PRIVATE -g -fno-builtin)
    target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# The suites build these with flags of their own. Here they only get the warnings and the lint.
add_library(command_programs OBJECT command/programs/own_malloc.c)
if(CMAKE_CXX_COMPILER)
    target_sources(command_programs PRIVATE command/programs/containers.cpp)
    target_compile_features(command_programs PRIVATE cxx_std_17)
endif()

# The arguments after the name are the programs that the suite needs.
function(add_command_suite name)
    foreach(program ${ARGN})
        find_program(EBB_PROGRAM_${program} ${program})
        if(NOT EBB_PROGRAM_${program})
            skip("the command's suite \"${name}\", which needs ${program}")
            return()
        endif()
    endforeach()
    add_suite(command/${name} ENVIRONMENT EBBPOOL=${ebbpool_command} PROGRAMS=$<TARGET_FILE_DIR:patterns>
        COMMAND python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/command -p test_${name}.py)
endfunction()

find_library(EBB_JEMALLOC libjemalloc.so.2)
if(EBB_JEMALLOC)
    add_command_suite(launch gcc)
else()
    skip("the command's suite \"launch\", which needs tcmalloc, mimalloc and jemalloc")
endif()
add_command_suite(habits musl-gcc addr2line)
add_command_suite(footprint)
add_command_suite(run g++ gfortran bash)
add_command_suite(profile g++ gfortran addr2line)
add_command_suite(page gcc chromium)
add_command_suite(programs xtb octave-cli)
