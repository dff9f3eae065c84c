#!/bin/sh
# Builds kernels against an installed build as users do, and runs them on the device that is named.
# Then sees that the compiler refuses wrong ones.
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

# refuses BODY LAUNCH MESSAGE
refuses() {
    cat >wrong.c <<END
#include <ebbpool/kernel.h>
typedef float real;
EBB_DEFINE_STRUCT(box, EBB_ARRAY(float, 1) x);
EBB_KERNEL(k, (i), EBB_ARRAY(float, 2) a, const EBB_ARRAY(float, 1) b, const EBB_STRUCT(box) c,
           ${4:-float d}) { $1; }
int main(void) { ebb_array x = {0}; box y = {x}; return ebb_launch(k, $2); }
END
    if build wrong.c 2>log || ! grep -Eq "$3" log; then
        echo "Not refused with \"$3\": $1; $2" && cat log && exit 1
    fi
}

right='ebb_at(a, i, 0) = ebb_at(b, i) + ebb_at(c.x, i) + d'
refuses 'ebb_at(b, i) = d' '(1), x, x, y, 1' 'read-only'
refuses 'ebb_at(c.x, i) = d' '(1), x, x, y, 1' 'read-only'
refuses 'ebb_at(a, i) = d' '(1), x, x, y, 1' 'internal_is_of_rank_1'
refuses "$right" '(1, 1), x, x, y, 1' 'too many arguments'
refuses "$right" '(1), x, x, y' 'too few arguments'
refuses "$right" '(1), x, x, x, 1' 'incompatible type'
refuses "$right" '(1), x, x, y, 1' 'wrap_this_type_in_EBB_VALUE' 'real d'
refuses '' '(1), x, x, y, 0' 'cannot be a pointer or a C array' 'float d[1]'
refuses '' '(1), x, x, y, 0' 'cannot be a pointer or a C array' 'EBB_VALUE(float *) d'
refuses '' '(1), x, x, y, 0' 'more_than_32_parameters' "$(seq -s, -f 'int d%g' 30)"

# refuses_file TEXT MESSAGE
refuses_file() {
    printf '#include <ebbpool/kernel.h>\n%s\n' "$1" >wrong.c
    if build -c wrong.c 2>log || ! grep -Eq "$2" log; then
        echo "Not refused with \"$2\": $1" && cat log && exit 1
    fi
}

refuses_file 'typedef struct { char bytes[257]; } big; static big both(big a, big b) { return a; }
    EBB_REDUCTION(k, (i), big, both, int n) { big b = {{0}}; return b; }' 'up to 256 bytes'
refuses_file 'EBB_REDUCTION(k, (i), ebb_c64, EBB_MAX, ebb_c64 z) { return z; }' 'invalid operands'
refuses_file 'EBB_KERNEL(k, (i), EBB_ARRAY(int16_t, 1) x) { ebb_atomic_add(ebb_at(x, i), 1); }' \
    '[gG]eneric'
refuses_file 'EBB_KERNEL(k, (i), const EBB_ARRAY(int, 1) x) { ebb_atomic_add(ebb_at(x, i), 1); }' \
    '[gG]eneric'
refuses_file 'EBB_GROUP_KERNEL(k, (g), (4, 4), int n) { EBB_EACH_ITEM(i) {} }' 'group_is_of_rank_1'
refuses_file 'EBB_KERNEL(k, (i), int n) { EBB_EACH_ITEM(j) {} }' 'ebb_internal_shape'
refuses_file 'EBB_GROUP_KERNEL(k, (g), (4), int n) { EBB_PER_ITEM(int, sum) = 0; }' 'error'
