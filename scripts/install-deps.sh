#!/bin/sh
# Installs, on Debian or Ubuntu, what the named groups need: test, lint, cross, windows,
# windows-quick or bench. With no name, all.
# The library itself needs only a C compiler, make and CMake.
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- test lint cross windows bench

packages="gcc make cmake"
allocators="libtcmalloc-minimal4 libmimalloc2.0 libjemalloc2"
programs="octave xtb"
conda_packages=
needs_cuda_header=false
needs_numpy=false
needs_windows_libraries=false
windows="gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix wine wine64"
for group in "$@"; do
    case $group in
    test)
        packages="$packages g++ clang libomp-dev pkg-config binutils python3-pip python3-dev python3-venv git"
        packages="$packages pocl-opencl-icd ocl-icd-opencl-dev oclgrind locales"
        packages="$packages gcc-12-locales"
        packages="$packages libopenblas-dev libclblast-dev valgrind gfortran libopenmpi-dev openmpi-bin"
        packages="$packages libeigen3-dev libtrilinos-kokkos-dev"
        packages="$packages $allocators $programs chromium musl-tools"
        conda_packages="clang-23 python-freethreading dlpack"
        [ "$(uname -m)" != x86_64 ] || conda_packages="$conda_packages intel-opencl-rt"
        needs_cuda_header=true
        needs_numpy=true
        ;;
    lint) packages="$packages git clang clang-format clang-tidy libomp-dev shellcheck gfortran libopenmpi-dev pkg-config python3-dev python3-venv" ;;
    cross) packages="$packages clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user musl-tools python3-pip" ;;
    windows-quick) packages="$packages $windows" ;;
    windows)
        packages="$packages $windows gfortran-mingw-w64-x86-64-posix clang lld pkg-config pocl-opencl-icd python3-pip"
        needs_windows_libraries=true
        ;;
    bench) packages="$packages $allocators $programs g++ gfortran libopenblas-dev libeigen3-dev python3-dev python3-venv" ;;
    *)
        echo "There is no group \"$group\". Choose from: test lint cross windows windows-quick bench" >&2
        exit 2
        ;;
    esac
done

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # The packages are separate words.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages

# What Debian lacks comes from conda-forge, each into a folder of its own.
for package in $conda_packages; do
    if [ -d ".deps/$package" ]; then
        continue
    elif command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$PWD/.deps/$package" --channel conda-forge "$package"
    else
        echo "Without micromamba, $package is not installed, and its tests are skipped." >&2
    fi
done

# The simulated GPU is built against NVIDIA's headers. Without a toolkit, they come from its wheels.
if $needs_cuda_header && [ ! -f "${CUDA_HOME:-/usr/local/cuda}/include/cuda.h" ] && [ ! -f .deps/nvidia/cu13/include/cublas_v2.h ]; then
    python3 -m pip install --quiet --no-deps --upgrade --target .deps \
        'nvidia-cuda-runtime==13.0.*' 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-nvtx==13.0.*' \
        'nvidia-cuda-crt==13.0.*' 'nvidia-cublas==13.1.*' 'nvidia-cuda-nvcc==13.0.*' 'nvidia-nvvm==13.0.*' \
        'nvidia-cuda-cccl==13.0.*'
fi

# Debian's NumPy is 1.x, whose promotion is not that of expressions.
if $needs_numpy && ! PYTHONPATH=.deps/numpy python3 -S -c 'import numpy' 2>/dev/null; then
    python3 -m pip install --quiet --upgrade --target .deps/numpy 'numpy>=2.2,<2.5'
fi

# Kernels must compile with the oldest NVRTC that is supported. Its wheel exists for x86-64 only.
if $needs_cuda_header && [ "$(uname -m)" = x86_64 ] && [ ! -d .deps/nvrtc-12.0 ]; then
    python3 -m pip install --quiet --no-deps --target .deps/nvrtc-12.0 'nvidia-cuda-nvrtc-cu12==12.0.*'
fi

# Its build for Windows, whose `long` has 32 bits, runs under wine.
if $needs_windows_libraries && [ ! -d .deps/nvrtc-windows ]; then
    python3 -m pip install --quiet --no-deps --platform win_amd64 --only-binary=:all: \
        --target .deps/nvrtc-windows 'nvidia-cuda-nvrtc-cu12==12.0.*'
fi

# Debian has no OpenMP for clang on Windows.
if $needs_windows_libraries && [ ! -d .deps/openmp-windows ]; then
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --platform win-64 --no-deps --prefix "$PWD/.deps/openmp-windows" \
            --channel conda-forge llvm-openmp
    else
        echo "Without micromamba, clang for Windows is tested without OpenMP." >&2
    fi
fi
