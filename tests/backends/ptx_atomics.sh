#!/bin/sh
# In the PTX that NVRTC makes, atomics read shared memory only by an atomic instruction, as
# racecheck demands, and global memory by a plain load. Takes the program test_conformance.
set -eu
ptx=$(SIM_PRINT_PTX=1 "$1" cuda kernel_atomics)
loads=$(printf '%s\n' "$ptx" | grep -oE 'ld\.volatile\.[a-z]+|atom\.shared\.cas' | sort -u | xargs)
echo "$loads"
[ "$loads" = "atom.shared.cas ld.volatile.global" ]
