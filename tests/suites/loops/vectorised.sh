#!/bin/sh
# Checks that gcc -O2 has made AVX2 code of the fast loops in this folder.
set -eu
listing=$(objdump --disassemble --no-show-raw-insn "$1")

# has LOOP PATTERN
has() {
    echo "$listing" | sed -n "/^[0-9a-f]* <ebb_internal_$1_apart[^>]*>:/,/^$/p" | grep -Eq "$2" ||
        { echo "$1 has no $2" && exit 1; }
}

for loop in unit column strided; do
    has "${loop}_loop_blend" 'vsqrtps.*ymm'
    has "${loop}_loop_blend" '_ZGVdN8v_ebb_internal_maths_tanhf'
    has "${loop}_loop_blend" '_ZGVdN8v_ebb_internal_maths_expf'
done
has unit_loop_shallow_water 'vmulps.*ymm'
has column_loop_shallow_water 'vmulps.*ymm'
has unit_loop_number_points 'vcvtdq2ps.*ymm'
has unit_loop_widen 'vmulps.*ymm'
has unit_loop_narrow '_ZGVdN16v_ebb_internal_maths_narrow'
has unit_fold_weighted 'vaddps.*ymm'
has column_dealer_weighted 'vmulps.*ymm'
