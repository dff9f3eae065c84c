#!/bin/sh
# In the PTX that NVRTC makes, atomics read shared memory only by an atomic instruction, as
# racecheck demands, and global memory by a plain load. The least and the greatest of integers are
# one instruction each. Takes the program test_conformance.
set -eu
ptx=$(SIM_PRINT_PTX=1 "$1" cuda kernel_atomics)
loads=$(printf '%s\n' "$ptx" | grep -oE 'ld\.volatile\.[a-z]+|atom\.shared\.cas' | sort -u | xargs)
echo "$loads"
[ "$loads" = "atom.shared.cas ld.volatile.global" ]
for instruction in min.s32 max.u32 min.u64 max.s64; do
    printf '%s\n' "$ptx" | grep -qE "(atom|red)\.global\.$instruction" || { echo "No $instruction" && exit 1; }
done
