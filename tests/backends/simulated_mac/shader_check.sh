#!/bin/sh
# The simulated GPU's compiler takes a right shader, and refuses each wrong one for its own fault.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

compile() {
    printf '%s\nkernel void k(device float *x [[buffer(0)]]) { %s; }\n' "$1" "$2" |
        "$(dirname "$0")/../../support/sim/metal/compile.sh" "$work/shader.so" 2>"$work/log"
}

refuses() {
    if compile "$2" "$3" || ! grep -q "$1" "$work/log"; then
        echo "\"$2 $3\" was not refused with \"$1\":" && cat "$work/log" && exit 1
    fi
}

compile 'struct a { device float *p; }; static void f(thread a *s) { *s->p = 1; }' 'a s = {x}; a t = s; f(&t)' ||
    { cat "$work/log" && exit 1; }
refuses 'address space' 'struct a { float *p; };' 'a s = {x}'
refuses 'address space' '' '*(float *)x = 1'
refuses 'address space' 'static void f(float *p) {}' 'float y; f(&y)'
refuses 'address space' 'static void f(thread float *p) {}' 'f(x)'
refuses double '' 'double y = *x'
refuses 'long long' '' 'long long y = 1'
refuses 'no member named' '' '*x = metal::erf(*x)'
refuses '31 buffer slots' 'kernel void l(device float *x [[buffer(31)]]) {}' ''
