#!/bin/sh
# Builds for another system, given a folder to build under and one of these:
#   aarch64-macos, x86_64-macos
#            compile and link the library, examples and suites
#   aarch64-clang, aarch64-gcc
#            run the CPU's suites for Linux under qemu-user, with 16 KiB pages as on Apple's
#   musl     runs the CPU's suites with musl as the C library, and loads both libraries by dlopen
set -eu
cd "$(dirname "$0")/.."
mkdir -p "$1"
root=$(cd "$1" && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)

build() {
    folder=$root/$1
    shift
    cmake -S . -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF \
        -DEBB_WERROR=ON -DCMAKE_CXX_COMPILER=NOTFOUND "$@" >/dev/null
    cmake --build "$folder" --parallel "$jobs"
}

case $2 in
aarch64-macos | x86_64-macos)
    [ -d "$root/zig" ] || python3 -m pip install --quiet --disable-pip-version-check \
        --root-user-action=ignore --target "$root/zig" 'ziglang==0.15.*'
    zig=$root/zig/ziglang/zig
    for tool in ar ranlib; do
        printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$zig" $tool >"$root/zig/$tool"
    done
    processor=${2%-macos}
    printf '#!/bin/sh\nexec "%s" cc -target %s-macos "$@"\n' "$zig" "$processor" >"$root/zig/$processor"
    chmod +x "$root/zig/ar" "$root/zig/ranlib" "$root/zig/$processor"
    # A link needs no optimisation. Without it, zig would add a sanitizer.
    build "$2" -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_VERSION=22 \
        -DCMAKE_SYSTEM_PROCESSOR="$processor" -DCMAKE_C_COMPILER="$root/zig/$processor" \
        -DCMAKE_AR="$root/zig/ar" -DCMAKE_RANLIB="$root/zig/ranlib" -DCMAKE_INSTALL_NAME_TOOL=true \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-g0 -fno-sanitize=undefined"
    # Mach-O keeps a kernel's text only if its section was right.
    grep -q 'EBB_KERNEL(advance' "$root/$2/examples/stencil"
    echo "Linked for $2."
    ;;
aarch64-clang | aarch64-gcc)
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_PAGESIZE=16384
    export TEST_EMULATOR=qemu-aarch64
    compiler=clang
    [ "$2" = aarch64-clang ] || compiler=aarch64-linux-gnu-gcc
    build "$2" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=$compiler \
        -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu -DCMAKE_CROSSCOMPILING_EMULATOR=$TEST_EMULATOR
    cd "$root/$2"
    ctest --output-on-failure --parallel "$jobs" -E 'track|/off|vendor|training|spied|/long|all-types'
    ;;
musl)
    # Naming the system makes it a cross build, which leaves this machine's drivers out.
    build musl -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$(uname -m)" -DCMAKE_C_COMPILER=musl-gcc \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1
    cd "$root/musl"
    ctest --output-on-failure --parallel "$jobs" -E 'track|/off|vendor|training'
    ;;
*)
    echo "There is no system \"$2\". Choose from: aarch64-macos x86_64-macos aarch64-clang aarch64-gcc musl" >&2
    exit 2
    ;;
esac
