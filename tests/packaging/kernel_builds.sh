#!/bin/sh
# Builds kernels against an installed build as users do, and runs them on the device that is named.
set -eu
device=$2
examples=$(cd "$(dirname "$0")/../../examples" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --prefix "$work/prefix" >/dev/null
PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name ebbpool.pc)")
export PKG_CONFIG_PATH
LD_LIBRARY_PATH=$(pkg-config --variable=libdir ebbpool)
export LD_LIBRARY_PATH
cd "$work"

build() {
    # shellcheck disable=SC2046 # The flags are separate words.
    "$CC" "$@" $(pkg-config --cflags --libs ebbpool)
}

# The sources are gone when the program runs.
runs() {
    echo "With $*"
    cp -r "$examples" sources
    build -Wall -Wextra -Wpedantic -Wconversion -Werror "-I$work/sources" "$@"
    rm -r sources
    ./a.out "$device"
}

runs sources/adapt.c
runs sources/stencil.c -O2 -DEBB_BOUNDS_CHECK
runs "$work/sources/adapt.c" -O2 -g "-ffile-prefix-map=$work=/nowhere"

echo "With -flto, and a kernel file that gives its own path"
cp "$examples/adapt.c" .
mkdir kernels
sed 's/FILE(".*")/FILE(__FILE__)/' "$examples/adapt_kernels.h" >kernels/adapt_kernels.h
build -O2 -flto -Ikernels adapt.c
./a.out "$device"

echo "With every loop vectorised that can be"
forced=
if "$CC" --version | grep -q 'Free Software'; then forced=-fvect-cost-model=unlimited; fi
build -O3 -march=native $forced "$examples/../tests/packaging/local_array.c"
./a.out

echo "The loops after a call that always goes to the library stay hot"
cat >hot.c <<END
#include <ebbpool.h>
void scale(float *restrict y, int n) {
    EBB_SCOPE(s);
    const float *x = ebb_ones(s, EBB_F32, n).data;
    for (int i = 0; i < n; i++) y[i] *= x[i];
}
END
for pooling in -UEBB_NO_POOLING -DEBB_NO_POOLING; do
    build -O3 "$pooling" -S hot.c 2>/dev/null
    grep -Eq 'mulps|fmul.*4s' hot.s
done

echo "A goto past a guard does not compile, and the bar to it raises no warning"
for guard in 'EBB_SCOPE(s)' 'EBB_UNCACHED()'; do
    printf '#include <ebbpool.h>\nint main(void) { JUMP; %s; done: return 0; }\n' "$guard" >jump.c
    build -Wall -Wextra -Wvla -Wpedantic -Wno-unused-label -Werror -DJUMP= jump.c
    if build '-DJUMP=goto done' jump.c 2>log || ! grep -q 'error: .*jump' log; then cat log && exit 1; fi
done
