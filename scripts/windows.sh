#!/bin/sh
# Builds for Windows with mingw-w64, and runs the suites under wine, given a folder to build under
# and one of these:
#   quick  gcc without optimisation, and the suites that meet the system most
#   gcc    everything, with C++, Fortran, OpenMP, OpenCL and NVIDIA's compiler for Windows
#   clang  the CPU's suites and the examples, with C++ and LLVM's OpenMP
set -eu
cd "$(dirname "$0")/.."
mkdir -p "$1"
folder=$(cd "$1" && pwd)/windows-$2
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
openmp=$PWD/.deps/openmp-windows/Library

# build COMPILER TARGETS CMAKE_FLAGS...
build() {
    toolchain=$PWD/cmake/mingw-$1.cmake
    targets=$2
    shift 2
    cmake -S . -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF \
        -DCMAKE_TOOLCHAIN_FILE="$toolchain" -DEBB_WERROR=ON "$@" >/dev/null
    # shellcheck disable=SC2086 # The targets are separate words.
    cmake --build "$folder" --parallel "$jobs" --target $targets
}

# About once in 5,000 starts, Linux puts wine's heap where wine needs a page, and the program fails
# without a word. Some containers do not let a process choose fixed addresses.
at_fixed_addresses() {
    if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

# wine's server and services start once, with no pipe of CTest's to hold open. They belong to this
# prefix alone, and so does the server's folder under TMPDIR. Without a debugger, a program that
# crashes ends.
run_suites() {
    WINEPREFIX=$(mktemp -d)
    gcc_folder=$(dirname "$(x86_64-w64-mingw32-gcc-posix -print-libgcc-file-name)")
    export TMPDIR="$WINEPREFIX"
    export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
    export WINEPATH="/usr/x86_64-w64-mingw32/lib;$gcc_folder;$openmp/bin"
    trap 'wineserver -k && timeout 20 wineserver -w || true; rm -rf "$WINEPREFIX"' EXIT
    trap 'exit 1' INT TERM HUP
    { wineserver -p && timeout 120 wineboot --init; } </dev/null >"$folder/wine.log" 2>&1
    (cd "$folder" && at_fixed_addresses timeout "$1" \
        ctest --output-on-failure --no-tests=error --parallel "$jobs" "$2" "$3" </dev/null)
}

case $2 in
quick)
    build gcc "test_conformance test_cache test_idle test_windows unload ebbpool_command" \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0 -DEBB_FORTRAN=OFF
    run_suites 180 -R '^((conformance|cache)/cpu/fast|idle/cpu|windows/dll|unload/|command/)'
    ;;
gcc)
    [ ! -d .deps/nvrtc-windows ] || export TEST_CUDA_PATH="Z:$PWD/.deps/nvrtc-windows/nvidia/cuda_nvrtc"
    build gcc all
    run_suites 1200 -E 'vendor|/long'
    ;;
clang)
    set -- -DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_CXX_FLAGS_RELEASE=-O1
    [ ! -d "$openmp" ] || set -- "$@" -DOpenMP_C_FLAGS="-fopenmp -isystem$openmp/include" \
        -DOpenMP_C_LIB_NAMES=omp -DOpenMP_omp_LIBRARY="$openmp/lib/libomp.lib"
    build clang all "$@"
    run_suites 600 -E 'track|/off|vendor|/long|all-types|training|opencl'
    ;;
*)
    echo "There is no build \"$2\". Choose from: quick gcc clang" >&2
    exit 2
    ;;
esac
