#!/bin/sh
# Checks the shader on standard input as far as clang can, and compiles it as host C++ into $1.
set -eu
here=$(dirname "$0")
text=$1.ii
trap 'rm -f "$text" "$text.tree" "$text.flat" "$text.log"' EXIT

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
    -Dread_only=sim_read_only -Dwrite_only=sim_write_only -Dread_write=sim_read_write \
    "$text" >"$text.tree"
named="(Var|Field|Typedef)Decl .*> [a-z]+:[0-9:]+ ((used|referenced) )?[A-Za-z_0-9]+ '"
if grep -E "$named|CStyleCastExpr" "$text.tree" |
    grep -vE " (used|referenced) '" | grep __generic >&2; then
    refuse "pointer type must have explicit address space qualifier"
fi
if sed 's/"[^"]*"//g' "$text" | grep -wE 'double|long +long' >&2; then
    refuse "Metal has no double and no long long"
fi

# On the host an address space is nothing. A function of threadgroup memory becomes a template, so
# that it can stand beside its twin of device memory. Like Apple's, this compiler takes an entry's
# buffers to be apart.
grep -v '^#' "$text" | tr '\n' ' ' >"$text.flat"
limit='\[\[max_total_threads_per_threadgroup([^]]*)\]\]'
{
    sed -zE 's/\bkernel void/static void/g
        s/constant ([a-z_]+) (&[a-z_]+) \[\[buffer\(([^]]*)\)\]\]/const \1 \2 = *(\1 *)sim_buffer<\3>()/g
        s/device char \*([a-z_0-9]+ \[\[buffer)/char *__restrict \1/g
        s/\[\[buffer\(([^]]*)\)\]\]/= sim_buffer<\1>()/g
        s/\[\[thread_position_in_grid\]\]/= SIM_TRIPLE(SIM_POSITION)/g
        s/\[\[threadgroup_position_in_grid\]\]/= SIM_TRIPLE(SIM_GROUP)/g
        s/\[\[thread_position_in_threadgroup\]\]/= SIM_TRIPLE(SIM_ITEM)/g
        s/\bthreadgroup ([^;*(]*\[[^;]*\];)/SIM_SHARED \1/g
        s/static inline [^(){};]*\(\s*threadgroup /template <class = void> &/g' "$text"
    grep -oE "($limit +)?kernel void +[A-Za-z0-9_]+" "$text.flat" |
        sed -E "s/($limit +)?kernel void +(.*)/SIM_ENTRY(\3, \2)/"
} | clang -x c++ -std=c++14 -O1 -w -fno-exceptions -fPIC -shared -Xclang -cl-single-precision-constant \
    -Ddevice= -Dthread= -Dthreadgroup= -Dconstant=const -include "$here/entry.hpp" - -lm -Wl,-z,defs -o "$1" \
    2>"$text.log" || refuse "$(cat "$text.log")"
