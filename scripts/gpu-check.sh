#!/bin/sh
# Runs the suites and the benchmarks on a real GPU. See docs/platforms.md.
#
# Usage: gpu-check.sh [OPTION...] BUILD [BACKEND]
#   --logs FOLDER       where to leave the archive of all logs (default: BUILD)
#   --only "PART..."    the parts to run, where "default" stands for all but "managed"
#   --gpu BACKEND       cuda, metal or opencl (default: the first of those that has a device)
#   --deadline SECONDS  for the whole run (default: 570)
#   --patience FACTOR   multiplies every time limit, but not the deadline
#   --processes COUNT   the most that use the GPU at once (default: what the machine can take)
#   --make              builds what each part needs. Without it, the build must be finished.
#   --brief             runs only the first test of each suite that CTest runs too
#   BACKEND             rehearses that one, on the simulated GPU or on any OpenCL device

# The functions named part_* are called by a name that is put together.
# shellcheck disable=SC2317
set -u
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/gpu-check-runner.sh
. "$root/scripts/gpu-check-runner.sh"

# Programs in examples/ that take a device's name, and groups of bench/main.c.
examples="training_loop adapt stencil cg gmres argmax deposit fused_cg histogram matmul random_walk softmax transpose"
cuda_benchmarks="cuda cuda-kernels cuda-fusion cuda-primitives cuda-sparse cuda-operations"
opencl_benchmarks="opencl opencl-kernels opencl-groups opencl-operations"

# Parts run in this order, whatever the order in which they are asked for. A visit to a card may be
# cut short, so what tells most comes first. Managed memory can hang a card, so it comes last.
cuda_parts="first benchmarks suites examples pinned sanitizer managed"
metal_parts="first suites examples large"
opencl_parts="first benchmarks suites examples"

# The operations suite compiles some 160 programs, and one test nearly half of them. This allows
# for a second each in one process, and as much again for the tests themselves.
operations_seconds=260

# Tests that take a third of a gibibyte or more in all. Pinning is slow, so they are left out on
# pinned and managed memory.
without_large_tests="-big_array_in_each_position -slow_growth -random_programs_settle
    -growing_request -beside_much_that_is_live -small_survivors"

# The managed part holds at most 256 MiB at once, and runs only if every card has this much free.
least_free_mib_for_managed=4096

# A process needs room on the card for its context, the BLAS and its largest test.
mib_for_each_process=2048

# Each shard of a suite starts the driver again, and compiles the commonest kernels again.
most_shards=8

refuse() {
    echo "gpu-check: $*" >&2
    exit 2
}

contains() {
    case " $1 " in *" $2 "*) return 0 ;; *) return 1 ;; esac
}

least_free_mib() {
    limited 10 nvidia-smi --query-gpu=memory.free --format=csv,noheader,nounits | sort -n | head -n 1
}

# One for each core, as far as the card has room. Only NVIDIA's tell how much, and whether they
# admit a second process at all.
count_processes() {
    count=$(getconf _NPROCESSORS_ONLN) room=2
    if [ "$gpu$is_rehearsal" = cuda ]; then
        free_mib=$(least_free_mib | grep -x '[0-9][0-9]*')
        room=$((${free_mib:-0} / mib_for_each_process))
        limited 10 nvidia-smi --query-gpu=compute_mode --format=csv,noheader | grep -qv Default &&
            room=1
    fi
    echo $((room < 1 ? 1 : room < count ? room : count))
}

# Steps for the parts

# make_target TARGET [VARIABLE=VALUE...]. Only the deadline limits it. Programs that were started
# earlier go on meanwhile. After an error it still builds what it can.
make_target() {
    [ -n "$makes" ] || return 0
    run "build-$part" 100000 make --keep-going -C "$root" BUILD="$build" "$@" 3>&- &
    wait $!
}

needs() {
    make_target gpu-check-programs PROGRAMS="$*"
}

# suite NAME SECONDS [VARIABLE=VALUE] PROGRAM DEVICE [FILTER...], in several processes.
suite() {
    label=$1 limit=$2 setting=EBB_MODE=fast
    shift 2
    case $1 in EBB_*=*) setting=$1 && shift ;; esac
    if [ -n "$is_brief" ]; then
        spawn with "$setting" with TEST_SHARD=1/100000 run_tests "$label" "$limit" "$@"
    elif [ "$shards" = 1 ] || is_too_late || [ ! -x "$1" ]; then
        spawn with "$setting" run_tests "$label" "$limit" "$@"
    else
        for shard in $(seq "$shards"); do
            spawn with "$setting" with "TEST_SHARD=$shard/$shards" \
                run_tests "$label-$shard" "$limit" "$@"
        done
    fi
}

# `run`, for a program that a rehearsal cannot run, or only far too slowly.
run_on_a_card() {
    if [ -z "$is_rehearsal" ]; then
        run "$@"
    else
        [ "$1" != --show ] || shift
        report 'not run' "$1 (it needs a real GPU)"
    fi
}

# The parts

part_first() {
    needs test_conformance
    suite conformance-fast 60 "$tests/test_conformance" "$gpu"
}

part_benchmarks() {
    make_target bench-program BENCH_TARGET="bench$([ "$gpu" != cuda ] || echo ' cub_primitives')"
    for group in $benchmarks; do
        alone run_on_a_card --show "benchmark-$group" 40 "$build/bench/bench" "$group"
    done
}

# Metal's check of threadgroup memory is reported to double what a kernel takes of it, and the
# complex gemm takes just over half of the 32 KiB that there are.
operations() {
    MTL_SHADER_VALIDATION_THREADGROUP_MEMORY=0
    suite "$1" $operations_seconds "EBB_BLAS=$2" "$tests/test_operations" "$gpu"
    MTL_SHADER_VALIDATION_THREADGROUP_MEMORY=1
}

part_suites() {
    case $gpu in
    cuda) needs test_operations test_expressions test_conformance test_process test_cache test_cuda test_spied gpu_interop ;;
    metal) needs test_operations test_expressions test_conformance test_process test_cache test_metal ;;
    opencl) needs test_operations test_expressions test_conformance test_process test_cache test_opencl test_spied ;;
    esac
    operations operations ''
    needs test_primitives test_sparse
    [ -n "$is_rehearsal" ] || export ALL_TYPES=1
    suite primitives 90 "$tests/test_primitives" "$gpu"
    suite sparse 90 "$tests/test_sparse" "$gpu"
    suite expressions 90 "$tests/test_expressions" "$gpu"
    if [ "$gpu" = cuda ]; then
        spawn run_tests streams-and-graphs 30 "$tests/test_cuda" cuda
        spawn run_on_a_card own-kernel-and-cublas 15 "$tests/gpu_interop" cuda
        # The cache's other tests touch memory from the host, so the part "pinned" has them.
        spawn run_tests cache 20 "$tests/test_cache" cuda growing_request trim_ limit_ unused_memory mode_off
    else
        suite native-handles 60 "$tests/test_$gpu" "$gpu"
        suite cache 20 "$tests/test_cache" "$gpu"
    fi
    spawn run_tests fork-and-exit 20 "$tests/test_process" "$gpu"
    for mode in check off track; do
        suite "conformance-$mode" 60 EBB_MODE=$mode "$tests/test_conformance" "$gpu"
    done
    [ "$gpu" != metal ] || return
    operations operations-builtin builtin
    suite counted-and-failed-calls 60 "$tests/test_spied" "$gpu"
}

part_examples() {
    needs "$examples" demo "$([ "$gpu" != cuda ] || echo thrust_sort)"
    for example in $examples; do
        size=
        [ "$is_rehearsal$example" != yestraining_loop ] || size=1000 # The simulated GPU is slow.
        spawn run "example-$example" 20 "$build/examples/$example" "$gpu" ${size:+"$size"}
    done
    [ "$gpu" != cuda ] || spawn run_on_a_card example-thrust_sort 15 "$build/examples/thrust_sort"
    spawn run demo 60 "$build/examples/demo" --quick "$gpu"
}

# One process at a time, so that the bound on what they hold is that of the whole part.
# shellcheck disable=SC2086 # The filters are separate words.
check_host_memory() {
    needs test_conformance test_cache gpu_interop
    alone run_tests "conformance-$1" 60 "$tests/test_conformance" "cuda:$1" $without_large_tests
    alone run_tests "cache-$1" 20 "$tests/test_cache" "cuda:$1" $without_large_tests
    alone run_on_a_card "own-kernel-and-cublas-$1" 15 "$tests/gpu_interop" "cuda:$1"
}

part_pinned() {
    check_host_memory pinned
}

part_managed() {
    wait
    free_mib=$(least_free_mib)
    if [ -n "$is_rehearsal" ] || [ "$free_mib" -ge $least_free_mib_for_managed ] 2>/dev/null; then
        check_host_memory managed
    else
        report FAILED "managed (not begun: it needs $least_free_mib_for_managed MiB free on every card, and nvidia-smi gave \"$free_mib\")"
    fi
}

# sanitize TOOL NAME SECONDS COMMAND... Tests have the driver refuse calls on purpose, so those
# refusals do not count. In mode off each array is an allocation, whose bounds memcheck can see.
sanitize() {
    tool=$1 label=$2 limit=$3
    shift 3
    for shard in $(seq "$shards"); do
        spawn with EBB_MODE=off with EBB_BLAS=builtin with "TEST_SHARD=$shard/$shards" \
            run_on_a_card "$tool-$label-$shard" "$limit" "$sanitizer" --tool "$tool" \
            --error-exitcode 1 --report-api-errors no "$@"
    done
}

part_sanitizer() {
    if ! sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin && command -v compute-sanitizer); then
        report 'not run' "sanitizer (compute-sanitizer is not installed)"
        return
    fi
    needs test_conformance test_operations test_expressions
    sanitize memcheck kernels 120 "$tests/test_conformance" cuda kernel
    sanitize racecheck kernels 120 "$tests/test_conformance" cuda kernel
    sanitize memcheck operations $((2 * operations_seconds)) "$tests/test_operations" cuda
    sanitize memcheck expressions 180 "$tests/test_expressions" cuda
}

part_large() {
    needs test_metal
    [ -n "$is_rehearsal" ] || export TEST_LARGE=1
    alone run over-4-GiB 30 "$tests/test_metal" metal over_4_gib
}

# Apple's validation makes a broken rule fail at once, but it also changes how shaders are compiled.
# So each part runs without it and with it. The simulated GPU checks its rules either way.
run_part() {
    if is_too_late; then
        leave_out "all of the part \"$part\""
    elif [ "$gpu" != metal ]; then
        "part_$part"
    else
        for validation in 0 1; do
            export MTL_DEBUG_LAYER=$validation MTL_SHADER_VALIDATION=$validation
            export MTL_SHADER_VALIDATION_ABORT_ON_FAULT=1 MTL_SHADER_VALIDATION_REPORT_TO_STDERR=1
            export MTL_SHADER_VALIDATION_THREADGROUP_MEMORY=1
            suffix=-validation-$validation
            [ "$part$validation" = large1 ] || [ "$is_rehearsal$validation" = yes1 ] || "part_$part"
        done
    fi
}

# The arguments

folder='' only=default gpu='' seconds=570 patience=1 processes='' makes='' is_brief=''
while [ $# -gt 1 ]; do
    case $1 in
    --make) makes=yes && shift && continue ;;
    --brief) is_brief=yes && shift && continue ;;
    --logs) folder=$2 ;;
    --only) only=${2:-$only} ;;
    --gpu) gpu=$2 ;;
    --deadline) seconds=${2:-$seconds} ;;
    --patience) patience=${2:-$patience} ;;
    --processes) processes=$2 ;;
    *) break ;;
    esac
    shift 2
done
if [ $# -lt 1 ] || [ $# -gt 2 ] || { [ -z "$makes" ] && [ ! -x "$1/examples/devices" ]; }; then
    refuse "give it a finished build, or --make. The top of $0 lists the options"
fi
perl -e 'exit !($ARGV[0] =~ /^\d*\.?\d+$/ && $ARGV[0] > 0)' -- "$patience" ||
    refuse "the patience is \"$patience\", and must be a number above 0"
echo "$seconds" | grep -qEx '[1-9][0-9]*s?' ||
    refuse "the deadline is \"$seconds\", and must be a whole number of seconds above 0"
echo "${processes:-1}" | grep -qEx '[1-9][0-9]{0,2}' ||
    refuse "the number of processes is \"$processes\", and must be from 1 to 999"
is_rehearsal=${2:+yes}
gpu=${2:-$gpu}
contains "cuda metal opencl" "${gpu:-cuda}" ||
    refuse "there is no back end \"$gpu\". Choose cuda, metal or opencl"
check_parts() {
    for asked in $only; do
        contains "default $1" "$asked" || refuse "there is no part \"$asked\". Choose from: default $1"
    done
}
check_parts "$cuda_parts large"
mkdir -p "$1" && build=$(cd "$1" && pwd) || exit 2
tests=$build/tests

# The GPU

start_runner "${folder:-$1}" "$patience" $(($(date +%s) + ${seconds%s}))
save_logs || refuse "cannot write $archive"
part=library
needs devices is_gpu || exit 1
listing=$(limited 60 "$build/examples/devices" | grep -v '^cpu')
if is_too_late; then
    report 'left out' "everything: the deadline came before a GPU was found. The logs are in $archive"
    exit 3
fi
[ -n "$gpu" ] || gpu=$(echo "$listing" | sed -n 's/:0 .*//p' | grep -v ' ' | head -n 1)
card=$(echo "$listing" | grep "^$gpu:0 ")
case $card in
'') found=none ;;
*simulated*) found=simulated ;;
opencl*) [ -z "$is_rehearsal" ] && limited 60 "$tests/is_gpu" opencl && found=real || found=simulated ;;
*) found=real ;;
esac
needed=real
[ -z "$is_rehearsal" ] || needed=simulated # A rehearsal leaves out precautions that a card needs.
if [ "$found" != $needed ]; then
    printf 'gpu-check needs a %s GPU, and found:\n%s\n' $needed "$listing" >&2
    exit 1
fi

# The others' compilers are several times as slow as NVRTC.
case $gpu in
cuda) parts=$cuda_parts benchmarks=$cuda_benchmarks slowness=1 ;;
metal) parts=$metal_parts slowness=10 ;;
opencl) parts=$opencl_parts benchmarks=$opencl_benchmarks slowness=4 ;;
esac
check_parts "$parts"
patience=$(perl -e 'print shift() * shift()' "$patience" "$slowness")
processes=${processes:-$(count_processes)}
shards=$((processes < most_shards ? processes : most_shards))
allow_at_once "$processes"
echo "$card; processes at once: $processes" | tee -a "$logs/results.txt"
{
    uname -a
    [ "$gpu$is_rehearsal" != cuda ] || limited 10 nvidia-smi
} >"$logs/machine.log" 2>&1

# The run

export EBB_MODE=fast EBB_BLAS='' EBB_IDLE_SECONDS=never EBB_KERNEL_CACHE=off
for part in $parts; do
    if contains "$only" "$part" || { contains "$only" default && [ "$part" != managed ]; }; then
        run_part
    fi
done
summarise
