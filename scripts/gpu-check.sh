#!/bin/sh
# Runs the suites on a real GPU, given a finished build: Apple's on a Mac, and else NVIDIA's, with
# the benchmarks. See docs/platforms.md.
#
# Usage: gpu-check.sh [--logs FOLDER] [--only "PART..."] [--patience FACTOR] BUILD [BACKEND]
#   --logs      where to leave the archive of all logs (default: BUILD)
#   --only      the parts to run, where "default" stands for all but "managed"
#   --patience  multiplies every time limit
#   BACKEND     cuda or metal, to rehearse on the simulated GPU

# The functions named part_* are called by a name that is put together.
# shellcheck disable=SC2317
set -u

# Programs in examples/ that take a device's name, and groups of bench/main.c.
examples="training_loop adapt stencil cg argmax deposit fused_cg histogram matmul softmax transpose"
cuda_benchmarks="cuda cuda-kernels cuda-fusion cuda-operations"

# Parts run in this order, whatever the order in which they are asked for. A visit to a card may be
# cut short, so what tells most comes first. Managed memory can hang a card, so it comes last.
cuda_parts="first benchmarks suites examples pinned sanitizer managed"
metal_parts="first suites examples large"

# Tests that take a third of a gibibyte or more in all. Pinning is slow, so they are left out on
# pinned and managed memory.
without_large_tests="-big_array_in_each_position -slow_growth -random_programs_settle
    -growing_request -beside_much_that_is_live -small_survivors"

# The managed part holds at most 256 MiB at once, and runs only if every card has this much free.
least_free_mib_for_managed=4096

refuse() {
    echo "gpu-check: $*" >&2
    exit 2
}

contains() {
    case " $1 " in *" $2 "*) return 0 ;; *) return 1 ;; esac
}

# Running and recording

# Rewritten after each result, so that a run which is killed still leaves its logs.
save_logs() {
    tar -czf "$archive.new" -C "$work" "$title" && mv "$archive.new" "$archive"
}

report() {
    printf '%-8s %s\n' "$1" "$2" | tee -a "$logs/results.txt"
    save_logs
}

# limited SECONDS COMMAND...: gives status 124 at the limit, and ends the command's children too.
# macOS has perl, and no `timeout`.
limited() {
    perl -MPOSIX=ceil -e '
        my $seconds = ceil(shift() * shift());
        my $child = fork() // die "cannot fork: $!";
        if ($child == 0) { setpgrp; exec @ARGV or exit 127 }
        $SIG{$_} = sub { kill "KILL", -$child; exit 124 } for qw(ALRM HUP INT TERM);
        alarm $seconds;
        waitpid $child, 0;
        exit($? & 127 ? 128 + ($? & 127) : $? >> 8)' "$patience" "$@" </dev/null
}

# run NAME SECONDS COMMAND...
run() {
    name=$1$suffix
    seconds=$2
    shift 2
    log=$logs/$name.log
    if [ ! -x "$1" ]; then
        report 'not run' "$name (${1##*/} was not built)"
        return 0
    fi
    started=$(date +%s)
    limited "$seconds" "$@" >"$log" 2>&1
    status=$?
    took="$(($(date +%s) - started)) s"
    case $status in
    0) report passed "$name ($took)" && return 0 ;;
    124) report FAILED "$name (out of time after $took: see --patience)" ;;
    *) report FAILED "$name (status $status after $took)" ;;
    esac
    grep -v -e '^ok ' -e '^skip ' "$log" | tail -n 20 | sed 's/^/    /'
    return 1
}

# The same for a program that the simulated GPU cannot run, or only far too slowly.
run_on_a_card() {
    if [ -n "$is_rehearsal" ]; then
        report 'not run' "$1 (it needs a real GPU)"
    else
        run "$@"
    fi
}

# suite NAME SECONDS PROGRAM DEVICE [FILTER...]
# One fault spoils the process for all later tests. So after a failure, each test that did not pass
# gets a process of its own, for as long as twice the suite's limit lasts.
suite() {
    run "$@" && return
    suite_name=$1 suite_seconds=$2 suite_log=$log program=$3 device=$4
    shift 2
    deadline=$(perl -e 'print int(time + 2 * shift() * shift())' "$suite_seconds" "$patience")
    for test in $(limited "$suite_seconds" "$@" --list); do
        if grep -qx -e "ok  *$test" -e "skip $test: .*" "$suite_log"; then
            continue
        elif [ "$(date +%s)" -gt "$deadline" ]; then
            report 'not run' "$suite_name.$test$suffix and the rest alone (out of time)"
            break
        fi
        run "$suite_name.$test" "$suite_seconds" "$program" "$device" "$test"
    done
}

# with VARIABLE=VALUE COMMAND..., for the functions above.
with() {
    (
        export "${1?}"
        shift
        "$@"
    )
}

# The parts

part_first() {
    suite conformance-fast 25 "$tests/test_conformance" "$gpu"
}

part_benchmarks() {
    for group in $cuda_benchmarks; do
        run_on_a_card "benchmark-$group" 40 "$build/bench/bench" "$group" &&
            [ -f "$logs/benchmark-$group.log" ] && cat "$logs/benchmark-$group.log"
    done
}

part_suites() {
    suite operations 45 "$tests/test_operations" "$gpu"
    for mode in track check off; do
        with EBB_MODE=$mode suite "conformance-$mode" 25 "$tests/test_conformance" "$gpu"
    done
    suite fork-and-exit 10 "$tests/test_process" "$gpu"
    if [ "$gpu" = metal ]; then
        suite cache 20 "$tests/test_cache" metal
        suite own-queues-and-limits 10 "$tests/test_metal" metal
        return
    fi
    suite streams-and-graphs 15 "$tests/test_cuda" cuda
    # The cache's other tests touch memory from the host, so the part "pinned" has them.
    suite cache 20 "$tests/test_cache" cuda growing_request trim_ limit_ unused_memory mode_off
    suite counted-and-failed-calls 50 "$tests/test_spied" cuda
    with EBB_BLAS=builtin suite operations-builtin 45 "$tests/test_operations" cuda
    run_on_a_card own-kernel-and-cublas 15 "$tests/gpu_interop" cuda
}

part_examples() {
    for example in $examples; do
        size=
        [ "$is_rehearsal$example" != yestraining_loop ] || size=1000 # The simulated GPU is slow.
        run "example-$example" 10 "$build/examples/$example" "$gpu" ${size:+"$size"}
    done
    [ "$gpu" = metal ] || run_on_a_card example-thrust_sort 15 "$build/examples/thrust_sort"
    run demo 30 "$build/examples/demo" --quick "$gpu"
}

# shellcheck disable=SC2086 # The filters are separate words.
check_host_memory() {
    suite "conformance-$1" 30 "$tests/test_conformance" "cuda:$1" $without_large_tests
    suite "cache-$1" 20 "$tests/test_cache" "cuda:$1" $without_large_tests
    run_on_a_card "own-kernel-and-cublas-$1" 15 "$tests/gpu_interop" "cuda:$1"
}

part_pinned() {
    check_host_memory pinned
}

part_managed() {
    free_mib=$(limited 10 nvidia-smi --query-gpu=memory.free --format=csv,noheader,nounits |
        sort -n | head -n 1)
    if [ -n "$is_rehearsal" ] || [ "$free_mib" -ge $least_free_mib_for_managed ] 2>/dev/null; then
        check_host_memory managed
    else
        report FAILED "managed (not begun: it needs $least_free_mib_for_managed MiB free on every card, and nvidia-smi gave \"$free_mib\")"
    fi
}

# sanitize TOOL NAME SECONDS COMMAND... Tests have the driver refuse calls on purpose, so those
# refusals do not count.
sanitize() {
    tool=$1 name=$2 seconds=$3
    shift 3
    run_on_a_card "$tool-$name" "$seconds" "$sanitizer" --tool "$tool" --error-exitcode 1 \
        --report-api-errors no "$@"
}

# In mode off each array is an allocation of its own, whose bounds memcheck can see.
part_sanitizer() {
    if ! sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin && command -v compute-sanitizer); then
        report 'not run' "sanitizer (compute-sanitizer is not installed)"
        return
    fi
    with EBB_MODE=off sanitize memcheck kernels 60 "$tests/test_conformance" cuda kernel
    with EBB_MODE=off with EBB_BLAS=builtin \
        sanitize memcheck operations 120 "$tests/test_operations" cuda
    sanitize racecheck kernels 60 "$tests/test_conformance" cuda kernel
}

part_large() {
    [ -n "$is_rehearsal" ] || export TEST_LARGE=1
    run over-4-GiB 30 "$tests/test_metal" metal over_4_gib
}

# Apple's validation makes a broken rule fail at once, but it also changes how shaders are compiled.
# So each part runs with it and without. The simulated GPU checks its rules either way.
run_part() {
    if [ "$gpu" = cuda ]; then
        "part_$1"
        return
    fi
    for validation in 1 0; do
        export MTL_DEBUG_LAYER=$validation MTL_SHADER_VALIDATION=$validation
        export MTL_SHADER_VALIDATION_ABORT_ON_FAULT=1 MTL_SHADER_VALIDATION_REPORT_TO_STDERR=1
        suffix=-validation-$validation
        [ "$1$validation" = large1 ] || [ "$is_rehearsal$validation" = yes1 ] || "part_$1"
    done
}

# The arguments

folder='' only=default patience=1 suffix=''
while [ $# -gt 1 ]; do
    case $1 in
    --logs) folder=$2 ;;
    --only) only=${2:-default} ;;
    --patience) patience=${2:-1} ;;
    *) break ;;
    esac
    shift 2
done
if [ $# -lt 1 ] || [ $# -gt 2 ] || [ ! -x "$1/examples/devices" ]; then
    refuse 'usage: [--logs FOLDER] [--only "PART..."] [--patience FACTOR] FINISHED_BUILD [BACKEND]'
fi
perl -e 'exit !($ARGV[0] =~ /^\d*\.?\d+$/ && $ARGV[0] > 0)' -- "$patience" ||
    refuse "the patience is \"$patience\", and must be a number above 0"
build=$1
tests=$build/tests
is_rehearsal=${2:+yes}
gpu=cuda
[ "$(uname)" = Darwin ] && gpu=metal
gpu=${2:-$gpu}
case $gpu in
cuda) parts=$cuda_parts ;;
metal) parts=$metal_parts patience=$(perl -e 'print 10 * shift' "$patience") ;; # Shaders build slowly.
*) refuse "there is no back end \"$gpu\" to rehearse. Choose cuda or metal" ;;
esac
for part in $only; do
    contains "default $parts" "$part" || refuse "there is no part \"$part\". Choose from: default $parts"
done

card=$(limited 60 "$build/examples/devices" | grep "^$gpu")
case $card in
'' | *absent:*) found=none ;;
*simulated*) found=simulated ;;
*) found=real ;;
esac
needed=real
[ -z "$is_rehearsal" ] || needed=simulated # A rehearsal leaves out precautions that a card needs.
if [ $found != $needed ]; then
    echo "gpu-check needs a $needed GPU, and found: $card" >&2
    exit 1
fi

# The run

folder=${folder:-$build}
mkdir -p "$folder" && work=$(mktemp -d) || exit 2
trap 'rm -r "$work"' EXIT
trap 'save_logs; exit 130' HUP INT TERM
title=gpu-check-$(date -u +%Y%m%d-%H%M%S)-$$
archive=$folder/$title.tar.gz
logs=$work/$title
mkdir "$logs"
echo "$card" | tee "$logs/results.txt"
{
    uname -a
    [ "$gpu$is_rehearsal" != cuda ] || limited 10 nvidia-smi
} >"$logs/machine.log" 2>&1
save_logs || refuse "cannot write $archive"

export EBB_MODE=fast EBB_BLAS='' EBB_IDLE_SECONDS=never
for part in $parts; do
    if contains "$only" "$part" || { contains "$only" default && [ "$part" != managed ]; }; then
        run_part "$part"
    fi
done

echo
grep -v '^passed' "$logs/results.txt"
echo "$(grep -c '^passed' "$logs/results.txt") passed, $(grep -c '^FAILED' "$logs/results.txt") failed. The logs are in $archive"
grep -q '^passed' "$logs/results.txt" && ! grep -q '^FAILED' "$logs/results.txt"
