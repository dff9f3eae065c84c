#!/bin/sh
# Checks the shader on standard input as far as clang can, and compiles it as host C++ into $1.
set -eu
here=$(dirname "$0")
text=$1.ii
trap 'rm -f "$text" "$text.tree"' EXIT

refuse() {
    echo "error: $1" >&2
    exit 1
}

# Like Metal's compiler, this one finds no standard header, and knows metal_stdlib's types unasked.
{ echo '#include <metal_stdlib>' && sed 's/^#include <metal_stdlib>//'; } |
    clang -E -w -x c++ -std=c++14 -nostdinc -I"$here" -D__METAL_VERSION__=240 - >"$text"

# C++ for OpenCL has address spaces, and no double. It takes some words that Metal leaves free.
# Without generic pointers clang can copy no struct, so they are on, and looked for afterwards.
clang -target spir64 -x clcpp -cl-std=clc++2021 -cl-no-stdinc -cl-single-precision-constant -w \
    -Xclang -cl-ext=-all,+__opencl_c_generic_address_space -fsyntax-only -Xclang -ast-dump \
    -Ddevice=__global -Dthread=__private -Dthreadgroup=__local -Dhalf=sim_half -Dpipe=sim_pipe \
    -Dglobal=sim_global -Dlocal=sim_local -Dprivate=sim_private -Dgeneric=sim_generic \
    "$text" >"$text.tree"
named="(Var|Field|Typedef)Decl .*> [a-z]+:[0-9:]+ ((used|referenced) )?[A-Za-z_0-9]+ '"
if grep -E "$named|CStyleCastExpr" "$text.tree" |
    grep -vE " (used|referenced) '" | grep __generic >&2; then
    refuse "pointer type must have explicit address space qualifier"
fi
if sed 's/"[^"]*"//g' "$text" | grep -wE 'double|long +long' >&2; then
    refuse "Metal has no double and no long long"
fi

{
    sed -E 's/\bkernel void/static void/
        s/constant ([a-z_]+) (&[a-z_]+) \[\[buffer\(([^]]*)\)\]\]/const \1 \2 = *(\1 *)sim_buffer<\3>()/g
        s/\[\[buffer\(([^]]*)\)\]\]/= sim_buffer<\1>()/g
        s/\[\[thread_position_in_grid\]\]/= {sim_place[0], sim_place[1], sim_place[2]}/g' "$text"
    sed -En 's/.*\bkernel void ([A-Za-z0-9_]+).*/SIM_ENTRY(\1)/p' "$text"
} | clang -x c++ -std=c++14 -O1 -w -fno-exceptions -fPIC -shared -Xclang -cl-single-precision-constant \
    -Ddevice= -Dthread= -Dconstant=const -include "$here/entry.hpp" - -lm -o "$1"
