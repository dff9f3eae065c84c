#!/bin/sh
# Installs a build, and uses it from outside in each supported way.
set -eu
build=$1
consumer=$(dirname "$0")/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$build" --prefix "$work/prefix" >/dev/null
cmake -S "$consumer" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build "$work/cmake" >/dev/null
"$work/cmake/with_ebbpool"
"$work/cmake/with_static"

echo "The lint runs from CMake, and what it builds cannot be linked:"
cmake --build "$work/cmake" --target with_ebbpool_lint >/dev/null
if cmake --build "$work/cmake" --target wrong_lint >"$work/log" 2>&1; then exit 1; fi
grep -q 'returned_pointer.c:[0-9]' "$work/log"
for output in -pie -shared; do
    if "$CC" -DEBB_LINT -fPIC "$output" "-I$work/prefix/include" "$consumer/main.c" -o "$work/linted" 2>"$work/log"; then
        exit 1
    fi
    grep -q EBB_LINT_cannot_be_linked "$work/log"
done

PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name ebbpool.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir ebbpool)
# shellcheck disable=SC2046 # The flags are separate words.
"$CC" -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror "$consumer/main.c" -o "$work/shared" \
    $(pkg-config --cflags --libs ebbpool)
LD_LIBRARY_PATH=$libdir "$work/shared"

echo "Only ebb_ symbols are exported:"
nm --dynamic --defined-only "$libdir/libebbpool.so" >"$work/symbols"
nm --extern-only --defined-only --print-file-name "$libdir/libebbpool.a" >>"$work/symbols"
if grep -v ' ebb_' "$work/symbols"; then exit 1; fi

echo "Only the C library is linked:"
readelf --dynamic "$libdir/libebbpool.so" | grep NEEDED >"$work/needed"
if grep -Ev '\[(lib(c|m|dl|pthread)\.so|ld-)' "$work/needed"; then exit 1; fi

echo "Thread-local storage is under 128 bytes:"
tls=$(readelf --segments --wide "$libdir/libebbpool.so" | awk '$1 == "TLS" { print $6 }')
test $((tls)) -lt 128

rm "$libdir"/libebbpool.so*
# shellcheck disable=SC2046
"$CC" "$consumer/main.c" -o "$work/static" $(pkg-config --cflags --libs --static ebbpool)
"$work/static"

echo "A program that only uses scopes links neither kernels nor BLAS:"
nm "$work/static" >"$work/linked"
grep -q ebb_internal_open_cpu_slowly "$work/linked"
if grep -E 'ebb_job_start|ebb_vendor_blas|ebb_.*_blas$' "$work/linked"; then exit 1; fi
