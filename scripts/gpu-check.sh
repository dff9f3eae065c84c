#!/bin/sh
# Runs the suites on a real GPU, given a finished build: Apple's on a Mac, and else NVIDIA's, with
# the benchmarks. A second argument names a back end to rehearse on the simulated GPU.
set -u
build=$1
tests=$build/tests
logs=$build/gpu-check
mkdir -p "$logs"

gpu=cuda
[ "$(uname)" = Darwin ] && gpu=metal
gpu=${2:-$gpu}
is_rehearsal=${2:+yes}
card=$("$build/examples/devices" | grep "^$gpu")
case $is_rehearsal$card in
'' | *absent* | "$gpu"*simulated*)
    echo "gpu-check needs a real GPU, and found: $card" >&2
    exit 1
    ;;
esac
echo "$card"

failed=0
table=$logs/table.txt
: >"$table"

# Each has a limit, so that one hang cannot take the whole run. macOS has perl, and no `timeout`.
run() {
    name=$1${suffix:-}
    seconds=$2
    shift 2
    if [ ! -x "$1" ]; then
        printf '  %-7s %s (it needs the CUDA toolkit)\n' 'not run' "$name" >>"$table"
    elif EBB_IDLE_SECONDS=never perl -e 'alarm shift; exec @ARGV or exit 127' \
        $((seconds * patience)) "$@" >"$logs/$name.log" 2>&1; then
        printf '  %-7s %s\n' passed "$name" >>"$table"
    else
        printf '  %-7s %s (status %s)\n' FAILED "$name" $? >>"$table"
        grep -v '^ok ' "$logs/$name.log" | tail -n 40
        failed=1
    fi
}

check_any_gpu() {
    for mode in fast track check off; do
        export EBB_MODE=$mode
        run "conformance-$mode" 25 "$tests/test_conformance" "$gpu"
    done
    export EBB_MODE=fast
    run cache 20 "$tests/test_cache" "$1"
    run fork-and-exit 10 "$tests/test_process" "$gpu"
    for example in training_loop adapt stencil cg; do
        run "example-$example" 10 "$build/examples/$example" "$gpu"
    done
    run operations 45 "$tests/test_operations" "$gpu"
}

check_cuda() {
    patience=1
    check_any_gpu cuda:managed
    run conformance-managed 30 "$tests/test_conformance" cuda:managed
    run conformance-pinned 50 "$tests/test_conformance" cuda:pinned
    run counted-and-failed-calls 50 "$tests/test_spied" cuda
    run streams-and-graphs 15 "$tests/test_cuda" cuda
    export EBB_BLAS=builtin
    run operations-builtin 45 "$tests/test_operations" cuda
    unset EBB_BLAS
    run own-kernel-and-cublas 15 "$tests/gpu_interop"
    run example-thrust_sort 15 "$build/examples/thrust_sort"
    run benchmarks 70 "$build/bench/bench" cuda cuda-kernels cuda-operations
    cat "$logs/benchmarks.log"
}

# Apple's validation makes a broken rule fail at once, but it also changes how shaders are compiled.
check_metal() {
    patience=10
    for validation in 1 0; do
        export MTL_DEBUG_LAYER=$validation MTL_SHADER_VALIDATION=$validation
        export MTL_SHADER_VALIDATION_ABORT_ON_FAULT=1 MTL_SHADER_VALIDATION_REPORT_TO_STDERR=1
        suffix=-validation-$validation
        check_any_gpu metal
        run own-queues-and-limits 10 "$tests/test_metal" metal
    done
    suffix=
    run demo 30 "$build/examples/demo" --quick metal
    [ -n "$is_rehearsal" ] || export TEST_LARGE=1
    run over-4-GiB 30 "$tests/test_metal" metal over_4_gib
}

case $gpu in
cuda) check_cuda ;;
*) check_metal ;;
esac
echo "$card"
cat "$table"
exit "$failed"
