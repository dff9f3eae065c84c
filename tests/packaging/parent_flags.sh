#!/bin/sh
# As a subproject, the library does the same whatever its parent sets for all targets.
# shellcheck source=tests/packaging/outside.sh
. "$(dirname "$0")/outside.sh"

project parent "C CXX" <<END
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
include_directories(headers)
add_subdirectory(careless)
set(packaging "$root/tests/packaging")
add_executable(numbers \${packaging}/numbers.c)
target_link_libraries(numbers ebbpool::ebbpool)
foreach(library ebbpool static)
    add_executable(unwinding_\${library} \${packaging}/unwinding.c \${packaging}/unwinding_main.cpp)
    target_link_libraries(unwinding_\${library} ebbpool::\${library})
endforeach()
END
mkdir -p parent/headers/base parent/careless
echo '#error "This is the header of the parent."' >parent/headers/base/error.h
# Debug and -O1 keep the build short.
cat >parent/careless/CMakeLists.txt <<END
set(CMAKE_C_FLAGS "-O1 -ffast-math -fno-asynchronous-unwind-tables -fopenmp -Wpadded -Werror")
set(CMAKE_SHARED_LINKER_FLAGS "-Ofast -funsafe-math-optimizations")
add_compile_options(-ffinite-math-only)
add_library(options INTERFACE)
target_compile_options(options INTERFACE -fno-signed-zeros -ffinite-math-only)
link_libraries(options)
add_subdirectory("$root" ebbpool)
END
cmake -S parent -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG= >log 2>&1 || { cat log && exit 1; }
cmake --build build >log 2>&1 || { grep -E -m 20 'error|\*\*\*' log && exit 1; }

# 10 * 2^-100, 10 * 2^100, NaN, and 100 of the least subnormal number.
build/numbers >bits
printf '%s\n' 0f200000 73200000 7fc00000 00000064 | diff - bits
build/unwinding_ebbpool
build/unwinding_static
