#!/bin/sh
# Runs the suites and the benchmarks on a real NVIDIA card, given a finished build.
set -u
build=$1
logs=$build/gpu-check
mkdir -p "$logs"

card=$("$build/examples/devices" | grep '^cuda')
case $card in
'' | *absent* | *simulated*)
    echo "gpu-check needs a real NVIDIA GPU, and found: $card" >&2
    exit 1
    ;;
esac
echo "$card"

failed=0
table=$logs/table.txt
: >"$table"

# The limits add up to eight minutes, so that one hang cannot take the whole run.
run() {
    name=$1
    seconds=$2
    shift 2
    if [ ! -x "$1" ]; then
        printf '  %-7s %s (it needs the CUDA toolkit)\n' 'not run' "$name" >>"$table"
    elif EBB_IDLE_SECONDS=never timeout "$seconds" "$@" >"$logs/$name.log" 2>&1; then
        printf '  %-7s %s\n' passed "$name" >>"$table"
    else
        printf '  %-7s %s (status %s)\n' FAILED "$name" $? >>"$table"
        grep -v '^ok ' "$logs/$name.log" | tail -n 40
        failed=1
    fi
}

tests=$build/tests
for mode in fast track check off; do
    export EBB_MODE=$mode
    run "conformance-$mode" 25 "$tests/test_conformance" cuda
done
export EBB_MODE=fast
run conformance-managed 30 "$tests/test_conformance" cuda:managed
run conformance-pinned 50 "$tests/test_conformance" cuda:pinned
run cache 20 "$tests/test_cache" cuda:managed
run example-training-loop 10 "$build/examples/training_loop" cuda
run counted-and-failed-calls 50 "$tests/test_spied" cuda
run streams-and-graphs 15 "$tests/test_cuda" cuda
run fork-and-exit 10 "$tests/test_process" cuda
run example-adapt 5 "$build/examples/adapt" cuda
run example-stencil 5 "$build/examples/stencil" cuda
run example-cg 10 "$build/examples/cg" cuda
for blas in builtin vendor; do
    export EBB_BLAS=$blas
    run "operations-$blas" 45 "$tests/test_operations" cuda
done
run own-kernel-and-cublas 15 "$tests/gpu_interop"
run benchmarks 70 "$build/bench/bench" cuda cuda-kernels cuda-operations

sed '/^Targets/,$d' "$logs/benchmarks.log"
echo "$card"
cat "$table"
sed '1,/^Targets/d' "$logs/benchmarks.log"
exit "$failed"
