#!/bin/sh
# Runs "kernels" or "operations" under Oclgrind, given that word, its driver, a build, and more
# examples. It exits 0 after a fault, so its log is read instead. It misses overruns inside a buffer,
# so each array gets its own.
set -eu
subject=$1
driver=$2
build=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo "$driver" >"$work/oclgrind.icd"
export OCL_ICD_VENDORS="$work" OCLGRIND_DATA_RACES=1 EBB_MODE=off EBB_BLAS=builtin

# The tests' own failed calls are no finding.
is_silent() {
    "$@" 2>"$work/log" || echo "$* failed" >>"$work/log"
    ! grep -v '^ebbpool: an operation failed' "$work/log"
}

if is_silent "$build/tests/overrun"; then exit 1; fi
grep -q 'Invalid write' "$work/log"

if [ "$subject" = operations ]; then
    # Oclgrind is an interpreter, so these are the tests that reach each kind of kernel with few elements.
    # Its own cast from long to float rounds twice, so it cannot pass conversion_rounds_once.
    is_silent "$build/tests/test_operations" opencl arithmetic_ complex_division_ \
        conversion_matches transposing_copy broadcast_view_repeats sums_along_an_axis extremes_are_nan \
        norm_neither bits_are_set bits_in_used follow_from_the_state coefficients_are_written rotg_ \
        rot_may_take addition_takes rows_are_all_aligned gemv_matches gemm_matches trsv_ heads_of_one
    is_silent "$build/tests/test_primitives" opencl -scan_of_a_view
    is_silent "$build/tests/test_sparse" opencl -million
    is_silent "$build/tests/test_expressions" opencl -threads_share -same_bits -other_streams \
        -products_widen
    # Oclgrind lacks llvm.abs.i8, which its optimiser makes of this test's expression.
    is_silent env OCLGRIND_BUILD_OPTIONS=-cl-opt-disable "$build/tests/test_expressions" opencl products_widen
    exit
fi

is_silent "$build/tests/test_conformance" opencl kernel
for example in adapt stencil "$@"; do
    # Oclgrind lacks an intrinsic that its optimiser leaves in the combiner of this one's structs.
    if [ "$example" = argmax ]; then options=-cl-opt-disable; else options=; fi
    is_silent env OCLGRIND_BUILD_OPTIONS="$options" "$build/examples/$example" opencl
done
